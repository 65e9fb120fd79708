package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

const fewExamples = 3

// PodGroup is the pods that are in one state.
type PodGroup struct {
	State    string           `json:"state"`
	Count    int              `json:"count"`
	Examples []string         `json:"examples"`
	Pods     []podstate.Shown `json:"pods"`
	// Fine is true if none of them needs explaining.
	Fine bool `json:"-"`

	// sample is the pod whose cause stands for the whole group.
	sample podstate.Pod
}

// grouped returns pods by state: those in trouble first, then the larger groups.
func grouped(pods []podstate.Pod) (groups []PodGroup) {
	for _, pod := range pods {
		at := slices.IndexFunc(groups, func(group PodGroup) bool { return group.State == pod.State })
		if at < 0 {
			at, groups = len(groups), append(groups, PodGroup{State: pod.State, Fine: pod.Fine, sample: pod})
		}
		group := &groups[at]
		if group.Fine && !pod.Fine {
			group.Fine, group.sample = false, pod
		}
		group.Count, group.Pods = group.Count+1, append(group.Pods, pod.Shown)
		if group.Count <= fewExamples {
			group.Examples = append(group.Examples, pod.Name)
		}
	}
	slices.SortStableFunc(groups, func(a, b PodGroup) int {
		return cmp.Or(rules.FalseFirst(a.Fine, b.Fine), cmp.Compare(b.Count, a.Count))
	})
	return groups
}

func podName(pod podstate.Pod) string { return string(object.Pod) + "/" + pod.Name }

// ofPods returns a cause for each group of pods that has one. Unless endsMatter is set, a pod that has ended is only an aside.
func ofPods(pods []podstate.Pod, endsMatter bool, shell words.Shell) (f findings) {
	for _, group := range grouped(pods) {
		f = together(f, podCause(group.sample, endsMatter, shell))
	}
	return f
}

func podCause(pod podstate.Pod, endsMatter bool, shell words.Shell) findings {
	cause := Cause{Object: podName(pod), Reason: cmp.Or(pod.Reason, pod.State), Message: pod.Trouble(), rank: inPod}
	isStalled := !pod.Young && slices.Contains([]string{podstate.Pending, "ContainerCreating", podstate.NotReady}, pod.State)
	if cause.Message == "" && isStalled && !pod.OnDeadNode {
		cause.Message, cause.rank = "it is over a minute old, and its status does not say why", unexplained
	}
	switch leaving, starting := pod.Deleting && !pod.Overdue, pod.Young && pod.State == podstate.NotReady; {
	case cause.Message == "":
		return findings{}
	case leaving, starting, pod.Ended && !endsMatter:
		cause.rank = aside
	case pod.Logs != "":
		return found(cause, shell.Kubectl("see what it printed", "logs", pod.Name, pod.Logs))
	}
	return found(cause)
}

// restarts names the worst of the pods that keep restarting. A workload's status hides them, as they are available between crashes.
func restarts(pods []podstate.Pod, shell words.Shell) findings {
	restarting := podstate.Matching(pods, func(pod podstate.Pod) bool { return pod.Restarting != nil })
	if len(restarting) == 0 {
		return findings{}
	}
	worst := slices.MaxFunc(restarting, func(a, b podstate.Pod) int { return cmp.Compare(a.Restarting.Restarts, b.Restarting.Restarts) })
	loop := worst.Restarting
	message := fmt.Sprintf("container %s has restarted %d times, and last exited with code %d%s", loop.Container, loop.Restarts, loop.ExitCode, words.Bracketed(loop.Reason))
	if len(restarting) > 1 {
		message += fmt.Sprintf("; %d pods keep restarting", len(restarting))
	}
	return found(Cause{Object: podName(worst), Reason: "Restarting", Message: message, rank: inPod, forces: workload.Degraded},
		shell.Kubectl("see what it printed", "logs", worst.Name, loop.Logs))
}
