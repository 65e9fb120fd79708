// Package rolloutnodes tells the rollouts of Deployments, StatefulSets and DaemonSets which nodes are ready.
package rolloutnodes

import (
	"sync"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
)

// Nodes is one controller's view of the nodes. A workload without a rollout of ours never waits for the nodes to be listed.
type Nodes struct {
	store *informer.Store[*slim.NodeHealth]
}

// New returns the view for a controller.
func New(env reconcile.Env) Nodes { return Nodes{store: env.Caches.Optional().NodeHealths()} }

// Readiness returns the lookup of node readiness for one pass, or nil for a preview that has no nodes.
func (n Nodes) Readiness(pass reconcile.Pass) rollout.Nodes {
	hasNodes := sync.OnceValue(func() bool { return len(n.store.All()) > 0 })
	if pass.Preview && !hasNodes() {
		return nil
	}
	needsStore := sync.OnceFunc(func() { pass.Needs(n.store.Sink) })
	return func(name string) (ready bool, since slim.Time) {
		needsStore()
		if node, found := n.store.Lookup("", name); found {
			return !node.NotReady, node.ReadyChanged
		}
		// The node was deleted, unless this is a test cluster that has none.
		return !hasNodes(), 0
	}
}

// WakeOnChange wakes the workloads that have opted in whenever a node's readiness changes.
func WakeOnChange[W interface {
	informer.Item
	GetAnnotations() map[string]string
}](n Nodes, loop *reconcile.Loop, workloads *informer.Store[W]) {
	n.store.OnChange(func(change informer.Change[*slim.NodeHealth]) {
		if change.Old == nil {
			return // A new node has no pod yet.
		}
		for _, workload := range workloads.All() {
			if rollout.MayConcern(workload.GetAnnotations()) {
				loop.Wake(object.KeyOf(workload))
			}
		}
	})
}
