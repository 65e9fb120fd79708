package daemonset

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/placement"
)

// largestPlacement is the most bytes of affinity, node selector and tolerations that the shared watch of nodes evaluates.
// A set with more is woken by every change of a node.
const largestPlacement = 4096

// placedSet is what the watch of nodes needs of a DaemonSet. It is made once for each version of the set, and not for each event of a node.
type placedSet struct {
	slim.Identity
	// placement is nil for a set that every change of a node must wake.
	placement *placement.Rule
}

func (*placedSet) Kind() object.Kind { return object.DaemonSet }
func (*placedSet) Meta() object.Meta { return object.Meta{Labels: slim.Labels{}} }

func newPlacedSet(obj object.API) *placedSet {
	set := obj.(*appsv1.DaemonSet)
	spec := &set.Spec.Template.Spec
	placed := &placedSet{Identity: slim.Identity{Namespace: set.Namespace, Name: set.Name, UID: set.UID, Version: set.ResourceVersion}}
	// A rollout of ours may keep nodes on another template. An abort outlasts the annotations, and then shows only in the condition.
	mayPlaceOldTemplate := rollout.MayConcern(set.Annotations) || len(set.Status.Conditions) > 0
	placing := corev1.PodSpec{Affinity: spec.Affinity, NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations}
	if !mayPlaceOldTemplate && placing.Size() <= largestPlacement {
		placed.placement = placement.OfDaemon(spec)
	}
	return placed
}

// wakeOnNodes wakes every set when a node comes or goes, since even one that does not fit may have a pod there.
// When a node changes, it spares the sets for which the node is known to fit as before.
func wakeOnNodes(loop *reconcile.Loop, caches *informer.Caches) {
	sets := informer.StoreOf(caches, informer.Shape[*placedSet]{Kind: object.DaemonSet, Convert: newPlacedSet})
	caches.Nodes().OnChange(func(change informer.Change[*slim.Node]) {
		cameOrWent := change.Old == nil || change.New == nil
		for _, set := range sets.All() {
			if cameOrWent || set.placement == nil || set.placement.Fit(change.Old) != set.placement.Fit(change.New) {
				loop.Wake(object.KeyOf(set))
			}
		}
	})
}
