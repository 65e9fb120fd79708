package daemonset

import (
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
)

// templateGenerationLabel keeps a pod up to date when the same template gets another revision.
const templateGenerationLabel = "pod-template-generation"

// observed is all that the planner knows.
type observed struct {
	set      *appsv1.DaemonSet
	selector labels.Selector
	nodes    []*slim.Node
	// pods are the set's, and the orphans that match.
	pods      []*slim.Pod
	revisions revision.Observed
	feedback  plan.Feedback
	backoffs  backoffs
}

type memory struct {
	revisions revision.Memory
	backoffs  backoffs
}

// planner is one plan in the making.
type planner struct {
	observed
	plan plan.Plan
	now  time.Time

	placement *placement
	// hash and generation are the labels of a new pod. There may be no generation.
	hash, generation string
	upToDate         func(*slim.Pod) bool

	hosts []host
	// desired is the number of eligible hosts.
	desired          int
	creates, deletes int
	// cooling has the dead pods whose replacement is delayed.
	cooling rules.Cooldown
}

func decide(o observed, now time.Time) (plan.Plan, memory) {
	d := &planner{observed: o, now: now}
	next := memory{revisions: o.revisions.Memory, backoffs: o.backoffs}
	if _, usable := o.selector.Requirements(); !usable {
		d.plan.Notice(plan.Warning("SelectingAll", "This daemon set is selecting all pods. A non-empty selector is required."))
		return d.plan, next
	}
	if o.set.DeletionTimestamp != nil {
		return d.plan, next
	}
	adoption := rules.Adopt(o.set, o.pods, byLabels(func(set slim.Labels) bool { return o.selector.Matches(set) }))
	d.plan.Add(adoption.Writes()...)
	history := revision.Record(&d.plan, revision.OfDaemonSet(o.set), o.selector, o.revisions)
	next.revisions = history.Memory
	switch {
	case history.Collisions != nil:
		status := o.set.Status
		status.CollisionCount = history.Collisions
		d.setStatus(status, true)
	// A release comes first too, or its node would have two pods of this set.
	case history.Latest != nil && len(adoption.Adopt)+len(adoption.Release) == 0:
		d.backoffs = o.backoffs.current(o.set.Generation, now)
		d.recognise(&history)
		d.survey(adoption.Owned)
		d.tend()
		d.report()
		history.Trim(&d.plan, adoption.Owned, nil)
		next.backoffs = d.backoffs
	}
	return d.plan, next
}

// recognise sets out how to tell the pods of the present template.
func (d *planner) recognise(history *revision.History) {
	hashes := history.PodLabels()
	d.hash = hashes[0]
	if generation, err := strconv.ParseInt(d.set.Annotations[appsv1.DeprecatedTemplateGeneration], 10, 64); err == nil && generation >= 0 {
		d.generation = strconv.FormatInt(generation, 10)
	}
	sameHash := byLabels(func(set slim.Labels) bool {
		return slices.Contains(hashes, set.Get(appsv1.ControllerRevisionHashLabelKey))
	})
	sameGeneration := byLabels(func(set slim.Labels) bool {
		return d.generation != "" && set.Get(templateGenerationLabel) == d.generation
	})
	// A set that is made again counts generations from 1, so the label of an adopted pod can match by chance.
	ofOtherTemplate := history.OfOtherTemplate()
	d.upToDate = func(pod *slim.Pod) bool { return sameHash(pod) || sameGeneration(pod) && !ofOtherTemplate(pod) }
}

// byLabels asks test once for each set of labels, of which thousands of pods have two or three.
func byLabels(test func(slim.Labels) bool) func(*slim.Pod) bool {
	answers := map[slim.Labels]bool{}
	return func(pod *slim.Pod) bool {
		answer, known := answers[pod.Labels]
		if !known {
			answer = test(pod.Labels)
			answers[pod.Labels] = answer
		}
		return answer
	}
}

// tend plans the pods of every host.
func (d *planner) tend() {
	for i := range d.hosts {
		if h := &d.hosts[i]; h.fit == unfit {
			d.remove(h.pods...)
		} else {
			d.clearDead(h)
		}
	}
	if len(d.cooling.Held) > 0 {
		d.cooling.Explain(&d.plan)
	}
	strategy := d.set.Spec.UpdateStrategy
	var limits appsv1.RollingUpdateDaemonSet
	if strategy.RollingUpdate != nil {
		limits = *strategy.RollingUpdate
	}
	maxSurge := rules.Budget(limits.MaxSurge, int64(max(d.desired, 1)), rules.RoundUp)
	switch {
	case strategy.Type != appsv1.RollingUpdateDaemonSetStrategyType:
		d.keepOneEach()
		d.awaitDeletions()
	case maxSurge > 0:
		d.surge(int(maxSurge))
	default:
		d.keepOneEach()
		d.roll(max(1, int(rules.Budget(limits.MaxUnavailable, int64(d.desired), rules.RoundUp))))
	}
}

func (d *planner) available(pod *slim.Pod) bool {
	return pod.Available(d.set.Spec.MinReadySeconds, d.now)
}

func (d *planner) create(h *host) {
	if d.creates++; d.creates > plan.MaxWrites {
		return
	}
	pod := rules.NewPod(d.set, &d.set.Spec.Template)
	pod.Labels[appsv1.ControllerRevisionHashLabelKey] = d.hash
	if d.generation != "" {
		pod.Labels[templateGenerationLabel] = d.generation
	}
	pod.Spec.Tolerations = d.placement.tolerations
	pod.Spec.Affinity = pinned(pod.Spec.Affinity, h.name)
	checks := []plan.Check{rules.Adoptable, rules.SelectedBy(d.selector), rules.SameNode}
	if d.set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		checks = append(checks, rules.SameLabelAmong(appsv1.ControllerRevisionHashLabelKey, templateGenerationLabel))
	}
	d.plan.Add(rules.CreatePod(pod, h.name).Expecting(checks...))
}

// remove plans to delete those of pods that are not being deleted already.
func (d *planner) remove(pods ...*slim.Pod) {
	for _, pod := range pods {
		if !pod.Deleting() && d.mayDelete() {
			d.plan.Add(rules.DeletePod(pod))
		}
	}
}

// mayDelete takes one of the pass's deletes, if any is left.
func (d *planner) mayDelete() bool {
	d.deletes++
	return d.deletes <= plan.MaxWrites
}
