package informer

import (
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// Pods returns the store of pods as the workload controllers know them.
func (c *Caches) Pods() *Store[*slim.Pod] {
	return byOwner(StoreOf(c, Shape[*slim.Pod]{Kind: object.Pod, Convert: slim.PodOf, Same: (*slim.Pod).Same, PodSelection: slim.PodSelection()}))
}

// PodVolumes returns the store of the pods that use claims.
func (c *Caches) PodVolumes() *Store[*slim.PodVolumes] {
	return StoreOf(c, Shape[*slim.PodVolumes]{
		Kind: object.Pod, Convert: slim.VolumesOf, Same: (*slim.PodVolumes).Same, PodSelection: slim.VolumesSelection(),
	})
}

// PodAddresses returns the store of the pods that a Service could send traffic to.
func (c *Caches) PodAddresses() *Store[*slim.PodAddresses] {
	convert := func(pod object.API) *slim.PodAddresses {
		if addresses := slim.AddressesOf(pod); addresses.Reachable() {
			return addresses
		}
		return nil
	}
	return StoreOf(c, Shape[*slim.PodAddresses]{Kind: object.Pod, Convert: convert, Same: (*slim.PodAddresses).Same, PodSelection: slim.AddressesSelection()})
}

// PodDisruptions returns the store of the pods that have the condition DisruptionTarget.
func (c *Caches) PodDisruptions() *Store[*slim.PodDisruption] {
	return StoreOf(c, Shape[*slim.PodDisruption]{
		Kind: object.Pod, Convert: slim.DisruptionOf, Same: (*slim.PodDisruption).Same, PodSelection: slim.DisruptionSelection(),
	})
}

// NodeHealths returns the store that tells which nodes exist, and which are ready or out of service.
func (c *Caches) NodeHealths() *Store[*slim.NodeHealth] {
	convert := func(node object.API) *slim.NodeHealth { return slim.NewNodeHealth(node.(*corev1.Node)) }
	return StoreOf(c, Shape[*slim.NodeHealth]{Kind: object.Node, Convert: convert, Same: (*slim.NodeHealth).Same})
}

// NodeDrains returns the store that says which nodes are draining.
func (c *Caches) NodeDrains() *Store[*slim.NodeDrain] {
	convert := func(node object.API) *slim.NodeDrain { return slim.NewNodeDrain(node.(*corev1.Node)) }
	return StoreOf(c, Shape[*slim.NodeDrain]{Kind: object.Node, Convert: convert, Same: (*slim.NodeDrain).Same})
}

// NodeTopologies returns the store of the nodes' zones.
func (c *Caches) NodeTopologies() *Store[*slim.NodeTopology] {
	convert := func(node object.API) *slim.NodeTopology { return slim.NewNodeTopology(node.(*corev1.Node)) }
	return StoreOf(c, Shape[*slim.NodeTopology]{Kind: object.Node, Convert: convert, Same: (*slim.NodeTopology).Same})
}

// Nodes returns the store of nodes.
func (c *Caches) Nodes() *Store[*slim.Node] {
	convert := func(node object.API) *slim.Node { return slim.NewNode(node.(*corev1.Node)) }
	return StoreOf(c, Shape[*slim.Node]{Kind: object.Node, Convert: convert, Same: (*slim.Node).Same})
}

// Claims returns the store of PersistentVolumeClaims.
func (c *Caches) Claims() *Store[*corev1.PersistentVolumeClaim] {
	return byOwner(Whole[*corev1.PersistentVolumeClaim](c))
}

// ReplicationControllers returns the store of ReplicationControllers.
func (c *Caches) ReplicationControllers() *Store[*corev1.ReplicationController] {
	return Whole[*corev1.ReplicationController](c)
}

// ReplicaSets returns the store of ReplicaSets.
func (c *Caches) ReplicaSets() *Store[*slim.ReplicaSet] {
	return byOwner(trimmed(c, slim.NewReplicaSet))
}

// Deployments returns the store of Deployments.
func (c *Caches) Deployments() *Store[*slim.Deployment] { return trimmed(c, slim.NewDeployment) }

// DaemonSets returns the store of DaemonSets.
func (c *Caches) DaemonSets() *Store[*appsv1.DaemonSet] { return Whole[*appsv1.DaemonSet](c) }

// StatefulSets returns the store of StatefulSets.
func (c *Caches) StatefulSets() *Store[*appsv1.StatefulSet] { return Whole[*appsv1.StatefulSet](c) }

// Revisions returns the store of ControllerRevisions.
func (c *Caches) Revisions() *Store[*slim.Revision] { return byOwner(trimmed(c, slim.NewRevision)) }

// Jobs returns the store of Jobs.
func (c *Caches) Jobs() *Store[*slim.Job] { return byOwner(trimmed(c, slim.NewJob)) }

// CronJobs returns the store of CronJobs.
func (c *Caches) CronJobs() *Store[*batchv1.CronJob] { return Whole[*batchv1.CronJob](c) }

// Stubs returns a store that tells only which objects of kind exist, and that they have changed.
func (c *Caches) Stubs(kind object.Kind) *Store[*slim.Stub] {
	convert := func(obj object.API) *slim.Stub { return slim.NewStub(kind, obj) }
	return StoreOf(c, Shape[*slim.Stub]{Kind: kind, Convert: convert, Same: sameVersion[*slim.Stub]})
}

// WholeItem is an API object as an Item.
type WholeItem interface {
	Item
	object.API
}

// Whole returns the store that keeps objects of type T whole, but for most of their managedFields.
func Whole[T WholeItem](c *Caches) *Store[T] {
	return trimmed(c, func(obj T) T { return obj })
}

// trimmed returns the store of what keep makes of each object of type O, once most of its managedFields are dropped.
func trimmed[O WholeItem, T Item](c *Caches, keep func(O) T) *Store[T] {
	convert := func(obj object.API) T {
		object.TrimManagedFields(obj)
		return keep(obj.(O))
	}
	var none O
	return StoreOf(c, Shape[T]{Kind: object.KindOf(none), Convert: convert, Same: sameVersion[T]})
}

// sameVersion compares the contents too, since after a restore from a backup one version can stand for two states.
func sameVersion[T Item](a, b T) bool {
	return a.GetResourceVersion() == b.GetResourceVersion() && reflect.DeepEqual(a, b)
}
