package stock

import (
	"cmp"
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer/feed"
)

const (
	askTimeout          = 10 * time.Second
	askInterval         = 2 * time.Second
	defaultLeaseSeconds = 15
)

// Watch follows stock's pods and lease in the background until ctx ends. It returns once it has seen
// both for the first time, and fails only if ctx ends before that.
func (g *Guard) Watch(ctx context.Context, client kubernetes.Interface) error {
	// The lease comes first: without it, a standby's pod would count for a moment.
	err := follow(ctx, client.CoordinationV1().RESTClient(), "leases", g.sawLease, func(options *metav1.ListOptions) {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, LeaseName).String()
	})
	if err != nil {
		return err
	}
	go wait.UntilWithContext(ctx, func(ctx context.Context) { g.askAboutLease(ctx, client) }, askInterval)
	err = follow(ctx, client.CoreV1().RESTClient(), "pods", g.sawPod, func(options *metav1.ListOptions) {
		options.LabelSelector = PodSelector
	})
	g.note(func(s *sightings) { s.podsListed = err == nil })
	return err
}

// LeaseTerms reads a lease. renewTime is no earlier than the times in managedFields, which the server sets, since the holder's clock may be behind.
func LeaseTerms(lease *coordinationv1.Lease) (holder string, duration time.Duration, renewTime time.Time) {
	renewTime = ptr.Deref(lease.Spec.RenewTime, metav1.MicroTime{}).Time
	for _, entry := range lease.ManagedFields {
		if entry.Time != nil && entry.Time.After(renewTime) {
			renewTime = entry.Time.Time
		}
	}
	return ptr.Deref(lease.Spec.HolderIdentity, ""), time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, defaultLeaseSeconds)) * time.Second, renewTime
}

func (g *Guard) sawLease(lease *coordinationv1.Lease, gone bool) {
	holder, leaseDuration, renewTime := LeaseTerms(lease)
	if gone {
		holder = ""
	}
	g.note(func(s *sightings) {
		s.sawLease(holder, leaseDuration, time.Now())
		s.sawRenewTime(renewTime, time.Now())
		s.leaseVersion = lease.ResourceVersion
	})
}

// askAboutLease checks on a lease that is overdue. After an outage of the server, stock renews it long before our watch is back.
func (g *Guard) askAboutLease(ctx context.Context, client kubernetes.Interface) {
	g.mu.Lock()
	overdue, known := g.seen.holder != "" && time.Since(g.seen.renewed) > g.seen.leaseDuration, g.seen.leaseVersion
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
		// While the server does not answer, stock cannot renew the lease either, so the wait for its expiry starts again.
		g.note(func(s *sightings) { s.renewed = time.Now() })
	case lease.ResourceVersion != known:
		g.sawLease(lease, false)
	default:
		g.note(func(s *sightings) { s.confirmedUnrenewedAt = time.Now() })
	}
}

// sawPod ignores the pod's status, because it lags and the kubelet may start stock again whatever the phase.
func (g *Guard) sawPod(pod *corev1.Pod, gone bool) {
	g.note(func(s *sightings) {
		if gone {
			s.lostPod(pod.Name)
		} else {
			s.sawPod(instanceOf(pod))
		}
	})
}

// follow watches the objects in kube-system that narrow selects, and returns once saw has been told of the first list.
func follow[T informer.WholeItem](ctx context.Context, client rest.Interface, resource string, saw func(obj T, gone bool), narrow func(*metav1.ListOptions)) error {
	source := feed.FromListWatch(resource, cache.NewFilteredListWatchFromClient(client, resource, metav1.NamespaceSystem, narrow))
	return feed.NewStandalone(klog.FromContext(ctx), source, nil, func(change informer.Change[T]) {
		var none T
		saw(cmp.Or(change.New, change.Old), change.New == none)
	}).Start(ctx)
}
