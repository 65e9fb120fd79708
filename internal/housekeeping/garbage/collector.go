// Package garbage deletes the objects whose owners are gone, and carries out foreground and orphan deletion.
//
// A cache is enough to keep an object, but never to delete one. For that the server must deny each owner by its UID,
// and the object must still have the UID and version that were judged.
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

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
)

const (
	rememberedOwners = 1000
	// absenceLife is short because a restore of etcd brings back owners that were gone, with their UIDs.
	absenceLife = time.Second
)

type collector struct {
	clients housekeeping.Clients
	graph   *graph
	watches *watches
	census  *census
	queue   housekeeping.Queue[types.UID]
	// absences spares the siblings of an object the same question.
	absences *cache.LRUExpireCache
}

// absence is all of the question, as a wrong reference to a UID says nothing about a right one.
type absence struct {
	resource        schema.GroupVersionResource
	namespace, name string
	uid             types.UID
}

// Run runs the collector for one term.
func Run(ctx context.Context, term manager.Term) error {
	clients, err := housekeeping.Connect(term)
	if err != nil {
		return err
	}
	c := newCollector(clients)
	var running sync.WaitGroup
	running.Go(func() { c.watches.run(ctx) })
	running.Go(func() { c.census.run(ctx) })
	c.queue.Work(ctx, term.Workers, c.look)
	running.Wait()
	return nil
}

func newCollector(clients housekeeping.Clients) *collector {
	c := &collector{
		clients: clients, graph: newGraph(), absences: cache.NewLRUExpireCache(rememberedOwners),
		queue: housekeeping.NewQueue[types.UID]("garbage_collector_attempt_to_delete"),
	}
	c.census = newCensus(clients, c.graph, c.queue.Add)
	c.watches = &watches{
		clients: clients, changed: c.changed, redefined: make(chan struct{}, 1), active: map[schema.GroupVersionResource]watch{},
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

func (c *collector) look(ctx context.Context, uid types.UID) (err error) {
	it, known := c.graph.get(uid)
	switch {
	case !known:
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
	owners := make([]standing, len(it.OwnerReferences))
	doubts := make([]error, len(owners))
	for i, ref := range it.OwnerReferences {
		owners[i], doubts[i] = c.standingOf(ctx, ref, it)
	}
	var err error
	switch v := judge(it.Object, owners, len(c.graph.dependents(it.UID)) > 0); {
	case len(v.keepOnly) > 0:
		err = c.patch(ctx, it, metadataPatch{OwnerReferences: &v.keepOnly})
	case v.deleteWith != "":
		klog.FromContext(ctx).V(2).Info("Deleting an object whose owners are gone", "resource", it.resource.GroupResource(), "object", klog.KObj(it))
		// The version stops this if the object has been adopted or orphaned meanwhile.
		err = c.at(it).Delete(ctx, it.Name, metav1.DeleteOptions{
			PropagationPolicy: &v.deleteWith, Preconditions: &metav1.Preconditions{UID: &it.UID, ResourceVersion: &it.ResourceVersion},
		})
	default:
		return errors.Join(doubts...)
	}
	if deniesObject(err, it.Name) {
		return nil
	}
	return err
}

// standingOf also returns an error when no event can be counted on to tell of a change.
func (c *collector) standingOf(ctx context.Context, ref metav1.OwnerReference, dependent item) (standing, error) {
	if c.graph.vouchesFor(ref, dependent) {
		return present, nil
	}
	resource, known := c.watches.resourceOf(ref)
	switch {
	case !known:
		return unknown, fmt.Errorf("%w for the server to offer its owner's kind, %s %s", housekeeping.ErrWaiting, ref.APIVersion, ref.Kind)
	case resource.Namespaced && dependent.Namespace == "":
		return unknown, fmt.Errorf("it has no namespace, so %s %s cannot own it", ref.Kind, ref.Name)
	}
	question := absence{resource: resource.GroupVersionResource, name: ref.Name, uid: ref.UID}
	if resource.Namespaced {
		question.namespace = dependent.Namespace
	}
	if _, answered := c.absences.Get(question); answered {
		return gone, nil
	}
	found, err := c.clients.Metadata.Resource(resource.GroupVersionResource).Namespace(question.namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	answer := standingIn(found, err, ref)
	switch answer {
	case unknown:
		return unknown, errors.Join(fmt.Errorf("cannot tell whether its owner %s %s %s exists", ref.APIVersion, ref.Kind, ref.Name), err)
	case present:
		return present, fmt.Errorf("%w for a watch to show its owner %s %s", housekeeping.ErrWaiting, ref.Kind, ref.Name)
	case gone:
		c.absences.Add(question, nil, absenceLife)
	}
	return answer, nil
}
