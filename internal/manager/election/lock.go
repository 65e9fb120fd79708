package election

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// errNotLeading is what a write gets when the lease may have passed to somebody else.
var errNotLeading = errors.New("not sent: our lease may have expired")

// timedLock notes when the lease was last known to be ours.
type timedLock struct {
	resourcelock.Interface
	// renewed is when the last successful renewal was sent. No other candidate's wait for the lease to expire starts before that.
	renewed atomic.Pointer[time.Time]
}

// Get closes the fence if the lease is not ours. We can lose it before it expires, if somebody deletes it or etcd is restored.
func (l *timedLock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	if err == nil && record.HolderIdentity != l.Identity() {
		l.renewed.Store(nil)
	}
	return record, raw, err
}

func (l *timedLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.timed(func() error { return l.Interface.Create(ctx, record) })
}

func (l *timedLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.timed(func() error { return l.Interface.Update(ctx, record) })
}

func (l *timedLock) timed(write func() error) error {
	sent := time.Now()
	err := write()
	if err == nil {
		l.renewed.Store(&sent)
	}
	return err
}

// renewedWithin checks the wall clock too, as the monotonic clock stands still while the machine is suspended.
func (l *timedLock) renewedWithin(d time.Duration) bool {
	renewed := l.renewed.Load()
	return renewed != nil && time.Since(*renewed) < d && time.Since(renewed.Round(0)) < d
}

// Fence wraps a transport so that it refuses writes once the lease may have expired. A process that was frozen
// wakes with writes in hand before it can learn that it has lost. The check is in the transport so that it comes after the rate limiter's wait.
func (e *Election) Fence(next http.RoundTripper) http.RoundTripper {
	return fence{next: next, election: e}
}

type fence struct {
	next     http.RoundTripper
	election *Election
}

func (f fence) RoundTrip(request *http.Request) (*http.Response, error) {
	// The renew deadline is shorter than the lease, which leaves the request time to arrive.
	if request.Method == http.MethodGet || f.election.lock.renewedWithin(f.election.config.RenewDeadline.Duration) {
		return f.next.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return nil, errNotLeading
}

// WrappedRoundTripper lets client-go reach the transport beneath.
func (f fence) WrappedRoundTripper() http.RoundTripper { return f.next }
