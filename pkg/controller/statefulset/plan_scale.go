package statefulset

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
)

// slots yields each wanted ordinal, lowest first. The Pod of a missing one is nil.
func (s *planner) slots() iter.Seq[member] {
	return func(yield func(member) bool) {
		rest := s.wanted
		for ordinal := s.start; ordinal < s.end; ordinal++ {
			slot := member{ordinal: ordinal}
			if len(rest) > 0 && rest[0].ordinal == ordinal {
				slot, rest = rest[0], rest[1:]
			}
			if !yield(slot) {
				return
			}
		}
	}
}

func (m member) missing() bool { return m.Pod == nil }

// fillInOrder works on the lowest wanted ordinal that is not served. It reports true if there is none.
func (s *planner) fillInOrder() (done bool) {
	for slot := range s.slots() {
		if slot.missing() {
			s.create(slot.ordinal)
			return false
		}
		if s.keep(slot); !s.serving(slot) {
			if s.stuck(slot) && !slices.ContainsFunc(s.wanted, member.Deleting) {
				s.remove(slot)
			} else if slot.Active() {
				s.await("this pod to become available, since OrderedReady does nothing else until then", slot)
			}
			return false
		}
	}
	return true
}

// shrinkInOrder works on the highest surplus pod. It reports true if there is none.
func (s *planner) shrinkInOrder() (done bool) {
	if len(s.surplus) == 0 {
		return true
	}
	highest := len(s.surplus) - 1
	// A terminal pod never becomes available, so two of them would wait for each other for ever.
	firstDown := slices.IndexFunc(s.surplus, func(m member) bool { return !s.serving(m) && !m.Terminal() })
	switch victim := s.surplus[highest]; {
	case victim.Deleting():
		s.await("the highest surplus pod to finish terminating", victim)
	case s.serving(victim), victim.Terminal(), s.stuck(victim), firstDown == highest:
		s.remove(victim)
	default:
		s.await("one of these surplus pods to become available, since OrderedReady removes only the lowest that is not", s.surplus[firstDown], victim)
	}
	return false
}

// scaleAtOnce is the Parallel policy, under which no pod waits for another.
func (s *planner) scaleAtOnce() {
	for _, m := range slices.Backward(s.surplus) {
		s.remove(m)
	}
	for _, m := range s.wanted {
		s.keep(m)
	}
	tried := 0
	for slot := range s.slots() {
		if !slot.missing() {
			continue
		}
		// Those that another object blocks are not counted, so that they cannot starve the rest.
		if blocked := s.create(slot.ordinal); !blocked {
			if tried++; tried == plan.MaxWrites {
				return
			}
		}
	}
}

// keep looks after a wanted pod.
func (s *planner) keep(m member) {
	switch {
	case m.Deleting():
		s.await("terminating pods to go, so that they can be made again", m)
	case m.Terminal():
		s.replaceDead(m)
	default:
		if s.repairIdentity(m); m.Phase == corev1.PodPending && !s.full() {
			s.createClaims(m)
		}
	}
}

// replaceDead delays the deletion, and not the creation, so that the pod is there to show why it ended.
func (s *planner) replaceDead(m member) {
	if !slices.ContainsFunc(s.cooldown.Held, func(held *slim.Pod) bool { return held.UID == m.UID }) {
		s.remove(m)
	} else if !s.explained {
		s.explained = true
		s.cooldown.Explain(&s.plan)
	}
}

// create plans the next step towards a missing pod: its claims, and in a later pass the pod.
// It reports whether another object is in the way.
func (s *planner) create(ordinal int64) (blocked bool) {
	name := s.podName(ordinal)
	if _, taken := s.podNamed(name); taken {
		s.awaitNames("pods that have a wanted name, but are not this set's, to go", name)
		return true
	}
	if s.claimsBlock(name) {
		return true
	}
	source := s.revisionFor(ordinal)
	template, err := s.templateOf(source)
	switch {
	case err != nil:
		// The present template would be a version that the user has kept from this pod.
		s.notice(plan.Warning("FailedCreate", "Pods below the partition cannot be made from revision %s: %v", source.Name, err))
		s.awaitNames(fmt.Sprintf("the unreadable revision %s to be deleted, or the partition lowered", source.Name), name)
	case s.createClaims(member{ordinal: ordinal}):
		s.awaitNames("claims to be created", name)
	default:
		create := plan.CreateObject(s.newPod(ordinal, template, source.Name)).Expecting(s.checksFor(ordinal)...)
		s.plan.Add(s.announced(create, "Create", name))
	}
	return false
}

// checksFor lists what a new pod must keep. Its revision matters only where an update would replace the pod.
func (s *planner) checksFor(ordinal int64) []plan.Check {
	checks := []plan.Check{rules.Adoptable, rules.SelectedBy(s.selector)}
	if s.recreates() || s.rolls() && ordinal >= s.partition() {
		checks = append(checks, rules.SameLabelAmong(appsv1.StatefulSetRevisionLabel))
	}
	return checks
}

// revisionFor returns the revision that a missing pod is made from.
func (s *planner) revisionFor(ordinal int64) *appsv1.ControllerRevision {
	boundary := s.partition()
	// Where an outdated pod is replaced for not being ready, a new one of the current revision would be deleted at once.
	replacesUnready := s.replacesStuck || s.parallel() && s.maxUnavailable() > 0
	if s.rolls() && s.set.Spec.UpdateStrategy.RollingUpdate == nil && s.current != s.update && !replacesUnready {
		// The stored currentReplicas may still count the very pod that was deleted to be updated.
		boundary += int64(count(s.wanted, func(m member) bool { return !m.Deleting() && m.madeFrom(s.current) }))
	}
	if ordinal < boundary {
		return s.current
	}
	return s.update
}

func (s *planner) templateOf(source *appsv1.ControllerRevision) (*corev1.PodTemplateSpec, error) {
	if source == s.update {
		return &s.set.Spec.Template, nil
	}
	template, err := revision.Decode(source.Data.Raw)
	if err == nil && !s.selector.Matches(labels.Set(template.Labels)) {
		return nil, errors.New("its template does not match the selector")
	}
	return template, err
}

func (s *planner) notice(event plan.Event) {
	if len(s.plan.Notices) < plan.MaxWrites && !slices.Contains(s.plan.Notices, event) {
		s.plan.Notice(event)
	}
}

func count(members []member, test func(member) bool) (n int32) {
	for _, m := range members {
		if test(m) {
			n++
		}
	}
	return n
}
