package deployment

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/steps"
)

const (
	// servedKey marks the ReplicaSet that was serving when a rollout began, with that rollout's revision.
	// Once the set has been emptied, nothing else would show it.
	servedKey = optin.ServedBefore
	// failedKey marks the ReplicaSet whose rollout timed out under abort-on-failure, with that rollout's revision.
	// A set that is used again gets a higher revision, so neither a leftover nor a copy of the mark applies to a later rollout.
	failedKey = optin.FailedRevision
)

// abortState is what the marks of abort-on-failure go by. It is zero without that annotation.
type abortState struct {
	enabled bool
	// failed is true if the rollout of the current ReplicaSet has failed, and aborted if its replicas go back.
	failed, aborted bool
	// fallback is the old ReplicaSet to go back to, or nil. newlyChosen is true if it is yet to get servedKey.
	fallback    *replicaSet
	newlyChosen bool
}

func (r *rollout) abortState(verdict steps.Verdict) abortState {
	if !verdict.AbortOnFailure {
		return abortState{}
	}
	fallback := r.oldNamed(verdict.LastGood)
	serving, newlyServing := r.lastToServe()
	return abortState{enabled: true, failed: verdict.Failed, aborted: verdict.Target.Aborted, fallback: fallback, newlyChosen: newlyServing || fallback != serving}
}

// failed reports whether the rollout of the current ReplicaSet has timed out. The mark tells which rollout that was.
// The condition's reason must agree, because stock ignores the mark and may have finished the rollout since.
func (r *rollout) failed() bool {
	progress := conditions(r.deployment.Status.Conditions).get(appsv1.DeploymentProgressing)
	if r.current == nil || progress == nil || progress.Reason != reasonTimedOut {
		return false
	}
	return r.current.Annotations[failedKey] == r.failureMark() || unmarkedTimeoutOf(r.current, progress)
}

// failureMark is the value of failedKey for the rollout of the current ReplicaSet.
func (r *rollout) failureMark() string {
	return strconv.FormatInt(max(r.current.revision(), r.nextRevision()), 10)
}

// unmarkedTimeoutOf reads a timeout that was stored without failedKey, where only the message names the ReplicaSet.
// Earlier releases stored every abort so. It also covers a timeout from before the opt-in, and a mark whose write was lost.
// The wording is that of stored objects, so it must stay even if we come to word the condition differently.
func unmarkedTimeoutOf(set *replicaSet, progress *appsv1.DeploymentCondition) bool {
	return progress.Message == fmt.Sprintf("ReplicaSet %q has timed out progressing.", set.Name)
}

// lastToServe returns the old set to fall back on, or nil. A choice that was marked for this rollout stands.
func (r *rollout) lastToServe() (set *replicaSet, newlyChosen bool) {
	if len(r.old) == 0 {
		return nil, false
	}
	marked := slices.MaxFunc(r.old, func(a, b *replicaSet) int { return cmp.Compare(a.servedBefore(), b.servedBefore()) })
	if marked.servedBefore() == 0 {
		marked = nil
	} else if marked.servedBefore() >= r.nextRevision() {
		return marked, false
	}
	serving := slices.MaxFunc(r.old, func(a, b *replicaSet) int {
		return cmp.Or(cmp.Compare(a.available(), b.available()), cmp.Compare(a.revision(), b.revision()))
	})
	// A few pods of a rollout that was given up do not outweigh a set that is known to have served.
	if serving.available() == 0 || marked != nil && serving.available() < r.minAvailable() {
		return marked, false
	}
	return serving, true
}

// abortMarks returns the marks that set should gain and lose. failed is true if the current set's rollout has
// timed out, in this pass or before. A mark goes when its rollout is over: left behind, servedKey would let
// a timeout months later go back to a release long gone.
func (r *rollout) abortMarks(set *replicaSet, a abortState, failed bool) plan.Changes {
	changes := plan.Changes{Annotations: map[string]string{}}
	over := func() bool { return !a.aborted && r.finished(r.counts()) }
	if metav1.HasAnnotation(set.ObjectMeta, servedKey) && over() {
		changes.RemoveAnnotations = append(changes.RemoveAnnotations, servedKey)
	} else if set == a.fallback && a.newlyChosen && !over() {
		changes.Annotations[servedKey] = strconv.FormatInt(r.nextRevision(), 10)
	}
	if set == r.current && failed {
		changes.Annotations[failedKey] = r.failureMark()
	} else if metav1.HasAnnotation(set.ObjectMeta, failedKey) {
		changes.RemoveAnnotations = append(changes.RemoveAnnotations, failedKey)
	}
	return changes
}

func (s *replicaSet) servedBefore() int64 {
	revision, _ := number(s.Annotations[servedKey])
	return revision
}
