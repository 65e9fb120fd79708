package daemonset

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/placement"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision/revisiontest"
)

func TestPods(t *testing.T) {
	one, surging := newSet(maxUnavailable("1")), newSet(maxSurge("1"))
	for name, test := range map[string]struct {
		set   *appsv1.DaemonSet
		nodes []string
		want  string
	}{
		"empty nodes get a pod":                      {one, []string{"", "v2", ""}, "+n0 +n2"},
		"NoSchedule keeps a pod and gets none":       {one, []string{"NoSchedule", "NoSchedule v2"}, ""},
		"NoExecute loses its pod":                    {one, []string{"NoExecute", "NoExecute v2"}, "-n1a:NodeUnfit"},
		"only an unbound pod of a missing node goes": {one, []string{"gone v2", "gone v2,unbound"}, "-n1a:NodeUnfit"},
		"a terminating pod blocks its successor":     {one, []string{"v2,deleting"}, ""},
		"one that has stopped does not":              {one, []string{"v2,deleting,failed"}, "+n0"},
		"dead pods go first":                         {one, []string{"v2,failed", "v2,succeeded"}, "-n0a:PodEnded -n1a:PodEnded"},
		"the oldest duplicate stays":                 {one, []string{"v2 v2 v2"}, "-n0b:Duplicate -n0c:Duplicate"},
		"unless it is unbound or down":               {one, []string{"v2,unbound v2", "v2,unready v2"}, "-n0a:Duplicate -n1a:Duplicate"},
		"adoption comes first":                       {one, []string{"v2,orphan", ""}, "patch Pod n0a: adopt"},
		"and so does release":                        {one, []string{"v2,relabelled"}, "patch Pod n0a: release"},
		"a set being deleted does nothing":           {newSet(maxUnavailable("1"), deleting), []string{"", "v1"}, ""},
		"OnDelete only fills":                        {newSet(maxUnavailable("1"), onDelete), []string{"v1", "v1,unready", ""}, "+n2"},

		"one at a time": {one, []string{"v2", "v1", "v1"}, "-n1a:Rollout"},
		"the generation label counts as up to date":   {one, []string{"lost,generation2"}, ""},
		"unless the pod's revision has another image": {one, []string{"v1,generation2"}, "-n0a:Rollout"},
		"percentages round up":                        {newSet(maxUnavailable("34%")), []string{"v1", "v1", "v1"}, "-n0a:Rollout -n1a:Rollout"},
		"no budget at all means one":                  {newSet(maxUnavailable("0")), []string{"v1", "v1"}, "-n0a:Rollout"},
		"no pod goes while a create may be refused":   {newSet(maxUnavailable("3")), []string{"", "v1", "v1,warming"}, "+n0"},
		"a terminating pod uses the budget":           {one, []string{"v1,deleting", "v1"}, ""},
		"so does one that is not yet available":       {one, []string{"v2,warming", "v1"}, ""},
		"so does a duplicate":                         {one, []string{"v2 v2", "v1"}, "-n0b:Duplicate"},
		"an ineligible empty node does not":           {one, []string{"NoSchedule", "NoExecute", "v1"}, "-n2a:Rollout"},
		"unavailable old pods always go":              {one, []string{"v1,unready", "v1,unready", "v1"}, "-n0a:Rollout -n1a:Rollout"},

		"surge on one node":                         {surging, []string{"v1", "v1"}, "+n0"},
		"surge percentages round up":                {newSet(maxSurge("1%")), []string{"v1", "v1"}, "+n0"},
		"surge waits for availability":              {surging, []string{"v1 v2,warming", "v1"}, ""},
		"the old pod goes before the next surge":    {surging, []string{"v1 v2", "v1"}, "-n0a:Rollout"},
		"which need not wait for its end":           {surging, []string{"v1,deleting v2", "v1"}, "+n1"},
		"an unready old pod goes at once":           {surging, []string{"v1,unready v2,unready"}, "-n0a:Rollout"},
		"nodes that are down surge for free":        {surging, []string{"v1,unready", "v1,unready", "v1"}, "+n0 +n1"},
		"surge replaces a terminating pod":          {surging, []string{"v2,deleting"}, "+n0"},
		"but not a dead one":                        {surging, []string{"v2,failed", "v1 v2,failed", "v1"}, "-n0a:PodEnded -n1b:PodEnded"},
		"a second update drops the unready old pod": {surging, []string{"v1 v0,unready", "v1"}, "-n0b:Duplicate"},
		"a stranded old pod goes if it is spare":    {surging, []string{"NoSchedule v1", "v2"}, "-n0a:Rollout"},
		"and stays if not":                          {surging, []string{"NoSchedule v1", "v2,unready"}, ""},
		"or while a create may be refused":          {surging, []string{"NoSchedule v1", "NoSchedule v1", ""}, "+n2"},
	} {
		t.Run(name, func(t *testing.T) {
			if p, _ := decide(observe(test.set, test.nodes...), plantest.Now()); brief(p) != test.want {
				t.Errorf("got %q, want %q", brief(p), test.want)
			}
		})
	}
}

// The template has gained a field since the pod was made. That is a server's new default if the set made the pod,
// and an edit if a predecessor did.
func TestGenerationLabelCountsOnlyOnOwnPods(t *testing.T) {
	for name, test := range map[string]struct {
		podLater time.Duration
		maker    types.UID
		want     string
	}{
		"younger than the set": {time.Second, "set", ""},
		"older":                {-time.Second, "predecessor", "-n0a:Rollout"},
		"of the same second, from the set's revision": {0, "set", ""},
		"of the same second, from an inherited one":   {0, "predecessor", "-n0a:Rollout"},
		"younger, from an inherited one":              {time.Second, "predecessor", ""},
	} {
		t.Run(name, func(t *testing.T) {
			set := newSet(maxUnavailable("1"))
			set.UID, set.Spec.Template = test.maker, plantest.Template("v1")
			first := observe(set)
			first.revisions = revisiontest.Observed()
			p, _ := decide(first, plantest.Now())
			old := slim.NewRevision(p.Writes[0].Body.(*appsv1.ControllerRevision))

			set.UID, set.Spec.Template.Spec.HostUsers = "set", new(true)
			old.OwnerReferences[0].UID = set.UID
			latest := revisiontest.Of(set, "latest", 2)
			latest.Data = slim.NewBytes(revision.Encode(&set.Spec.Template, revisiontest.ServerMinor))
			o := observe(set, old.Labels[appsv1.ControllerRevisionHashLabelKey]+",generation2")
			o.revisions = revisiontest.Observed(old, latest)
			set.CreationTimestamp = metav1.NewTime(o.pods[0].Created.Time().Add(-test.podLater))
			if p, _ = decide(o, plantest.Now()); brief(p) != test.want {
				t.Errorf("got %q, want %q", brief(p), test.want)
			}
		})
	}
}

func TestCreateOfUnknownOutcomeKeepsItsPlaceInSurge(t *testing.T) {
	// A node that has come to need no new pod may still get the one that was sent.
	for second, want := range map[string]string{"v1": "+n1", "v2": ""} {
		o := observe(newSet(maxSurge("1")), "v1", second)
		o.feedback.Reserved = []string{"n1"}
		if p, _ := decide(o, plantest.Now()); brief(p) != want {
			t.Errorf("with %s on n1: got %q, want %q", second, brief(p), want)
		}
	}
}

func TestOnlyCreatesAreBounded(t *testing.T) {
	nodes := slices.Concat(slices.Repeat([]string{""}, 1000), slices.Repeat([]string{"NoExecute v2"}, 1000))
	if p, _ := decide(observe(newSet(maxUnavailable("1")), nodes...), plantest.Now()); len(p.Writes) != plan.MaxListed+1000 {
		t.Errorf("got %d writes, want %d", len(p.Writes), plan.MaxListed+1000)
	}
}

func TestStatus(t *testing.T) {
	o := observe(newSet(maxSurge("1")), "v2", "v2,warming", "v1 v2,unready", "v2,unready", "", "NoSchedule v2", "gone v2")
	p, _ := decide(o, plantest.Now())
	want := appsv1.DaemonSetStatus{
		ObservedGeneration: 1, DesiredNumberScheduled: 5, CurrentNumberScheduled: 4, NumberMisscheduled: 1,
		UpdatedNumberScheduled: 3, NumberReady: 3, NumberAvailable: 2, NumberUnavailable: 3,
	}
	if diff := cmp.Diff(want, p.Status.Body.(*appsv1.DaemonSet).Status); diff != "" {
		t.Errorf("status (-want +got):\n%s", diff)
	}
	if wake := p.WakeAt.Sub(plantest.Now()); wake != 9*time.Second {
		t.Errorf("wakes after %s, want when n1a becomes available", wake)
	}
	o.set.Status = want
	if p, _ = decide(o, plantest.Now()); p.Status != nil {
		t.Error("an unchanged status is written")
	}
}

func TestWaitNamesWhatUsesUpBudget(t *testing.T) {
	p, _ := decide(observe(newSet(maxUnavailable("1")), "v1", "v2,unready"), plantest.Now())
	want := plan.Wait{What: "nodes without an available pod, which use up maxUnavailable (1)", Nodes: []string{"n1"}, Pods: []string{"n1a"}}
	if diff := cmp.Diff(want, p.WaitingFor[0]); diff != "" {
		t.Errorf("wait (-want +got):\n%s", diff)
	}
}

func TestDeadPodsBackOff(t *testing.T) {
	for _, set := range []*appsv1.DaemonSet{newSet(maxUnavailable("1")), newSet(maxSurge("1"))} {
		var last memory
		for i, step := range []struct {
			after      time.Duration
			generation int64
			letter     rune
			pod, want  string
		}{
			{after: 0, generation: 1, letter: 'a', pod: "v2,failed", want: "-n0a:PodEnded"},
			{after: 0, generation: 1, letter: 'a', pod: "v2,failed", want: "-n0a:PodEnded"},
			{after: 0, generation: 1, letter: 'b', pod: "v2,failed", want: ""},
			{after: 1 * time.Second, generation: 1, letter: 'b', pod: "v2,failed", want: "-n0b:PodEnded"},
			{after: 2 * time.Second, generation: 1, letter: 'c', pod: "v2,succeeded", want: ""},
			{after: 3 * time.Second, generation: 1, letter: 'c', pod: "v2,succeeded", want: "-n0c:PodEnded"},
			{after: 3 * time.Second, generation: 1, letter: 'd', pod: "v2,failed,veteran", want: "-n0d:PodEnded"},
			{after: 3 * time.Second, generation: 1, letter: 'e', pod: "v2,failed", want: ""},
			{after: 3 * time.Second, generation: 1, letter: 'f', pod: "v2,failed,skewed", want: ""},
			{after: 3 * time.Second, generation: 1, letter: 'g', pod: "v2,rejected", want: ""},
			{after: 3 * time.Second, generation: 2, letter: 'e', pod: "v2,failed", want: "-n0e:PodEnded"},
		} {
			set.Generation = step.generation
			o := observe(set, "")
			o.pods, o.backoffs = []*slim.Pod{newPod(set, "n0", step.letter, step.pod)}, last.backoffs
			var p plan.Plan
			p, last = decide(o, plantest.Now().Add(step.after))
			if delayed := step.want == ""; brief(p) != step.want || p.WakeAt.IsZero() == delayed || (len(p.Notices) > 0) != delayed {
				t.Errorf("step %d: got %q, wake at %s and notices %v; want %q", i, brief(p), p.WakeAt, p.Notices, step.want)
			}
		}
	}
}

func TestPlacement(t *testing.T) {
	inZone := func(zone string) *corev1.Affinity {
		affinity := pinned(nil, "")
		affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0] = corev1.NodeSelectorTerm{
			MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "zone", Operator: corev1.NodeSelectorOpIn, Values: []string{zone}}},
		}
		return affinity
	}
	noNetwork := corev1.Taint{Key: corev1.TaintNodeNetworkUnavailable, Effect: corev1.TaintEffectNoSchedule}
	for name, test := range map[string]struct {
		spec  corev1.PodSpec
		taint corev1.Taint
		want  placement.Fit
	}{
		"another nodeName":     {spec: corev1.PodSpec{NodeName: "other"}, want: placement.Unfit},
		"another label":        {spec: corev1.PodSpec{NodeSelector: map[string]string{"zone": "b"}}, want: placement.Unfit},
		"another affinity":     {spec: corev1.PodSpec{Affinity: inZone("b")}, want: placement.Unfit},
		"all of them matching": {spec: corev1.PodSpec{NodeName: "n", NodeSelector: map[string]string{"zone": "a"}, Affinity: inZone("a")}, want: placement.Eligible},
		"a mere preference":    {taint: corev1.Taint{Key: "x", Effect: corev1.TaintEffectPreferNoSchedule}, want: placement.Eligible},
		"an unreachable node":  {taint: corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute}, want: placement.Eligible},
		"no network":           {taint: noNetwork, want: placement.KeepOnly},
		"no need for one":      {spec: corev1.PodSpec{HostNetwork: true}, taint: noNetwork, want: placement.Eligible},
		"a comparison that cannot be made": {
			spec:  corev1.PodSpec{Tolerations: []corev1.Toleration{{Key: "x", Operator: corev1.TolerationOpGt, Value: "1"}}},
			taint: corev1.Taint{Key: "x", Value: "text", Effect: corev1.TaintEffectNoExecute}, want: placement.Unfit,
		},
	} {
		t.Run(name, func(t *testing.T) {
			node := &slim.Node{Identity: slim.Identity{Name: "n"}, Labels: map[string]string{"zone": "a"}, Taints: []corev1.Taint{test.taint}}
			if got := placement.OfDaemon(&test.spec).Fit(node); got != test.want {
				t.Errorf("got fit %d, want %d", got, test.want)
			}
		})
	}
}

func BenchmarkPass(b *testing.B) {
	for _, nodes := range []int{500, 5000} {
		b.Run(fmt.Sprint(nodes, " nodes"), func(b *testing.B) {
			o := observe(newSet(maxUnavailable("10")), slices.Repeat([]string{"v1", "v2"}, nodes/2)...)
			b.ReportAllocs()
			for b.Loop() {
				_, next := decide(o, plantest.Now())
				o.revisions.Memory = next.revisions
			}
		})
	}
}

func TestRefusedNodesMakeWayForLaterOnes(t *testing.T) {
	o := observe(newSet(maxUnavailable("1")), slices.Repeat([]string{""}, 1000)...)
	o.feedback = plantest.RefusedCreates(plan.MaxListed)
	if p, _ := decide(o, plantest.Now()); len(p.Writes) != 2*plan.MaxListed {
		t.Errorf("got %d creates, want the refused ones and as many more", len(p.Writes))
	}
}
