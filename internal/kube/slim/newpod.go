package slim

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unique"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/podwire"
)

// PodSelection is what a Pod is made from.
func PodSelection() podwire.Selection { return podwire.Selection{Name: "Pod", Fields: podFields} }

func podFields() podwire.Fields {
	containerStatus := podwire.Fields{
		1: nil,                   // name
		2: nil,                   // state
		3: {3: {1: nil, 3: nil}}, // lastState: terminated, its exitCode and reason
		5: nil,                   // restartCount
	}
	return podwire.Fields{
		2: { // spec
			10: nil,               // nodeName
			18: {1: {1: nil}},     // affinity: nodeAffinity, its required terms
			20: {1: nil, 24: nil}, // initContainers: name, restartPolicy
		},
		3: { // status
			1:  nil,                              // phase
			2:  {1: nil, 2: nil, 4: nil, 5: nil}, // conditions: type, status, lastTransitionTime, reason
			3:  nil,                              // message
			4:  nil,                              // reason
			7:  nil,                              // startTime
			8:  containerStatus,                  // containerStatuses
			10: containerStatus,                  // initContainerStatuses
		},
	}
}

// PodOf returns the record of a pod as the client returned it.
func PodOf(pod object.API) *Pod { return podwire.Read(pod, PodSelection(), NewPod) }

// NewPod returns the record of pod. It may read only the metadata and podFields.
func NewPod(pod *corev1.Pod) *Pod {
	p := &Pod{
		Identity:             identityOf(pod),
		Labels:               NewLabels(pod.Labels),
		origin:               unique.Make(origin{owner: object.OwnerOf(pod), creator: object.Creator(pod)}),
		SentPreemptionPolicy: object.SentPreemptionPolicy(pod),
		Node:                 intern(cmp.Or(pod.Spec.NodeName, pinnedNode(pod.Spec.Affinity))),
		Bound:                pod.Spec.NodeName != "",
		Phase:                intern(pod.Status.Phase),
		Created:              TimeOf(pod.CreationTimestamp.Time),
		DeletionCost:         int32Or(pod.Annotations[corev1.PodDeletionCost], 0),
		Tracked:              slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer),
		Generation:           int32(min(pod.Generation, math.MaxInt32)),
		Index:                indexOf(pod.Annotations),
	}
	if pod.DeletionTimestamp != nil {
		// A huge grace period must not make the pod look undeleted.
		p.DeleteAsked = max(1, TimeOf(pod.DeletionTimestamp.Time)-Time(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)))
	}
	p.Ready, p.ReadyChanged = readinessOf(pod)
	sidecars := sidecarsOf(pod)
	p.countRestarts(pod, sidecars)
	p.Started = p.Phase == corev1.PodRunning || slices.ContainsFunc(pod.Status.InitContainerStatuses, hasRun) || slices.ContainsFunc(pod.Status.ContainerStatuses, hasRun)
	p.RestartedWithNode = p.TotalRestarts > 0 && endedWithNode(pod, sidecars)
	if p.Active() {
		p.trouble = troubleOf(pod)
	} else {
		p.End = p.endOf(pod)
	}
	return p
}

func readinessOf(pod *corev1.Pod) (ready bool, changed Time) {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			ready, changed = condition.Status == corev1.ConditionTrue, TimeOf(condition.LastTransitionTime.Time)
		}
	}
	return ready, changed
}

// pinnedNode returns the node to which a DaemonSet's node affinity ties a pod, or "".
func pinnedNode(affinity *corev1.Affinity) string {
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return ""
	}
	for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}

func indexOf(annotations map[string]string) *Index {
	completion, indexed := annotations[batchv1.JobCompletionIndexAnnotation]
	if !indexed {
		return nil
	}
	return &Index{
		Completion:      max(-1, int32Or(completion, -1)),
		Failures:        max(0, int32Or(annotations[batchv1.JobIndexFailureCountAnnotation], 0)),
		IgnoredFailures: max(0, int32Or(annotations[batchv1.JobIndexIgnoredFailureCountAnnotation], 0)),
	}
}

func int32Or(text string, fallback int32) int32 {
	if text == "" {
		return fallback
	}
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return fallback
	}
	return int32(number)
}

func (p *Pod) countRestarts(pod *corev1.Pod, sidecars sets.Set[string]) {
	for i := range pod.Status.ContainerStatuses {
		restarts := pod.Status.ContainerStatuses[i].RestartCount
		p.Restarts = max(p.Restarts, restarts)
		p.TotalRestarts += restarts
	}
	for i := range pod.Status.InitContainerStatuses {
		status := &pod.Status.InitContainerStatuses[i]
		p.TotalRestarts += status.RestartCount
		if sidecars.Has(status.Name) {
			p.SidecarRestarts = max(p.SidecarRestarts, status.RestartCount)
		}
	}
}

// endedWithNode reports whether the kubelet lost track of each container that has ended, as it does in a reboot.
// An init container that completed is no evidence either way, since it runs again after one.
func endedWithNode(pod *corev1.Pod, sidecars sets.Set[string]) bool {
	lost := false
	for i, status := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		isInit := i >= len(pod.Status.ContainerStatuses) && !sidecars.Has(status.Name)
		switch ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); {
		case ended == nil:
		case ended.Reason == "Unknown", ended.Reason == "ContainerStatusUnknown":
			lost = true
		case !isInit || ended.ExitCode != 0:
			return false
		}
	}
	return lost
}

func sidecarsOf(pod *corev1.Pod) sets.Set[string] {
	names := sets.Set[string]{}
	for i := range pod.Spec.InitContainers {
		if container := &pod.Spec.InitContainers[i]; isSidecar(container) {
			names.Insert(container.Name)
		}
	}
	return names
}

func isSidecar(initContainer *corev1.Container) bool {
	return ptr.Deref(initContainer.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

func (p *Pod) endOf(pod *corev1.Pod) *End {
	statuses := slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses)
	finish := p.finishOf(pod)
	end := &End{
		Started: p.startOf(pod), At: cmp.Or(finish, p.DeleteAsked, p.Created), AtByNode: finish != 0,
		Ran:                p.Ready || slices.ContainsFunc(statuses, hasRun),
		OnlyFinalizersLeft: p.Deleting() && ptr.Deref(pod.DeletionGracePeriodSeconds, 0) == 0 && len(pod.Finalizers) > 0,
	}
	if p.Phase == corev1.PodSucceeded {
		return end
	}
	end.Reason, end.Message = pod.Status.Reason, pod.Status.Message
	for _, status := range statuses {
		if ended := status.State.Terminated; ended != nil {
			end.Exits = append(end.Exits, exitOf(status.Name, ended))
		}
	}
	for _, condition := range pod.Status.Conditions {
		end.Conditions = append(end.Conditions, Condition{Type: intern(condition.Type), Status: intern(condition.Status)})
	}
	return end
}

func exitOf(container string, ended *corev1.ContainerStateTerminated) Exit {
	exit := Exit{Container: container, Code: ended.ExitCode}
	if exit.Code != 0 {
		exit.Reason, exit.Message = intern(ended.Reason), fmt.Sprintf("%.200s", ended.Message)
	}
	return exit
}

func (p *Pod) startOf(pod *corev1.Pod) Time {
	var earliest Time
	consider := func(t Time) {
		if t != 0 && (earliest == 0 || t < earliest) {
			earliest = t
		}
	}
	if pod.Status.StartTime != nil {
		consider(TimeOf(pod.Status.StartTime.Time))
	}
	if p.Ready {
		consider(p.ReadyChanged)
	}
	for _, status := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		switch state := status.State; {
		case state.Running != nil:
			consider(TimeOf(state.Running.StartedAt.Time))
		case state.Terminated != nil:
			consider(TimeOf(state.Terminated.StartedAt.Time))
		}
	}
	return earliest
}

// hasRun reports whether a container was ever started. It looks for a start time, because a kubelet also reports as
// terminated a container that it never started.
func hasRun(status corev1.ContainerStatus) bool {
	ended := status.State.Terminated
	return status.RestartCount > 0 || status.State.Running != nil || ended != nil && TimeOf(ended.StartedAt.Time) != 0
}

// finishOf is zero if the node has not told when the pod finished.
func (p *Pod) finishOf(pod *corev1.Pod) Time {
	containers := pod.Status.ContainerStatuses
	var lastExit Time
	for _, status := range slices.Concat(containers, pod.Status.InitContainerStatuses) {
		lastExit = max(lastExit, exitTime(status))
	}
	switch {
	case len(containers) > 0 && !slices.ContainsFunc(containers, func(status corev1.ContainerStatus) bool { return exitTime(status) == 0 }):
		// Sidecars are stopped after the containers, so the last exit may be theirs.
		return lastExit
	case p.Ready:
		return 0
	case p.Terminal():
		// A pod that fails in an init container has been unready from its start.
		return max(lastExit, p.ReadyChanged)
	default:
		return p.ReadyChanged
	}
}

func exitTime(status corev1.ContainerStatus) Time {
	if status.State.Terminated == nil {
		return 0
	}
	return TimeOf(status.State.Terminated.FinishedAt.Time)
}
