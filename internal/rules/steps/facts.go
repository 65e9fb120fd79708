// Package steps decides how far a rollout may go, for Deployments, StatefulSets and DaemonSets alike.
//
// Decide turns a workload's annotations, the progress stored on its revisions, its pods and the time into a Target.
// Each kind's strategy moves toward that target, and knows nothing of steps, deadlines or commands.
// Like the planners that call it, the package is pure.
package steps

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// The update strategies that a rollout can be aborted under, as all three kinds spell them. Only RollingUpdate has steps.
const (
	RollingUpdate = "RollingUpdate"
	Recreate      = "Recreate"
)

// Facts are what a planner knows of one workload.
type Facts struct {
	Kind     object.Kind
	Workload metav1.Object
	Strategy string
	Paused   bool

	// Wanted is the number of pods that the workload should have. A partition keeps the update from Partitioned of them.
	Wanted, Partitioned int64
	// Room returns the most pods that can be updated while one of the last good revision stays.
	Room func(lastGood *Revision) int64

	// Current has the workload's template.
	Current Revision
	Old     []Revision
	// Pods are the active pods of Current.
	Pods            []Pod
	MinReadySeconds int32
	// Complete is true if all wanted pods are updated and available, and there is no other.
	Complete bool
	// Refusal is the server's reason if it does not let a pod be created.
	Refusal string
	// Queued is true while OrderedReady keeps missing pods waiting behind an old one that is not available, as in a scale-up.
	Queued bool
	// WatchedSince is when this manager first planned for the workload.
	WatchedSince time.Time

	// Deployment is nil for the other kinds.
	Deployment *DeploymentFacts
}

// DeploymentFacts are what a Deployment knows by itself. Outside steps, its Progressing condition judges the deadline.
type DeploymentFacts struct {
	Deadline time.Duration
	// TimedOut is true if the condition has found the current revision to have timed out, at TimedOutAt.
	TimedOut   bool
	TimedOutAt time.Time
	// Finished is true if the condition says that the rollout is complete.
	Finished bool
	// Serving names the old ReplicaSet that served as the rollout began. Without steps, it is the last good revision.
	Serving string
}

// Revision is a ReplicaSet or a ControllerRevision.
type Revision struct {
	Name        string
	Number      int64
	Annotations map[string]string
	// Exists is false for a ReplicaSet that is yet to be created. Its note is to be stored by that same write.
	Exists bool
	// Pods is how many pods it has or is about to have, and Available how many of those are.
	Pods, Available int64
	// Served is true if it is known to be good by other means than its progress.
	Served bool
	// Template returns nil if no pod can be made from the revision.
	Template func() *corev1.PodTemplateSpec
}

// Pod is an updated pod.
type Pod struct {
	*slim.Pod
	// Serving is true if the pod is available, and has taken over from any old pod on a DaemonSet's node.
	Serving bool
}

// Target is what a strategy moves toward. The zero Target gives all pods the workload's template.
type Target struct {
	// Old names the revision of the pods that are not to be updated.
	Old string
	// Updated is how many pods are to have the workload's template, if Old is set.
	Updated int64
	// Aborted is true if all pods go back to Old.
	Aborted bool
	// Provisional is true until the rollout's progress is first stored. A pod of a third revision is not meant to go back to Old then.
	Provisional bool
}

// Verdict is what Decide returns.
type Verdict struct {
	Target Target
	// LastGood names the revision that no history limit may delete, if there is one.
	LastGood string
	// Notes has the progress to store, by the name of its revision.
	Notes map[string]Note

	// The rest is for a Deployment's Progressing condition, and its own marks.

	AbortOnFailure, Failed bool
	// Stepped is true while the steps, and not the condition, judge the deadline. Released is true as that ends early.
	Stepped, Released bool
	// Failure completes a sentence about the revision, if it has failed in a way that the condition cannot find out.
	Failure string
	// RetriedAt is when the present attempt began, unless it is the first.
	RetriedAt time.Time
}

// Note is a change to the progress that is stored on a revision.
type Note struct {
	// value is empty if the annotation is to be removed.
	value string
	// Events are to be sent once it is stored.
	Events []plan.Event
}

// Changes returns the note as a patch.
func (n Note) Changes() plan.Changes {
	if n.value == "" {
		return plan.Changes{RemoveAnnotations: []string{optin.Progress}}
	}
	return plan.Changes{Annotations: map[string]string{optin.Progress: n.value}}
}

// MayConcern reports whether any of these annotations, a workload's or a revision's, can make Decide do something.
func MayConcern(annotations map[string]string) bool {
	for _, key := range []string{optin.Steps, optin.AbortOnFailure, optin.ProgressDeadline, optin.Abort, optin.Progress} {
		if _, found := annotations[key]; found {
			return true
		}
	}
	return false
}

// StaysPut reports whether an annotation is a command or progress. Neither is copied between a workload and its revisions.
func StaysPut(key string) bool {
	return key == optin.Promote || key == optin.Abort || key == optin.Retry || key == optin.Progress
}

// Refusal returns the error of a pod's failed create, or "".
func Refusal(feedback plan.Feedback) string {
	if failure := feedback.Failed(plan.Create, object.Pod); failure != nil {
		return failure.Err.Error()
	}
	return ""
}
