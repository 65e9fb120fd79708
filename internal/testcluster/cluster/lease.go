package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simcluster"
)

const (
	leaseName          = "testcluster"
	leaseSeconds       = 4
	leaseRenewInterval = time.Second
	leasePollInterval  = 100 * time.Millisecond
)

// holdLease keeps a second attach away until release is called. Unlike a candidate in an election it does not wait for a live holder.
func holdLease(ctx context.Context, leases coordinationclient.LeaseInterface) (release func(), err error) {
	if err := removeDeadLease(ctx, leases); err != nil {
		return nil, err
	}
	lease, err := leases.Create(ctx, &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: leaseName},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity: new(fmt.Sprint("process ", os.Getpid())), LeaseDurationSeconds: new(int32(leaseSeconds)), RenewTime: new(metav1.NowMicro()),
		},
	}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil, errors.New("another testcluster is attaching to it")
	} else if err != nil {
		return nil, err
	}
	ctx, stopRenewing := context.WithCancel(context.WithoutCancel(ctx))
	var renewing sync.WaitGroup
	renewing.Go(func() {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			patch := fmt.Appendf(nil, `{"spec":{"renewTime":%q}}`, time.Now().UTC().Format(metav1.RFC3339Micro))
			_, _ = leases.Patch(ctx, leaseName, types.MergePatchType, patch, metav1.PatchOptions{}) // The next try is soon.
		}, leaseRenewInterval)
	})
	return func() {
		stopRenewing()
		renewing.Wait()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = leases.Delete(ctx, leaseName, *metav1.NewPreconditionDeleteOptions(string(lease.UID))) // If this fails, the lease runs out by itself.
	}, nil
}

// removeDeadLease waits for the lease of a killed attach to run out, and fails as soon as somebody renews the lease.
func removeDeadLease(ctx context.Context, leases coordinationclient.LeaseInterface) error {
	var first *coordinationv1.Lease
	since := time.Now()
	return wait.PollUntilContextCancel(ctx, leasePollInterval, true, func(ctx context.Context) (bool, error) {
		lease, err := leases.Get(ctx, leaseName, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return true, nil
		} else if err != nil {
			return false, err
		}
		if first = cmp.Or(first, lease); lease.ResourceVersion != first.ResourceVersion {
			return false, fmt.Errorf("another testcluster (%s) is attached to it", ptr.Deref(lease.Spec.HolderIdentity, ""))
		}
		if simcluster.IsLive(lease) && time.Since(since) < leaseSeconds*time.Second {
			return false, nil
		}
		return true, leases.Delete(ctx, leaseName, *metav1.NewRVDeletionPrecondition(lease.ResourceVersion))
	})
}
