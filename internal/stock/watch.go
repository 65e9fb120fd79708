package stock

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
)

const (
	podSelector  = "component=kube-controller-manager"
	defaultTerm  = 15
	pollInterval = 5 * time.Millisecond
)

// Watch follows stock's pods and lease in the background until ctx ends. It returns once it has seen
// both for the first time, and fails only if ctx ends before that.
func (g *Guard) Watch(ctx context.Context, client kubernetes.Interface) error {
	// The lease comes first: without it, a standby's pod would count for a moment.
	err := follow(ctx, client.CoordinationV1().RESTClient(), "leases", &coordinationv1.Lease{}, g.sawLease, func(options *metav1.ListOptions) {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, LeaseName).String()
	})
	if err != nil {
		return err
	}
	return follow(ctx, client.CoreV1().RESTClient(), "pods", &corev1.Pod{}, g.sawPod, func(options *metav1.ListOptions) {
		options.LabelSelector = podSelector
	})
}

func (g *Guard) sawLease(lease *coordinationv1.Lease, gone bool) {
	holder := ptr.Deref(lease.Spec.HolderIdentity, "")
	if gone {
		holder = ""
	}
	term := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, defaultTerm)) * time.Second
	g.note(func(s *sightings) { s.sawLease(holder, term, time.Now()) })
}

// A pod's status is no guide: it lags, and stock starts again from any phase.
func (g *Guard) sawPod(pod *corev1.Pod, gone bool) {
	g.note(func(s *sightings) {
		if gone {
			s.lostPod(pod.Name)
		} else {
			s.sawPod(instanceOf(pod))
		}
	})
}

func follow[T runtime.Object](ctx context.Context, client rest.Interface, resource string, example T, saw func(obj T, gone bool), narrow func(*metav1.ListOptions)) error {
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewFilteredListWatchFromClient(client, resource, metav1.NamespaceSystem, narrow),
		ObjectType:    example,
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(obj any) { saw(obj.(T), false) },
			UpdateFunc: func(_, obj any) { saw(obj.(T), false) },
			DeleteFunc: func(obj any) {
				if missed, ok := obj.(cache.DeletedFinalStateUnknown); ok {
					obj = missed.Obj
				}
				saw(obj.(T), true)
			},
		},
	})
	go informer.RunWithContext(ctx)
	return wait.PollUntilContextCancel(ctx, pollInterval, true, func(context.Context) (bool, error) { return informer.HasSynced(), nil })
}
