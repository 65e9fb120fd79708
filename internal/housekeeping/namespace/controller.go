// Package namespace empties a deleted namespace, and then removes its finalizer.
package namespace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/worker"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// admissionLag delays the first sweep. The server admits new objects until its own cache shows that the
// namespace is being deleted, and an object that was created after the last sweep would stay for ever.
const admissionLag = time.Second

type controller struct{ housekeeping.Clients }

// New returns the controller. It opens no watch: it learns of deletions from the shared watch of namespaces.
func New(caches *informer.Caches) housekeeping.Runner {
	namespaces := informer.Whole[*corev1.Namespace](caches)
	// running is the queue while the controller runs, and otherwise nil.
	var running atomic.Pointer[worker.RetryQueue[string]]
	enqueueIfDeleted := func(namespace *corev1.Namespace) {
		if queue := running.Load(); queue != nil && namespace != nil && namespace.DeletionTimestamp != nil {
			queue.AddAfter(namespace.Name, admissionLag)
		}
	}
	namespaces.OnListAndChange(func(change informer.Change[*corev1.Namespace]) { enqueueIfDeleted(change.New) })

	return func(ctx context.Context, options housekeeping.RunOptions) error {
		clients, err := housekeeping.Connect(options)
		if err != nil {
			return err
		}
		queue := worker.NewRetryQueue[string]("namespace", housekeeping.LongestRetry)
		running.Store(queue)
		defer running.Store(nil)
		for _, namespace := range namespaces.All() {
			enqueueIfDeleted(namespace)
		}
		queue.Run(ctx, options.Workers, controller{clients}.finish)
		return nil
	}
}

// finish deletes what is in a terminating namespace, reports what remains, and removes our finalizer once nothing does.
func (c controller) finish(ctx context.Context, name string) error {
	namespaces, asUs := c.Core.Namespaces(), metav1.UpdateOptions{FieldManager: object.OurManager}
	namespace, err := namespaces.Get(ctx, name, metav1.GetOptions{})
	waitsForUs := err == nil && namespace.DeletionTimestamp != nil && slices.Contains(namespace.Spec.Finalizers, corev1.FinalizerKubernetes)
	if !waitsForUs {
		return housekeeping.IgnoreNotFound(err)
	}
	left, err := c.sweep(ctx, name)
	if err != nil {
		return err
	}
	if conditions := left.conditions(namespace.Status.Conditions, metav1.Now()); !equality.Semantic.DeepEqual(conditions, namespace.Status.Conditions) {
		namespace.Status.Conditions = conditions
		if namespace, err = namespaces.UpdateStatus(ctx, namespace, asUs); err != nil {
			return housekeeping.IgnoreNotFound(err)
		}
	}
	if err := left.obstacle(); err != nil {
		return err
	}
	namespace.Spec.Finalizers = slices.DeleteFunc(namespace.Spec.Finalizers, func(f corev1.FinalizerName) bool { return f == corev1.FinalizerKubernetes })
	_, err = namespaces.Finalize(ctx, namespace, asUs)
	return housekeeping.IgnoreNotFound(err)
}

// sweep deletes what it can. Pods go first, so that no pod keeps running without its network policies and secrets.
func (c controller) sweep(ctx context.Context, namespace string) (*remains, error) {
	offer, err := c.Discover(ctx)
	if err != nil {
		return nil, err
	}
	left := &remains{brokenGroups: offer.Broken, objects: map[string]int{}, finalizers: map[string]int{}}
	for _, stage := range stages(offer.Resources) {
		for _, resource := range stage {
			stayed, err := c.empty(ctx, resource, namespace)
			left.add(resource.GroupResource(), stayed, err)
		}
		if len(left.objects)+len(left.failures) > 0 {
			break
		}
	}
	return left, nil
}

// stages returns the resources to empty: pods, and the rest.
func stages(offered []housekeeping.Resource) (stages [2][]housekeeping.Resource) {
	for _, resource := range offered {
		switch {
		case !resource.Namespaced || !resource.Supports("list", "delete"):
			// A namespace has nothing of this resource that we could delete.
		case resource.GroupResource() == corev1.Resource("pods"):
			stages[0] = append(stages[0], resource)
		default:
			stages[1] = append(stages[1], resource)
		}
	}
	return stages
}

// empty deletes the objects of one resource, and returns those that stay.
func (c controller) empty(ctx context.Context, resource housekeeping.Resource, namespace string) ([]*housekeeping.Object, error) {
	list := func() (found []*housekeeping.Object, err error) {
		err = c.Each(ctx, resource.GroupVersionResource, namespace, func(obj *housekeeping.Object) { found = append(found, obj) })
		return found, err
	}
	found, err := list()
	if err != nil || !slices.ContainsFunc(found, func(obj *housekeeping.Object) bool { return obj.DeletionTimestamp == nil }) {
		return found, err
	}
	objects := c.Metadata.Resource(resource.GroupVersionResource).Namespace(namespace)
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	if resource.Supports("deletecollection") {
		err = objects.DeleteCollection(ctx, options, metav1.ListOptions{})
	} else {
		for _, obj := range found {
			options.Preconditions = metav1.NewUIDPreconditions(string(obj.UID))
			err = errors.Join(err, housekeeping.IgnoreNotFound(objects.Delete(ctx, obj.Name, options)))
		}
	}
	if err != nil {
		return found, fmt.Errorf("deleting: %w", err)
	}
	klog.FromContext(ctx).Info("Deleted objects", "owner", "Namespace/"+namespace, "resource", resource.GroupResource(), "count", len(found),
		"reason", "NamespaceDeleted", "detail", "their namespace is being deleted")
	return list()
}
