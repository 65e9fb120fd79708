package replicaset

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestWrites(t *testing.T) {
	for name, tc := range map[string]struct {
		observed observed
		want     []string
	}{
		"at size":                           {seeing(web(1), pod("a")), nil},
		"missing pods are created":          {seeing(web(3), pod("a")), []string{create, create}},
		"a terminating pod is replaced":     {seeing(web(1), pod("a", pt.Deleting)), []string{create}},
		"a failed pod is replaced and kept": {seeing(web(1), pod("a", pt.In(corev1.PodFailed))), []string{create}},
		"adoption comes before creation":    {seeing(web(2), pt.Pod(nil, "a")), []string{"patch Pod a: adopt"}},
		"a dying orphan is not adopted":     {seeing(web(1), pt.Pod(nil, "a", pt.Deleting)), []string{create}},
		"a relabelled pod is released":      {seeing(web(1), pod("a", pt.Labelled("app", "debug"))), []string{"patch Pod a: release", create}},
		"a deleted set does nothing":        {seeing(web(3, deleting), pt.Pod(nil, "a"), pod("b", pt.Labelled("app", "debug"))), nil},
		"a huge size is taken in steps":     {seeing(web(math.MaxInt32)), slices.Repeat([]string{create}, plan.MaxListed)},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, pt.Writes(planFor(tc.observed))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// In each row the rule named picks the victim, although the next rule would pick the survivor.
func TestScaleDownOrder(t *testing.T) {
	cost := func(value string) pt.PodOption { return pt.Annotated(corev1.PodDeletionCost, value) }
	type options = []pt.PodOption
	for name, tc := range map[string]struct {
		victim, survivor options
		why              string
	}{
		"unbound":            {options{pt.On("")}, options{pt.In(corev1.PodPending)}, "not scheduled"},
		"pending":            {options{pt.In(corev1.PodPending)}, options{pt.In(corev1.PodUnknown), cost("-1")}, "not running"},
		"unknown":            {options{pt.In(corev1.PodUnknown)}, options{pt.Unready, cost("-1")}, "not running"},
		"unready":            {options{pt.Unready}, options{pt.ReadyFor(time.Second), cost("-1")}, "not ready"},
		"not yet available":  {options{pt.ReadyFor(time.Second)}, options{cost("-1")}, "not available"},
		"cheaper":            {options{cost("-1")}, options{cost("garbage"), pt.On("crowded")}, "deletion cost"},
		"on a crowded node":  {options{pt.On("crowded")}, options{pt.ReadyFor(time.Minute)}, "its node"},
		"ready more briefly": {options{pt.ReadyFor(time.Minute)}, options{restarted(5)}, "ready for less"},
		"restarted more":     {options{restarted(5)}, options{pt.Aged(time.Minute)}, "restarted"},
		"younger":            {options{pt.Aged(time.Minute)}, nil, "younger"},
	} {
		t.Run(name, func(t *testing.T) {
			set := web(1, minReady(10))
			o := seeing(set, pod("survivor", tc.survivor...), pod("victim", tc.victim...))
			o.relatedPods = []*slim.Pod{pod("x", pt.On("crowded")), pod("y", pt.On("crowded"))}
			p := planFor(o)
			if diff := cmp.Diff([]string{"delete Pod victim"}, pt.Writes(p)); diff != "" {
				t.Fatal(diff)
			}
			if got := p.Writes[0].Reason; got.Code != rules.ScaleDown || !strings.Contains(got.Detail, tc.why) {
				t.Errorf("reason %v, want a ScaleDown that says %q", got, tc.why)
			}
		})
	}
}

func TestStatusCounts(t *testing.T) {
	set := web(3, minReady(30))
	set.Spec.Template.Labels["tier"] = "front"
	p := planFor(seeing(set,
		pod("available", pt.Labelled("tier", "front")), pod("ready", pt.ReadyFor(10*time.Second)), pod("unready", pt.Unready),
		pod("terminating", pt.Deleting), pod("failed", pt.In(corev1.PodFailed))))
	want := appsv1.ReplicaSetStatus{
		Replicas: 3, FullyLabeledReplicas: 1, ReadyReplicas: 2, AvailableReplicas: 1, TerminatingReplicas: new(int32(1)), ObservedGeneration: 1,
	}
	if diff := cmp.Diff(want, statusOf(p)); diff != "" {
		t.Error(diff)
	}
	if want := pt.Now().Add(20 * time.Second); !p.WakeAt.Equal(want) {
		t.Errorf("wakes at %v, want %v", p.WakeAt, want)
	}
}

func TestSizeIsNotAcknowledgedWhileAPodBeyondItMayAppear(t *testing.T) {
	for name, tc := range map[string]struct {
		size     int32
		reserved []string
		want     int64
	}{
		"no create is unknown":        {size: 1, want: 1},
		"the size has room for it":    {size: 2, reserved: []string{""}, want: 1},
		"the size has no room for it": {size: 1, reserved: []string{""}, want: 0},
	} {
		t.Run(name, func(t *testing.T) {
			o := seeing(web(tc.size), pod("a"))
			o.feedback.Reserved = tc.reserved
			if got := statusOf(planFor(o)).ObservedGeneration; got != tc.want {
				t.Errorf("observed generation %d, want %d", got, tc.want)
			}
		})
	}
}

func TestDroppedTerminatingCountCausesNoWrite(t *testing.T) {
	set := web(0)
	set.Status.ObservedGeneration = 1
	if p := planFor(seeing(set, pod("a", pt.Deleting))); p.Status != nil {
		t.Errorf("writes %+v", statusOf(p))
	}
}

func TestReplicaFailure(t *testing.T) {
	refused := []plan.Failure{{Verb: plan.Create, Kind: object.Pod, Err: errors.New("over quota")}}
	for name, tc := range map[string]struct {
		replicas int32
		stored   string
		feedback plan.Feedback
		want     string
	}{
		"added on a failure":             {replicas: 1, feedback: plan.Feedback{Continued: true, Failures: refused}, want: "over quota"},
		"not rewritten while present":    {replicas: 1, stored: "earlier", feedback: plan.Feedback{Continued: true, Failures: refused}, want: "earlier"},
		"kept across a restart":          {replicas: 1, stored: "earlier", feedback: plan.Feedback{}, want: "earlier"},
		"removed once creates succeed":   {replicas: 1, stored: "earlier", feedback: plan.Feedback{Continued: true}, want: ""},
		"removed when no pod is missing": {replicas: 0, stored: "earlier", feedback: plan.Feedback{Continued: true, Failures: refused}, want: ""},
	} {
		t.Run(name, func(t *testing.T) {
			set := web(tc.replicas)
			if tc.stored != "" {
				set.Status.Conditions = []appsv1.ReplicaSetCondition{{Type: appsv1.ReplicaSetReplicaFailure, Message: tc.stored}}
			}
			o := seeing(set)
			o.feedback = tc.feedback
			got := ""
			for _, condition := range statusOf(planFor(o)).Conditions {
				got += condition.Message
			}
			if got != tc.want {
				t.Errorf("message %q, want %q", got, tc.want)
			}
		})
	}
}

func TestOnlyEarlyDeathsDelayReplacement(t *testing.T) {
	rejected := func(name string) *slim.Pod { return pod(name, pt.In(corev1.PodFailed), pt.Aged(0)) }
	o := seeing(web(1), rejected("a"))
	p, cooldown := decide(o, pt.Now())
	if len(p.Writes) != 1 {
		t.Fatalf("the first rejection gives %v, want a replacement", pt.Writes(p))
	}
	o = seeing(web(2), rejected("a"), rejected("b"), pod("veteran", pt.In(corev1.PodFailed)))
	o.cooldown = cooldown
	p, o.cooldown = decide(o, pt.Now())
	if len(p.Writes) != 1 || len(p.Notices) != 1 || !p.WakeAt.Equal(pt.Now().Add(time.Second)) {
		t.Fatalf("the second gives %v, %v until %v; want the veteran replaced, a warning and a delay of 1 s", pt.Writes(p), p.Notices, p.WakeAt)
	}
	if p, _ = decide(o, p.WakeAt); len(p.Writes) != 2 {
		t.Errorf("after the delay: %v, want both replaced", pt.Writes(p))
	}
}

func TestBalancedScaleDown(t *testing.T) {
	var nodes []*slim.Node
	for _, name := range []string{"a1", "b1", "b2", "c1", "c2", "c3"} {
		nodes = append(nodes, &slim.Node{Identity: slim.Identity{Name: name}, Labels: map[string]string{"zone": name[:1]}})
	}
	for name, tc := range map[string]struct {
		size      int32
		last      pt.PodOption
		want, why string
	}{
		"nine to three":            {3, pt.On("a1"), "abc", "label zone"},
		"nine to six":              {6, pt.On("a1"), "aabbcc", "label zone"},
		"deletion cost goes first": {1, pt.Annotated(corev1.PodDeletionCost, "1"), "a", "deletion cost"},
	} {
		t.Run(name, func(t *testing.T) {
			set := web(tc.size)
			set.Annotations = map[string]string{optin.BalanceScaleDown: "zone"}
			pods := []*slim.Pod{pod("last", pt.On("a1"), tc.last)}
			for i, node := range []string{"a1", "a1", "b1", "b1", "b2", "c1", "c2", "c3"} {
				pods = append(pods, pod(node+strconv.Itoa(i), pt.On(node)))
			}
			o := seeing(set, pods...)
			o.nodes = func() []*slim.Node { return nodes }
			p := planFor(o)
			if got := p.Writes[0].Reason; got.Code != rules.ScaleDown || !strings.Contains(got.Detail, tc.why) {
				t.Errorf("reason %v, want a ScaleDown that says %q", got, tc.why)
			}
			deletes, zones := pt.Writes(p), ""
			for _, pod := range pods {
				if !slices.Contains(deletes, "delete Pod "+pod.Name) {
					zones += pod.Node[:1]
				}
			}
			if zones != tc.want {
				t.Errorf("pods are left in %q, want %q", zones, tc.want)
			}
		})
	}
}
