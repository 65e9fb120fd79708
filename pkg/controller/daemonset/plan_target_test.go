package daemonset

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision/revisiontest"
)

func TestMovingTowardATarget(t *testing.T) {
	step := func(updated int64) rollout.Target {
		return rollout.Target{Course: rollout.Split, Base: "v1", Updated: updated}
	}
	abort := rollout.Target{Course: rollout.Back, Base: "v1"}
	for name, tc := range map[string]struct {
		set    *appsv1.DaemonSet
		target rollout.Target
		nodes  []string
		want   string
	}{
		"no more than the step":             {newSet(maxUnavailable("3")), step(2), []string{"v1", "v1", "v1"}, "-n0a:Rollout -n1a:Rollout"},
		"a node that was begun is finished": {newSet(maxUnavailable("3")), step(1), []string{"v1", "v1,deleting"}, ""},
		"a node that is down goes first":    {newSet(maxUnavailable("1")), step(1), []string{"v1", "v1,unready"}, "-n1a:Rollout"},
		"a new node fills the step":         {newSet(maxUnavailable("1")), step(2), []string{"v1", "v2", "", ""}, "+n2 +n3 v2 v1"},
		"a surging node counts":             {newSet(maxSurge("3")), step(1), []string{"v1", "v1 v2,unready"}, ""},
		"so does one that is tainted":       {newSet(maxUnavailable("1")), step(1), []string{"v1", "v1", "NoSchedule v2"}, ""},
		"unavailable pods go back first":    {newSet(maxUnavailable("1")), abort, []string{"v2", "v2,unready"}, "-n1a:Abort"},
		"the way back surges too":           {newSet(maxSurge("1")), abort, []string{"v2", "v2"}, "+n0 v1"},
	} {
		t.Run(name, func(t *testing.T) {
			var p plan.Plan
			o := observe(tc.set, tc.nodes...)
			history := revision.Record(&p, revision.OfDaemonSet(tc.set), o.selector, o.revisions)
			s := newSnapshot(o, o.pods, &history, plantest.Now()).toward(tc.target, &history)
			p.Writes = s.writes(s.planStrategy())
			words := []string{brief(p)}
			for _, write := range p.Writes {
				if pod, created := write.Body.(*corev1.Pod); created {
					words = append(words, pod.Spec.Containers[0].Image)
				}
			}
			if got := strings.Join(words, " "); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestNoNodeGoesBackWhileARolloutIsBeingStored(t *testing.T) {
	set := newSet(maxSurge("1"), func(set *appsv1.DaemonSet) { set.Annotations[optin.AbortOnFailure] = "true" })
	good := revisiontest.Of(set, "v0", 1)
	good.Annotations = map[string]string{optin.Progress: `{"of":"v0","good":1}`}
	o := observe(set, "v1", "v0")
	o.revisions = revisiontest.Observed(good, revisiontest.Of(set, "v1", 2), revisiontest.Of(set, "v2", 3))
	p, _ := decide(o, plantest.Now())
	if len(p.Writes) != 1 || p.Writes[0].Verb != plan.Patch || p.Writes[0].Name != "v2" {
		t.Errorf("got %q, want only the progress of v2 to be stored", brief(p))
	}
}
