package slim

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Deployment is a Deployment with its template encoded. The template so shares its memory with those of the ReplicaSets.
type Deployment struct {
	metav1.ObjectMeta
	Spec   DeploymentSpec
	Status appsv1.DeploymentStatus
}

// DeploymentSpec has every field of a Deployment's spec.
type DeploymentSpec struct {
	Replicas                *int32
	Selector                *metav1.LabelSelector
	Template                Template
	Strategy                appsv1.DeploymentStrategy
	MinReadySeconds         int32
	RevisionHistoryLimit    *int32
	Paused                  bool
	ProgressDeadlineSeconds *int32
}

// NewDeployment returns the record of d, which nobody may change afterwards.
func NewDeployment(d *appsv1.Deployment) *Deployment {
	spec := &d.Spec
	return &Deployment{ObjectMeta: d.ObjectMeta, Status: d.Status, Spec: DeploymentSpec{
		Replicas: spec.Replicas, Selector: spec.Selector, Template: NewTemplate(&spec.Template), Strategy: spec.Strategy,
		MinReadySeconds: spec.MinReadySeconds, RevisionHistoryLimit: spec.RevisionHistoryLimit, Paused: spec.Paused,
		ProgressDeadlineSeconds: spec.ProgressDeadlineSeconds,
	}}
}

// Kind lets object.KindOf recognise this type.
func (*Deployment) Kind() object.Kind { return object.Deployment }

// Whole returns the API object, which nobody may change. The template is decoded only if cache lacks it.
func (d *Deployment) Whole(cache *TemplateCache) *appsv1.Deployment {
	spec := &d.Spec
	return &appsv1.Deployment{ObjectMeta: d.ObjectMeta, Status: d.Status, Spec: appsv1.DeploymentSpec{
		Replicas: spec.Replicas, Selector: spec.Selector, Template: *cache.decode(spec.Template), Strategy: spec.Strategy,
		MinReadySeconds: spec.MinReadySeconds, RevisionHistoryLimit: spec.RevisionHistoryLimit, Paused: spec.Paused,
		ProgressDeadlineSeconds: spec.ProgressDeadlineSeconds,
	}}
}
