package podgc

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

const (
	// quarantine is how long a missing node has to register again before its pods are deleted.
	quarantine = 40 * time.Second
	// A pod must stay surplus for settleTime. Every pod that is deleted is terminal for a moment, and should not push an old one out.
	settleTime = 2 * time.Second
)

// observed is all that the planner knows.
type observed struct {
	pod *slim.Pod
	// node is nil if the pod is not bound, or the cache has no such node.
	node *slim.NodeHealth
	// surplus is true of a terminal pod beyond the threshold.
	surplus bool
}

func (o observed) outOfService() bool {
	return o.pod.Deleting() && o.node != nil && o.node.OutOfService
}
func (o observed) orphaned() bool    { return o.pod.Bound && o.node == nil }
func (o observed) unscheduled() bool { return o.pod.Deleting() && !o.pod.Bound }

// isGarbage reports whether a rule applies to the pod, and something is left to do about it.
func (o observed) isGarbage() bool {
	done := o.pod.Terminal() && o.pod.OnlyFinalizersLeft()
	return !done && (o.surplus || o.outOfService() || o.orphaned() || o.unscheduled())
}

// memory has since when the pod has been surplus, and orphaned, without a break. A time is zero while the pod is not.
type memory struct {
	surplusSince, orphanedSince time.Time
}

// waitsOver returns a memory in which the settle time and the quarantine have passed.
func waitsOver(now time.Time) memory {
	return memory{surplusSince: now.Add(-settleTime), orphanedSince: now.Add(-quarantine)}
}

// decide plans for a pod that is garbage. The first rule that fits gives the reason.
func decide(o observed, last memory, now time.Time) (p plan.Plan, next memory) {
	if o.surplus {
		next.surplusSince = cmp.Or(last.surplusSince, now)
	}
	if o.orphaned() {
		next.orphanedSince = cmp.Or(last.orphanedSince, now)
	}
	settledAt, quarantineEnd := next.surplusSince.Add(settleTime), next.orphanedSince.Add(quarantine)
	switch pod := o.pod; {
	case o.surplus && !now.Before(settledAt):
		p.Add(forceDelete(pod).Because(rules.Terminated, "the cluster has more terminal pods than the threshold"))
	case o.outOfService():
		write := nextStep(pod).Because(rules.OutOfService, "node "+pod.Node+" is out of service")
		write.IfNone = nodeNamed(pod.Node, func(node *slim.NodeHealth) bool { return !node.OutOfService })
		p.Add(write)
	case o.orphaned() && !now.Before(quarantineEnd):
		write := nextStep(pod, deletionByPodGC(pod, now)).Because(rules.Orphaned, "node "+pod.Node+" no longer exists")
		write.IfNone = nodeNamed(pod.Node, func(*slim.NodeHealth) bool { return true })
		p.Add(write)
	case o.unscheduled():
		p.Add(nextStep(pod).Because(rules.Unscheduled, "it was deleted before it had a node"))
	case o.surplus:
		p.Wake(settledAt)
	case o.orphaned():
		p.Await(plan.Wait{What: "the missing node to register again, or its pod will be deleted", Nodes: []string{pod.Node}, Until: quarantineEnd})
	}
	return p, next
}

// nodeNamed returns a search that stops a write if the server has the node and spares is true of it. Our watch of nodes may be behind.
func nodeNamed(name string, spares func(*slim.NodeHealth) bool) *plan.Search {
	return &plan.Search{Kind: object.Node, Name: name, Matches: func(node object.API) bool { return spares(slim.NewNodeHealth(node.(*corev1.Node))) }}
}

// nextStep marks a pod as Failed, or deletes it if it is terminal. A Job needs that phase to count the pod and remove its finalizer.
func nextStep(pod *slim.Pod, conditions ...rules.PodCondition) plan.Write {
	if pod.Terminal() {
		return forceDelete(pod)
	}
	return rules.PatchPodStatus(pod, rules.PodStatus{Phase: corev1.PodFailed, ObservedGeneration: int64(pod.Generation), Conditions: conditions})
}

func forceDelete(pod *slim.Pod) plan.Write {
	write := plan.DeleteObject(pod)
	write.GracePeriodSeconds = new(int64(0))
	return write
}

func deletionByPodGC(pod *slim.Pod, now time.Time) rules.PodCondition {
	return rules.PodCondition{
		Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: new("DeletionByPodGC"), Message: new("PodGC: node no longer exists"),
		LastTransitionTime: metav1.NewTime(now), ObservedGeneration: int64(pod.Generation),
	}
}
