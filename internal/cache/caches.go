package cache

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/record"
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
	// Tap is OnChange for a handler that knows no kind. A state that does not exist is nil.
	Tap(handle func(old, next object.Object))

	newLayer(namespace string) layer
}

// Caches makes each kind's Store on first use, so that only what the chosen controllers read gets watched.
// Ask for all stores before any is fed. The zero Caches is ready.
type Caches struct {
	stores map[object.Kind]Sink
}

// Sinks returns the stores in use, by kind.
func (c *Caches) Sinks() []Sink {
	var sinks []Sink
	for _, kind := range slices.Sorted(maps.Keys(c.stores)) {
		sinks = append(sinks, c.stores[kind])
	}
	return sinks
}

// Pods returns the store of pods.
func (c *Caches) Pods() *Store[*record.Pod] {
	return storeOf(c, object.Pod, record.NewPod, (*record.Pod).Same)
}

// Nodes returns the store of nodes.
func (c *Caches) Nodes() *Store[*record.Node] {
	return storeOf(c, object.Node, record.NewNode, (*record.Node).Same)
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
func (c *Caches) Identities(kind object.Kind) *Store[*record.Stub] {
	return storeOf(c, kind, func(obj object.API) *record.Stub { return record.NewStub(kind, obj) }, sameVersion)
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

func sameVersion[T Item](a, b T) bool { return a.GetResourceVersion() == b.GetResourceVersion() }

func storeOf[A object.API, T Item](c *Caches, kind object.Kind, convert func(A) T, same func(a, b T) bool) *Store[T] {
	if c.stores == nil {
		c.stores = map[object.Kind]Sink{}
	}
	if c.stores[kind] == nil {
		c.stores[kind] = newStore(kind, func(obj object.API) T { return convert(obj.(A)) }, same)
	}
	return c.stores[kind].(*Store[T])
}
