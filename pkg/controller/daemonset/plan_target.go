package daemonset

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/placement"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
)

// source is what is needed to make pods of one revision, and to recognise them.
type source struct {
	template  *corev1.PodTemplateSpec
	placement *placement.Rule
	// hash and generation are the labels of a new pod. The generation is empty if the set has none, or the revision is old.
	hash, generation string
	// matches reports whether a pod counts as made from this source.
	matches func(*slim.Pod) bool
}

// askRollout asks package rollout how far the rollout may go. A preview asks even without our annotations, for explain and the commands.
func (s *snapshot) askRollout(p *plan.Plan, history *revision.History) rollout.Verdict {
	if !s.preview && !history.MayHaveOurRollout() {
		return rollout.Verdict{}
	}
	var updated, surplus, outdated []rollout.Pod
	for i := range s.hosts {
		h := &s.hosts[i]
		// A pod may stay for ever on a node that gets no new one, as when that is unreachable.
		old := h.where(func(pod *slim.Pod) bool { return !s.latest.matches(pod) })
		for _, pod := range old {
			stays := h.fit == placement.Eligible || (pod.Active() && s.nodeIsReady(h))
			outdated = append(outdated, rollout.Pod{Pod: pod, Uncounted: !stays})
		}
		own := h.where(s.latest.matches)
		var best *slim.Pod
		if h.fit != placement.Unfit && len(own) > 0 {
			best, _ = s.keepBest(h.where(func(pod *slim.Pod) bool { return pod.Active() && s.latest.matches(pod) }))
			best = cmp.Or(best, own[0])
			updated = append(updated, rollout.Pod{Pod: best, TakingOver: len(old) > 0, Uncounted: h.fit != placement.Eligible})
		}
		for _, pod := range own {
			if pod != best {
				surplus = append(surplus, rollout.Pod{Pod: pod})
			}
		}
	}
	return rollout.Decide(p, rollout.Facts{
		Kind: object.DaemonSet, Workload: s.set, Selector: s.set.Spec.Selector, Strategy: rollout.Strategy(s.set.Spec.UpdateStrategy.Type),
		MinReadySeconds: s.set.Spec.MinReadySeconds, Wanted: int64(s.desired), Room: s.roomBeside,
		Current: history.Current(updated, surplus), Old: history.Old(outdated),
		Refusal: rollout.Refusal(s.feedback), Nodes: s.readiness, Checks: s.checks, Stored: history.Stored, Memory: s.rolloutMemory,
	}, s.now)
}

func (s *snapshot) nodeIsReady(h *host) bool {
	if s.readiness == nil {
		return true
	}
	ready, _ := s.readiness(h.name)
	return ready
}

// roomBeside counts the nodes that a step can update: those that both templates fit, provided one node is left for the old template.
func (s *snapshot) roomBeside(old *corev1.PodTemplateSpec) int64 {
	rule := placement.OfDaemon(&cmp.Or(old, s.latest.template).Spec)
	var fitOld, fitBoth int64
	for i, node := range s.nodes {
		if rule.Fit(node) != placement.Eligible {
			continue
		}
		fitOld++
		if s.hosts[i].fit == placement.Eligible {
			fitBoth++
		}
	}
	return max(0, min(fitBoth, fitOld-1))
}

// toward returns a snapshot in which each host has the source that t gives it, and the fit of that source's template.
func (s *snapshot) toward(t rollout.Target, history *revision.History) *snapshot {
	if !t.Limited() && !t.Provisional {
		return s
	}
	old := s.sourceOfRest(t, history)
	next := *s
	next.hosts = slices.Clone(s.hosts)
	if t.Course == rollout.Back {
		next.replacementReason = rules.Abort
	}
	var candidates []candidate
	canTakeHealthy := s.canTakeHealthyNode()
	for i := range next.hosts {
		h := &next.hosts[i]
		h.source, h.fit = old, old.placement.Fit(s.nodes[i])
		priority := s.priorityOf(&s.hosts[i], h)
		if priority == isDown && canTakeHealthy {
			priority = isDownAndAvoidable
		}
		notBegun := priority > hasUnknownCreate && priority != notCandidate
		if notBegun && !s.nodeIsReady(h) {
			priority = isNotReady
		}
		if priority != notCandidate {
			candidates = append(candidates, candidate{index: i, priority: priority})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(s.hosts[a.index].name, s.hosts[b.index].name))
	})
	for _, chosen := range firstN(candidates, int(t.Updated)) {
		next.hosts[chosen.index] = s.hosts[chosen.index]
	}
	next.desired = countEligible(next.hosts)
	return &next
}

// canTakeHealthyNode reports whether the budget lets a node be updated beside those that have no available pod.
func (s *snapshot) canTakeHealthyNode() bool {
	maxSurge, maxUnavailable := s.budgets()
	down, _, _ := s.rollingProgress()
	return maxSurge > 0 || len(down) < maxUnavailable
}

// sourceOfRest returns the source for the nodes that the target does not update.
func (s *snapshot) sourceOfRest(t rollout.Target, history *revision.History) *source {
	rest := *s.latest
	base := history.Named(t.Base)
	if base != nil && t.Limited() {
		template, _ := history.Template(base) // Package rollout names a base only if its template is usable.
		hashes := []string{history.PodLabel(base)}
		for _, twin := range t.BaseTwins {
			hashes = append(hashes, history.PodLabel(history.Named(twin)))
		}
		rest = source{
			template: template, placement: placement.OfDaemon(&template.Spec), hash: hashes[0],
			matches: cachedByLabels(func(set slim.Labels) bool {
				return slices.Contains(hashes, set.Get(appsv1.ControllerRevisionHashLabelKey))
			}),
		}
	}
	if base == nil || t.Provisional {
		rest.matches = func(*slim.Pod) bool { return true }
	}
	return &rest
}

// candidate is a node that may be among the updated ones, by its index in hosts.
type candidate struct {
	index    int
	priority priority
}

// priority orders the nodes for an update, lowest value first. The choice of nodes is not stored,
// so a node whose update has begun must come first in the next pass too.
type priority int

const (
	hasAvailableUpdatedPod priority = iota
	hasUpdatedPod
	hasUnknownCreate
	hasNoActivePod
	isDown
	hasOtherRevision
	hasBase
	// A node that is down may be broken, and would fail a good template. So it goes behind the healthy nodes if the budget has room for one.
	isDownAndAvoidable
	// A node that is not ready would start no pod, and so block the rollout.
	isNotReady
	notCandidate
)

// priorityOf takes two views of one node: updated with the set's template as its source, and old with the base's.
func (s *snapshot) priorityOf(updated, old *host) priority {
	active := updated.where((*slim.Pod).Active)
	switch {
	case updated.fit == placement.Unfit:
		return notCandidate
	case slices.ContainsFunc(active, func(pod *slim.Pod) bool { return s.latest.matches(pod) && s.available(pod) }):
		return hasAvailableUpdatedPod
	case slices.ContainsFunc(updated.pods, s.latest.matches):
		return hasUpdatedPod
	case updated.fit != placement.Eligible || old.fit != placement.Eligible:
		return notCandidate
	case slices.Contains(s.feedback.Reserved, updated.name):
		return hasUnknownCreate
	case len(active) == 0:
		return hasNoActivePod
	case !slices.ContainsFunc(active, s.available):
		return isDown
	case !slices.ContainsFunc(active, old.source.matches):
		return hasOtherRevision
	default:
		return hasBase
	}
}
