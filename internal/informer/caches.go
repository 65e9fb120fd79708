package informer

import (
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

// Sink is a Store as seen by whatever fills it. One goroutine at a time may feed it.
type Sink interface {
	Kind() object.Kind
	Version() string
	// Shrink returns what the store keeps of obj, which it may change.
	Shrink(obj object.API) object.Object
	// Replace sets the contents to a list of results of Shrink.
	Replace(shrunk []object.Object, version string)
	Put(obj object.API)
	Remove(obj object.API)
	// Advance notes that nothing else has changed up to version.
	Advance(version string)
	// Invalidate notes that the store may be wrong, and not merely behind, until the next Replace.
	Invalidate()
	// OnInvalidate has handle called when a store that was in order is invalidated. Call it before the store is fed.
	OnInvalidate(handle func())
	// Stale reports whether the store is invalid, or has not been listed yet.
	Stale() bool
	// CanResume reports whether a watch that has ended may go on from Version, given the server's present version.
	// If the server's is older, its data was put back to a backup, and every store is invalidated.
	CanResume(serverVersion string) bool
	// Tap is OnChange for a handler that knows no kind. A state that does not exist is nil.
	Tap(handle func(old, next object.Object))

	newLayer(namespace string) layer
	listedSince(lists uint64) bool
}

// Caches makes each kind's Store on first use, so that only what the chosen controllers read gets watched.
// Ask for all stores before any is fed. The zero Caches is ready.
type Caches struct {
	shared *shared
	// needed are the stores that were asked of this Caches, and optional those that were asked of Optional.
	needed   []Sink
	optional *Caches
}

// shared is what the Caches of all controllers have in common.
type shared struct {
	stores map[object.Kind]Sink
	// lists counts the lists that any store has taken in.
	lists atomic.Uint64
	// onListed and onPanic are set before any store is fed.
	onListed []func()
	onPanic  func(kind object.Kind, err *panics.Error)
}

func (c *Caches) all() *shared {
	if c.shared == nil {
		c.shared = &shared{stores: map[object.Kind]Sink{}}
	}
	return c.shared
}

// ForController returns a Caches that shares its stores with c, and keeps its own account of which it needs.
func (c *Caches) ForController() *Caches { return &Caches{shared: c.all()} }

// Optional returns a Caches for the stores that a controller can do most of its work without.
func (c *Caches) Optional() *Caches {
	if c.optional == nil {
		c.optional = c.ForController()
	}
	return c.optional
}

// Needed returns the stores that were asked of c itself.
func (c *Caches) Needed() []Sink { return c.needed }

// Stale reports whether one of the needed stores is.
func (c *Caches) Stale() bool { return slices.ContainsFunc(c.needed, Sink.Stale) }

// Sinks returns the stores that any controller uses, by kind.
func (c *Caches) Sinks() []Sink {
	var sinks []Sink
	for _, kind := range slices.Sorted(maps.Keys(c.all().stores)) {
		sinks = append(sinks, c.shared.stores[kind])
	}
	return sinks
}

// InvalidateAll invalidates every store. They all stand on one etcd, so they all go back together.
func (c *Caches) InvalidateAll() {
	for _, sink := range c.Sinks() {
		sink.Invalidate()
	}
}

// OnListed has handle called whenever a store has taken in a list. Call it before any store is fed.
func (c *Caches) OnListed(handle func()) { c.all().onListed = append(c.all().onListed, handle) }

// OnPanic has report called when a store's handler panics, and the other handlers go on. Without it, the panic spreads.
func (c *Caches) OnPanic(report func(kind object.Kind, err *panics.Error)) { c.all().onPanic = report }

// Pods returns the store of pods.
func (c *Caches) Pods() *Store[*slim.Pod] {
	return storeOf(c, object.Pod, slim.NewPod, (*slim.Pod).Same)
}

// Nodes returns the store of nodes.
func (c *Caches) Nodes() *Store[*slim.Node] {
	return storeOf(c, object.Node, slim.NewNode, (*slim.Node).Same)
}

// Claims returns the store of PersistentVolumeClaims.
func (c *Caches) Claims() *Store[*corev1.PersistentVolumeClaim] {
	return wholeObjects[*corev1.PersistentVolumeClaim](c, object.PersistentVolumeClaim)
}

// ReplicationControllers returns the store of ReplicationControllers.
func (c *Caches) ReplicationControllers() *Store[*corev1.ReplicationController] {
	return wholeObjects[*corev1.ReplicationController](c, object.ReplicationController)
}

// ReplicaSets returns the store of ReplicaSets.
func (c *Caches) ReplicaSets() *Store[*appsv1.ReplicaSet] {
	return wholeObjects[*appsv1.ReplicaSet](c, object.ReplicaSet)
}

// Deployments returns the store of Deployments.
func (c *Caches) Deployments() *Store[*appsv1.Deployment] {
	return wholeObjects[*appsv1.Deployment](c, object.Deployment)
}

// DaemonSets returns the store of DaemonSets.
func (c *Caches) DaemonSets() *Store[*appsv1.DaemonSet] {
	return wholeObjects[*appsv1.DaemonSet](c, object.DaemonSet)
}

// StatefulSets returns the store of StatefulSets.
func (c *Caches) StatefulSets() *Store[*appsv1.StatefulSet] {
	return wholeObjects[*appsv1.StatefulSet](c, object.StatefulSet)
}

// Revisions returns the store of ControllerRevisions.
func (c *Caches) Revisions() *Store[*appsv1.ControllerRevision] {
	return wholeObjects[*appsv1.ControllerRevision](c, object.ControllerRevision)
}

// Jobs returns the store of Jobs.
func (c *Caches) Jobs() *Store[*batchv1.Job] {
	return wholeObjects[*batchv1.Job](c, object.Job)
}

// CronJobs returns the store of CronJobs.
func (c *Caches) CronJobs() *Store[*batchv1.CronJob] {
	return wholeObjects[*batchv1.CronJob](c, object.CronJob)
}

// Identities returns a store that tells only that objects of kind have changed.
func (c *Caches) Identities(kind object.Kind) *Store[*slim.Stub] {
	return storeOf(c, kind, func(obj object.API) *slim.Stub { return slim.NewStub(kind, obj) }, sameVersion)
}

type wholeObject interface {
	Item
	object.API
}

func wholeObjects[T wholeObject](c *Caches, kind object.Kind) *Store[T] {
	trim := func(obj T) T {
		object.TrimManagedFields(obj)
		return obj
	}
	return storeOf(c, kind, trim, sameVersion)
}

// sameVersion compares the contents too, since after a restore from a backup one version can stand for two states.
func sameVersion[T Item](a, b T) bool {
	return a.GetResourceVersion() == b.GetResourceVersion() && reflect.DeepEqual(a, b)
}

func storeOf[A object.API, T Item](c *Caches, kind object.Kind, convert func(A) T, same func(a, b T) bool) *Store[T] {
	stores := c.all().stores
	if stores[kind] == nil {
		stores[kind] = newStore(c.shared, kind, func(obj object.API) T { return convert(obj.(A)) }, same)
	}
	if !slices.Contains(c.needed, stores[kind]) {
		c.needed = append(c.needed, stores[kind])
	}
	return stores[kind].(*Store[T])
}
