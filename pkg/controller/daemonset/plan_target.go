package daemonset

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/steps"
)

// source is a revision, as pods are made from it.
type source struct {
	template  *corev1.PodTemplateSpec
	placement *placement
	// hash and generation are the labels of a new pod. The generation is empty if the set has none, or the revision is old.
	hash, generation string
	// made reports whether a pod was made from it.
	made func(*slim.Pod) bool
}

// judge asks package steps how far the rollout may go. A first pass always does, since that is all that explain and the commands see.
func (s *snapshot) judge(p *plan.Plan, history *revision.History) steps.Verdict {
	if s.feedback.Continued && !history.MayHaveSteps() {
		return steps.Verdict{}
	}
	f := &steps.Facts{
		Kind: object.DaemonSet, Workload: s.set, Strategy: string(s.set.Spec.UpdateStrategy.Type),
		Wanted: int64(s.desired), Room: func(lastGood *steps.Revision) int64 { return s.roomBeside(lastGood.Template()) },
		MinReadySeconds: s.set.Spec.MinReadySeconds, Refusal: steps.Refusal(s.feedback), WatchedSince: s.watchedSince,
	}
	var outdated []*slim.Pod
	updatedHosts := int64(0)
	for i := range s.hosts {
		h := &s.hosts[i]
		// A deleted pod may stay for ever on a node that gets no new one, as when that is unreachable.
		old := h.where(func(pod *slim.Pod) bool { return !s.latest.made(pod) && (h.fit == eligible || !pod.Deleting()) })
		outdated = append(outdated, old...)
		if h.fit == unfit || !slices.ContainsFunc(h.pods, s.latest.made) {
			continue
		}
		updatedHosts++
		if pod, _ := s.keepBest(h.where(func(pod *slim.Pod) bool { return pod.Active() && s.latest.made(pod) })); pod != nil {
			f.Pods = append(f.Pods, steps.Pod{Pod: pod, Serving: s.available(pod) && len(old) == 0})
		}
	}
	f.Current, f.Old = history.Current(updatedHosts), history.Old(outdated, s.available)
	f.Complete = len(outdated) == 0 && len(s.unavailable()) == 0
	return steps.Decide(p, f, s.now)
}

// roomBeside counts the nodes that a step can update: those that both templates fit, short of the last one with an old pod.
func (s *snapshot) roomBeside(old *corev1.PodTemplateSpec) int64 {
	placement := newPlacement(&old.Spec)
	var fitOld, fitBoth int64
	for i, node := range s.nodes {
		if placement.fit(node) != eligible {
			continue
		}
		fitOld++
		if s.hosts[i].fit == eligible {
			fitBoth++
		}
	}
	return max(0, min(fitBoth, fitOld-1))
}

// toward returns the snapshot in which each node has the source that the target gives it, and fits by that source's template.
func (s *snapshot) toward(t steps.Target, history *revision.History) *snapshot {
	if t.Old == "" {
		return s
	}
	old := oldSource(history, history.Named(t.Old))
	if t.Provisional {
		old.made = func(pod *slim.Pod) bool { return !s.latest.made(pod) }
	}
	aimed := *s
	aimed.hosts = slices.Clone(s.hosts)
	if t.Aborted {
		aimed.replacementReason = rules.Abort
	}
	var candidates []candidate
	canTakeHealthy := s.canTakeHealthyNode()
	for i := range aimed.hosts {
		h := &aimed.hosts[i]
		h.source, h.fit = old, old.placement.fit(s.nodes[i])
		claim := s.claimOf(&s.hosts[i], h)
		if claim == isDown && canTakeHealthy {
			claim = isDownAndAvoidable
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

// oldSource is for the last good revision, whose template package steps has found to be usable.
func oldSource(history *revision.History, from *slim.Revision) *source {
	template, _ := history.Template(from)
	hash := history.PodLabel(from)
	return &source{
		template: template, placement: newPlacement(&template.Spec), hash: hash,
		made: cachedByLabels(func(set slim.Labels) bool { return set.Get(appsv1.ControllerRevisionHashLabelKey) == hash }),
	}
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
	hasLastGood
	// A node that is down may be broken, and would fail a good template. It comes last unless it alone is within the budget.
	isDownAndAvoidable
	noClaim
)

// claimOf takes one node as it would be with the set's template, and as it would be with the old one.
func (s *snapshot) claimOf(updated, old *host) claim {
	active := updated.where((*slim.Pod).Active)
	switch {
	case updated.fit == unfit:
		return noClaim
	case slices.ContainsFunc(active, func(pod *slim.Pod) bool { return s.latest.made(pod) && s.available(pod) }):
		return hasAvailableUpdatedPod
	case slices.ContainsFunc(updated.pods, s.latest.made):
		return hasUpdatedPod
	case updated.fit != eligible || old.fit != eligible:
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
		return hasLastGood
	}
}
