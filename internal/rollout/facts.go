// Package rollout decides how far a rollout may go, for Deployments, StatefulSets and DaemonSets alike.
//
// It is one state machine. Its state is the record (record.go), which is stored on the workload's revisions (store.go).
// A pass begins a record or resumes one (begin.go), notes in it what the pods and the check show (observe.go), and applies the
// transitions that are due (transitions.go). The result is a Target. Each kind's strategy moves toward the Target,
// and knows nothing of steps, deadlines or commands. Like the planners that call it, the package is pure.
//
// docs/rollouts.md states the five invariants that the rules serve.
package rollout

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/check"
)

// Strategy is a workload's update strategy, as all three kinds spell it.
type Strategy string

// The strategies under which a controller replaces pods. Under any other, such as OnDelete, users do.
const (
	RollingUpdate Strategy = "RollingUpdate"
	Recreate      Strategy = "Recreate"
)

// Facts are what a planner knows of one workload.
type Facts struct {
	// Kind affects only names, and the wording of messages.
	Kind     object.Kind
	Workload metav1.Object
	Selector *metav1.LabelSelector
	Strategy Strategy
	Paused   bool
	// Deadline is the progress deadline in the spec. It is 0 for a kind that takes it from an annotation.
	Deadline        time.Duration
	MinReadySeconds int32

	// Wanted is the number of pods that the workload should have. Partitioned is how many of them a partition keeps from being updated.
	Wanted, Partitioned int64
	// Room returns the most pods that a rolling update can update while one pod of the base stays. base is nil if the base is gone.
	Room func(base *corev1.PodTemplateSpec) int64
	// Interchangeable is true if pods are tied to no ordinal or node, so that any pod can stand in for another.
	Interchangeable bool
	// Ordinals is nil unless pods keep their identity, and with it their data.
	Ordinals *Ordinals

	// Current has the workload's template.
	Current Revision
	Old     []Revision
	// Refusal is the server's reason if it does not let a pod be created.
	Refusal string
	// Crowded is true while old revisions have spare pods, which may have used up the quota that the rollout needs.
	Crowded bool
	Nodes   Nodes
	// Checks is nil in a preview that has not listed Jobs, which then trusts the record.
	Checks *check.Observed

	Stored Stored
	Memory Memory
	// TimedOut is true if the status says that Current has timed out. Only the migration reads it: format 1 had no other sign of an abort.
	TimedOut bool
}

// Revision is a ReplicaSet or a ControllerRevision.
type Revision struct {
	Name string
	// UID and Hash, which its pods have in a label, are set if it exists.
	UID  types.UID
	Hash string
	// Twins name the other revisions that have the same template. Their pods count as this revision's.
	Twins []string
	// Number is the revision number. For the current revision, it may be one that is yet to be stored.
	Number int64
	// Exists is false for a revision that is yet to be created, or is known only from its pods' labels.
	Exists bool
	// Untried is true if the revision is new, or was made while the workload had opted in. It has then had no pod, unless a record says so.
	Untried bool
	// Size counts the pods that the revision has or is about to get. An old revision's leaves out its Uncounted pods.
	Size int64
	// Pods include those that are terminating or have ended.
	Pods []Pod
	// Surplus are further pods of the current revision, which are about to be deleted or are spares that are not ready.
	// They do not count, unless they are wanted again.
	Surplus []Pod
	// Template returns nil if no pod can be made from the revision.
	Template func() *corev1.PodTemplateSpec
}

// Gone returns a revision that was deleted, and is known only from its pods or the record.
func Gone(name string, pods []Pod) Revision {
	return Revision{Name: name, Pods: pods, Template: func() *corev1.PodTemplateSpec { return nil }}
}

func (r *Revision) is(name string) bool { return name == r.Name || slices.Contains(r.Twins, name) }

// usable reports whether the revision is there, and pods can be made from it.
func (r *Revision) usable() bool { return r != nil && r.Template() != nil }

// Pod is a pod of a revision.
type Pod struct {
	*slim.Pod
	// Ordinal is set if Facts.Ordinals is.
	Ordinal int
	// TakingOver is true while the old pod that this pod replaces is still there.
	TakingOver bool
	// Uncounted is true if the pod is not one of the wanted pods, as on a node where a DaemonSet would not create one.
	Uncounted bool
}

// Nodes tells whether a node is ready, and when that last changed. It is nil in a preview by a user who may not list nodes.
type Nodes func(name string) (ready bool, since slim.Time)

// Refusal returns the error of a pod's failed create, or "".
func Refusal(feedback plan.Feedback) string {
	if failure := feedback.Failed(plan.Create, object.Pod); failure != nil {
		return failure.Err.Error()
	}
	return ""
}
