// Package scales reads the scale subresource of an object of any kind.
package scales

import (
	"context"
	"errors"
	"fmt"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Read returns the scale of one object, in whichever version the server prefers for its kind.
func Read(ctx context.Context, discovery *apiclient.Discovery, kind schema.GroupKind, namespace, name string) (*object.Scale, error) {
	resource, err := discovery.ResourceOf(ctx, kind)
	if err != nil {
		return nil, err
	}
	scale, err := apiclient.GetJSON[autoscalingv1.Scale](ctx, discovery.Client, resource.GroupVersion(), nil, "namespaces", namespace, resource.Resource, name, "scale")
	if apierrors.IsNotFound(err) && !aboutObject(err, name) {
		return nil, fmt.Errorf("%s has no scale subresource: %w", resource.GroupResource(), err)
	}
	if err != nil {
		return nil, err
	}
	if scale.ResourceVersion == "" {
		return nil, errors.New("the scale has no resourceVersion, so a write could undo somebody else's")
	}
	return &object.Scale{Scale: *scale, Resource: resource}, nil
}

// aboutObject tells a missing object from a path that the server does not have.
func aboutObject(err error, name string) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && status.ErrStatus.Details != nil && status.ErrStatus.Details.Name == name
}
