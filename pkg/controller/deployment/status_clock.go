package deployment

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
)

// reportGrace is how long a timeout waits for a ReplicaSet's status to catch up.
const reportGrace = 30 * time.Second

// withStart starts the progress deadline's clock for a rollout that the Progressing condition does not describe yet.
func (r *snapshot) withStart(list conditions, s setPlan) conditions {
	progress := list.get(appsv1.DeploymentProgressing)
	switch {
	case r.deployment.Spec.Paused, s.create != nil:
		// The rollout starts once it is resumed, or once its ReplicaSet exists.
	case r.current == nil:
		// Recreate makes the new set only when the old pods are gone, and the wait for that counts too.
		if progress == nil || progress.Reason == reasonComplete || !r.messageNamesRollout(progress) {
			return list.renewed(r.underWay())
		}
	case progress != nil && !r.startedSince(progress, s):
		// The clock was started for this rollout already.
	case r.firstUse() && (progress != nil || r.revisionMoved(s)):
		return list.renewed(r.progressing(corev1.ConditionTrue, reasonCreated, "Created "+r.newSetName()))
	case progress == nil:
		return list.with(r.progressing(corev1.ConditionTrue, reasonFound, "Found "+r.newSetName()))
	default:
		// An earlier ReplicaSet is in use again. The counts need not show that as progress:
		// by the time we report, an undo can look like a loss of updated pods.
		return list.renewed(r.underWay())
	}
	return list
}

// ourRolloutJustEnded reports whether this pass removes package rollout's condition. The progress deadline must then start again.
func (r *snapshot) ourRolloutJustEnded(verdict rollout.Verdict) bool {
	hadOurs := slices.ContainsFunc(r.deployment.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return asRolloutCondition(c).Ours() })
	return hadOurs && !verdict.Condition.Ours()
}

// startedSince reports whether the current ReplicaSet's rollout began after the condition was written. The Deployment's
// revision annotation cannot settle that: "kubectl replace" drops it, and applying an export brings back an old one.
func (r *snapshot) startedSince(progress *appsv1.DeploymentCondition, s setPlan) bool {
	switch {
	case r.messageNamesRollout(progress):
		return false
	case r.renumbering(), r.firstUse() && progress.LastUpdateTime.Before(&r.current.CreationTimestamp):
		return true
	case progress.Reason == reasonResumed, progress.Reason == reasonComplete && !r.firstUse() && sum(r.old, (*replicaSet).occupies) == 0:
		// The message proves nothing here. After a resume it names no ReplicaSet, and after
		// a complete rollout it can name the wrong one, as stock may keep the message through an undo.
		return false
	default:
		// The condition is about another set, and the status write that went with the start may have been lost.
		return r.revisionMoved(s)
	}
}

// messageNamesRollout reports whether the condition's message is about the present rollout. The objects cannot always tell:
// a Deployment whose revision was overwritten looks like one whose status write was lost when its rollout began, and
// stock, which may have written the condition, records nowhere else which ReplicaSet it meant.
func (r *snapshot) messageNamesRollout(progress *appsv1.DeploymentCondition) bool {
	return strings.HasPrefix(progress.Message, r.subject()) || (r.current != nil && strings.HasSuffix(progress.Message, r.newSetName()))
}

func (r *snapshot) newSetName() string { return fmt.Sprintf("new replica set %q", r.current.Name) }

// renumbering reports whether an earlier set has just become the current one, and is yet to get the highest revision.
func (r *snapshot) renumbering() bool { return r.current.revision() < r.nextRevision() }

// firstUse reports whether the current ReplicaSet was made for this rollout, and not adopted or used again.
func (r *snapshot) firstUse() bool {
	_, reused := r.current.Annotations[revisionHistoryKey]
	return !reused && !r.renumbering() && !r.current.CreationTimestamp.Before(&r.deployment.CreationTimestamp)
}

// overdue reports whether the stored status shows a rollout that is past its deadline, and neither complete nor timed out.
func overdue(d *appsv1.Deployment, now time.Time) bool {
	progress := conditions(d.Status.Conditions).get(appsv1.DeploymentProgressing)
	unfinished := progress != nil && progress.Reason != reasonComplete && progress.Reason != reasonTimedOut
	return unfinished && !now.Before(progress.LastUpdateTime.Add(progressDeadline(d)))
}

func progressDeadline(d *appsv1.Deployment) time.Duration {
	return time.Duration(ptr.Deref(d.Spec.ProgressDeadlineSeconds, math.MaxInt32)) * time.Second
}

// deadlineCheck is where a rollout stands with its progress deadline.
type deadlineCheck struct {
	exceeded bool
	// next is when to check again.
	next time.Time
	// overdueSince is when the timeout was first put off, or zero if it is not being put off.
	overdueSince time.Time
}

// checkDeadline fails an overdue rollout, unless progress is about to be reported. After the manager was down, the sets'
// statuses are as old as the condition, and to go by them would fail, or even abort, a rollout that went well.
func (r *snapshot) checkDeadline(progress *appsv1.DeploymentCondition, s sizing) deadlineCheck {
	if expiry := progress.LastUpdateTime.Add(progressDeadline(r.deployment)); r.now.Before(expiry) {
		return deadlineCheck{next: expiry}
	}
	aboutToChange := func(set *replicaSet) bool { return s.wanted(set) != set.size || r.statusLags(set) }
	since := plan.Earliest(r.memory.overdueSince, r.now)
	if until := since.Add(reportGrace); r.now.Before(until) && slices.ContainsFunc(r.all, aboutToChange) {
		return deadlineCheck{next: until, overdueSince: since}
	}
	return deadlineCheck{exceeded: true}
}

// statusLags reports whether set's status is behind its spec, or counts fewer ready or available pods than there are.
func (r *snapshot) statusLags(set *replicaSet) bool {
	var ready, available int32
	for _, pod := range r.pods {
		if pod.Owner().UID != set.UID || !pod.Active() || !pod.Ready {
			continue
		}
		ready++
		if pod.Available(set.Spec.MinReadySeconds, r.now) {
			available++
		}
	}
	return !set.reported() || ready > set.Status.ReadyReplicas || available > set.Status.AvailableReplicas
}
