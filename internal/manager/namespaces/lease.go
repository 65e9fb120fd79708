package namespaces

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
)

// allowedSkew is how far our clock may be ahead of the lease holder's and of the server's.
const allowedSkew = 15 * time.Second

// LeaseIsLive reports whether somebody holds a lease and has been renewing it. lease may be nil.
func LeaseIsLive(lease *coordinationv1.Lease, now time.Time) bool {
	if lease == nil {
		return false
	}
	holder, duration, renewTime := stock.LeaseTerms(lease)
	return holder != "" && now.Before(renewTime.Add(duration+allowedSkew))
}

// HoldBackStaticPod keeps a manager that runs the whole cluster from starting the four controllers while a manager of
// opt-in namespaces leads. That one gives up its lease when it sees this one's, so the cluster is not left with neither.
// It runs until ctx ends.
func HoldBackStaticPod(ctx context.Context, client kubernetes.Interface, guard *stock.Guard) {
	changes := newChanges()
	lease := watchLease(ctx, client, Home, changes)
	for {
		var hold stock.Hold
		if LeaseIsLive(lease.get(), time.Now()) {
			hold = stock.Hold{Sign: stock.SignOptIn, Cause: "a manager with --opt-in-namespaces holds the lease " + Home + "/" + object.OurManager}
		}
		guard.Impose(hold)
		if !changes.await(ctx) {
			return
		}
	}
}

func watchLease(ctx context.Context, client kubernetes.Interface, namespace string, changes changes) named[*coordinationv1.Lease] {
	return watchNamed[*coordinationv1.Lease](ctx, client.CoordinationV1().RESTClient(), "leases", namespace, object.OurManager, changes)
}
