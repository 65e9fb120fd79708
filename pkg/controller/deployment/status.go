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

// report plans the status. Progress is judged only while the rollout strategy is in charge.
func (r *rollout) report(rollingOut bool) {
	d := r.deployment
	if r.create != nil && !r.collided && r.feedback.Failed(plan.Create, object.ReplicaSet) == nil {
		// "kubectl rollout status" would take the conditions of the last rollout for those of this generation.
		return
	}
	updated := *d
	updated.Status = r.counts()
	updated.Status.Conditions = r.conditions(updated.Status, rollingOut)
	if r.collided {
		updated.Status.CollisionCount = new(rules.Int32(int64(ptr.Deref(d.Status.CollisionCount, 0)) + 1))
		updated.Status.ObservedGeneration = d.Status.ObservedGeneration
	}
	if r.revisionMoved() {
		// The status subresource takes annotations too, and does not raise the generation for them.
		updated.Annotations = rules.Merged(d.Annotations, map[string]string{revisionKey: r.current.Annotations[revisionKey]})
	}
	stored := d.Status
	offer := r.offerTerminating()
	if rules.SameIfKept(stored.TerminatingReplicas, updated.Status.TerminatingReplicas) {
		stored.TerminatingReplicas = updated.Status.TerminatingReplicas
	}
	if r.revisionMoved() || offer || !equality.Semantic.DeepEqual(stored, updated.Status) {
		r.plan.SetStatus(&updated, r.revisionMoved() || offer || r.collided || r.urgent(stored, updated.Status))
	}
}

// offerTerminating reports whether to write the status just because it lacks a terminatingReplicas that a ReplicaSet has.
// That is tried once for each version of the Deployment, since the server may have stopped keeping the field.
func (r *rollout) offerTerminating() bool {
	d := r.deployment
	if d.Status.TerminatingReplicas != nil || !slices.ContainsFunc(r.all, (*replicaSet).countsTerminating) {
		return false
	}
	r.remember.offeredAt = d.ResourceVersion
	return r.offeredAt != d.ResourceVersion
}

func (s *replicaSet) countsTerminating() bool { return s.Status.TerminatingReplicas != nil }

// revisionMoved reports whether the Deployment has yet to mirror the revision of its current ReplicaSet.
// That waits for the mark, since until then the difference is all that justMade has to go by.
func (r *rollout) revisionMoved() bool {
	return r.current != nil && !r.marking && r.current.revision() > 0 && r.current.Annotations[revisionKey] != r.deployment.Annotations[revisionKey]
}

func (r *rollout) urgent(old, next appsv1.DeploymentStatus) bool {
	known := func(c appsv1.DeploymentCondition) bool {
		before := conditions(old.Conditions).get(c.Type)
		return before != nil && before.Status == c.Status && before.Reason == c.Reason
	}
	return next.ObservedGeneration != old.ObservedGeneration ||
		// A rollout spends availability at every step. If it falls too far, a condition changes.
		next.AvailableReplicas < old.AvailableReplicas && old.Replicas == old.UpdatedReplicas ||
		r.complete(next) && !r.complete(old) ||
		len(next.Conditions) != len(old.Conditions) ||
		slices.ContainsFunc(next.Conditions, func(c appsv1.DeploymentCondition) bool { return !known(c) })
}

// counts returns the status without its conditions.
func (r *rollout) counts() appsv1.DeploymentStatus {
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
	// A set that has been idle since before the server kept the field lacks it. It gets it when it next loses a pod.
	everReported := func(set *replicaSet) bool { return set.Status.ObservedGeneration > 0 }
	if slices.ContainsFunc(r.all, (*replicaSet).countsTerminating) || !slices.ContainsFunc(r.all, everReported) {
		status.TerminatingReplicas = new(rules.Int32(terminating))
	}
	return status
}

func (r *rollout) complete(status appsv1.DeploymentStatus) bool {
	replicas := rules.Int32(r.replicas)
	return status.Replicas == replicas && status.UpdatedReplicas == replicas && status.AvailableReplicas == replicas
}

// finished reports whether the counts are complete and will stay so: no set is still to gain or lose pods.
func (r *rollout) finished(status appsv1.DeploymentStatus) bool {
	return r.complete(status) && r.current != nil && r.current.size == r.replicas && sum(r.old, sizeOf) == 0 &&
		!slices.ContainsFunc(r.all, func(set *replicaSet) bool { return !set.reported() })
}

func progressed(old, next appsv1.DeploymentStatus) bool {
	return next.UpdatedReplicas > old.UpdatedReplicas ||
		next.ReadyReplicas > old.ReadyReplicas ||
		next.AvailableReplicas > old.AvailableReplicas ||
		next.Replicas-next.UpdatedReplicas < old.Replicas-old.UpdatedReplicas
}
