// Package podgc force deletes the pods that no kubelet will remove, and the terminal pods beyond a threshold.
// To run it, use package controller.
package podgc

import (
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/setting"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

type controller struct {
	nodes    *informer.Store[*slim.NodeHealth]
	terminal *terminalPods
}

// New returns the pod garbage collector. It keeps up to threshold terminal pods in the cluster, or all of them if threshold is 0 or less.
//
// There is no periodic sweep. Each pod that a rule applies to gets passes of its own, and other pods get none.
func New(env reconcile.Env, threshold *setting.Value[int32]) []*reconcile.Loop {
	pods := env.Caches.Pods()
	c := &controller{nodes: env.Caches.NodeHealths(), terminal: newTerminalPods(int(threshold.Get()))}
	var loop *reconcile.Loop
	wake := func(moved []object.Key) {
		for _, pod := range moved {
			loop.Wake(pod)
		}
	}
	// This handler must precede the loop's own, which asks whether the pod is surplus.
	pods.OnListAndChange(func(change informer.Change[*slim.Pod]) { wake(c.terminal.update(change.Old, change.New)) })
	threshold.OnChange(func(threshold int32) { wake(c.terminal.setThreshold(int(threshold))) })
	loop = reconcile.NewLoop(env, reconcile.Spec[*slim.Pod, memory]{
		Queue: "orphaned_pods_nodes", Owners: pods,
		Wants: func(pod *slim.Pod) bool { return c.observe(pod).isGarbage() },
		Plan: func(pass reconcile.Pass, pod *slim.Pod, last memory) (plan.Plan, memory) {
			if pass.Preview {
				last = waitsOver(pass.Now) // Whoever asks before a takeover wants to know which pods will go, even if not at once.
			}
			return decide(c.observe(pod), last, pass.Now)
		},
		Report: newMeters(env).countAttempts,
	})
	byNode := informer.IndexByNode(pods)
	c.nodes.OnChange(func(change informer.Change[*slim.NodeHealth]) {
		for _, pod := range byNode.Lookup(change.States()[0].Name) {
			loop.Wake(object.KeyOf(pod))
		}
	})
	return []*reconcile.Loop{loop}
}

func (c *controller) observe(pod *slim.Pod) observed {
	o := observed{pod: pod, surplus: c.terminal.isSurplus(pod)}
	if pod.Bound {
		o.node, _ = c.nodes.Lookup("", pod.Node)
	}
	return o
}
