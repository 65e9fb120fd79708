package stock

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer/feed"
)

const (
	podSelector  = "component=kube-controller-manager"
	askTimeout   = 10 * time.Second
	askInterval  = 2 * time.Second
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
	go wait.UntilWithContext(ctx, func(ctx context.Context) { g.askAboutLease(ctx, client) }, askInterval)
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
	g.note(func(s *sightings) {
		s.sawLease(holder, term, time.Now())
		s.sawRenewTime(ptr.Deref(lease.Spec.RenewTime, metav1.MicroTime{}).Time, time.Now())
		s.leaseVersion = lease.ResourceVersion
	})
}

// askAboutLease checks on a lease that is overdue. After an outage of the server, stock renews it long before our watch is back.
func (g *Guard) askAboutLease(ctx context.Context, client kubernetes.Interface) {
	g.mu.Lock()
	overdue, known := g.seen.holder != "" && time.Since(g.seen.renewed) > g.seen.term, g.seen.leaseVersion
	g.mu.Unlock()
	if !overdue {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	switch lease, err := client.CoordinationV1().Leases(metav1.NamespaceSystem).Get(ctx, LeaseName, metav1.GetOptions{}); {
	case apierrors.IsNotFound(err):
		g.sawLease(&coordinationv1.Lease{}, true)
	case err != nil:
		// Stock cannot have renewed it either, so its time starts anew.
		g.note(func(s *sightings) { s.renewed = time.Now() })
	case lease.ResourceVersion != known:
		g.sawLease(lease, false)
	default:
		g.note(func(s *sightings) { s.unchangedAt = time.Now() })
	}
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
		ListerWatcher: feed.ListAgainAfterRestore(cache.NewFilteredListWatchFromClient(client, resource, metav1.NamespaceSystem, narrow)),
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
