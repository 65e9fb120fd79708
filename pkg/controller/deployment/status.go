package deployment

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// statusDecision is what a pass has decided about the Deployment's status.
type statusDecision struct {
	// updated is the Deployment with its new status, or nil if there is nothing to write.
	updated  *appsv1.Deployment
	urgency  plan.Urgency
	deadline deadlineCheck
	// offeredAt is for the memory of the next pass.
	offeredAt string
}

func (d statusDecision) addTo(p *plan.Plan) {
	if d.updated != nil {
		p.SetStatus(d.updated, d.urgency)
	}
	if d.deadline.overdueSince.IsZero() {
		p.Wake(d.deadline.next)
	} else {
		p.Await(plan.Wait{What: "the ReplicaSets to report, as the progress deadline has passed", Until: d.deadline.next})
	}
}

func (r *snapshot) nextStatus(s setPlan) statusDecision {
	d := r.deployment
	creating := s.create != nil && !s.collided && r.feedback.Failed(plan.Create, object.ReplicaSet) == nil
	if creating || (s.verdict.Target.Provisional && d.DeletionTimestamp == nil) {
		// The status waits for the new ReplicaSet and the record. Otherwise "kubectl rollout status" would
		// take the conditions of the last rollout for those of this generation.
		return statusDecision{}
	}
	var decision statusDecision
	updated := *d
	updated.Status = r.counts()
	updated.Status.Conditions, decision.deadline = r.conditions(updated.Status, s)
	if s.collided {
		updated.Status.CollisionCount = new(rules.Int32(int64(ptr.Deref(d.Status.CollisionCount, 0)) + 1))
		updated.Status.ObservedGeneration = d.Status.ObservedGeneration
	}
	if r.complete(updated.Status) && r.mayHaveUncountedPods(s) {
		// "kubectl rollout status" takes complete counts of the present generation for success.
		updated.Status.ObservedGeneration = d.Status.ObservedGeneration
	}
	revisionMoved := r.revisionMoved(s)
	if revisionMoved {
		// The status subresource takes annotations too, and does not raise the generation for them.
		updated.Annotations = rules.Merged(d.Annotations, map[string]string{revisionKey: r.current.Annotations[revisionKey]})
	}
	// A status that only lacks terminatingReplicas is written once for each version of the Deployment,
	// since the server may have stopped keeping that field.
	if d.Status.TerminatingReplicas == nil && slices.ContainsFunc(r.all, (*replicaSet).countsTerminating) {
		decision.offeredAt = d.ResourceVersion
	}
	offer := decision.offeredAt != "" && decision.offeredAt != r.memory.offeredAt
	stored := d.Status
	if rules.SameIfKept(stored.TerminatingReplicas, updated.Status.TerminatingReplicas) {
		stored.TerminatingReplicas = updated.Status.TerminatingReplicas
	}
	if revisionMoved || offer || !equality.Semantic.DeepEqual(stored, updated.Status) {
		decision.updated, decision.urgency = &updated, plan.UrgentIf(revisionMoved || offer || s.collided || r.urgent(stored, updated.Status))
	}
	return decision
}

// mayHaveUncountedPods reports whether an old ReplicaSet may have pods that its status does not show yet, as after a quick undo.
func (r *snapshot) mayHaveUncountedPods(s setPlan) bool {
	return slices.ContainsFunc(r.old, func(set *replicaSet) bool {
		change, resized := s.resizes[set]
		return !set.reported() || (resized && change.to < set.size)
	})
}

func (s *replicaSet) countsTerminating() bool { return s.Status.TerminatingReplicas != nil }

// revisionMoved reports whether the Deployment has yet to mirror the revision of its current ReplicaSet.
// If admission has altered that set, this waits until alteredKey is stored: until then justMade needs the revisions to differ.
func (r *snapshot) revisionMoved(s setPlan) bool {
	if r.current == nil || (s.alteredFrom != "" && s.alteredFrom != r.current.Annotations[alteredKey]) {
		return false
	}
	return r.current.revision() > 0 && r.current.Annotations[revisionKey] != r.deployment.Annotations[revisionKey]
}

// urgent picks out the changes that a person or a tool may be waiting for.
func (r *snapshot) urgent(old, next appsv1.DeploymentStatus) bool {
	for _, condition := range next.Conditions {
		before := conditions(old.Conditions).get(condition.Type)
		if before == nil || before.Status != condition.Status || before.Reason != condition.Reason {
			return true
		}
		if asRolloutCondition(condition).Ours() && before.Message != condition.Message {
			return true
		}
	}
	// Lost availability is news only outside a rollout, which loses some at every step.
	lostAvailability := next.AvailableReplicas < old.AvailableReplicas && old.Replicas == old.UpdatedReplicas
	completed := r.complete(next) && !r.complete(old)
	return next.ObservedGeneration != old.ObservedGeneration || lostAvailability || completed || len(next.Conditions) != len(old.Conditions)
}

// counts returns the status without its conditions.
func (r *snapshot) counts() appsv1.DeploymentStatus {
	var replicas, ready, available, terminating int64
	for _, set := range r.all {
		replicas += int64(set.Status.Replicas)
		ready += int64(set.Status.ReadyReplicas)
		available += int64(set.Status.AvailableReplicas)
		terminating += int64(ptr.Deref(set.Status.TerminatingReplicas, 0))
	}
	status := appsv1.DeploymentStatus{
		ObservedGeneration:  r.deployment.Generation,
		Replicas:            rules.Int32(replicas),
		ReadyReplicas:       rules.Int32(ready),
		AvailableReplicas:   rules.Int32(available),
		UnavailableReplicas: rules.Int32(sum(r.all, sizeOf) - available),
		CollisionCount:      r.deployment.Status.CollisionCount,
	}
	if r.current != nil {
		status.UpdatedReplicas = r.current.Status.Replicas
	}
	// A set that has been idle since before the server kept terminatingReplicas lacks the field until it next loses a pod.
	everReported := func(set *replicaSet) bool { return set.Status.ObservedGeneration > 0 }
	if slices.ContainsFunc(r.all, (*replicaSet).countsTerminating) || !slices.ContainsFunc(r.all, everReported) {
		status.TerminatingReplicas = new(rules.Int32(terminating))
	}
	return status
}

// complete reports whether the counts show all replicas updated and available, and no others.
func (r *snapshot) complete(status appsv1.DeploymentStatus) bool {
	replicas := rules.Int32(r.replicas)
	return status.Replicas == replicas && status.UpdatedReplicas == replicas && status.AvailableReplicas == replicas
}

// finished reports whether the counts are complete and will stay so: no set is still to gain or lose pods.
func (r *snapshot) finished(status appsv1.DeploymentStatus) bool {
	return r.complete(status) && r.current != nil && r.current.size == r.replicas && sum(r.old, sizeOf) == 0 &&
		!slices.ContainsFunc(r.all, func(set *replicaSet) bool { return !set.reported() })
}

func progressed(old, next appsv1.DeploymentStatus) bool {
	return next.UpdatedReplicas > old.UpdatedReplicas ||
		next.ReadyReplicas > old.ReadyReplicas ||
		next.AvailableReplicas > old.AvailableReplicas ||
		next.Replicas-next.UpdatedReplicas < old.Replicas-old.UpdatedReplicas
}
