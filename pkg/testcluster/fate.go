package testcluster

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// Fate is what becomes of a pod. With the zero Fate, a Job's pod succeeds and any other turns ready.
// The annotation workload-controller-manager/fate, such as "exit=1,after=2s", is laid over it.
type Fate struct{ simulated simnode.Fate }

// Ready runs the pod and passes its readiness probes. A Job's pod then never ends.
func Ready() Fate { return Fate{simnode.Ready()} }

// NeverReady runs the pod and fails its readiness probes.
func NeverReady() Fate { return Fate{simnode.NeverReady()} }

// Exit ends every container but the init containers with the code.
// The pod succeeds or fails, or crash-loops if its restart policy says to restart them.
func Exit(code int32) Fate { return Fate{simnode.Exit(code)} }

// CrashLoop keeps the pod in CrashLoopBackOff, with a rising restart count. With the restart policy Never, the pod fails instead.
func CrashLoop() Fate { return Fate{simnode.CrashLoop()} }

// ImagePullFailure keeps the pod Pending on its node, in ImagePullBackOff.
func ImagePullFailure() Fate { return Fate{simnode.ImagePullFailure()} }

// Unschedulable keeps the pod Pending, as if no node had room for it. It does nothing to a pod that has a node.
func Unschedulable() Fate { return Fate{simnode.Unschedulable()} }

// Evicted fails the pod as a kubelet short of memory does, with the reason Evicted and the condition DisruptionTarget.
func Evicted() Fate { return Fate{simnode.Evicted()} }

// Manual gives the pod a node and leaves its status to the test. Once it is deleted, it ends as any other pod does.
func Manual() Fate { return Fate{simnode.LeaveAlone()} }

// After delays the outcome by d, counted from when the pod got its node or this outcome, whichever was later.
// Meanwhile a pod that will exit or be evicted runs and is ready, and any other is starting.
func (f Fate) After(d time.Duration) Fate { return Fate{f.simulated.After(d)} }

// StopsAfter makes the pod take d to stop once it is deleted. If its grace period ends first, it is killed with exit code 137.
func (f Fate) StopsAfter(d time.Duration) Fate { return Fate{f.simulated.StopsAfter(d)} }

// WithReason replaces the reason for an exit, as in Exit(137).WithReason("OOMKilled"), or that of ImagePullFailure.
func (f Fate) WithReason(reason string) Fate { return Fate{f.simulated.WithReason(reason)} }

// WithMessage sets the termination message of an exit, or replaces the message of another failure.
func (f Fate) WithMessage(message string) Fate { return Fate{f.simulated.WithMessage(message)} }

// WithUsage sets the CPU and the memory that the pod, or the container, uses. See Options.Metrics.
func (f Fate) WithUsage(usage corev1.ResourceList) Fate { return Fate{f.simulated.WithUsage(usage)} }

// WithContainer gives a container or an init container a fate of its own, which cannot be Unschedulable, Evicted or Manual.
// Without one, an init container succeeds at once, a sidecar is ready, and any other container shares the pod's fate.
func (f Fate) WithContainer(name string, fate Fate) Fate {
	return Fate{f.simulated.WithContainer(name, fate.simulated)}
}
