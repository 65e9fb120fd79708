package deployment

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

// trimHistory deletes the emptied old ReplicaSets beyond revisionHistoryLimit.
func (r *rollout) trimHistory() {
	limit := r.deployment.Spec.RevisionHistoryLimit
	history := byRevision(filter(r.old, func(set *replicaSet) bool { return set.DeletionTimestamp == nil }))
	if limit == nil || len(history) <= int(*limit) {
		return
	}
	for _, set := range history[:len(history)-int(*limit)] {
		if set.occupies() == 0 && set.wanted == 0 && set.reported() && (set != r.fallback || r.complete(r.counts())) {
			r.deleteSet(set)
		}
	}
}

func (r *rollout) deleteSet(set *replicaSet) {
	write, free := plan.DeleteObject(set.ReplicaSet).Unchanged(), true
	if recreates(r.deployment) {
		// Its terminating pods must go on holding back new ones, and only the set ties them to us.
		write.IfNone, free = r.drained([]*replicaSet{set})
	}
	if free {
		r.plan.Add(write)
	}
}

func byRevision(sets []*replicaSet) []*replicaSet {
	return slices.SortedStableFunc(slices.Values(sets), func(a, b *replicaSet) int { return cmp.Compare(a.revision(), b.revision()) })
}

// rollbackRevision reads the annotation that clients used before "kubectl rollout undo" patched the template itself.
func rollbackRevision(d *appsv1.Deployment) (revision int64, asked bool) {
	return number(d.Annotations[appsv1.DeprecatedRollbackTo])
}

// rollBack returns the update that puts a revision's template into the Deployment. Revision 0 is the previous one.
func (r *rollout) rollBack(revision int64) plan.Write {
	d := r.deployment.DeepCopy()
	delete(d.Annotations, appsv1.DeprecatedRollbackTo)
	update := plan.UpdateObject(d)

	history := byRevision(r.all)
	if revision == 0 && len(history) > 1 {
		revision = history[len(history)-2].revision()
	}
	at := slices.IndexFunc(history, func(set *replicaSet) bool { return set.revision() == revision })
	switch {
	case revision == 0:
		return update.Announce(plan.Warning("DeploymentRollbackRevisionNotFound", "Unable to find last revision."))
	case at < 0:
		return update.Announce(plan.Warning("DeploymentRollbackRevisionNotFound", "Unable to find the revision to rollback to."))
	case history[at] == r.current:
		return update.Announce(plan.Warning("DeploymentRollbackTemplateUnchanged",
			"The rollback revision contains the same template as current deployment %q", d.Name))
	}
	d.Spec.Template = *withoutHash(&history[at].Spec.Template)
	maps.DeleteFunc(d.Annotations, func(key, _ string) bool { return shared(key) })
	for key, value := range history[at].Annotations {
		if shared(key) {
			d.Annotations[key] = value
		}
	}
	return update.Announce(plan.Normal("DeploymentRollback", "Rolled back deployment %q to revision %d", d.Name, revision))
}
