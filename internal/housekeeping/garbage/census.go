package garbage

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/worker"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
)

const (
	// A census costs a request for each resource, so censuses are rate-limited. Owners that ask meanwhile share the next one.
	censusBurst     = 3
	censusPerSecond = 0.5
	listsAtOnce     = 16

	// giveUpAfter is how long a resource that cannot be listed delays the owners that may have dependents in it.
	giveUpAfter = 30 * time.Second
	// probeTimeout is how long a census waits for a resource that it has given up on.
	probeTimeout = 2 * time.Second

	firstRelist   = 100 * time.Millisecond
	longestRelist = 5 * time.Second
)

// census asks the server for the dependents of owners that are being deleted, as the watches may not have shown them all.
// One list of each resource serves every owner that asked before it began.
type census struct {
	clients housekeeping.Clients
	graph   *graph
	// wake is called for each owner whose dependents have been found.
	wake func(types.UID)
	due  *worker.RetryQueue[struct{}]
	pace flowcontrol.RateLimiter

	mu        sync.Mutex
	inquiries map[types.UID]*inquiry
	// failingSince is kept by resource and not by owner, so that a broken resource is waited for only once.
	failingSince map[schema.GroupVersionResource]time.Time
}

// inquiry is one owner's part in a census.
type inquiry struct {
	owner    item
	answered bool
	found    map[types.UID]item
}

func newCensus(clients housekeeping.Clients, graph *graph, wake func(types.UID)) *census {
	return &census{
		clients: clients, graph: graph, wake: wake,
		due:       worker.NewRetryQueue[struct{}]("garbage_collector_attempt_to_orphan", housekeeping.LongestRetry),
		pace:      flowcontrol.NewTokenBucketRateLimiter(censusPerSecond, censusBurst),
		inquiries: map[types.UID]*inquiry{}, failingSince: map[schema.GroupVersionResource]time.Time{},
	}
}

func (c *census) run(ctx context.Context) {
	c.due.Run(ctx, 1, func(ctx context.Context, _ struct{}) error { return c.take(ctx) })
}

// dependents returns the owner's dependents that a census has found, or enters the owner for the next census.
// For a foreground deletion it leaves out the blocking dependents that the graph has, since a watch will report their deletion.
func (c *census) dependents(owner item) (found map[types.UID]item, answered bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	asked := c.inquiries[owner.UID]
	if asked == nil || orphaning(asked.owner.Object) != orphaning(owner.Object) {
		c.inquiries[owner.UID] = &inquiry{owner: owner, found: map[types.UID]item{}}
		c.due.Add(struct{}{})
		return nil, false
	}
	if !asked.answered {
		return nil, false
	}
	return maps.Clone(asked.found), true
}

func (c *census) forget(owner types.UID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.inquiries, owner)
}

// open returns the inquiries that have no answer yet, and drops those of owners that have gone.
func (c *census) open() map[types.UID]*inquiry {
	c.mu.Lock()
	defer c.mu.Unlock()
	open := map[types.UID]*inquiry{}
	for uid, asked := range c.inquiries {
		if _, known := c.graph.get(uid); !known {
			delete(c.inquiries, uid)
		} else if !asked.answered {
			open[uid] = asked
		}
	}
	return open
}

// take runs one census, which answers the open inquiries.
func (c *census) take(ctx context.Context) error {
	defer c.watchForRecovery()
	if len(c.open()) == 0 {
		c.probeFailing(ctx)
		return nil
	}
	if err := c.pace.Wait(ctx); err != nil {
		return err
	}
	open := c.open()
	if err := c.listAll(ctx, open); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for uid, asked := range open {
		asked.answered = true
		c.wake(uid)
	}
	return nil
}

// listAll returns once each resource has been listed, given up on or withdrawn.
func (c *census) listAll(ctx context.Context, open map[types.UID]*inquiry) error {
	namespace, namespacedOnly := scopeOf(open)
	done := map[schema.GroupVersionResource]bool{}
	for pause := firstRelist; ; pause = min(2*pause, longestRelist) {
		offer, err := c.clients.Discover(ctx)
		if err != nil {
			return err
		}
		left := slices.DeleteFunc(offer.Resources, func(r housekeeping.Resource) bool {
			return !collectable(r) || done[r.GroupVersionResource] || (namespacedOnly && !r.Namespaced)
		})
		settled := make([]bool, len(left))
		workqueue.ParallelizeUntil(ctx, listsAtOnce, len(left), func(i int) {
			settled[i] = c.list(ctx, left[i].GroupVersionResource, namespace, open)
		})
		if !slices.Contains(settled, false) {
			return ctx.Err()
		}
		for i, resource := range left {
			done[resource.GroupVersionResource] = settled[i]
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// scopeOf returns the one namespace that all the owners are in, if there is one, and whether they are all namespaced.
func scopeOf(open map[types.UID]*inquiry) (namespace string, namespacedOnly bool) {
	namespaces := map[string]bool{}
	for _, asked := range open {
		namespace, namespaces[asked.owner.Namespace] = asked.owner.Namespace, true
	}
	if len(namespaces) > 1 {
		namespace = metav1.NamespaceAll
	}
	return namespace, !namespaces[""]
}

// list notes the dependents in one resource, and reports false if the census must try it again.
func (c *census) list(ctx context.Context, resource schema.GroupVersionResource, namespace string, open map[types.UID]*inquiry) bool {
	if c.givenUp(resource) && c.probe(ctx, resource) != nil {
		return true
	}
	began := time.Now()
	err := c.clients.Each(ctx, resource, namespace, func(obj *housekeeping.Object) { c.note(item{obj, resource}, open) })
	c.noteAnswer(resource, began, err)
	if err == nil || ctx.Err() != nil {
		return true
	}
	givenUp := c.givenUp(resource)
	klog.FromContext(ctx).Error(err, "Cannot list a resource in search of dependents", "resource", resource.GroupResource(), "givingUp", givenUp)
	return givenUp
}

func (c *census) note(dependent item, open map[types.UID]*inquiry) {
	for _, ref := range dependent.OwnerReferences {
		asked := open[ref.UID]
		if asked == nil || (inForeground(asked.owner.Object) && c.graph.showsBlocking(dependent.UID, asked.owner)) {
			continue
		}
		c.mu.Lock()
		asked.found[dependent.UID] = dependent
		c.mu.Unlock()
	}
}

func (c *census) noteAnswer(resource schema.GroupVersionResource, asked time.Time, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		delete(c.failingSince, resource)
	} else if c.failingSince[resource].IsZero() {
		c.failingSince[resource] = asked
	}
}

func (c *census) givenUp(resource schema.GroupVersionResource) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	since, failing := c.failingSince[resource]
	return failing && time.Since(since) >= giveUpAfter
}

// probe is the cheapest test of whether a resource answers.
func (c *census) probe(ctx context.Context, resource schema.GroupVersionResource) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, err := c.clients.Metadata.Resource(resource).List(ctx, metav1.ListOptions{Limit: 1})
	return err
}

// probeFailing forgets the failures of resources that have recovered or been withdrawn, so that their next failure is waited for in full.
func (c *census) probeFailing(ctx context.Context) {
	for _, resource := range c.failing() {
		if housekeeping.IgnoreNotFound(c.probe(ctx, resource)) == nil {
			c.noteAnswer(resource, time.Now(), nil)
		}
	}
}

func (c *census) watchForRecovery() {
	if len(c.failing()) > 0 {
		c.due.AddAfter(struct{}{}, giveUpAfter)
	}
}

func (c *census) failing() []schema.GroupVersionResource {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.failingSince))
}
