package object

import (
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Scale is the scale subresource of an object of any kind. Its UID and resourceVersion are that object's.
type Scale struct {
	autoscalingv1.Scale
	// Resource is what it is a subresource of.
	Resource schema.GroupVersionResource
}
