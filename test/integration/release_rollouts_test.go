package integration

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// A storedRollout is one state of a rollout. A fixture has a workload of each kind in that state.
type storedRollout struct {
	name string
	// since is the first format that has it.
	since       int
	pods        int32
	annotations map[string]string
	// reach takes a workload that has rolled out v1 to this state. stands is what explain then says, and images counts the pods.
	reach  func(w *steppedWorkload)
	stands standing
	images string
	// resume checks that the rollout goes on from there. By then the image "typo" can be pulled.
	resume func(w *steppedWorkload)
}

func storedRollouts() []storedRollout { return slices.Concat(storedHolds(), storedEnds()) }

func storedHolds() []storedRollout {
	release := func(w *steppedWorkload) { w.setImage("v2") }
	promoteTo := func(step int) func(*steppedWorkload) {
		return func(w *steppedWorkload) {
			w.run("promote "+w.name(), 0)
			w.awaitStanding(heldAt(step))
			w.awaitOwnReady("v1:1 v2:2")
		}
	}
	return []storedRollout{{
		name: "manual", since: 2, pods: 3, annotations: withSteps("1:manual,2:manual"),
		reach: release, stands: heldAt(1), images: "v1:2 v2:1", resume: promoteTo(2),
	}, {
		// The wait is fifty years, so that it does not run out however old the fixture gets.
		name: "timed", since: 2, pods: 3, annotations: withSteps("1:438000h,2:manual"),
		reach: release, stands: heldAt(1), images: "v1:2 v2:1", resume: promoteTo(2),
	}, {
		name: "promoted", since: 2, pods: 3, annotations: withSteps("1:manual,1:manual,2:manual"),
		reach: func(w *steppedWorkload) {
			release(w)
			w.awaitStanding(heldAt(1))
			w.run("promote "+w.name(), 0)
		},
		stands: heldAt(2), images: "v1:2 v2:1", resume: promoteTo(3),
	}}
}

func storedEnds() []storedRollout {
	retryToFirstStep := func(images string) func(*steppedWorkload) {
		return func(w *steppedWorkload) {
			w.retry()
			w.awaitStanding(standing{Phase: "Held", Attempt: 2, Step: 1})
			w.awaitOwnReady(images)
		}
	}
	return []storedRollout{{
		name: "failed", since: 2, pods: 2, annotations: withSteps("1:manual"),
		reach: (*steppedWorkload).missDeadline, stands: failedRollout(), images: "typo:1 v1:1", resume: retryToFirstStep("typo:1 v1:1"),
	}, {
		name: "aborted-by-command", since: 2, pods: 2, annotations: withSteps("1:manual"),
		reach: func(w *steppedWorkload) {
			w.setImage("v2")
			w.awaitStanding(heldAt(1))
			w.run("abort "+w.name(), 0)
		},
		stands: abortedRollout(), images: "v1:2", resume: retryToFirstStep("v1:1 v2:1"),
	}, {
		name: "aborted-with-steps", since: 2, pods: 2, annotations: withStepsAndAbort("1:manual"),
		reach: (*steppedWorkload).missDeadline, stands: abortedRollout(), images: "v1:2", resume: retryToFirstStep("typo:1 v1:1"),
	}, {
		name: "aborted-without-steps", since: 2, pods: 2, annotations: withAbort(),
		reach: (*steppedWorkload).missDeadline, stands: abortedRollout(), images: "v1:2",
		resume: func(w *steppedWorkload) {
			w.retry()
			w.awaitOwnReady("typo:2")
		},
	}, {
		name: "completed", since: 2, pods: 2, annotations: withSteps("1:manual"),
		reach: func(w *steppedWorkload) {
			w.setImage("v2")
			w.awaitStanding(heldAt(1))
			w.run("promote "+w.name(), 0)
			w.Kubectl("rollout", "status", w.name())
		},
		images: "v2:2",
		resume: func(w *steppedWorkload) {
			// This is a return, so the manual step does not hold it.
			w.Kubectl("rollout", "undo", w.name())
			w.awaitOwnReady("v1:2")
		},
	}}
}

// workload returns this state's workload of a kind, without creating or reading it. A DaemonSet runs on the cluster's common nodes.
func (r storedRollout) workload(t *testing.T, s *harness.Scenario, kind string) *steppedWorkload {
	w, name := &steppedWorkload{Scenario: s, t: t, kind: kind}, r.name+"-"+kind
	switch kind {
	case kindDeployment:
		w.object = harness.Deployment(name, r.pods)
		// Without surge, a canary that cannot start leaves the same pods as on the other kinds.
		w.setBounds(updateBounds{maxSurge: "0", maxUnavailable: "1"})
	case kindStatefulSet:
		w.object = harness.StatefulSet(name, r.pods)
	default:
		w.object = harness.DaemonSet(name, onNodes([]string{"node-1", "node-2", "node-3"}[:r.pods]))
	}
	w.object.SetAnnotations(prefixed(r.annotations))
	return w
}

func onNodes(names []string) harness.TemplateOption {
	named := corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: names}
	return func(template *corev1.PodTemplateSpec) {
		template.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{named}}},
			},
		}}
	}
}

// forStoredRollouts visits each of the rollouts on each kind.
func forStoredRollouts(t *testing.T, s *harness.Scenario, rollouts []storedRollout, visit func(storedRollout, *steppedWorkload)) {
	for _, stored := range rollouts {
		for _, kind := range allKinds() {
			visit(stored, stored.workload(t, s, kind))
		}
	}
}

// storeRollouts has the running manager bring about the rollouts that a fixture records.
func storeRollouts(t *testing.T, s *harness.Scenario) {
	each := func(visit func(storedRollout, *steppedWorkload)) { forStoredRollouts(t, s, storedRollouts(), visit) }
	each(func(_ storedRollout, w *steppedWorkload) { w.Create(w.object) })
	each(func(r storedRollout, w *steppedWorkload) {
		w.Get(w.object)
		awaitRolledOut(s, w.object, int(r.pods))
	})
	settleRollouts(s)
	each(func(r storedRollout, w *steppedWorkload) { r.reach(w) })
	each(func(r storedRollout, w *steppedWorkload) {
		w.awaitStanding(r.stands)
		w.AwaitPods(w.name()+" at "+r.images, func(all harness.Pods) bool {
			pods := w.own(all)
			return countImages(pods) == r.images && len(pods.Ready())+len(pods.Where(cannotPull)) == len(pods)
		})
	})
	settleRollouts(s)
}

// resumeRollouts checks that the rollouts of a fixture stand where they stood, and go on from there.
func resumeRollouts(t *testing.T, s *harness.Scenario, format int) {
	recorded := slices.DeleteFunc(storedRollouts(), func(r storedRollout) bool { return r.since > format })
	each := func(visit func(storedRollout, *steppedWorkload)) { forStoredRollouts(t, s, recorded, visit) }
	each(func(r storedRollout, w *steppedWorkload) { harness.Equal(t, w.name(), w.standing(), r.stands) })

	// Neither a failure nor an abort ends because its cause is gone, and a lost pod returns on the revision that it had.
	s.SetFateFunc(func(pod *corev1.Pod) simnode.Fate {
		if harness.ImageOf(pod) == "typo" {
			return simnode.Ready()
		}
		return releaseFate(pod)
	})
	each(func(r storedRollout, w *steppedWorkload) {
		if r.stands == abortedRollout() {
			lost := w.own(s.Pods())[0]
			s.Delete(lost)
			s.AwaitGone(lost)
		}
	})
	settleRollouts(s)
	each(func(r storedRollout, w *steppedWorkload) {
		w.awaitOwnReady(r.images)
		harness.Equal(t, w.name()+", later", w.standing(), r.stands)
		r.resume(w)
	})
}

func settleRollouts(s *harness.Scenario) {
	s.Settle(&appsv1.Deployment{}, &appsv1.StatefulSet{}, &appsv1.DaemonSet{})
}

// own keeps the workload's pods, in a namespace that has others.
func (w *steppedWorkload) own(pods harness.Pods) harness.Pods {
	return podsOf(pods, w.object.GetName())
}

// awaitOwnReady is awaitImages for the workload's own pods.
func (w *steppedWorkload) awaitOwnReady(want string) {
	w.t.Helper()
	w.AwaitPods(w.name()+" at "+want, func(all harness.Pods) bool {
		pods := w.own(all)
		return len(pods.Ready()) == len(pods) && countImages(pods) == want
	})
}
