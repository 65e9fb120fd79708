package slim

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// ReplicaSet is a ReplicaSet with its template encoded. Most of a cluster's ReplicaSets are old ones, whose templates nobody reads.
type ReplicaSet struct {
	metav1.ObjectMeta
	Spec   ReplicaSetSpec
	Status appsv1.ReplicaSetStatus
}

// ReplicaSetSpec has every field of a ReplicaSet's spec.
type ReplicaSetSpec struct {
	Replicas        *int32
	MinReadySeconds int32
	Selector        *metav1.LabelSelector
	Template        Template
}

// NewReplicaSet returns the record of set, which nobody may change afterwards.
func NewReplicaSet(set *appsv1.ReplicaSet) *ReplicaSet {
	spec := &set.Spec
	return &ReplicaSet{ObjectMeta: set.ObjectMeta, Status: set.Status, Spec: ReplicaSetSpec{
		Replicas: spec.Replicas, MinReadySeconds: spec.MinReadySeconds, Selector: spec.Selector, Template: NewTemplate(&spec.Template),
	}}
}

// Kind lets object.KindOf recognise this type.
func (*ReplicaSet) Kind() object.Kind { return object.ReplicaSet }

// Whole returns the API object, which nobody may change. The template is decoded only if cache lacks it.
func (s *ReplicaSet) Whole(cache *TemplateCache) *appsv1.ReplicaSet {
	return &appsv1.ReplicaSet{ObjectMeta: s.ObjectMeta, Status: s.Status, Spec: appsv1.ReplicaSetSpec{
		Replicas: s.Spec.Replicas, MinReadySeconds: s.Spec.MinReadySeconds, Selector: s.Spec.Selector, Template: *cache.decode(s.Spec.Template),
	}}
}
