package disruption

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestCounts(t *testing.T) {
	web, huge, huger := deployment("web", 7), replicaSet("huge", math.MaxInt32), replicaSet("huger", math.MaxInt32)
	older, newer := replicaSet("old", 5, object.ControllerRef(web)), replicaSet("new", 4, object.ControllerRef(web))
	stateful := &appsv1.StatefulSet{ObjectMeta: pt.Meta("db"), Spec: appsv1.StatefulSetSpec{Replicas: new(int32(3))}}
	replicator := &corev1.ReplicationController{ObjectMeta: pt.Meta("rc"), Spec: corev1.ReplicationControllerSpec{Replicas: new(int32(2))}}
	ofCustom, ofGone := replicaSet("custom", 2, customOwner("app")), replicaSet("left", 2, object.ControllerRef(deployment("gone", 9)))
	retired := object.ControllerRef(older)
	retired.APIVersion = "extensions/v1beta1"
	rolling := slices.Concat(pods(older, "a b c d"), pods(newer, "e f g"))
	for name, c := range map[string]struct {
		spec budgetOption
		pods []*slim.Pod
		want string
	}{
		"a number reads no owner": {minAvailable("2"), pods(nil, "a b c", ownedBy(customOwner("app"))), "3/2/3 allows 1"},
		"a number expects pods in any phase": {minAvailable("2"),
			slices.Concat(pods(nil, "a"), pods(nil, "b", pt.Deleting), pods(nil, "c", pt.In(corev1.PodFailed)), pods(nil, "d", pt.Unready)), "1/2/4 allows 0"},
		"minAvailable rounds up":       {minAvailable("50%"), rolling, "7/4/7 allows 3"},
		"maxUnavailable rounds up":     {maxUnavailable("1%"), rolling, "7/6/7 allows 1"},
		"maxUnavailable above the sum": {maxUnavailable("9"), rolling, "7/0/7 allows 7"},
		"neither field":                {func(*policyv1.PodDisruptionBudget) {}, rolling, "7/0/0 allows 0"},
		"no pods":                      {minAvailable("0"), nil, "0/0/0 allows 0, NoPods"},
		"one pod stands for its owner": {maxUnavailable("1"), slices.Concat(pods(stateful, "a"), pods(replicator, "b")), "2/4/5 allows 0"},
		"a set of another kind":        {maxUnavailable("1"), pods(ofCustom, "a b"), "2/1/2 allows 1"},
		"a set that is left behind":    {maxUnavailable("1"), pods(ofGone, "a b"), "2/1/2 allows 1"},
		"a retired group":              {maxUnavailable("6"), slices.Concat(pods(nil, "a", ownedBy(retired)), pods(older, "b")), "2/1/7 allows 1"},
		"bare pods count as healthy":   {maxUnavailable("0"), slices.Concat(pods(stateful, "a b c"), pods(nil, "d e")), "5/3/3 allows 2, UnmanagedPods"},
		"only bare pods":               {maxUnavailable("1"), pods(nil, "a b"), "2/0/0 allows 0, UnmanagedPods"},
		"no overflow":                  {minAvailable("100%"), slices.Concat(pods(huge, "a"), pods(huger, "b")), "2/2147483647/2147483647 allows 0"},
		"not a percentage":             {minAvailable("half"), rolling, "0/0/0 allows 0, SyncFailed, CalculateExpectedPodCountFailed"},
	} {
		o := observe(budget(c.spec), c.pods, web, older, newer, stateful, replicator, ofCustom, ofGone, huge, huger)
		p, remembered := decide(o, memory{})
		if got := describe(p); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if !p.Status.IfUnchanged || p.Status.Version != o.budget.ResourceVersion {
			t.Errorf("%s: the write does not depend on the budget's version", name)
		}
		o.budget, o.now = planned(p, o.budget), o.now.Add(time.Hour)
		if again, _ := decide(o, remembered); again.Status != nil {
			t.Errorf("%s: the status is written twice: %s", name, describe(again))
		}
	}
}

func TestStatusIsDelayedOnlyWhileMorePodsAreBecomingReady(t *testing.T) {
	five := func(ready int) []*slim.Pod {
		return slices.Concat(pods(nil, "a b c d e")[:ready], pods(nil, "a b c d e", pt.Unready)[ready:])
	}
	for _, c := range []struct {
		before, now int
		want        string
	}{
		{before: 0, now: 1, want: "1/2/5 allows 0, later"},
		{before: 1, now: 2, want: "2/2/5 allows 0"},
		{before: 2, now: 3, want: "3/2/5 allows 1"},
		{before: 3, now: 4, want: "4/2/5 allows 2, later"},
		{before: 4, now: 5, want: "5/2/5 allows 3"},
		{before: 5, now: 4, want: "4/2/5 allows 2"},
		{before: 1, now: 0, want: "0/2/5 allows 0"},
		{before: 4, now: 4, want: ""},
	} {
		p, _ := decide(observe(budget(minAvailable("2"), storing(counts{healthy: int32(c.before), desired: 2, expected: 5})), five(c.now)), memory{})
		if got := describe(p); got != c.want {
			t.Errorf("from %d ready to %d: got %q, want %q", c.before, c.now, got, c.want)
		}
	}
}

func TestFailSafeKeepsTheRestOfTheStatus(t *testing.T) {
	other := metav1.Condition{Type: "Other", Status: metav1.ConditionTrue}
	b := budget(minAvailable("1"), storing(counts{healthy: 4, desired: 1, expected: 4}), evicting("gone", 0))
	b.Generation, b.Status.Conditions = 2, append(b.Status.Conditions, other)
	o := observe(b, nil)
	o.badSelector = errors.New(strings.Repeat("☃", 40000))
	p, _ := decide(o, memory{})
	if got, want := describe(p), "4/1/4 allows 0, SyncFailed, lists gone, NoPods"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	status := planned(p, b).Status
	if failed := status.Conditions[0]; status.ObservedGeneration != 1 || failed.ObservedGeneration != 1 || len(failed.Message) > longestMessage || status.Conditions[1] != other {
		t.Errorf("got %+v", status)
	}
}

// story plans one budget again and again, and stores each status.
type story struct {
	t *testing.T
	observed
	memory memory
	last   plan.Plan
}

func (s *story) expect(what, want string) {
	s.t.Helper()
	s.last, s.memory = decide(s.observed, s.memory)
	s.budget, s.feedback = planned(s.last, s.budget), plan.Feedback{}
	if got := describe(s.last); got != want {
		s.t.Fatalf("%s: got %q, want %q", what, got, want)
	}
}

func (s *story) justReadEvicted() { s.feedback.Reads = []plan.Ref{{Kind: object.Pod, Name: "c"}} }

func (s *story) answer(answer plan.Answer) {
	s.feedback.Answers = map[plan.Question]plan.Answer{s.last.Questions[0]: answer}
}

func (s *story) aSecondLater() { s.now = s.now.Add(entryResolution) }

// A new leader has only the entry in disruptedPods to go by, so a lagging store must not cause its removal.
func TestEntryStaysUntilItsPodIsKnownToBeGone(t *testing.T) {
	successor := func(age time.Duration) []*slim.Pod {
		return pods(nil, "c", pt.Aged(age), func(pod *corev1.Pod) { pod.UID = "successor" })
	}
	for name, c := range map[string]struct {
		cached, read []*slim.Pod
		want         string
	}{
		"not in the store yet":             {nil, pods(nil, "c"), "2/2/3 allows 0, lists c"},
		"its own early state in the store": {pods(nil, "c", pt.In(corev1.PodPending)), pods(nil, "c"), ""},
		"a predecessor in the store":       {pods(nil, "c", pt.Deleting), successor(time.Minute), ""},
		"being deleted indeed":             {pods(nil, "c", pt.Deleting), pods(nil, "c", pt.Deleting), "2/2/3 allows 0"},
		"gone indeed":                      {nil, nil, "2/2/2 allows 0"},
		"a pending successor":              {nil, pods(nil, "c", pt.In(corev1.PodPending)), "2/2/3 allows 0"},
		"a ready successor":                {nil, successor(0), "3/2/3 allows 1"},
		"one from the second of the grant": {pods(nil, "c", pt.Deleting), successor(time.Second), ""},
	} {
		stored := budget(minAvailable("2"), storing(counts{healthy: 2, desired: 2, expected: int32(2 + len(c.cached))}), evicting("c", time.Second))
		s := &story{t: t, observed: observe(stored, append(pods(nil, "a b"), c.cached...))}
		s.expect(name+", while the entry may come to stand for another pod", "")
		s.now = s.last.WakeAt
		s.expect(name, "read Pod c")
		s.pods = append(pods(nil, "a b"), c.read...)
		s.justReadEvicted()
		s.expect(name+", once read", c.want)
	}
}

func TestPodThatNeverLeftIsNoSuccessorWhateverTheClocksSay(t *testing.T) {
	selected := append(pods(nil, "a b"), pods(nil, "c", pt.Aged(0))...)
	s := &story{t: t, observed: observe(budget(minAvailable("2"), storing(counts{healthy: 2, desired: 2, expected: 3}), evicting("c", time.Minute)), selected)}
	s.expect("the grant", "")
	s.aSecondLater()
	s.expect("its second is over", "")
}

func TestOneReadEndsAnEntryHoweverOftenTheBudgetChanges(t *testing.T) {
	s := &story{t: t, observed: observe(budget(minAvailable("2"), storing(counts{healthy: 2, desired: 2, expected: 2}), evicting("c", 0)), pods(nil, "a b"))}
	s.expect("the grant", "")
	s.aSecondLater()
	s.expect("its second is over", "read Pod c")
	s.justReadEvicted()
	unwritten := s.budget
	for range 2 {
		s.budget = pt.With(unwritten.DeepCopy(), func(b *policyv1.PodDisruptionBudget) { b.ResourceVersion = s.budget.ResourceVersion + "0" })
		s.expect("another eviction has come between", "2/2/2 allows 0")
	}
}

func TestEvictedPodThatTheStoreShowsLateIsNotHealthy(t *testing.T) {
	start := func() *story {
		s := &story{t: t, observed: observe(budget(minAvailable("1"), storing(counts{healthy: 2, desired: 1, expected: 2}), evicting("c", time.Second)), pods(nil, "a b"))}
		s.expect("the pod is not in the store yet", "2/1/2 allows 1, lists c")
		s.aSecondLater()
		s.expect("it is asked for", "read Pod c")
		s.justReadEvicted()
		s.expect("the server has deleted it already", "2/1/2 allows 1")
		return s
	}
	s := start()
	s.pods = pods(nil, "a b c")
	s.expect("it shows up as it was before", "2/1/3 allows 1, read Pod c")
	s.pods = pods(nil, "a b")
	s.justReadEvicted()
	s.expect("the read finds it gone", "2/1/2 allows 1")
	s.pods = pods(nil, "a b c")
	s.expect("a successor from the second of the grant shows up", "2/1/3 allows 1, read Pod c")
	s.justReadEvicted()
	s.expect("it counts once it has been read", "3/1/3 allows 2")

	s = start()
	s.newestWatched = slim.TimeOf(pt.Now())
	s.expect("the watch has passed the grant", "")
	if len(s.memory.evictions) > 0 {
		t.Errorf("the eviction is still remembered: %v", s.memory.evictions)
	}

	s = start()
	s.pods = append(s.pods, pt.Pod(nil, "c", pt.Aged(0)))
	s.expect("a pod that is younger than the grant counts", "3/1/3 allows 2")
}

func TestExpiredEntryEndsOnlyOnceItsPodIsRead(t *testing.T) {
	start := func() *story {
		s := &story{t: t, observed: observe(budget(minAvailable("2"), storing(counts{healthy: 3, desired: 2, expected: 3}), evicting("c", deletionTimeout)), pods(nil, "a b c"))}
		s.expect("the loss goes first", "2/2/3 allows 0, lists c")
		s.aSecondLater()
		s.expect("then the read", "read Pod c")
		s.justReadEvicted()
		return s
	}
	s := start()
	s.pods[2] = pt.Pod(nil, "c", pt.Deleting)
	s.expect("the watch was behind", "2/2/3 allows 0")

	s = start()
	unwritten := s.budget
	s.expect("the pod is still there", "3/2/3 allows 1, NotDeleted c")
	s.budget = unwritten
	s.expect("a failed write needs no new read", "3/2/3 allows 1, NotDeleted c")
	s.budget = pt.With(s.budget.DeepCopy(), evicting("c", 0))
	s.expect("it is evicted again", "2/2/3 allows 0, lists c")
}

func TestRecheck(t *testing.T) {
	b := budget(evicting("a", time.Minute))
	if p, expired := awaitExpiry(b, pt.Now()); expired || !p.WakeAt.Equal(pt.Now().Add(time.Minute)) {
		t.Errorf("expired: %t, wakes at %v", expired, p.WakeAt)
	}
	if p, expired := awaitExpiry(b, pt.Now().Add(time.Minute)); !expired || !p.WakeAt.IsZero() {
		t.Errorf("expired: %t, wakes at %v", expired, p.WakeAt)
	}
}

func TestOwnerThatIsReadThroughItsScale(t *testing.T) {
	owned := ownedBy(customOwner("app"))
	s := &story{t: t, observed: observe(budget(maxUnavailable("2"), storing(counts{healthy: 4, desired: 2, expected: 4})), pods(nil, "a b c d", owned))}
	lose := func(i int) { s.pods[i] = pt.Pod(nil, s.pods[i].Name, owned, pt.Unready) }
	s.expect("a takeover writes nothing", "asks app")
	lose(0)
	s.expect("a loss does not wait for the first answer", "3/2/4 allows 1, asks app")
	s.answer(scaleOf("app", 3))
	s.expect("the answer", "3/1/3 allows 2")
	s.now = s.last.WakeAt
	lose(1)
	s.expect("nor does it wait for a poll", "2/1/3 allows 1, asks app")
	for i, answer := range []plan.Answer{{Err: errors.New("no scale")}, scaleOf("namesake", 3), scaleOf("app", -1)} {
		s.answer(answer)
		s.expect("a bad answer", "2/1/3 allows 0, SyncFailed, CalculateExpectedPodCountFailed")
		if delay := s.last.WakeAt.Sub(s.now); delay != firstRetry<<i {
			t.Errorf("retry %d comes after %v", i, delay)
		}
		s.now = s.last.WakeAt
		s.expect("the retry", "asks app, CalculateExpectedPodCountFailed")
	}
	s.answer(scaleOf("app", 3))
	s.expect("it is mended", "2/1/3 allows 1")
}

func TestManyOwnersWithoutAScaleCostOneRead(t *testing.T) {
	var all []*slim.Pod
	for i := range 1000 {
		all = append(all, pt.Pod(nil, fmt.Sprint(i), ownedBy(customOwner(fmt.Sprint(i)))))
	}
	o := observe(budget(maxUnavailable("1")), all)
	first, remembered := decide(o, memory{})
	o.feedback.Answers = map[plan.Question]plan.Answer{first.Questions[0]: {Err: errors.New("no scale")}}
	failed, remembered := decide(o, remembered)
	o.feedback, o.now = plan.Feedback{}, failed.WakeAt
	if retry, _ := decide(o, remembered); len(first.Questions) != plan.MaxListed || len(retry.Questions) != 1 {
		t.Errorf("%d questions at first, and %d in a retry", len(first.Questions), len(retry.Questions))
	}
}

func TestPodsOfTwoBudgetsAreWarned(t *testing.T) {
	o := observe(budget(minAvailable("1"), storing(counts{healthy: 2, desired: 1, expected: 2})), append(pods(nil, "a"), pt.Pod(nil, "b", pt.Labelled("tier", "front"))))
	o.budgetsOf = func(pod *slim.Pod) []string { return strings.Fields("web " + pod.Labels.Get("tier")) }
	if p, _ := decide(o, memory{}); describe(p) != "MultiplePodDisruptionBudgets b" {
		t.Error(describe(p))
	}
}

func TestStaleCondition(t *testing.T) {
	targeted := func(ago time.Duration, options ...func(*corev1.Pod)) *slim.PodDisruption {
		return slim.DisruptionOf(pt.With(&corev1.Pod{ObjectMeta: pt.Meta("a"), Status: corev1.PodStatus{Conditions: []corev1.PodCondition{
			{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "PreemptionByScheduler", LastTransitionTime: pt.Ago(ago)},
		}}}, options...))
	}
	for name, change := range map[string]func(*corev1.Pod){
		"being deleted": pt.Deleting,
		"terminal":      func(pod *corev1.Pod) { pod.Status.Phase = corev1.PodFailed },
		"false":         func(pod *corev1.Pod) { pod.Status.Conditions[0].Status = corev1.ConditionFalse },
		"the kubelet's": func(pod *corev1.Pod) { pod.Status.Conditions[0].Reason = corev1.PodReasonTerminationByKubelet },
	} {
		if mayGoStale(targeted(time.Hour, change)) {
			t.Errorf("%s: the condition goes stale", name)
		}
	}
	if p := decideStaleCondition(targeted(119*time.Second), pt.Now()); len(p.Writes) > 0 || !p.WakeAt.Equal(pt.Now().Add(time.Second)) {
		t.Errorf("a young condition gets %v, and wakes at %v", p.Writes, p.WakeAt)
	}
	stale := targeted(2 * time.Minute)
	body, err := decideStaleCondition(stale, pt.Now()).Writes[0].PatchBody()
	const want = `{"metadata":{"uid":"uid-a","resourceVersion":"1"},"status":{"conditions":[{"type":"DisruptionTarget","status":"False",` +
		`"reason":null,"message":null,"lastTransitionTime":"2030-06-15T12:00:00Z","observedGeneration":1}]}}`
	if !mayGoStale(stale) || err != nil || string(body) != want {
		t.Errorf("got %s, %v", body, err)
	}
}
