package slim

import (
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Revision is a ControllerRevision whose data shares its memory with that of the owner's other revisions.
type Revision struct {
	// ObjectMeta lacks the annotation of "kubectl apply".
	metav1.ObjectMeta
	Data     Bytes
	Revision int64
}

// NewRevision returns the record of revision.
func NewRevision(revision *appsv1.ControllerRevision) *Revision {
	return &Revision{ObjectMeta: withoutLastApplied(revision.ObjectMeta), Data: NewBytes(revision.Data.Raw), Revision: revision.Revision}
}

// Kind lets object.KindOf recognise this type.
func (*Revision) Kind() object.Kind { return object.ControllerRevision }

// withoutLastApplied drops the annotation in which kubectl keeps a whole manifest, template and all.
func withoutLastApplied(meta metav1.ObjectMeta) metav1.ObjectMeta {
	if metav1.HasAnnotation(meta, corev1.LastAppliedConfigAnnotation) {
		meta.Annotations = maps.Clone(meta.Annotations)
		delete(meta.Annotations, corev1.LastAppliedConfigAnnotation)
	}
	return meta
}
