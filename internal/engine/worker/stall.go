package worker

import (
	"context"
	"maps"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

const (
	// A request that the server has not answered after stallTime has stalled, as behind a webhook that hangs.
	stallTime = time.Second
	// An owner whose request stalled within stallRemembered is likely to stall again, so its worker is replaced sooner.
	repeatStallTime = 100 * time.Millisecond
	stallRemembered = time.Minute
)

// stalls remembers whose requests have stalled lately.
type stalls struct {
	mu   sync.Mutex
	last map[object.Key]time.Time
}

func (s *stalls) note(key object.Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.last, func(_ object.Key, at time.Time) bool { return time.Since(at) > stallRemembered })
	s.last[key] = time.Now()
}

func (s *stalls) stallTimeFor(key object.Key) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at, found := s.last[key]; found && time.Since(at) <= stallRemembered {
		return repeatStallTime
	}
	return stallTime
}

// impatientClient is one worker's client. When a request stalls, it has another worker take this one's place,
// so that the number of workers limits only the passes that make progress, and a hanging webhook cannot occupy them all.
type impatientClient struct {
	client reconcile.Client
	stalls *stalls
	// key is the owner of the pass that is running.
	key object.Key
	// replace starts the other worker, once however often it is called.
	replace func()
}

// timed starts the clock for one request, and returns what stops it.
func (c *impatientClient) timed() (stop func()) {
	began, timer := time.Now(), time.AfterFunc(c.stalls.stallTimeFor(c.key), c.replace)
	return func() {
		if !timer.Stop() {
			c.replace() // The timer's own call may not have finished, and the worker must know that it was replaced.
		}
		if time.Since(began) >= stallTime {
			c.stalls.note(c.key)
		}
	}
}

func (c *impatientClient) Send(ctx context.Context, namespace string, write plan.Write) (object.API, error) {
	defer c.timed()()
	return c.client.Send(ctx, namespace, write)
}

func (c *impatientClient) Find(ctx context.Context, kind object.Kind, namespace, name string) (object.API, error) {
	defer c.timed()()
	return c.client.Find(ctx, kind, namespace, name)
}

func (c *impatientClient) List(ctx context.Context, kind object.Kind, namespace string, options metav1.ListOptions, each func(object.API)) (string, error) {
	defer c.timed()()
	return c.client.List(ctx, kind, namespace, options, each)
}
