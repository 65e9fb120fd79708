package podgc

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func node(options ...func(*corev1.Node)) *corev1.Node { return pt.With(&corev1.Node{}, options...) }

func tainted(n *corev1.Node) {
	n.Spec.Taints = []corev1.Taint{{Key: corev1.TaintNodeOutOfService, Effect: corev1.TaintEffectPreferNoSchedule}}
}

func ready(status corev1.ConditionStatus) func(*corev1.Node) {
	return func(n *corev1.Node) {
		n.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: status}}
	}
}

func evicted(pod *corev1.Pod) { pod.Status.Phase, pod.Status.Reason = corev1.PodFailed, "Evicted" }

// held is a pod that has been force deleted, and has a finalizer.
func held(pod *corev1.Pod) {
	pt.Deleting(pod)
	pod.DeletionGracePeriodSeconds, pod.Finalizers = new(int64(0)), []string{"example.com/hold"}
}

func describe(write plan.Write) string {
	if write.Verb == plan.Delete {
		options := write.DeleteOptions()
		return fmt.Sprintf("%s: delete %s in %ds", write.Reason.Code, *options.Preconditions.UID, *options.GracePeriodSeconds)
	}
	status, _ := json.Marshal(write.Changes.Fields)
	return fmt.Sprintf("%s: %s %s if unchanged: %t", write.Reason.Code, write.Subresource, status, write.IfUnchanged)
}

func TestRules(t *testing.T) {
	const (
		deleted = ": delete uid-a in 0s"
		failed  = `: status {"phase":"Failed","observedGeneration":1} if unchanged: true`
		marked  = `: status {"phase":"Failed","observedGeneration":1,"conditions":[{"type":"DisruptionTarget","status":"True","reason":"DeletionByPodGC",` +
			`"message":"PodGC: node no longer exists","lastTransitionTime":"2030-06-15T12:00:00Z","observedGeneration":1}]} if unchanged: true`
	)
	well, down := slim.NewNodeHealth(node(ready(corev1.ConditionTrue))), slim.NewNodeHealth(node(tainted, ready(corev1.ConditionUnknown)))
	pod := func(options ...pt.PodOption) *slim.Pod { return pt.Pod(nil, "a", options...) }
	ended, unbound := pt.In(corev1.PodSucceeded), pt.On("")
	pinned := pod(unbound)
	pinned.Node = "missing"
	longGrace := func(pod *corev1.Pod) { pod.DeletionGracePeriodSeconds = new(int64(30)) }
	for name, c := range map[string]struct {
		observed
		want string
	}{
		"running":                      {observed{pod: pod(), node: well}, ""},
		"terminating":                  {observed{pod: pod(pt.Deleting), node: well}, ""},
		"within the threshold":         {observed{pod: pod(ended), node: well}, ""},
		"surplus":                      {observed{pod: pod(ended), node: well, surplus: true}, "Terminated" + deleted},
		"surplus goes first":           {observed{pod: pod(ended), surplus: true}, "Terminated" + deleted},
		"once is enough":               {observed{pod: pod(ended, held), surplus: true}, ""},
		"out of service":               {observed{pod: pod(pt.Deleting), node: down}, "OutOfService" + failed},
		"out of service, ended":        {observed{pod: pod(pt.Deleting, ended), node: down}, "OutOfService" + deleted},
		"out of service, not deleted":  {observed{pod: pod(), node: down}, ""},
		"tainted, with no condition":   {observed{pod: pod(pt.Deleting), node: slim.NewNodeHealth(node(tainted))}, "OutOfService" + failed},
		"tainted, but ready":           {observed{pod: pod(pt.Deleting), node: slim.NewNodeHealth(node(tainted, ready(corev1.ConditionTrue)))}, ""},
		"not ready, but not tainted":   {observed{pod: pod(pt.Deleting), node: slim.NewNodeHealth(node(ready(corev1.ConditionFalse)))}, ""},
		"orphaned":                     {observed{pod: pod()}, "Orphaned" + marked},
		"orphaned and held":            {observed{pod: pod(held)}, "Orphaned" + marked},
		"orphaned, ended":              {observed{pod: pod(ended)}, "Orphaned" + deleted},
		"orphaned, in its grace":       {observed{pod: pod(ended, held, longGrace)}, "Orphaned" + deleted},
		"pending":                      {observed{pod: pod(unbound)}, ""},
		"pinned to a missing node":     {observed{pod: pinned}, ""},
		"unscheduled":                  {observed{pod: pod(unbound, held)}, "Unscheduled" + failed},
		"unscheduled, failed and held": {observed{pod: pod(unbound, held, ended)}, ""},
		"left by a broken delete":      {observed{pod: pod(unbound, pt.Deleting, ended)}, "Unscheduled" + deleted},
	} {
		var got string
		if c.isGarbage() {
			p, _ := decide(c.observed, waitsOver(pt.Now()), pt.Now())
			got = describe(p.Writes[0])
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRulesThatWait(t *testing.T) {
	ended := pt.Pod(nil, "a", pt.In(corev1.PodFailed))
	for wait, o := range map[time.Duration]observed{quarantine: {pod: ended}, settleTime: {pod: ended, node: &slim.NodeHealth{}, surplus: true}} {
		end := pt.Now().Add(wait)
		_, remembered := decide(o, memory{}, pt.Now())
		early, remembered := decide(o, remembered, end.Add(-time.Millisecond))
		due, _ := decide(o, remembered, end)
		if len(early.Writes) > 0 || !early.WakeAt.Equal(end) || len(due.Writes) != 1 {
			t.Errorf("%v: got %v until %v, and then %v", wait, early.Writes, early.WakeAt, due.Writes)
		}
	}
	if _, remembered := decide(observed{pod: ended, node: &slim.NodeHealth{}, surplus: true}, waitsOver(pt.Now()), pt.Now()); !remembered.orphanedSince.IsZero() {
		t.Error("the quarantine outlasts the node's return")
	}
}

func TestTheServerCanSpareThePodsOfANode(t *testing.T) {
	check := func(o observed) *plan.Search {
		p, _ := decide(o, waitsOver(pt.Now()), pt.Now())
		return p.Writes[0].IfNone
	}
	down, back := node(tainted, ready(corev1.ConditionFalse)), node(tainted, ready(corev1.ConditionTrue))
	for _, phase := range []corev1.PodPhase{corev1.PodRunning, corev1.PodFailed} {
		pod := pt.Pod(nil, "a", pt.Deleting, pt.In(phase))
		if orphaned := check(observed{pod: pod}); orphaned.Name != "node" || !orphaned.Matches(down) {
			t.Errorf("%s: a node that exists does not spare its pod", phase)
		}
		if outOfService := check(observed{pod: pod, node: slim.NewNodeHealth(down)}); outOfService.Matches(down) || !outOfService.Matches(back) {
			t.Errorf("%s: only a node that is back must spare its pod", phase)
		}
	}
}

// surplusBySorting is what a sweep over all pods would find.
func surplusBySorting(pods map[string]*slim.Pod, threshold int) (names []string) {
	terminal := slices.DeleteFunc(slices.Collect(maps.Values(pods)), func(pod *slim.Pod) bool { return pod == nil || !pod.Terminal() })
	slices.SortFunc(terminal, func(a, b *slim.Pod) int {
		return cmp.Or(cmp.Compare(b.End.Reason, a.End.Reason), cmp.Compare(a.Created, b.Created), cmp.Compare(a.Name, b.Name))
	})
	for i := 0; threshold > 0 && i < len(terminal)-threshold; i++ {
		names = append(names, terminal[i].Name)
	}
	return names
}

func TestSurplusFollowsEveryChange(t *testing.T) {
	states := []pt.PodOption{nil, pt.Unready, pt.In(corev1.PodSucceeded), pt.In(corev1.PodFailed), evicted}
	rapid.Check(t, func(t *rapid.T) {
		threshold := rapid.IntRange(-1, 4).Draw(t, "threshold")
		terminal, pods := newTerminalPods(threshold), map[string]*slim.Pod{}
		for range 40 {
			name, before := fmt.Sprint(rapid.IntRange(0, 9).Draw(t, "pod")), surplusBySorting(pods, threshold)
			old := pods[name]
			pods[name] = nil
			if state := states[rapid.IntRange(0, len(states)-1).Draw(t, "state")]; state != nil {
				pods[name] = pt.Pod(nil, name, state, pt.Aged(time.Duration(rapid.IntRange(0, 3).Draw(t, "age"))*time.Hour))
			}
			woken := map[string]bool{}
			moved := terminal.update(old, pods[name])
			if rapid.IntRange(0, 4).Draw(t, "change") == 0 {
				threshold = rapid.IntRange(-1, 4).Draw(t, "threshold")
				moved = append(moved, terminal.setThreshold(threshold)...)
			}
			for _, key := range moved {
				woken[key.Name] = true
			}
			after := surplusBySorting(pods, threshold)
			for name, pod := range pods {
				want := slices.Contains(after, name)
				if terminal.isSurplus(pod) != want || (want != slices.Contains(before, name) && !woken[name]) {
					t.Fatalf("pod %s is wrong or was not woken: the surplus went from %v to %v, and %v were woken", name, before, after, woken)
				}
			}
		}
	})
}
