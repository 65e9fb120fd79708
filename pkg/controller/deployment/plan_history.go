package deployment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// trimHistory returns the deletes of the emptied old ReplicaSets beyond revisionHistoryLimit.
// As with stock, that happens only once the rollout is complete, or while it is paused. A set that this pass patches is left for the next.
func (r *snapshot) trimHistory(s setPlan, writes []plan.Write) (deletes []plan.Write, waits []plan.Wait) {
	limit, complete := r.deployment.Spec.RevisionHistoryLimit, r.complete(r.counts())
	due := r.deployment.Spec.Paused || (s.rollingOut && complete)
	history := byRevision(filter(r.old, func(set *replicaSet) bool { return set.DeletionTimestamp == nil }))
	if !due || limit == nil || len(history) <= int(*limit) {
		return nil, nil
	}
	for _, set := range history[:len(history)-int(*limit)] {
		mayHavePods := set.occupies() > 0 || s.wanted(set) > 0 || !set.reported()
		patched := slices.ContainsFunc(writes, func(write plan.Write) bool { return write.Name == set.Name })
		if mayHavePods || patched || slices.Contains(s.verdict.Keep, set.Name) {
			continue
		}
		write := plan.DeleteObject(set.ReplicaSet).Unchanged().
			Because(rules.HistoryLimit, fmt.Sprintf("revision %d is beyond the revisionHistoryLimit of %d", set.revision(), *limit))
		var draining []plan.Wait
		if recreates(r.deployment) {
			// New pods must wait for this set's terminating pods, and only the set ties those to the Deployment.
			write.IfNone, draining = r.drain([]*replicaSet{set})
		}
		if len(draining) == 0 {
			deletes = append(deletes, write)
		}
		waits = append(waits, draining...)
	}
	return deletes, waits
}

func byRevision(sets []*replicaSet) []*replicaSet {
	return slices.SortedStableFunc(slices.Values(sets), func(a, b *replicaSet) int { return cmp.Compare(a.revision(), b.revision()) })
}

// rollbackRevision reads the annotation that clients used before "kubectl rollout undo" patched the template itself.
func rollbackRevision(d *appsv1.Deployment) (revision int64, asked bool) {
	return parseNumber(d.Annotations[appsv1.DeprecatedRollbackTo])
}

// rollBack returns the update that puts a revision's template into the Deployment. Revision 0 is the previous one.
func (r *snapshot) rollBack(revision int64) plan.Write {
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
	d.Spec.Template = *withoutHash(history[at].Spec.Template.Decode())
	maps.DeleteFunc(d.Annotations, func(key, _ string) bool { return isCopied(key) })
	for key, value := range history[at].Annotations {
		if isCopied(key) {
			d.Annotations[key] = value
		}
	}
	return update.Announce(plan.Normal("DeploymentRollback", "Rolled back deployment %q to revision %d", d.Name, revision))
}
