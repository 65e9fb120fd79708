package deployment

import (
	"cmp"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// servedKey marks the ReplicaSet that was serving when a rollout began, with that rollout's revision.
// Once the set has been emptied, nothing else would show it.
const servedKey = object.AnnotationPrefix + "served-before"

// steering returns the rollout that sizes the ReplicaSets: r itself or, after an abort, r with
// the last set that served in the place of the current one. So the way back keeps the same bounds.
func (r *rollout) steering() *rollout {
	if !optin.Switch(r.plan, r.deployment, optin.AbortOnFailure) {
		return r
	}
	if r.fallback = r.lastToServe(); !r.timedOut() {
		return r
	}
	if r.fallback == nil {
		r.plan.Notice(plan.Warning("RolloutNotAborted", "Replica set %q has timed out, but no earlier one is known to have served", r.current.Name))
		return r
	}
	r.aborted = true
	r.plan.Notice(plan.Warning("RolloutAborted", "Replica set %q has timed out, so its replicas go back to %q", r.current.Name, r.fallback.Name))
	r.plan.Await(plan.Wait{What: "a new template: the rollout timed out and was aborted, back to ReplicaSet " + r.fallback.Name})
	back := *r
	back.current, back.old = r.fallback, filter(r.all, func(set *replicaSet) bool { return set != r.fallback })
	return &back
}

// timedOut goes by the stored condition, so an abort outlasts a restart. The message ties it to this template.
func (r *rollout) timedOut() bool {
	progress := conditions(r.deployment.Status.Conditions).get(appsv1.DeploymentProgressing)
	return r.current != nil && progress != nil && progress.Reason == reasonTimedOut && progress.Message == r.subject()+timedOutSuffix
}

// lastToServe returns the old set to fall back on, or nil, and has it marked if it is chosen anew.
func (r *rollout) lastToServe() *replicaSet {
	if len(r.old) == 0 {
		return nil
	}
	marked := slices.MaxFunc(r.old, func(a, b *replicaSet) int { return cmp.Compare(a.servedBefore(), b.servedBefore()) })
	if marked.servedBefore() == 0 {
		marked = nil
	} else if marked.servedBefore() >= r.nextRevision() {
		return marked
	}
	serving := slices.MaxFunc(r.old, func(a, b *replicaSet) int {
		return cmp.Or(cmp.Compare(a.available(), b.available()), cmp.Compare(a.revision(), b.revision()))
	})
	// A few pods of a rollout that was given up do not outweigh a set that is known to have served.
	if serving.available() == 0 || marked != nil && serving.available() < r.minAvailable() {
		return marked
	}
	serving.marks = map[string]string{servedKey: strconv.FormatInt(r.nextRevision(), 10)}
	return serving
}

// staleMarks returns the annotations that set should lose. A mark that outlived its rollout
// would let a timeout months later, or in the next rollout, go back to a release long gone.
func (r *rollout) staleMarks(set *replicaSet) []string {
	if _, marked := set.Annotations[servedKey]; !marked || r.aborted {
		return nil
	}
	if r.finished(r.counts()) {
		return []string{servedKey}
	}
	return nil
}

func (s *replicaSet) servedBefore() int64 {
	revision, _ := number(s.Annotations[servedKey])
	return revision
}
