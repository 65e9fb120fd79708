package deployment

import (
	"math"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

const (
	revisionKey        = rules.RevisionKey
	revisionHistoryKey = "deployment.kubernetes.io/revision-history"
	desiredReplicasKey = rules.DesiredReplicasKey
	maxReplicasKey     = "deployment.kubernetes.io/max-replicas"

	longestRevisionHistory = 2000
)

// isCopied reports whether an annotation is copied between a Deployment and its ReplicaSets.
func isCopied(key string) bool {
	switch key {
	case revisionKey, revisionHistoryKey, desiredReplicasKey, maxReplicasKey, alteredKey,
		corev1.LastAppliedConfigAnnotation, appsv1.DeprecatedRollbackTo:
		return false
	default:
		return !rollout.StaysPut(key)
	}
}

// parseNumber reads an annotation that holds a count or a revision. An unreadable one is 0.
func parseNumber(annotation string) (n int64, readable bool) {
	n, err := strconv.ParseInt(annotation, 10, 64)
	if err != nil || n < 0 || n == math.MaxInt64 {
		return 0, false
	}
	return n, true
}

func (s *replicaSet) revision() int64 {
	revision, _ := parseNumber(s.Annotations[revisionKey])
	return revision
}

// replicaAnnotations record what a ReplicaSet's size was chosen for.
func (r *snapshot) replicaAnnotations() map[string]string {
	return map[string]string{
		desiredReplicasKey: strconv.FormatInt(r.replicas, 10),
		maxReplicasKey:     strconv.FormatInt(r.replicas+r.maxSurge, 10),
	}
}

// currentAnnotations are those that the current ReplicaSet must have: the Deployment's, and the highest revision.
func (r *snapshot) currentAnnotations(current *replicaSet) map[string]string {
	annotations := map[string]string{}
	for key, value := range r.deployment.Annotations {
		if isCopied(key) {
			annotations[key] = value
		}
	}
	if former, next := current.revision(), r.nextRevision(); former < next {
		annotations[revisionKey] = strconv.FormatInt(next, 10)
		if former > 0 {
			annotations[revisionHistoryKey] = appendRevision(current.Annotations[revisionHistoryKey], former)
		}
	}
	return annotations
}

// nextRevision is the lowest revision that the current ReplicaSet may have.
func (r *snapshot) nextRevision() int64 {
	next := int64(1)
	for _, set := range r.old {
		next = max(next, set.revision()+1)
	}
	switch {
	case r.stored.Empty():
		return next
	case r.current == nil:
		return max(next, r.stored.LowestNumber(r.newReplicaSet().Name))
	default:
		return max(next, r.stored.LowestNumber(r.current.Name))
	}
}

// settingsChanges keeps a ReplicaSet's copy of our settings in step with the Deployment. Other annotations stay on a set for good,
// as with stock. But "kubectl rollout undo" gives the Deployment those of an old set, which would add or remove steps unnoticed.
func (r *snapshot) settingsChanges(set *replicaSet) (changes plan.Changes) {
	for _, key := range []string{optin.Steps, optin.Check, optin.LabelCanary, optin.Tolerance, optin.AbortOnFailure, optin.BalanceScaleDown, optin.SurgeOnDrain} {
		if value, wanted := r.deployment.Annotations[key]; wanted {
			changes.Annotations = rules.Merged(changes.Annotations, map[string]string{key: value})
		} else if _, has := set.Annotations[key]; has {
			changes.RemoveAnnotations = append(changes.RemoveAnnotations, key)
		}
	}
	return changes
}

func appendRevision(history string, revision int64) string {
	history = strings.TrimPrefix(history+","+strconv.FormatInt(revision, 10), ",")
	for len(history) > longestRevisionHistory {
		_, history, _ = strings.Cut(history, ",")
	}
	return history
}

// changedEntries returns the entries of wanted that are missing from have, or differ there.
func changedEntries(have, wanted map[string]string) map[string]string {
	changed := rules.Merged(wanted)
	for key, value := range changed {
		if present, found := have[key]; found && present == value {
			delete(changed, key)
		}
	}
	return changed
}
