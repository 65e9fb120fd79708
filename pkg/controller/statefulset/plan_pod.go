package statefulset

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// maintain looks after a pod whose ordinal is wanted.
func (s *snapshot) maintain(m member, cooldown rules.Cooldown) decision {
	switch {
	case m.Deleting():
		return waitFor("terminating pods to go, so that they can be made again", m.Name)
	case m.Terminal() && slices.ContainsFunc(cooldown.Delayed, func(pod *slim.Pod) bool { return pod.UID == m.UID }):
		// The deletion is delayed, and not the creation, so that the pod is there to show why it ended.
		return decision{coolingDown: true}
	case m.Terminal():
		return s.remove(m, rules.PodEnded, "it has ended, and its replacement needs its name")
	}
	d := s.repairIdentity(m)
	if m.Phase == corev1.PodPending {
		// The pod cannot be scheduled if one of its claims has been deleted.
		claims, notices := s.missingClaims(m)
		d.add(decision{repairs: claims, notices: notices})
	}
	return d
}

// remove deletes a pod. The owners of its claims must be right first, since they decide whether its data goes with it.
func (s *snapshot) remove(m member, code plan.ReasonCode, detail string) decision {
	if m.Deleting() {
		return decision{}
	}
	if s.hasClaimWithWrongOwners(m) {
		return waitFor("the pod's claims to get the owners that the retention policy asks for", m.Name)
	}
	// A stuck pod that has turned ready since we looked is not stuck after all, so the server must refuse the delete.
	return decision{deletions: []deletion{{pod: m.Pod, code: code, detail: detail, ifUnchanged: s.stuck(m) || s.unavailableAndGoesBack(m)}}}
}

// blocked reports whether another object keeps a missing pod from being created, and if so what to wait for.
// That is a pod with the same name, or a claim that is about to go and would take the new pod's data with it.
func (s *snapshot) blocked(ordinal int64) (wait decision, blocked bool) {
	name := podName(s.set, ordinal)
	if _, taken := s.podNamed(name); taken {
		return waitFor("pods that have a wanted name, but are not this set's, to go", name), true
	}
	for _, claim := range s.claimsOf(name) {
		if claim.DeletionTimestamp != nil {
			wait = waitFor("claims that are being deleted to go", name)
			wait.notices = []plan.Event{plan.Warning("FailedCreate", "%s failed error: pvc %s is being deleted", eventSubject(s.set, "Create", name), claim.Name).As(plan.Blocking)}
			return wait, true
		}
		if s.deletesWhenScaled() && slices.ContainsFunc(claim.OwnerReferences, sameName(podRef(name, ""))) {
			return waitFor("the garbage collector to delete the claims of an earlier pod of the same name", name), true
		}
	}
	return decision{}, false
}

// create makes a missing pod that is not blocked: first its claims, and in a later pass the pod.
func (s *snapshot) create(ordinal int64) decision {
	name, source := podName(s.set, ordinal), s.revisionFor(ordinal)
	template, err := s.history.Template(source)
	if err != nil {
		// Falling back on the present template would give this pod the very update that the partition keeps from it.
		d := waitFor(fmt.Sprintf("the unreadable revision %s to be deleted, or the partition lowered", source.Name), name)
		d.notices = []plan.Event{plan.Warning("FailedCreate", "Pods below the partition cannot be made from revision %s: %v", source.Name, err).As(plan.Blocking)}
		return d
	}
	if claims, notices := s.missingClaims(member{ordinal: ordinal}); len(claims) > 0 {
		d := waitFor("claims to be created", name)
		d.creates, d.notices = claims, notices
		return d
	}
	create := plan.CreateObject(s.newPod(ordinal, template, source.Name)).Expecting(s.checksFor(ordinal)...)
	return decision{creates: []plan.Write{withPodEvents(create, s.set, "Create")}}
}

// checksFor lists what admission must not change in a new pod. Its revision label matters only where an update would replace the pod.
func (s *snapshot) checksFor(ordinal int64) []plan.Check {
	checks := []plan.Check{rules.Adoptable, rules.SelectedBy(s.selector)}
	if s.recreates() || s.rollsOrdinal(ordinal) {
		checks = append(checks, rules.SameLabelAmong(appsv1.StatefulSetRevisionLabel))
	}
	return checks
}

// revisionFor returns the revision that a missing pod is made from.
func (s *snapshot) revisionFor(ordinal int64) *slim.Revision {
	boundary := s.partition()
	// Where an outdated pod is replaced for not being ready, a new one of the current revision would be deleted at once.
	replacesUnready := s.replacesStuck || (s.parallel() && s.maxUnavailable() > 0)
	updatesWithoutBlock := s.rolls() && s.set.Spec.UpdateStrategy.RollingUpdate == nil && s.currentRevision != s.updateRevision
	if updatesWithoutBlock && !replacesUnready && !s.target.Limited() {
		// Without a rollingUpdate block, as many of the lowest ordinals keep the current revision as there are pods of it.
		// They are counted here, because status.currentReplicas may still count the very pod that was deleted to be updated.
		boundary += int64(count(s.wanted, func(m member) bool { return !m.Deleting() && m.madeFrom(s.currentRevision) }))
	}
	if ordinal < boundary {
		return cmp.Or(s.history.Named(s.target.RevisionOf(int(ordinal))), s.currentRevision)
	}
	return s.targetRevision(ordinal)
}
