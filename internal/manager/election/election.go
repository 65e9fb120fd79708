// Package election elects one of several managers, and keeps the others from writing.
package election

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/component-base/config"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
)

// lostGrace is how long the work gets to stop once the lease is lost.
const lostGrace = 5 * time.Second

// Election is this process's part in the election.
type Election struct {
	config config.LeaderElectionConfiguration
	client kubernetes.Interface
	lock   *timedLock

	decided chan struct{}
	decide  func()
}

// New checks the settings. It does not contact the server.
func New(restConfig *rest.Config, settings config.LeaderElectionConfiguration) (*Election, error) {
	restConfig = rest.CopyConfig(restConfig)
	// One hung request must not use up the whole renew deadline.
	restConfig.Timeout = max(time.Second, settings.RenewDeadline.Duration/2)
	locking, err := kubernetes.NewForConfig(restConfig)
	if err != nil {
		return nil, err
	}
	restConfig.Timeout = 0
	watching, err := kubernetes.NewForConfig(restConfig)
	if err != nil {
		return nil, err
	}
	hostname, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	lock, err := resourcelock.New(settings.ResourceLock, settings.ResourceNamespace, settings.ResourceName,
		locking.CoreV1(), locking.CoordinationV1(), resourcelock.ResourceLockConfig{Identity: hostname + "_" + string(uuid.NewUUID())})
	if err != nil {
		return nil, err
	}
	e := &Election{config: settings, client: watching, lock: &timedLock{Interface: lock}, decided: make(chan struct{})}
	e.decide = sync.OnceFunc(func() { close(e.decided) })
	_, err = e.elector(nil)
	return e, err
}

// Decided is closed once it is known who leads.
func (e *Election) Decided() <-chan struct{} { return e.decided }

// Run waits for the lease, then calls lead until ctx ends or the lease is lost, which is an error.
//
// lead is told when the last leader's time ended. It must return only when its writes are answered, and say
// whether one may still land. If none may, the lease is released, so that a standby need not wait for it to expire.
func (e *Election) Run(ctx context.Context, lead func(ctx context.Context, since time.Time) (writesMayLand bool)) error {
	held, err := e.acquire(ctx)
	if held == nil {
		return err
	}
	// The lease is still renewed while we stop. client-go's ReleaseOnCancel would give it up at once.
	leading, stopLeading := context.WithCancel(held.ctx)
	defer stopLeading()
	defer context.AfterFunc(ctx, stopLeading)()
	stopped := make(chan bool, 1)
	go func() { stopped <- lead(leading, held.since) }()
	var writesMayLand bool
	select {
	case writesMayLand = <-stopped:
	case <-held.ctx.Done():
		// The fence stops the writes. Workers that wait on an unreachable server are not worth waiting for.
		select {
		case <-stopped:
		case <-time.After(lostGrace):
		}
	}
	lost := held.ctx.Err() != nil
	held.stop()

	logger := klog.FromContext(ctx)
	switch {
	case lost:
		return errors.New("lost the lease " + e.lock.Describe())
	case writesMayLand:
		logger.Info("Leaving the lease to expire, as a write of unknown outcome may still land")
	default:
		if err := e.release(context.WithoutCancel(ctx)); err != nil {
			logger.Error(err, "Cannot release the lease; it will expire")
		}
	}
	return nil
}

// tenure is a lease that is being renewed. ctx ends when it is lost.
type tenure struct {
	ctx   context.Context
	since time.Time
	stop  func()
}

// acquire returns nil if ctx ends first.
func (e *Election) acquire(ctx context.Context) (*tenure, error) {
	standby, endStandby := context.WithCancel(ctx)
	defer endStandby()
	released := make(chan struct{}, 1)
	go wait.UntilWithContext(standby, func(ctx context.Context) { e.watchForRelease(ctx, released) }, e.config.RetryPeriod.Duration)

	for ctx.Err() == nil {
		won := make(chan *tenure, 1)
		elector, err := e.elector(won)
		if err != nil {
			return nil, err
		}
		attempt, cancel := context.WithCancel(context.WithoutCancel(ctx))
		var running sync.WaitGroup
		running.Go(func() { elector.Run(attempt) })
		stop := func() {
			cancel()
			running.Wait()
		}
		select {
		case held := <-won:
			held.stop = stop
			return held, nil
		case <-released:
			// A new elector tries at once, where this one would sleep for up to 2.2 retry periods.
		case <-ctx.Done():
		}
		stop()
	}
	return nil, nil
}

func (e *Election) elector(won chan<- *tenure) (*leaderelection.LeaderElector, error) {
	return leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Name: e.config.ResourceName, Lock: e.lock,
		LeaseDuration: e.config.LeaseDuration.Duration, RenewDeadline: e.config.RenewDeadline.Duration, RetryPeriod: e.config.RetryPeriod.Duration,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(ctx context.Context) {
				won <- &tenure{ctx: ctx, since: time.Now()}
				e.decide()
			},
			OnStoppedLeading: func() {},
			OnNewLeader: func(identity string) {
				if identity != e.lock.Identity() {
					e.decide()
				}
			},
		},
	})
}

// watchForRelease signals when the holder gives the lease up. That only saves time, so errors are left for the elector to meet and report.
func (e *Election) watchForRelease(ctx context.Context, released chan<- struct{}) {
	byName := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, e.config.ResourceName).String()}
	watcher, err := e.client.CoordinationV1().Leases(e.config.ResourceNamespace).Watch(ctx, byName)
	if err != nil {
		return
	}
	defer watcher.Stop()
	wasHeld := false
	for event := range watcher.ResultChan() {
		lease, ok := event.Object.(*coordinationv1.Lease)
		if !ok {
			return
		}
		held := ptr.Deref(lease.Spec.HolderIdentity, "") != ""
		if wasHeld && !held {
			select {
			case released <- struct{}{}:
			default:
			}
		}
		wasHeld = held
	}
}

func (e *Election) release(ctx context.Context) error {
	e.lock.renewed.Store(nil)
	record, _, err := e.lock.Get(ctx)
	if err != nil {
		return err
	}
	if record.HolderIdentity != e.lock.Identity() {
		return fmt.Errorf("it is held by %s", record.HolderIdentity)
	}
	record.HolderIdentity, record.LeaseDurationSeconds, record.RenewTime = "", 1, metav1.Now()
	return e.lock.Interface.Update(ctx, *record)
}
