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
)

// reportGrace is how long a timeout waits for a ReplicaSet's status to catch up.
const reportGrace = 30 * time.Second

// noteStart starts the progress deadline's clock for a rollout that the status has not told of yet.
func (r *rollout) noteStart(list *conditions) {
	progress := list.get(appsv1.DeploymentProgressing)
	underWay := r.progressing(corev1.ConditionTrue, reasonProgressing, r.subject()+" is progressing.")
	switch {
	case r.deployment.Spec.Paused, r.create != nil:
	case r.current == nil:
		// Recreate makes the new set only when the old pods are gone, and the wait for that counts too.
		if progress == nil || progress.Reason == reasonComplete || !r.toldOf(progress) {
			list.renew(underWay)
		}
	case progress != nil && !r.startedSince(progress):
	case r.firstUse() && (progress != nil || r.revisionMoved()):
		list.renew(r.progressing(corev1.ConditionTrue, reasonCreated, "Created "+r.newSetName()))
	case progress == nil:
		list.set(r.progressing(corev1.ConditionTrue, reasonFound, "Found "+r.newSetName()))
	default:
		// The counts need not show it: by the time we report, an undo can look like a loss of updated pods.
		list.renew(underWay)
	}
}

// startedSince reports whether the current ReplicaSet's rollout began after the condition was written. The Deployment's
// revision annotation cannot settle that: "kubectl replace" drops it, and applying an export brings back an old one.
func (r *rollout) startedSince(progress *appsv1.DeploymentCondition) bool {
	switch {
	case r.toldOf(progress):
		return false
	case r.renumbering(), r.firstUse() && progress.LastUpdateTime.Before(&r.current.CreationTimestamp):
		return true
	case progress.Reason == reasonResumed, progress.Reason == reasonComplete && !r.firstUse() && sum(r.old, (*replicaSet).occupies) == 0:
		// The first names no set. The second can name the wrong one, as stock may keep it through an undo.
		return false
	default:
		// The condition is about another set, and the status write that went with the start may have been lost.
		return r.revisionMoved()
	}
}

// toldOf reports whether the condition's message is about the present rollout.
func (r *rollout) toldOf(progress *appsv1.DeploymentCondition) bool {
	return strings.HasPrefix(progress.Message, r.subject()) || r.current != nil && strings.HasSuffix(progress.Message, r.newSetName())
}

func (r *rollout) newSetName() string { return fmt.Sprintf("new replica set %q", r.current.Name) }

// renumbering reports whether an earlier set has just become the current one, and is yet to get the highest revision.
func (r *rollout) renumbering() bool { return r.current.revision() < r.nextRevision() }

// firstUse reports whether the current ReplicaSet was made for this rollout, and not adopted or used again.
func (r *rollout) firstUse() bool {
	_, reused := r.current.Annotations[revisionHistoryKey]
	return !reused && !r.renumbering() && !r.current.CreationTimestamp.Before(&r.deployment.CreationTimestamp)
}

// overdue reports whether the stored status shows a rollout that has passed its deadline without a verdict.
func overdue(d *appsv1.Deployment, now time.Time) bool {
	progress := conditions(d.Status.Conditions).get(appsv1.DeploymentProgressing)
	deadline := time.Duration(ptr.Deref(d.Spec.ProgressDeadlineSeconds, math.MaxInt32)) * time.Second
	return progress != nil && progress.Reason != reasonComplete && progress.Reason != reasonTimedOut && !now.Before(progress.LastUpdateTime.Add(deadline))
}

// timeOut fails an overdue rollout, unless progress is about to be reported. After a time without a manager the sets'
// statuses are as old as the condition, and to go by them would fail, or even abort, a rollout that went well.
func (r *rollout) timeOut(list *conditions) {
	since := plan.Earliest(r.overdueSince, r.now)
	if until := since.Add(reportGrace); r.now.Before(until) && slices.ContainsFunc(r.all, r.hasNews) {
		r.remember.overdueSince = since
		r.plan.Await(plan.Wait{What: "the ReplicaSets to report, as the progress deadline has passed", Until: until})
		return
	}
	list.set(r.progressing(corev1.ConditionFalse, reasonTimedOut, r.subject()+timedOutSuffix))
}

// hasNews reports whether set is being resized, or its pods are further than its status says.
func (r *rollout) hasNews(set *replicaSet) bool {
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
	return set.wanted != set.size || !set.reported() || ready > set.Status.ReadyReplicas || available > set.Status.AvailableReplicas
}
