package apimodel

import (
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// ReplicasOf returns spec.replicas, or nil for a kind that has no scale.
func ReplicasOf(obj object.API) *int32 {
	if field := Field(obj, "Spec").FieldByName("Replicas"); field.IsValid() {
		return field.Interface().(*int32)
	}
	return nil
}

// Scale reads the scale subresource of an object.
func (s *Server) Scale(kind object.Kind, namespace, name string) (*object.Scale, error) {
	resource := kind.GroupVersion().WithResource(kind.Resource())
	obj := s.Get(kind, namespace, name)
	if obj == nil || ReplicasOf(obj) == nil {
		return nil, apierrors.NewNotFound(resource.GroupResource(), name)
	}
	scale := &object.Scale{Resource: resource, Scale: autoscalingv1.Scale{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: obj.GetUID(), ResourceVersion: obj.GetResourceVersion()},
		Spec:       autoscalingv1.ScaleSpec{Replicas: *ReplicasOf(obj)},
		Status:     autoscalingv1.ScaleStatus{Replicas: int32(Field(obj, "Status").FieldByName("Replicas").Int())},
	}}
	if selector, ok := Field(obj, "Spec").FieldByName("Selector").Interface().(*metav1.LabelSelector); ok {
		scale.Status.Selector = metav1.FormatLabelSelector(selector)
	}
	return scale, nil
}

// serveScale turns a write to a scale subresource into a write to the object that has it.
func (s *Server) serveScale(namespace string, write plan.Write) (object.API, error) {
	for _, kind := range []object.Kind{object.Deployment, object.ReplicaSet, object.StatefulSet} {
		stored := s.Get(kind, namespace, write.Name)
		if stored == nil || kind.Resource() != write.Resource.Resource {
			continue
		}
		next := Clone(stored)
		*ReplicasOf(next) = write.Body.(*autoscalingv1.Scale).Spec.Replicas
		write.Kind, write.Body = kind, next
		if _, err := s.Serve(namespace, write); err != nil {
			return nil, err
		}
		scale, err := s.Scale(kind, namespace, write.Name)
		return &scale.Scale, err
	}
	return nil, apierrors.NewNotFound(write.Resource.GroupResource(), write.Name)
}
