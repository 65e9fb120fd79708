// Package garbage deletes the objects whose owners are gone, and carries out foreground and orphan deletion.
//
// A cache is enough to keep an object, but never to delete one. For that the server must confirm that no owner
// exists with the UID in its reference, and the object must still have the UID and version that the decision was based on.
package garbage

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/worker"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
)

const (
	rememberedOwners = 1000
	// goneOwnerTTL is short because a restore of etcd brings back owners that were gone, with their UIDs.
	goneOwnerTTL = time.Second
)

type collector struct {
	clients housekeeping.Clients
	graph   *graph
	watches *watches
	census  *census
	queue   *worker.RetryQueue[types.UID]
	// goneOwners remembers the owners that the server said are gone, so that their other dependents need not ask again.
	goneOwners *cache.LRUExpireCache
	// countPodDeletion may be nil.
	countPodDeletion func(reason string)
}

// ownerLookup is the key under which we remember that an owner is gone. The UID alone would not do: a reference
// with the right UID and a wrong name finds no owner, and that must not count against the owner's real dependents.
type ownerLookup struct {
	resource        schema.GroupVersionResource
	namespace, name string
	uid             types.UID
}

// New returns the collector. It needs the metadata of every resource, so it has watches of its own while it runs.
func New(*informer.Caches) housekeeping.Runner { return run }

func run(ctx context.Context, options housekeeping.RunOptions) error {
	clients, err := housekeeping.Connect(options)
	if err != nil {
		return err
	}
	c := newCollector(clients)
	c.countPodDeletion = options.CountPodDeletion
	var running sync.WaitGroup
	running.Go(func() { c.watches.run(ctx) })
	running.Go(func() { c.census.run(ctx) })
	c.queue.Run(ctx, options.Workers, c.sync)
	running.Wait()
	return nil
}

func newCollector(clients housekeeping.Clients) *collector {
	c := &collector{
		clients: clients, graph: newGraph(), goneOwners: cache.NewLRUExpireCache(rememberedOwners),
		queue: worker.NewRetryQueue[types.UID]("garbage_collector_attempt_to_delete", housekeeping.LongestRetry),
	}
	c.census = newCensus(clients, c.graph, c.queue.Add)
	c.watches = &watches{
		clients: clients, changed: c.changed, rediscover: make(chan struct{}, 1), active: map[schema.GroupVersionResource]context.CancelFunc{},
	}
	return c
}

func (c *collector) changed(old, next item) {
	var woken []types.UID
	if next.Object == nil {
		woken = c.graph.remove(old)
		if _, takenOver := c.graph.get(old.UID); !takenOver {
			c.census.forget(old.UID)
		}
	} else if next.UID != "" {
		woken = c.graph.put(next)
	}
	for _, uid := range woken {
		c.queue.Add(uid)
	}
}

func (c *collector) sync(ctx context.Context, uid types.UID) (err error) {
	it, known := c.graph.get(uid)
	switch {
	case !known:
		// The object has been deleted since it was queued.
	case orphaning(it.Object):
		err = c.finishOrphaning(ctx, it)
	case inForeground(it.Object):
		err = c.finishForeground(ctx, it)
	case it.DeletionTimestamp == nil:
		err = c.collect(ctx, it)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", it.resource.GroupResource(), klog.KObj(it), err)
	}
	return nil
}

// collect deletes an object that has no owner left, or drops its references to those that have gone.
func (c *collector) collect(ctx context.Context, it item) error {
	owners := make([]ownerState, len(it.OwnerReferences))
	retryReasons := make([]error, len(owners))
	for i, ref := range it.OwnerReferences {
		owners[i], retryReasons[i] = c.ownerStateOf(ctx, ref, it)
	}
	var err error
	switch v := verdictFor(it.Object, owners, len(c.graph.dependents(it.UID)) > 0); {
	case len(v.keepOnly) > 0:
		err = c.patch(ctx, it, metadataPatch{OwnerReferences: &v.keepOnly})
	case v.deleteWith != "":
		// The resourceVersion precondition stops the delete if the object has been adopted or orphaned meanwhile.
		err = c.clientFor(it).Delete(ctx, it.Name, metav1.DeleteOptions{
			PropagationPolicy: &v.deleteWith, Preconditions: &metav1.Preconditions{UID: &it.UID, ResourceVersion: &it.ResourceVersion},
		})
		if err == nil {
			c.reportDeletion(ctx, it)
		}
	default:
		return errors.Join(retryReasons...)
	}
	if isObjectNotFound(err, it.Name) {
		return nil
	}
	return err
}

// reportDeletion logs a deletion in the format of the other controllers, but without a pod's node, which metadata does not show.
func (c *collector) reportDeletion(ctx context.Context, it item) {
	const reason, detail = "OwnerGone", "all its owners are gone, or are being deleted"
	owner := it.OwnerReferences[0]
	logger := klog.FromContext(ctx).WithValues("owner", owner.Kind+"/"+owner.Name)
	if it.resource.GroupResource() != (schema.GroupResource{Resource: "pods"}) {
		logger.Info("Deleted object", "resource", it.resource.GroupResource(), "name", klog.KObj(it), "reason", reason, "detail", detail)
		return
	}
	logger.Info("Deleted pod", "pod", klog.KObj(it), "reason", reason, "detail", detail)
	if c.countPodDeletion != nil {
		c.countPodDeletion(reason)
	}
}

// ownerStateOf finds out whether an owner exists. If no watch event is sure to announce a change in that state,
// it also returns an error, so that the dependent is synced again.
func (c *collector) ownerStateOf(ctx context.Context, ref metav1.OwnerReference, dependent item) (ownerState, error) {
	if c.graph.showsOwner(ref, dependent) {
		return present, nil
	}
	resource, known := c.watches.resourceOf(ref)
	switch {
	case !known:
		return unknown, fmt.Errorf("%w for the server to offer its owner's kind, %s %s", worker.ErrWaiting, ref.APIVersion, ref.Kind)
	case resource.Namespaced && dependent.Namespace == "":
		return unknown, fmt.Errorf("it has no namespace, so %s %s cannot own it", ref.Kind, ref.Name)
	}
	lookup := ownerLookup{resource: resource.GroupVersionResource, name: ref.Name, uid: ref.UID}
	if resource.Namespaced {
		lookup.namespace = dependent.Namespace
	}
	if _, answered := c.goneOwners.Get(lookup); answered {
		return gone, nil
	}
	found, err := c.clients.Metadata.Resource(resource.GroupVersionResource).Namespace(lookup.namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	answer := ownerStateIn(found, err, ref)
	switch answer {
	case unknown:
		return unknown, errors.Join(fmt.Errorf("cannot tell whether its owner %s %s %s exists", ref.APIVersion, ref.Kind, ref.Name), err)
	case present:
		return present, fmt.Errorf("%w for a watch to show its owner %s %s", worker.ErrWaiting, ref.Kind, ref.Name)
	case gone:
		c.goneOwners.Add(lookup, nil, goneOwnerTTL)
	}
	return answer, nil
}
