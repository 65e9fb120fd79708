package job

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestIndexes(t *testing.T) {
	runCases(t, map[string]planCase{
		"the lowest idle indexes start": {
			job: newJob(completions(9), parallelism(3), byIndex, completedIndexes("0,3")), pods: podList{pod("a", atIndex("1"))},
			writes: lines{createFor(2), createFor(4)}, status: "active=1 succeeded=2 completedIndexes={0,3}",
		},
		"a huge Job costs no more": {
			job:    newJob(completions(math.MaxInt32), parallelism(2), byIndex, completedIndexes("0-2147483645")),
			writes: lines{createFor(math.MaxInt32 - 1)}, status: "succeeded=2147483646 completedIndexes={0-2147483645}",
		},
		"a success goes into the set, and keeps its finalizer": {
			job: newJob(completions(9), parallelism(0), byIndex), pods: podList{pod("a", atIndex("4"), succeeded)}, status: "succeeded=1 completedIndexes={4}",
		},
		"until the set is stored": {
			job: newJob(completions(9), parallelism(0), byIndex, completedIndexes("4")), pods: podList{pod("a", atIndex("4"), succeeded)},
			writes: lines{removesFinalizer("a")}, status: "succeeded=1 completedIndexes={4}",
		},
		"finished pods with a bad index are freed uncounted": {
			job: newJob(completions(2), parallelism(0), byIndex), pods: podList{pod("a", succeeded), pod("b", atIndex("x"), failed), pod("c", atIndex("2"), succeeded)},
			writes: lines{removesFinalizer("a"), removesFinalizer("b"), removesFinalizer("c")},
		},
		"pods with a bad, duplicate or decided index go before any is created": {
			job:    newJob(completions(9), parallelism(9), byIndex, completedIndexes("1")),
			pods:   podList{pod("a", atIndex("0")), pod("b", atIndex("0"), plantest.Unready), pod("c", atIndex("1")), pod("d", atIndex("-1"))},
			writes: lines{removesFinalizer("b"), removesFinalizer("d"), removesFinalizer("c")}, status: "active=4 unready=1 succeeded=1 completedIndexes={1}",
		},
		"each of them is deleted for its own reason": {
			job:    newJob(completions(9), parallelism(9), byIndex, completedIndexes("1")),
			pods:   podList{pod("a", atIndex("0")), pod("b", atIndex("0"), noFinalizer, plantest.Unready), pod("c", atIndex("1"), noFinalizer), pod("d", atIndex("-1"), noFinalizer)},
			writes: lines{"delete Pod b", "delete Pod d", "delete Pod c"}, reasons: reasonCodes{rules.Duplicate, rules.ScaleDown, rules.Finished},
			status: "active=4 unready=1 succeeded=1 completedIndexes={1}",
		},
		"a terminating pod keeps its index if replacement waits": {
			job: newJob(completions(9), parallelism(2), byIndex, waitsToReplace), pods: podList{pod("a", atIndex("0"), plantest.Deleting)}, writes: lines{createFor(1)}, status: "terminating=1",
		},
		"an unanswered create is settled before a lower index starts": {
			job: newJob(completions(9), parallelism(2), byIndex), feedback: plan.Feedback{Reserved: []string{"5"}}, writes: lines{createFor(5), createFor(0)},
		},
		"and takes a place even if it is no longer wanted": {
			job: newJob(completions(2), parallelism(2), byIndex), feedback: plan.Feedback{Reserved: []string{"5"}}, writes: lines{createFor(0)},
		},
		"an elastic Job forgets the indexes that it drops": {
			job:    newJob(completions(2), parallelism(2), byIndex, completedIndexes("1-3"), countedSuccesses(3), countedFailures(1)),
			writes: lines{createFor(0)}, status: "succeeded=1 failed=1 completedIndexes={1}",
		},
		"but the count falls only if the server lets it": {
			job:    newJob(completions(2), byIndex, completedIndexes("1-3"), countedSuccesses(3)),
			writes: lines{createFor(0)}, status: "succeeded=3 completedIndexes={1}",
		},
	})
}

func TestBackoffLimitPerIndex(t *testing.T) {
	maxFailed := func(job *batchv1.Job) { job.Spec.MaxFailedIndexes = new(int32(1)) }
	runCases(t, map[string]planCase{
		"a failed pod stays uncounted, and delays only its index": {
			job: newJob(completions(9), parallelism(2), perIndex(3)), pods: podList{pod("a", atIndex("0"), afterFailures("1"), exitedWith(1, justNow))},
			writes: lines{createFor(1)}, wakeIn: 20 * time.Second,
		},
		"it is counted once its replacement exists": {
			job: newJob(completions(9), perIndex(3)), pods: podList{pod("a", atIndex("0"), failed), pod("b", atIndex("0"), afterFailures("1"))},
			status: "active=1 failures=[a]",
		},
		"or has failed too": {
			job: newJob(completions(9), perIndex(3)), pods: podList{pod("a", atIndex("0"), afterFailures("1"), failed), pod("b", atIndex("0"), failed)},
			writes: lines{createFor(0)}, status: "failures=[b]",
		},
		"or the Job ends": {
			job: newJob(completions(9), perIndex(3), deadlineSeconds(1)), pods: podList{pod("a", atIndex("0"), failed)},
			status: "failures=[a] FailureTarget=DeadlineExceeded",
		},
		"an ignored failure stays too, and cannot fail its index": {
			job: newJob(completions(9), perIndex(0), onExit("Ignore", 1)), pods: podList{pod("a", atIndex("0"), failed)}, writes: lines{createFor(0)},
		},
		"an index fails beyond its limit": {
			job: newJob(completions(9), perIndex(1)), pods: podList{pod("a", atIndex("0"), afterFailures("1"), failed)},
			writes: lines{createFor(1)}, status: "failures=[a] failedIndexes={0}",
		},
		"or by a rule": {
			job: newJob(completions(9), parallelism(0), perIndex(5), onExit("FailIndex", 1)), pods: podList{pod("a", atIndex("0"), failed)}, status: "failures=[a] failedIndexes={0}",
		},
		"a success beats a failure beside it": {
			job: newJob(completions(9), parallelism(0), perIndex(0)), pods: podList{pod("a", atIndex("0"), failed), pod("b", atIndex("0"), succeeded)},
			status: "succeeded=1 failures=[a] completedIndexes={0}",
		},
		"but not a stored one": {
			job: newJob(completions(9), parallelism(0), perIndex(0), failedIndexes("0")), pods: podList{pod("b", atIndex("0"), succeeded)},
			writes: lines{removesFinalizer("b")}, status: "failedIndexes={0}",
		},
		"too many failed indexes fail the Job": {
			job:    newJob(completions(9), perIndex(0), maxFailed, failedIndexes("0,1")),
			status: "failedIndexes={0,1} FailureTarget=MaxFailedIndexesExceeded Failed=MaxFailedIndexesExceeded",
		},
		"so does one, once all are decided": {
			job:    newJob(completions(2), perIndex(0), maxFailed, failedIndexes("0"), completedIndexes("1")),
			status: "succeeded=1 completedIndexes={1} failedIndexes={0} FailureTarget=FailedIndexes Failed=FailedIndexes",
		},
	})
}

func TestReplacementInheritsFailureCounts(t *testing.T) {
	for name, c := range map[string]struct {
		pods podList
		want [2]string
	}{
		"first pod":       {nil, [2]string{"0", ""}},
		"counted failure": {podList{pod("a", atIndex("0"), afterFailures("2"), failed)}, [2]string{"3", ""}},
		"ignored failure": {podList{pod("a", atIndex("0"), afterFailures("2"), exitedWith(42, time.Hour))}, [2]string{"2", "1"}},
		"garbage":         {podList{pod("a", atIndex("0"), afterFailures("many"), failed)}, [2]string{"1", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := planCase{job: newJob(perIndex(5), onExit("Ignore", 42)), pods: c.pods}.decide()
			set := p.Writes[0].Body.GetAnnotations()
			if got := [2]string{set[batchv1.JobIndexFailureCountAnnotation], set[batchv1.JobIndexIgnoredFailureCountAnnotation]}; got != c.want {
				t.Errorf("counted and ignored are %q, want %q", got, c.want)
			}
		})
	}
}

func TestLongNameKeepsIndexInPodName(t *testing.T) {
	job := newJob(completions(100), byIndex)
	job.Name = strings.Repeat("n", 60)
	if got, want := newIndexedPod(job, 12, failure{}).GenerateName, strings.Repeat("n", 54)+"-12-"; got != want {
		t.Errorf("generateName is %q, want %q", got, want)
	}
}

func TestOwnIndexVariableIsKept(t *testing.T) {
	own := []corev1.Container{{Env: []corev1.EnvVar{{Name: indexVariable, Value: "mine"}}}}
	if diff := cmp.Diff(own, withIndexVariable(own)); diff != "" {
		t.Error(diff)
	}
}
