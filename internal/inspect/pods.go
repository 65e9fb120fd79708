package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// The states that need no explaining.
const (
	ready       = "ready"
	succeeded   = "succeeded"
	terminating = "terminating"
)

// The state of a pod under a Service begins with one of these.
const (
	in  = "in"
	out = "out"
)

const fewExamples = 3

// PodGroup is the pods that are in one state.
type PodGroup struct {
	State    string   `json:"state"`
	Count    int      `json:"count"`
	Examples []string `json:"examples"`

	first podFacts
}

// podFacts is what an explanation needs of a pod.
type podFacts struct {
	name       string
	uid, owner types.UID
	revision   string
	// state is what pods are grouped by. why is the message from this pod's status that explains it.
	state, why string
}

func factsOf(pod *corev1.Pod) podFacts {
	facts := podFacts{name: pod.Name, uid: pod.UID, owner: object.OwnerOf(pod).UID, revision: pod.Labels[appsv1.ControllerRevisionHashLabelKey]}
	facts.state, facts.why = stateOf(pod)
	return facts
}

func stateOf(pod *corev1.Pod) (state, why string) {
	condition := func(kind corev1.PodConditionType) corev1.PodCondition {
		for _, c := range pod.Status.Conditions {
			if c.Type == kind {
				return c
			}
		}
		return corev1.PodCondition{}
	}
	containerState, containerWhy := containerTrouble(pod)
	switch scheduled := condition(corev1.PodScheduled); {
	case pod.Status.Phase == corev1.PodSucceeded:
		return succeeded, ""
	case pod.DeletionTimestamp != nil:
		return terminating, ""
	case pod.Status.Phase == corev1.PodFailed:
		return cmp.Or(pod.Status.Reason, "failed"), cmp.Or(pod.Status.Message, containerWhy)
	case condition(corev1.PodReady).Status == corev1.ConditionTrue:
		return ready, ""
	case pod.Spec.NodeName == "":
		return cmp.Or(scheduled.Reason, "not scheduled"), scheduled.Message
	case containerState != "":
		return containerState, containerWhy
	case pod.Status.Phase == corev1.PodPending:
		return "pending", ""
	default:
		return "not ready", condition(corev1.PodReady).Message
	}
}

func containerTrouble(pod *corev1.Pod) (state, why string) {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		waiting, ended := status.State.Waiting, cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
		var exit string
		if ended != nil && ended.ExitCode != 0 {
			exit = fmt.Sprintf("container %s exited with code %d (%s)", status.Name, ended.ExitCode, cmp.Or(ended.Reason, "Error"))
		}
		switch {
		case waiting != nil && waiting.Reason != "PodInitializing":
			return waiting.Reason, joined("; ", waiting.Message, exit)
		case status.State.Terminated != nil && exit != "":
			return "exited", exit
		}
	}
	return "", ""
}

// grouped returns the pods that match by state: those in trouble first, then the larger groups.
func grouped(pods []podFacts, match func(podFacts) bool) (groups []PodGroup) {
	for _, pod := range pods {
		if !match(pod) {
			continue
		}
		at := slices.IndexFunc(groups, func(group PodGroup) bool { return group.State == pod.state })
		if at < 0 {
			at, groups = len(groups), append(groups, PodGroup{State: pod.state, first: pod})
		}
		groups[at].Count++
		if groups[at].Count <= fewExamples {
			groups[at].Examples = append(groups[at].Examples, pod.name)
		}
	}
	slices.SortStableFunc(groups, func(a, b PodGroup) int {
		return cmp.Or(rules.FalseFirst(a.fine(), b.fine()), cmp.Compare(b.Count, a.Count))
	})
	return groups
}

func (g PodGroup) fine() bool {
	return g.State == ready || g.State == succeeded || g.State == terminating || g.State == in
}

func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
