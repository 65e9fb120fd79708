package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

const reasonStuckPod = "StuckPod"

// addStuckPods finds the pod that an earlier template broke, and that OrderedReady waits for before it would replace it.
func (e *explainer) addStuckPods(set *appsv1.StatefulSet, p plan.Plan) {
	if set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement || set.Spec.UpdateStrategy.Type != appsv1.RollingUpdateStatefulSetStrategyType || unobserved(set) {
		return
	}
	for _, pod := range e.pods[set.UID] {
		waitsForPod := func(wait Wait) bool { return slices.Contains(wait.Pods, pod.Name) }
		deletesPod := func(write plan.Write) bool { return write.Verb == plan.Delete && write.UID == pod.uid }
		at := slices.IndexFunc(e.result.WaitingFor, waitsForPod)
		keptOld := p.Rollout != nil && p.Rollout.Limited && pod.revision == p.Rollout.LastGood
		if at < 0 || keptOld || !e.outdatedAndDown(set, pod) || slices.ContainsFunc(p.Writes, deletesPod) {
			continue
		}
		e.result.WaitingFor[at].What = "someone to delete this outdated pod, since OrderedReady replaces none that is not ready"
		cause := Cause{Object: string(object.Pod) + "/" + pod.Name, Reason: "OutdatedPod", rank: underlying,
			Message: fmt.Sprintf("it is %s on an earlier template, and blocks the update that would replace it; delete it", pod.state)}
		// A pod of the last finished rollout has run before, and one that only fails a probe may yet pass it.
		if pod.broken() && (pod.revision != set.Status.CurrentRevision || set.Status.AvailableReplicas == 0) {
			cause.Reason = reasonStuckPod
		}
		e.addCause(cause)
		e.suggest("it comes back with the current template", "delete", "pod", pod.Name)
		if _, annotated := set.Annotations[optin.ReplaceStuckPods]; !annotated && e.result.RunBy.Manager != object.StockManager {
			e.suggest("have that done for you from now on", "annotate", kubectlName(set), optin.ReplaceStuckPods+"=true")
		}
		return
	}
}

func (e *explainer) outdatedAndDown(set *appsv1.StatefulSet, pod podFacts) bool {
	down := !pod.fine && !pod.ended && e.troubleOf(pod) != ""
	return down && pod.revision != set.Status.UpdateRevision && !belowPartition(set, pod)
}

// addPartition explains a rollout that leaves some pods as they are.
func (e *explainer) addPartition(set *appsv1.StatefulSet) {
	kept := matching(e.pods[set.UID], func(pod podFacts) bool { return belowPartition(set, pod) && pod.revision != set.Status.UpdateRevision })
	if len(kept) == 0 {
		return
	}
	e.addCause(Cause{Object: nameOf(set), Reason: "Partition", rank: intended,
		Message: fmt.Sprintf("the partition (%d) keeps %s on an earlier template", partitionOf(set), counted(len(kept), "pod"))})
	if set.Status.AvailableReplicas == set.Status.Replicas {
		e.suggest("update the rest", "patch", kubectlName(set), `-p '{"spec":{"updateStrategy":{"rollingUpdate":{"partition":0}}}}'`)
	}
}

func partitionOf(set *appsv1.StatefulSet) int32 {
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		return ptr.Deref(rolling.Partition, 0)
	}
	return 0
}

func belowPartition(set *appsv1.StatefulSet, pod podFacts) bool {
	start := int64(ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
	ordinal, err := strconv.ParseInt(strings.TrimPrefix(pod.Name, set.Name+"-"), 10, 64)
	return err == nil && ordinal >= start && ordinal < start+int64(partitionOf(set))
}
