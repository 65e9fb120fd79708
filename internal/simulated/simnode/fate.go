package simnode

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type outcome int

const (
	byDefault outcome = iota
	ready
	neverReady
	exit
	imagePullFailure
	unschedulable
	evicted
	rejected
	leaveAlone
)

// Fate is what becomes of a pod. With the zero Fate, a Job's pod succeeds and
// any other turns ready. A pod's fate may change until it reaches a terminal phase.
type Fate struct {
	outcome  outcome
	exitCode int32
	reason   string
	delay    time.Duration
	restarts int32
	held     bool
}

// Ready runs the pod and passes its readiness probes.
func Ready() Fate { return Fate{outcome: ready} }

// NeverReady runs the pod and fails its readiness probes.
func NeverReady() Fate { return Fate{outcome: neverReady} }

// Exit ends every container with the code. The pod succeeds or fails, or
// crash-loops if its restart policy says to restart them.
func Exit(code int32) Fate { return Fate{outcome: exit, exitCode: code} }

// CrashLoop is Exit(1). The restart count of a crash-looping pod rises after
// a quarter of a second, then after twice as long each time.
func CrashLoop() Fate { return Exit(1) }

// ImagePullFailure keeps the pod Pending on its node, in ImagePullBackOff.
func ImagePullFailure() Fate { return Fate{outcome: imagePullFailure} }

// Unschedulable finds no node with room for the pod. One that has a node already is left alone.
func Unschedulable() Fate { return Fate{outcome: unschedulable} }

// Evicted fails the pod as a kubelet short of memory does, with the DisruptionTarget condition.
func Evicted() Fate { return Fate{outcome: evicted} }

// Rejected fails the pod before it starts, with a kubelet's reason such as "OutOfcpu".
func Rejected(reason string) Fate { return Fate{outcome: rejected, reason: reason} }

// LeaveAlone binds the pod to a node and writes no status until it is deleted.
func LeaveAlone() Fate { return Fate{outcome: leaveAlone} }

// After puts the fate off until d after the pod got its node. Meanwhile a pod
// that will exit or be evicted runs and is ready, and any other is starting.
func (f Fate) After(d time.Duration) Fate {
	f.delay = d
	return f
}

// WithRestarts fixes every container's restart count at n, which must be positive.
func (f Fate) WithRestarts(n int32) Fate {
	f.restarts = n
	return f
}

// HoldTermination keeps the pod as it is once it is deleted, until its fate changes.
func (f Fate) HoldTermination() Fate {
	f.held = true
	return f
}

// resolve replaces the default outcome with the one that suits the pod.
func (f Fate) resolve(pod *corev1.Pod) Fate {
	if f.outcome != byDefault {
		return f
	}
	f.outcome = ready
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == "Job" {
		f.outcome = exit
	}
	return f
}
