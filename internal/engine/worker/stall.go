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
	// repeatStallTime replaces stallTime in a namespace where a request stalled within stallRemembered, as more are likely to.
	repeatStallTime = 100 * time.Millisecond
	stallRemembered = time.Minute
)

// stalls remembers in which namespaces requests have stalled lately.
type stalls struct {
	mu   sync.Mutex
	last map[string]time.Time
}

func (s *stalls) note(namespace string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.last, func(_ string, at time.Time) bool { return time.Since(at) > stallRemembered })
	s.last[namespace] = time.Now()
}

func (s *stalls) stallTimeFor(namespace string) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at, found := s.last[namespace]; found && time.Since(at) <= stallRemembered {
		return repeatStallTime
	}
	return stallTime
}

// impatientClient is one worker's client. When a request stalls, it has another worker take this one's place,
// so that the number of workers limits only the passes that make progress, and a hanging webhook cannot occupy them all.
type impatientClient struct {
	client reconcile.Client
	stalls *stalls
	// replace starts the other worker, once however often it is called.
	replace func()
}

// timed starts the clock for one request, and returns what stops it.
func (c *impatientClient) timed(namespace string) (stop func()) {
	replacing := time.AfterFunc(c.stalls.stallTimeFor(namespace), c.replace)
	noting := time.AfterFunc(stallTime, func() { c.stalls.note(namespace) })
	return func() {
		noting.Stop()
		if !replacing.Stop() {
			c.replace() // The timer's own call may not have finished, and the worker must know that it was replaced.
		}
	}
}

func (c *impatientClient) Send(ctx context.Context, namespace string, write plan.Write) (object.API, error) {
	defer c.timed(namespace)()
	return c.client.Send(ctx, namespace, write)
}

func (c *impatientClient) Find(ctx context.Context, kind object.Kind, namespace, name string) (object.API, error) {
	defer c.timed(namespace)()
	return c.client.Find(ctx, kind, namespace, name)
}

func (c *impatientClient) List(ctx context.Context, kind object.Kind, namespace string, options metav1.ListOptions, each func(object.API)) (string, error) {
	defer c.timed(namespace)()
	return c.client.List(ctx, kind, namespace, options, each)
}
