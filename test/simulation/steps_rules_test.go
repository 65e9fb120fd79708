package simulation

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/steps"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// progress is the part of the stored progress that the rules go by. They check each change to it, and the pods against it.
type progress struct {
	Good, Revision, Attempt, Step  int
	From, Steps, Skipped, Promoted string
	Limit                          *int
	NoRoom                         bool
	Failure                        *struct{ Reason string }
}

func progressIn(revision object.API) (p progress) {
	if revision != nil {
		_ = json.Unmarshal([]byte(revision.GetAnnotations()[optin.Progress]), &p) // No annotation is no progress.
	}
	return p
}

func (s stepped) revisionKind() object.Kind {
	if s.kind == object.Deployment {
		return object.ReplicaSet
	}
	return object.ControllerRevision
}

func (s stepped) revisions() []object.API {
	return where(apimodel.List[object.API](s.server, s.revisionKind()), func(obj object.API) bool { return object.OwnerOf(obj).UID == s.get().GetUID() })
}

func imageIn(revision object.API) string { return revision.GetLabels()[imageLabel] }

func (s stepped) revisionOf(image string) object.API {
	if found := where(s.revisions(), func(obj object.API) bool { return imageIn(obj) == image }); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (s stepped) progressOf(image string) progress { return progressIn(s.revisionOf(image)) }
func (s stepped) progress() progress               { return s.progressOf(wantedImage(s.get())) }

func (s stepped) wanted(obj object.API) int {
	if daemons, ok := s.workload.(daemonSet); ok {
		return len(daemons.eligible())
	}
	return int(apimodel.Field(obj, "Spec").FieldByName("Replicas").Elem().Int())
}

type step struct {
	pods, percent int
	wait          time.Duration
	manual        bool
}

func stepsOf(obj object.API) (list []step) {
	for text := range strings.SplitSeq(obj.GetAnnotations()[optin.Steps], ",") {
		size, wait, _ := strings.Cut(text, ":")
		next := step{manual: wait == "manual"}
		next.wait, _ = time.ParseDuration(wait)
		if digits, isShare := strings.CutSuffix(size, "%"); isShare {
			next.percent, _ = strconv.Atoi(digits)
		} else {
			next.pods, _ = strconv.Atoi(size)
		}
		list = append(list, next)
	}
	return list
}

func (s stepped) sizeAt(obj object.API, number, wanted int) int {
	size := most(stepsOf(obj)[:number], func(st step) int { return max(st.pods, (st.percent*wanted+99)/100) })
	if d, ok := s.workload.(deployment); ok && wanted == 1 && d.surge > 0 {
		return min(size, 1)
	}
	return max(0, min(size, wanted-1))
}

func (s stepped) checkWrite(l landed) {
	s.workload.checkWrite(l)
	if l.from.UID != s.get().GetUID() {
		return
	}
	if l.Kind == s.kind && l.Verb != plan.UpdateStatus && l.Verb != plan.Read {
		s.fail("the manager has written to the spec of %s", s.named)
	}
	if l.Kind == s.revisionKind() && l.after != nil {
		for key := range l.after.GetAnnotations() {
			if steps.StaysPut(key) && key != optin.Progress {
				s.fail("the command %s was copied to %s", key, l.Name)
			}
		}
	}
	// A pass may go by any state of the workload since it began. The rules are for those in which the rollout is the same.
	specs := states[object.API](s.world, s.kind, l.from.UID, l.seen[s.kind])
	obj, value := specs[0], specs[0].GetAnnotations()[optin.Steps]
	if value == "" || slices.ContainsFunc(specs, func(other object.API) bool {
		return wantedImage(other) != wantedImage(obj) || other.GetAnnotations()[optin.Steps] != value
	}) {
		return
	}
	if l.Kind == s.revisionKind() && l.Verb != plan.Delete && l.after != nil && imageIn(l.after) == wantedImage(obj) {
		s.checkProgress(l, specs)
	}
	s.checkUpdatedPods(l, specs)
}

// checkUpdatedPods lets no write raise the updated pods above the step.
func (s stepped) checkUpdatedPods(l landed, specs []object.API) {
	image, updated := wantedImage(specs[0]), 0
	if set, ok := l.after.(*appsv1.ReplicaSet); ok && imageIn(set) == image && (l.before == nil || sizeOf(set) > sizeOf(l.before.(*appsv1.ReplicaSet))) {
		updated = sizeOf(set)
	} else if pod := l.createdPod(s.name); pod != nil && imageOf(pod) == image {
		// Those that are on their way out do not count.
		updated = len(where(s.podsOf(l.from.UID), func(other *corev1.Pod) bool { return active(other) && imageOf(other) == image && s.hasPlace(other) }))
	}
	current := s.revisionOf(image)
	// A revision that is used again may skip the steps before it is renumbered, and that is stored.
	if updated == 0 || current == nil || progressIn(current).Revision != most(s.revisions(), numberOf) {
		return
	}
	wanted, allowed := most(specs, s.wanted), 0
	if s.kind == object.DaemonSet {
		wanted = max(wanted, s.nodesSince(l.seen[object.Node]))
	}
	for _, state := range states[object.API](s.world, s.revisionKind(), current.GetUID(), l.seen[s.revisionKind()]) {
		p := progressIn(state)
		switch list := stepsOf(specs[0]); {
		case p.Steps == "" || p.Limit == nil || p.Step < 1 || p.Step > len(list):
			return // checkProgress sees to it that this is earned.
		default:
			// The steps may just have been edited, which takes no pod back.
			allowed = max(allowed, s.sizeAt(specs[0], p.Step, wanted), min(*p.Limit, wanted))
		}
	}
	if updated > allowed {
		s.fail("%s has %d updated pods, and its step allows %d", s.named, updated, allowed)
	}
}

func (s stepped) nodesSince(version int) int {
	return len(s.nodes()) + len(s.server.LogAfter(object.Node, version))
}

// hasPlace is false for a pod that a scale-down or a change of nodes has left over.
func (s stepped) hasPlace(pod *corev1.Pod) bool {
	switch inner := s.workload.(type) {
	case daemonSet:
		return slices.Contains(inner.slots(), apimodel.NodeOf(pod))
	case statefulSet:
		set := inner.get()
		return slices.Contains(inner.identities(s.wanted(set)), pod.Name)
	default:
		return true
	}
}

// checkProgress lets a step be passed only by a command for it, or by its whole wait.
func (s stepped) checkProgress(l landed, specs []object.API) {
	before, after := progressIn(l.before), progressIn(l.after)
	key := func(p progress) string { return fmt.Sprint(l.Name, p.Revision, p.Attempt, p.Steps, p.Step) }
	if _, known := s.entered[key(after)]; !known {
		s.entered[key(after)] = l.began
	}
	if after.Skipped != "" && before.Skipped == "" {
		s.checkSkip(after)
	}
	if before.Limit == nil || before.Steps == "" || after.Skipped != "" {
		return
	}
	if after.Revision == 0 && after.Good == before.Revision {
		s.fail("%s counts as complete at step %d", s.named, before.Step)
	}
	list := stepsOf(specs[0])
	if after.Revision != before.Revision || after.Attempt != before.Attempt || after.Steps != before.Steps || after.Step == before.Step {
		return
	}
	command := fmt.Sprintf("revision=%d,attempt=%d,step=", before.Revision, before.Attempt)
	given := func(step string) bool {
		return slices.ContainsFunc(specs, func(obj object.API) bool {
			value := obj.GetAnnotations()[optin.Promote]
			return strings.TrimSuffix(value, ",again") == command+step && value != before.Promoted
		})
	}
	switch {
	case given("all"), after.Step == before.Step+1 && given(strconv.Itoa(before.Step)):
	case after.Step != before.Step+1 || before.Step < 1 || list[before.Step-1].manual || before.Failure != nil:
		s.fail("%s goes from step %d to %d without a command", s.named, before.Step, after.Step)
	case before.NoRoom:
	case s.clock.Since(s.entered[key(before)]) < list[before.Step-1].wait:
		s.fail("%s passes step %d after only %v", s.named, before.Step, s.clock.Since(s.entered[key(before)]))
	case !s.round.resized:
		s.checkWaited(l, list[before.Step-1].wait)
	}
}

// checkWaited wants each updated pod, as the pass can have seen it, to have been ready for the whole wait.
func (s stepped) checkWaited(l landed, wait time.Duration) {
	if l.seen[object.Pod] < s.round.start {
		return
	}
	for _, pod := range s.labelled() {
		seen := states[*corev1.Pod](s.world, object.Pod, pod.UID, l.seen[object.Pod])
		known := versionOf(seen[len(seen)-1]) <= l.seen[object.Pod]
		waited := func(state *corev1.Pod) bool { return !active(state) || s.available(state, int32(wait.Seconds())) }
		if known && imageOf(pod) == imageIn(l.after) && !slices.ContainsFunc(seen, waited) {
			s.fail("%s passes a step though %s has not been ready for %v", s.named, pod.Name, wait)
		}
	}
}

func versionOf(obj object.API) int {
	version, _ := strconv.Atoi(obj.GetResourceVersion())
	return version
}

// checkSkip lets a template that was never used before skip the steps only if the old pods have come to harm.
func (s stepped) checkSkip(p progress) {
	specs := states[object.API](s.world, s.kind, s.get().GetUID(), s.round.start)
	images := map[string]bool{}
	for _, obj := range specs {
		if images[wantedImage(obj)] = true; obj.GetAnnotations()[optin.Steps] == "" {
			return
		}
	}
	image := wantedImage(s.get())
	unused := strings.HasPrefix(image, "new") && versionOf(specs[len(specs)-1]) <= s.round.start && image != wantedImage(specs[len(specs)-1])
	made, _ := strconv.Atoi(strings.TrimPrefix(image, "new"))
	if unused && made >= s.round.start && len(images) == 2 && s.round.start > 0 && s.round.losses == 0 && !s.round.resized && s.wanted(s.get()) > 0 {
		s.fail("%s skips its steps: %s", s.named, p.Skipped)
	}
}

func numberOf(obj object.API) int {
	if stored, ok := obj.(*appsv1.ControllerRevision); ok {
		return int(stored.Revision)
	}
	number, _ := strconv.Atoi(obj.GetAnnotations()["deployment.kubernetes.io/revision"])
	return number
}
