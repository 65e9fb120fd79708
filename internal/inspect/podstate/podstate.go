// Package podstate reads a pod's status into a state and its cause. Pods are too many to keep whole.
package podstate

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// These are the states that we name ourselves. Any other state is a reason from the pod's status.
const (
	NotScheduled = "not scheduled"
	Pending      = "pending"
	Ready        = "ready"
	NotReady     = "not ready"
	Succeeded    = "succeeded"
	Terminating  = "terminating"
)

const (
	// startUp is how long a new pod may be unready, and shutDown how long one may outlive its grace period, before that is trouble.
	startUp  = time.Minute
	shutDown = time.Minute
)

// Shown is what an explanation lists of a pod.
type Shown struct {
	Name     string    `json:"name"`
	Node     string    `json:"node,omitempty"`
	Images   []string  `json:"images,omitempty"`
	Created  time.Time `json:"created,omitzero"`
	Restarts int32     `json:"restarts"`
	// Message is what the pod's status says of its state.
	Message string `json:"message,omitempty"`
}

// Pod is what an explanation needs of a pod.
type Pod struct {
	Shown
	UID, Owner types.UID
	Revision   string
	// State is what pods are grouped by. Reason, if set, is more precise. Fine is true of a pod that needs no explaining.
	State, Reason string
	Fine          bool
	// Young is true while the pod may still be starting, and Overdue once it should have finished terminating.
	Young, Pending, Ended, Deleting, Overdue bool
	// Broken is true if it cannot start or keeps crashing, and false if it may just be slow.
	Broken     bool
	ReadySince time.Time
	Claims     []string
	// Logs has the flags with which kubectl logs shows the container in trouble, if that container has ever run.
	Logs string
	// Restarting is set if a container that runs now keeps restarting.
	Restarting *RestartLoop
	// Unschedulable is the spec of a pod for which the scheduler has found no node.
	Unschedulable *corev1.PodSpec

	// Warning is the message of the latest Warning event. Of leaves Warning and OnDeadNode empty, as they come from other objects.
	Warning    string
	OnDeadNode bool
}

// Of reads a pod.
func Of(pod *corev1.Pod, now time.Time) Pod {
	p := Pod{
		Shown: Shown{Name: pod.Name, Node: pod.Spec.NodeName, Images: words.Images(&pod.Spec), Created: pod.CreationTimestamp.UTC()},
		UID:   pod.UID, Owner: object.OwnerOf(pod).UID, Revision: pod.Labels[appsv1.ControllerRevisionHashLabelKey],
		Young: now.Sub(pod.CreationTimestamp.Time) < startUp, Deleting: pod.DeletionTimestamp != nil,
		Ended:      pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed,
		ReadySince: conditionOf(pod, corev1.PodReady).LastTransitionTime.Time, Claims: claimsOf(pod), Restarting: restartLoopOf(pod, now),
	}
	p.Pending = pod.Status.Phase == corev1.PodPending && !p.Deleting
	p.Overdue = p.Deleting && now.Sub(pod.DeletionTimestamp.Time) > shutDown
	for _, status := range containerStatuses(pod) {
		p.Restarts += status.RestartCount
	}
	container := containerTroubleOf(pod)
	p.State, p.Message = stateOf(pod, container)
	p.Fine = p.State == Ready || p.State == Succeeded || (p.State == Terminating && !p.Overdue)
	p.Broken = !p.Fine && !p.Ended && !p.Deleting && p.State != NotReady && p.Message != ""
	if !p.Fine && !p.Overdue {
		p.Logs = container.logs
	}
	switch gate := closedReadinessGate(pod); {
	case p.Overdue:
		p.Message = whyStillThere(pod)
	case p.State == corev1.PodReasonUnschedulable:
		p.Unschedulable = &pod.Spec
	case p.State == NotScheduled && !p.Young:
		scheduler := cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName)
		p.Reason, p.Message = "NoScheduler", fmt.Sprintf("it is over a minute old, and no scheduler has looked at it; is %q running?", scheduler)
		p.Broken = scheduler != corev1.DefaultSchedulerName // Only then is it the template's fault.
	case p.State == NotReady && gate != "":
		p.Reason, p.Message = "ReadinessGate", gate
	}
	return p
}

// Trouble returns what a pod's status and events say is wrong with it, or "".
func (p Pod) Trouble() string {
	switch {
	case p.Fine && !p.Deleting:
		return ""
	case strings.Contains(p.Message, p.Warning):
		return p.Message
	default:
		return words.Joined("; ", p.Message, p.Warning) // A failing probe or mount shows only in events.
	}
}

// MadeFrom reports whether revision is the pod's ControllerRevision. A StatefulSet's pods carry its name, and a DaemonSet's its hash.
func (p Pod) MadeFrom(revision object.API) bool {
	return p.Revision != "" && (p.Revision == revision.GetName() || p.Revision == revision.GetLabels()[appsv1.ControllerRevisionHashLabelKey])
}

// IsReady reports whether the pod is ready and not terminating.
func (p Pod) IsReady() bool { return p.State == Ready }

// Matching returns the pods that pass a test.
func Matching(pods []Pod, match func(Pod) bool) (found []Pod) {
	for _, pod := range pods {
		if match(pod) {
			found = append(found, pod)
		}
	}
	return found
}

func claimsOf(pod *corev1.Pod) (names []string) {
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			names = append(names, pod.Name+"-"+volume.Name)
		}
	}
	return names
}
