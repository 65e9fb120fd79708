package simulation

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// sickness is what admission does to one namespace. The zero value harms none.
type sickness struct {
	namespace string
	// verb limits the sickness to writes of pods with that verb. If it is nil, every write of every kind is hit.
	verb *plan.Verb
	// slot, if set, limits the sickness to the creates for that slot. See slotOf.
	slot string

	delay time.Duration
	// refusal is nil if admission is only slow.
	refusal error
}

func forbidden() error {
	return apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("admission"))
}

func webhookFailed() error {
	return apierrors.NewInternalError(errors.New(`failed calling webhook "sick.example.com": context deadline exceeded`))
}

// slotOf returns a pod's index, or the name that its ordinal gives it, or the node that it is made for.
func slotOf(pod *corev1.Pod) string {
	return cmp.Or(pod.Annotations[batchv1.JobCompletionIndexAnnotation], pod.Spec.Hostname, apimodel.NodeOf(pod))
}

func (s sickness) hits(namespace string, write plan.Write) bool {
	switch {
	case namespace != s.namespace:
		return false
	case s.verb == nil:
		return true
	default:
		return write.Kind == object.Pod && write.Verb == *s.verb && (s.slot == "" || s.slot == slotOf(write.Body.(*corev1.Pod)))
	}
}

// slotted is a workload whose pods may each have a slot of their own.
type slotted interface {
	workload
	// slots returns the slots that must each have a pod, even while another slot is refused.
	slots() []string
}

func (w *world) changeAdmission() {
	if w.sickness.namespace != "" {
		w.heal()
		return
	}
	victim := pick(w, w.workloads...)
	s := sickness{namespace: victim.place().namespace, refusal: pick(w, nil, forbidden(), webhookFailed())}
	if s.refusal == nil || w.chance(0.3) {
		s.delay = pick(w, 500*time.Millisecond, 10*time.Second)
	}
	if slots := slotsOf(victim); len(slots) > 0 && w.chance(0.6) {
		s.verb, s.slot = new(plan.Create), pick(w, slots...)
	} else {
		s.verb = pick(w, nil, new(plan.Create), new(plan.Delete))
	}
	w.sickness = s
	w.note("admission in %s takes %v and answers %v, for slot %q", s.namespace, s.delay, s.refusal, s.slot)
}

func slotsOf(victim workload) []string {
	switch victim := victim.(type) {
	case slotted:
		return victim.slots()
	case job:
		if *victim.get().Spec.CompletionMode == batchv1.IndexedCompletion {
			return []string{"0", "1"}
		}
	}
	return nil
}

// heal ends the sickness. Half the time it also creates a ResourceQuota, which is a change that the manager can see.
func (w *world) heal() {
	if w.sickness.namespace != "" && w.chance(0.5) {
		quota := metav1.ObjectMeta{Namespace: w.sickness.namespace, Name: "quota" + strconv.Itoa(w.server.Version)}
		w.server.Create(&corev1.ResourceQuota{ObjectMeta: quota})
	}
	w.sickness = sickness{}
	w.note("admission is well")
}

// checkSpared checks that the manager does all the work that admission spares, while the sickness lasts.
func (w *world) checkSpared() {
	w.checkNewcomer()
	healthy := func(namespace string) bool { return namespace != w.sickness.namespace }
	w.runToRest(healthy)
	for _, workload := range w.workloads {
		if healthy(workload.place().namespace) {
			workload.checkAtRest()
		} else if sick, ok := workload.(slotted); ok && w.sickness.slot != "" && w.sickness.delay == 0 {
			w.checkOtherSlots(sick)
		}
	}
}

// checkNewcomer adds a ReplicaSet in a healthy namespace. It has no back-off to wait out, so its pods must come at once.
func (w *world) checkNewcomer() {
	n := named{w, "healthy", "app0"}
	newcomer := newReplicaSet(n).(replicaSet)
	w.await(promptly, "the pods of "+n.String(), func() bool { return len(where(n.labelled(), active)) == sizeOf(newcomer.get()) })
	w.server.Remove(newcomer.get(), true)
}

// checkOtherSlots takes a pod away once the refused slot is deep in its back-off. That must not delay the replacement.
func (w *world) checkOtherSlots(sick slotted) {
	n := sick.place()
	spared := where(sick.slots(), func(slot string) bool { return slot != w.sickness.slot })
	if len(spared) == 0 {
		return
	}
	podsIn := func(slot string) []*corev1.Pod {
		return where(n.labelled(), func(pod *corev1.Pod) bool { return active(pod) && slotOf(pod) == slot })
	}
	filled := func() bool {
		return !slices.ContainsFunc(spared, func(slot string) bool { return len(podsIn(slot)) == 0 })
	}
	backedOff := w.clock.Now().Add(time.Minute)
	w.runUntil(backedOff, func() bool { return false })
	if w.await(horizon, "the pods that admission spares of "+n.String(), filled); w.broken != "" {
		return
	}
	victim := podsIn(pick(w, spared...))[0]
	w.round.losses++
	w.server.Remove(victim, true)
	w.note("a user deletes pod %s @%d", qualified(victim), w.server.Version)
	w.await(promptly, "the replacement of "+qualified(victim), filled)
}
