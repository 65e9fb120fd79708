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

// source is a revision, as pods are made from it.
type source struct {
	template  *corev1.PodTemplateSpec
	placement *placement.Rule
	// hash and generation are the labels of a new pod. The generation is empty if the set has none, or the revision is old.
	hash, generation string
	// made reports whether a pod was made from it.
	made func(*slim.Pod) bool
}

// askRollout asks package rollout how far the rollout may go. A preview always does, for explain and the commands.
func (s *snapshot) askRollout(p *plan.Plan, history *revision.History) rollout.Verdict {
	if !s.preview && !history.MayBeFollowed() {
		return rollout.Verdict{}
	}
	var updated, surplus, outdated []rollout.Pod
	for i := range s.hosts {
		h := &s.hosts[i]
		// A pod may stay for ever on a node that gets no new one, as when that is unreachable.
		old := h.where(func(pod *slim.Pod) bool { return !s.latest.made(pod) })
		for _, pod := range old {
			stays := h.fit == placement.Eligible || (pod.Active() && s.nodeIsReady(h))
			outdated = append(outdated, rollout.Pod{Pod: pod, Uncounted: !stays})
		}
		own := h.where(s.latest.made)
		var best *slim.Pod
		if h.fit != placement.Unfit && len(own) > 0 {
			best, _ = s.keepBest(h.where(func(pod *slim.Pod) bool { return pod.Active() && s.latest.made(pod) }))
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
		Kind: object.DaemonSet, Workload: s.set, Strategy: rollout.Strategy(s.set.Spec.UpdateStrategy.Type),
		MinReadySeconds: s.set.Spec.MinReadySeconds, Wanted: int64(s.desired), Room: s.roomBeside,
		Current: history.Current(updated, surplus), Old: history.Old(outdated),
		Refusal: rollout.Refusal(s.feedback), Nodes: s.readiness, Stored: history.Stored, Memory: s.rolloutMemory,
	}, s.now)
}

func (s *snapshot) nodeIsReady(h *host) bool {
	if s.readiness == nil {
		return true
	}
	ready, _ := s.readiness(h.name)
	return ready
}

// roomBeside counts the nodes that a step can update: those that both templates fit, short of the last one with an old pod.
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

// toward returns the snapshot in which each node has the source that the target gives it, and fits by that source's template.
func (s *snapshot) toward(t rollout.Target, history *revision.History) *snapshot {
	if !t.Limited() && !t.Provisional {
		return s
	}
	old := s.sourceOfRest(t, history)
	aimed := *s
	aimed.hosts = slices.Clone(s.hosts)
	if t.Course == rollout.Back {
		aimed.replacementReason = rules.Abort
	}
	var candidates []candidate
	canTakeHealthy := s.canTakeHealthyNode()
	for i := range aimed.hosts {
		h := &aimed.hosts[i]
		h.source, h.fit = old, old.placement.Fit(s.nodes[i])
		claim := s.claimOf(&s.hosts[i], h)
		if claim == isDown && canTakeHealthy {
			claim = isDownAndAvoidable
		}
		if claim > mayGetPod && claim != noClaim && !s.nodeIsReady(h) {
			claim = isNotReady
		}
		if claim != noClaim {
			candidates = append(candidates, candidate{index: i, claim: claim})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.claim, b.claim), cmp.Compare(s.hosts[a.index].name, s.hosts[b.index].name))
	})
	for _, chosen := range firstN(candidates, int(t.Updated)) {
		aimed.hosts[chosen.index] = s.hosts[chosen.index]
	}
	aimed.desired = countEligible(aimed.hosts)
	return &aimed
}

// canTakeHealthyNode reports whether the budget lets a node be updated beside those that have no available pod.
func (s *snapshot) canTakeHealthyNode() bool {
	maxSurge, maxUnavailable := s.budgets()
	down, _, _ := s.rollingProgress()
	return maxSurge > 0 || len(down) < maxUnavailable
}

// sourceOfRest is for the nodes that the target does not update.
func (s *snapshot) sourceOfRest(t rollout.Target, history *revision.History) *source {
	rest := *s.latest
	base := history.Named(t.Base)
	if base != nil && t.Limited() {
		template, _ := history.Template(base) // Package rollout has found it to be usable.
		hashes := []string{history.PodLabel(base)}
		for _, twin := range t.BaseTwins {
			hashes = append(hashes, history.PodLabel(history.Named(twin)))
		}
		rest = source{
			template: template, placement: placement.OfDaemon(&template.Spec), hash: hashes[0],
			made: cachedByLabels(func(set slim.Labels) bool {
				return slices.Contains(hashes, set.Get(appsv1.ControllerRevisionHashLabelKey))
			}),
		}
	}
	if base == nil || t.Provisional {
		rest.made = func(*slim.Pod) bool { return true }
	}
	return &rest
}

// candidate is a node that may be among the updated ones, by its index in hosts.
type candidate struct {
	index int
	claim claim
}

// claim is how strong a node's case is to be updated, strongest first. No choice is stored,
// so whatever has begun on a node must make it the choice of the next pass too.
type claim int

const (
	hasAvailableUpdatedPod claim = iota
	hasUpdatedPod
	mayGetPod
	hasNoActivePod
	isDown
	hasOtherRevision
	hasBase
	// A node that is down may be broken, and would fail a good template. It comes last unless it alone is within the budget.
	isDownAndAvoidable
	// A node that is not ready would start no pod, and so block the rollout.
	isNotReady
	noClaim
)

// claimOf takes one node as it would be with the set's template, and as it would be with the old one.
func (s *snapshot) claimOf(updated, old *host) claim {
	active := updated.where((*slim.Pod).Active)
	switch {
	case updated.fit == placement.Unfit:
		return noClaim
	case slices.ContainsFunc(active, func(pod *slim.Pod) bool { return s.latest.made(pod) && s.available(pod) }):
		return hasAvailableUpdatedPod
	case slices.ContainsFunc(updated.pods, s.latest.made):
		return hasUpdatedPod
	case updated.fit != placement.Eligible || old.fit != placement.Eligible:
		return noClaim
	case slices.Contains(s.feedback.Reserved, updated.name):
		return mayGetPod
	case len(active) == 0:
		return hasNoActivePod
	case !slices.ContainsFunc(active, s.available):
		return isDown
	case !slices.ContainsFunc(active, old.source.made):
		return hasOtherRevision
	default:
		return hasBase
	}
}
