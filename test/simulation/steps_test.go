package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// stepped is a Deployment, StatefulSet or DaemonSet with steps. The rules of its kind hold too, and so on the way back.
type stepped struct {
	workload
	named
	kind object.Kind
	// entered has when each step of each attempt was first planned. Its write may have been slow.
	entered map[string]time.Time
}

const unreadableSteps = "1:soon"

// someSteps lists steps in the forms that stepsOf reads.
func (n named) someSteps() string {
	return pick(n.world, "1:manual", "1:manual,50%:manual", "1:20s,50%:manual", "25%:5s,2:45s", "0:manual,2:5s,100%:manual", "50%:90s,1:manual")
}

func newSteppedWorld(seed uint64, tracing bool) *world {
	w := newEmptyWorld(seed, tracing)
	w.addNode()
	w.workloads = []workload{newStepped(named{w, "a", "app0"})}
	w.backup = backup{w.server.Version, w.round}
	w.manager = startManager(w)
	return w
}

// stepRollout adds edits and spells without lag to the usual steps, as it takes many of both to get through a rollout.
func (w *world) stepRollout() {
	switch n := w.random.IntN(100); {
	case n < 10:
		w.dropLate(w.workloads[0].place().sent)
		w.workloads[0].edit()
	case n < 25:
		for turns := pick(w, 5, 20, 40); turns > 0; turns-- {
			w.turn()
		}
	}
	w.step()
}

func newStepped(n named) workload {
	s := stepped{named: n, entered: map[string]time.Time{}}
	switch s.kind = pick(n.world, object.Deployment, object.StatefulSet, object.DaemonSet); s.kind {
	case object.Deployment:
		s.workload = newDeploymentThat(n, false)
	case object.StatefulSet:
		s.workload = newStatefulSet(n)
	default:
		s.workload = newDaemonSet(n)
	}
	s.annotate(optin.Steps, n.someSteps())
	s.annotate(optin.AbortOnFailure, pick(n.world, "true", "true", "false"))
	s.annotate(optin.ProgressDeadline, "60s")
	s.annotate(optin.ReplaceStuckPods, "true")
	return s
}

func (s stepped) place() named    { return s.named }
func (s stepped) get() object.API { return s.find(s.kind, s.name) }

// annotate removes the annotation if value is empty.
func (s stepped) annotate(key, value string) {
	change(s.world, s.get(), func(obj object.API) {
		annotations := map[string]string{}
		maps.Copy(annotations, obj.GetAnnotations())
		if annotations[key] = value; value == "" {
			delete(annotations, key)
		}
		obj.SetAnnotations(annotations)
	})
	s.note("%s %s gets %s=%s @%d", s.kind, s.named, strings.TrimPrefix(key, object.AnnotationPrefix), value, s.server.Version)
}

func templateOf(obj object.API) *corev1.PodTemplateSpec {
	return apimodel.Field(obj, "Spec").FieldByName("Template").Addr().Interface().(*corev1.PodTemplateSpec)
}

func wantedImage(obj object.API) string { return templateOf(obj).Spec.Containers[0].Image }

func (s stepped) setImage(image string) {
	change(s.world, s.get(), func(obj object.API) { *templateOf(obj) = template(s.name, image) })
	s.note("%s %s wants %s @%d", s.kind, s.named, image, s.server.Version)
}

func (s stepped) edit() {
	switch n := s.random.IntN(20); {
	case n < 4:
		s.setImage(fmt.Sprint("new", s.server.Version))
	case n < 5 && s.round.start > 0:
		s.setImage(brokenImage)
	case n < 6:
		s.undo()
	case n < 8:
		s.annotate(optin.Steps, pick(s.world, s.someSteps(), s.someSteps(), s.someSteps(), unreadableSteps, ""))
	case n < 13:
		s.command()
	case n < 14:
		s.restartContainer()
	case n < 16 && s.kind == object.DaemonSet:
		s.changeNode()
	case n < 16:
		change(s.world, s.get(), func(obj object.API) {
			*apimodel.Field(obj, "Spec").FieldByName("Replicas").Addr().Interface().(**int32) = s.someReplicas()
		})
		s.round.resized = true
		s.note("%s is scaled to %d @%d", s.named, s.wanted(s.get()), s.server.Version)
	case n < 17 && s.kind != object.DaemonSet:
		s.workload.edit()
	}
}

// command gives one that fits the stored progress, or at times one that does not.
func (s stepped) command() {
	p := s.progress()
	off := func() int { return pick(s.world, 0, 0, 0, 0, 0, 0, -1, 1) }
	value := fmt.Sprintf("revision=%d,attempt=%d", p.Revision+off(), p.Attempt+off())
	switch key := pick(s.world, optin.Promote, optin.Promote, optin.Promote, optin.Abort, optin.Retry); key {
	case optin.Promote:
		s.annotate(key, value+",step="+pick(s.world, fmt.Sprint(p.Step+off()), fmt.Sprint(p.Step), fmt.Sprint(p.Step), "all"))
	default:
		s.annotate(key, value)
	}
}

// undo does as kubectl does, which gives a Deployment the annotations of the ReplicaSet.
func (s stepped) undo() {
	revisions := s.revisions()
	if len(revisions) == 0 {
		return
	}
	to := pick(s.world, revisions...)
	if set, ok := to.(*appsv1.ReplicaSet); ok {
		change(s.world, s.get(), func(obj object.API) {
			obj.SetAnnotations(maps.Clone(set.Annotations))
			*templateOf(obj) = template(s.name, imageIn(to))
		})
	}
	s.setImage(imageIn(to))
}

func (s stepped) restartContainer() {
	if pods := where(s.labelled(), active); len(pods) > 0 {
		pod := pick(s.world, pods...)
		change(s.world, pod, func(pod *corev1.Pod) {
			pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", RestartCount: int32(s.server.Version)}}
		})
		s.note("a container of %s restarts @%d", qualified(pod), s.server.Version)
	}
}

// release leaves the steps, and a broken template that an abort can cure.
func (s stepped) release() {
	image := wantedImage(s.get())
	s.workload.release()
	if p := s.progressOf(image); image == brokenImage && p.From != "" && p.Steps != "" && s.get().GetAnnotations()[optin.AbortOnFailure] == "true" {
		s.setImage(image)
	}
}

// checkAtRest checks where the rollout has come to rest. It may leave it there for the next round, or see it through.
func (s stepped) checkAtRest() {
	mine := func(namespace string) bool { return namespace == s.namespace }
	for range 10 {
		p, obj := s.progress(), s.get()
		command := fmt.Sprintf("revision=%d,attempt=%d", p.Revision, p.Attempt)
		switch {
		case s.broken != "":
			return
		case wantedImage(obj) == brokenImage && !s.aborted(p):
			s.setImage(fmt.Sprint("new", s.server.Version))
		case s.wanted(obj) == 0:
			return
		case s.aborted(p):
			if s.checkSplit(p, 0); s.chance(0.3) || wantedImage(obj) == brokenImage {
				return
			}
			s.annotate(optin.Retry, command)
		case p.Failure != nil:
			s.annotate(optin.Retry, command)
		case p.Limit == nil:
			s.workload.checkAtRest()
			return
		case obj.GetAnnotations()[optin.Steps] == unreadableSteps:
			s.annotate(optin.Steps, "")
		default:
			step := stepsOf(obj)[p.Step-1]
			expect(s.world, s.name+" rests at a manual step", step.manual, true)
			if s.checkSplit(p, s.sizeAt(obj, p.Step, s.wanted(obj))); s.chance(0.3) {
				return
			}
			if command += fmt.Sprint(",step=", p.Step); command == p.Promoted {
				command += ",again"
			}
			s.annotate(optin.Promote, command)
		}
		s.runToRest(mine)
	}
}

func (s stepped) aborted(p progress) bool {
	if d, ok := s.get().(*appsv1.Deployment); ok && p.Revision == 0 {
		// A Deployment without steps need store no progress.
		timedOut := slices.ContainsFunc(d.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Reason == "ProgressDeadlineExceeded" })
		return timedOut && d.Annotations[optin.AbortOnFailure] == "true" && d.Status.UpdatedReplicas == 0
	}
	return p.Failure != nil && p.From != "" &&
		(s.get().GetAnnotations()[optin.AbortOnFailure] == "true" || p.Failure.Reason == "AbortCommand")
}

// checkSplit wants that many updated pods, and all the others on the last good revision.
func (s stepped) checkSplit(p progress, updated int) {
	if p.Revision == 0 {
		return
	}
	obj, images := s.get(), map[string]int{}
	counted := where(s.labelled(), active)
	if daemons, ok := s.workload.(daemonSet); ok {
		// A node with a NoSchedule taint may keep a pod. An updated one there counts toward the step.
		counted = where(counted, func(pod *corev1.Pod) bool {
			spare := !slices.Contains(daemons.slots(), pod.Spec.NodeName)
			if spare && imageOf(pod) == wantedImage(obj) {
				updated--
			}
			return !spare
		})
	}
	for _, pod := range counted {
		images[imageOf(pod)]++
	}
	want := map[string]int{wantedImage(obj): updated}
	want[imageIn(s.find(s.revisionKind(), p.From))] = max(1, s.wanted(obj)-updated)
	maps.DeleteFunc(want, func(_ string, pods int) bool { return pods == 0 })
	expect(s.world, s.name+"'s pods by image", fmt.Sprint(images), fmt.Sprint(want))
	expect(s.world, s.name+" goes by a broken revision", want[brokenImage] > 0, false)
}
