package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// ofStatefulSet explains a stuck pod and a partition. It also returns the set's Owner, with the wait for that pod reworded for the user.
func ofStatefulSet(w snapshot.Workload, set *appsv1.StatefulSet, shell words.Shell) (snapshot.Owner, findings) {
	owner := w.Owner
	for i, wait := range owner.Plan.WaitingFor {
		at := slices.IndexFunc(w.AllPods, func(pod podstate.Pod) bool { return wait.Outdated && pod.Name == wait.Pods[0] && pod.Trouble() != "" })
		if at >= 0 && !w.Unobserved {
			owner.Plan.WaitingFor = slices.Clone(owner.Plan.WaitingFor)
			owner.Plan.WaitingFor[i].What = "someone to delete this outdated pod, since OrderedReady replaces none that is not ready"
			return owner, together(stuckPod(w, set, w.AllPods[at], shell), partition(w, set, shell))
		}
	}
	return owner, partition(w, set, shell)
}

// stuckPod explains a pod that an earlier template broke. OrderedReady replaces a pod only once it is ready.
func stuckPod(w snapshot.Workload, set *appsv1.StatefulSet, pod podstate.Pod, shell words.Shell) findings {
	cause := Cause{Object: podName(pod), Reason: "OutdatedPod", rank: underlying,
		Message: fmt.Sprintf("it is %s on an earlier template, and blocks the update that would replace it; delete it", pod.State)}
	// A pod may yet recover if it only fails a probe, or if it has the current revision and other pods are available.
	if mayRecover := !pod.Broken || (pod.Revision == set.Status.CurrentRevision && set.Status.AvailableReplicas != 0); !mayRecover {
		cause.Reason, cause.forces = "StuckPod", workload.Failed
	}
	f := found(cause, shell.Kubectl("it comes back with the current template", "delete", "pod", pod.Name))
	if _, annotated := set.Annotations[optin.ReplaceStuckPods]; !annotated && !w.RunBy.IsStock() {
		f.try = append(f.try, shell.Kubectl("have that done for you from now on", "annotate", words.KubectlName(set), optin.ReplaceStuckPods+"=true"))
	}
	return f
}

// partition explains a rollout that leaves some pods as they are.
func partition(w snapshot.Workload, set *appsv1.StatefulSet, shell words.Shell) findings {
	start, size := int64(ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start), workload.Partition(set)
	kept := podstate.Matching(w.AllPods, func(pod podstate.Pod) bool {
		ordinal, err := strconv.ParseInt(strings.TrimPrefix(pod.Name, set.Name+"-"), 10, 64)
		belowPartition := err == nil && ordinal >= start && ordinal < start+int64(size)
		return belowPartition && pod.Revision != set.Status.UpdateRevision
	})
	if len(kept) == 0 {
		return findings{}
	}
	f := found(Cause{Object: words.NameOf(set), Reason: "Partition", rank: intended,
		Message: fmt.Sprintf("the partition (%d) keeps %s on an earlier template", size, words.Counted(len(kept), "pod"))})
	if set.Status.AvailableReplicas == set.Status.Replicas {
		f.try = append(f.try, shell.Kubectl("update the rest", "patch", words.KubectlName(set), `-p '{"spec":{"updateStrategy":{"rollingUpdate":{"partition":0}}}}'`))
	}
	return f
}
