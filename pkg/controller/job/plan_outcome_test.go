package job

import (
	"math"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestOutcome(t *testing.T) {
	failing, succeeding := stored(batchv1.JobFailureTarget), stored(batchv1.JobSuccessCriteriaMet)
	runCases(t, map[string]planCase{
		"the last success is stored with the first stage": {
			job: newJob(), pods: podList{pod("a", succeeded)}, status: "successes=[a] SuccessCriteriaMet=CompletionsReached",
		},
		"the second stage comes with the last count": {
			job: newJob(succeeding, listedSuccess("a")), pods: podList{pod("a", succeeded, noFinalizer)},
			status: "succeeded=1 SuccessCriteriaMet=Stored Complete=Stored",
		},
		"but not while a create may yet land": {
			job: newJob(succeeding), feedback: plan.Feedback{Reserved: []string{""}}, status: "SuccessCriteriaMet=Stored",
		},
		"nor while a pod terminates": {
			job: newJob(failing), pods: podList{pod("a", plantest.Deleting, noFinalizer)}, status: "terminating=1 FailureTarget=Stored",
		},
		"a suspended Job with nothing to do gets a startTime": {
			job:    newJob(completions(0), suspend, unstarted),
			status: "start=now Suspended=JobSuspended SuccessCriteriaMet=CompletionsReached Complete=CompletionsReached",
		},
		"failures may reach backoffLimit": {job: newJob(backoffLimit(1), countedFailures(1)), writes: lines{create}, status: "failed=1"},
		"one more fails the Job, and no pod is touched until that is stored": {
			job: newJob(completions(3), parallelism(3), backoffLimit(1), countedFailures(1)), pods: podList{pod("a", failed), pod("b")},
			status: "active=1 failed=1 failures=[a] FailureTarget=BackoffLimitExceeded",
		},
		"then the others are deleted with their finalizers": {
			job: newJob(completions(3), parallelism(3), failing), pods: podList{pod("b")},
			writes: lines{"delete Pod b"}, reasons: reasonCodes{rules.Finished}, status: "active=1 FailureTarget=Stored",
		},
		"and count as failed, even if replacement waits": {
			job: newJob(completions(3), parallelism(3), failing, waitsToReplace), pods: podList{pod("b", plantest.Deleting)}, status: "terminating=1 failures=[b] FailureTarget=Stored",
		},
		"pods that a success cuts short do not count": {
			job: newJob(completions(3), parallelism(3), succeeding), pods: podList{pod("a"), pod("b", plantest.Deleting)},
			writes: lines{removesFinalizer("a"), removesFinalizer("b")}, status: "active=1 terminating=1 SuccessCriteriaMet=Stored",
		},
		"and are deleted once they have no finalizer": {
			job: newJob(completions(3), parallelism(3), succeeding), pods: podList{pod("a", noFinalizer)},
			writes: lines{"delete Pod a"}, reasons: reasonCodes{rules.Finished}, status: "active=1 SuccessCriteriaMet=Stored",
		},
		"restarts add up to backoffLimit": {
			job: newJob(completions(2), parallelism(2), onFailure, backoffLimit(3)), pods: podList{pod("a", restarted(1)), pod("b", restarted(2))},
			status: "active=2 FailureTarget=BackoffLimitExceeded",
		},
		"a backoffLimit of 0 needs a restart": {job: newJob(onFailure, backoffLimit(0)), pods: podList{pod("a")}, status: "active=1"},
		"the deadline sets a timer":           {job: newJob(parallelism(0), deadlineSeconds(3601)), wakeIn: time.Second},
		"a huge deadline does not overflow":   {job: newJob(parallelism(0), deadlineSeconds(math.MaxInt64))},
		"a success at the deadline is too late": {
			job: newJob(deadlineSeconds(3600)), pods: podList{pod("a", exitedWith(0, justNow))}, status: "successes=[a] FailureTarget=DeadlineExceeded",
		},
		"unless the success is stored": {
			job: newJob(deadlineSeconds(3600), succeeding), status: "SuccessCriteriaMet=Stored Complete=Stored",
		},
		"FailJob beats backoffLimit": {
			job: newJob(onExit("FailJob", 1), backoffLimit(0)), pods: podList{pod("a", failed)}, status: "failures=[a] FailureTarget=PodFailurePolicy",
		},
		"FailJob spares a pod that we dismissed": {
			job: newJob(parallelism(0), onExit("FailJob", 143)), pods: podList{pod("a", noFinalizer, exitedWith(143, justNow), plantest.Deleting)},
		},
	})
}

func TestOutcomeDoesNotDependOnWhenWeLook(t *testing.T) {
	const early, later, late = 50 * time.Minute, 40 * time.Minute, 10 * time.Minute
	halfHour, anyIndex := deadlineSeconds(1800), successRules(batchv1.SuccessPolicyRule{SucceededCount: new(int32(1))})
	first := func(code int32, ago time.Duration) *slim.Pod { return pod("a", atIndex("0"), exitedWith(code, ago)) }
	second := func(code int32, ago time.Duration) *slim.Pod { return pod("b", atIndex("1"), exitedWith(code, ago)) }
	undated := func(pod *corev1.Pod) { pod.Status = corev1.PodStatus{Phase: corev1.PodSucceeded} }
	for name, c := range map[string]struct {
		job  *batchv1.Job
		pods podList
		want string
	}{
		"a success in time":            {newJob(halfHour), podList{first(0, early)}, "CompletionsReached"},
		"a success with no time":       {newJob(halfHour), podList{pod("a", undated)}, "DeadlineExceeded"},
		"one of two is late":           {newJob(completions(2), parallelism(2), halfHour), podList{first(0, early), second(0, late)}, "DeadlineExceeded"},
		"a work queue drained late":    {newJob(parallelism(2), workQueue, halfHour), podList{first(0, early), second(1, late)}, "DeadlineExceeded"},
		"a success rule met in time":   {newJob(completions(2), parallelism(2), byIndex, anyIndex, halfHour), podList{first(0, early), pod("b", atIndex("1"))}, "SuccessPolicy"},
		"a success rule met late":      {newJob(completions(2), parallelism(2), byIndex, anyIndex, halfHour), podList{first(0, late)}, "DeadlineExceeded"},
		"a success rule, then a loss":  {newJob(completions(2), parallelism(2), byIndex, anyIndex, backoffLimit(0)), podList{first(0, early), second(1, later)}, "SuccessPolicy"},
		"a loss, then a success rule":  {newJob(completions(2), parallelism(2), byIndex, anyIndex, backoffLimit(0)), podList{first(0, later), second(1, early)}, "BackoffLimitExceeded"},
		"both in one second":           {newJob(completions(2), parallelism(2), byIndex, anyIndex, backoffLimit(0)), podList{first(0, early), second(1, early)}, "BackoffLimitExceeded"},
		"a failure in time":            {newJob(backoffLimit(0), halfHour), podList{first(1, early)}, "BackoffLimitExceeded"},
		"a late failure":               {newJob(backoffLimit(0), halfHour), podList{first(1, late)}, "DeadlineExceeded"},
		"a late FailJob":               {newJob(onExit("FailJob", 1), halfHour), podList{first(1, late)}, "DeadlineExceeded"},
		"a late deletion":              {newJob(backoffLimit(0), halfHour), podList{pod("a", plantest.Deleting)}, "DeadlineExceeded"},
		"an index that failed in time": {newJob(perIndex(0), halfHour), podList{first(1, early)}, "FailedIndexes"},
		"a node's clock is ahead":      {newJob(deadlineSeconds(3660)), podList{first(0, -time.Hour)}, "CompletionsReached"},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := planCase{job: c.job, pods: c.pods}.decide()
			if got, _ := storedOutcome(&batchv1.Job{Status: statusAfter(c.job, p)}); got.reason != c.want {
				t.Errorf("the reason is %q, want %q", got.reason, c.want)
			}
		})
	}
}

func TestCompletionNeverPrecedesStart(t *testing.T) {
	job := newJob(completions(0))
	job.Status.StartTime = new(plantest.Ago(-time.Minute))
	p, _ := planCase{job: job}.decide()
	if status := statusAfter(job, p); !status.CompletionTime.Equal(status.StartTime) {
		t.Errorf("completionTime is %v, and startTime %v", status.CompletionTime, status.StartTime)
	}
}

func TestFailurePolicyRules(t *testing.T) {
	type (
		policy = []batchv1.PodFailurePolicyRule
		codes  = batchv1.PodFailurePolicyOnExitCodesRequirement
		when   = []batchv1.PodFailurePolicyOnPodConditionsPattern
	)
	ended := func(name string, code int32) corev1.ContainerStatus {
		return corev1.ContainerStatus{Name: name, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code}}}
	}
	culprit := pod("a", failed, func(pod *corev1.Pod) {
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{ended("fine", 0), ended("main", 1)}
		pod.Status.InitContainerStatuses = []corev1.ContainerStatus{ended("init", 2)}
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}}
	})
	one := &codes{Operator: "In", Values: []int32{1}}
	for name, c := range map[string]struct {
		rules policy
		want  string
	}{
		"the first match wins": {
			policy{{Action: "Count", OnExitCodes: one}, {Action: "FailJob", OnExitCodes: one}},
			"Container main for pod test/a failed with exit code 1 matching Count rule at index 0",
		},
		"an unknown action is skipped": {
			policy{{Action: "Future", OnExitCodes: one}, {Action: "FailJob", OnExitCodes: one}},
			"Container main for pod test/a failed with exit code 1 matching FailJob rule at index 1",
		},
		"NotIn passes over code 0, and reaches init containers": {
			policy{{Action: "FailJob", OnExitCodes: &codes{Operator: "NotIn", Values: []int32{1}}}},
			"Container init for pod test/a failed with exit code 2 matching FailJob rule at index 0",
		},
		"another container's code": {policy{{Action: "FailJob", OnExitCodes: &codes{ContainerName: new("init"), Operator: "In", Values: []int32{1}}}}, ""},
		"a condition": {
			policy{{Action: "FailJob", OnPodConditions: when{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}}}},
			"Pod test/a has condition DisruptionTarget matching FailJob rule at index 0",
		},
		"a condition with another status": {policy{{Action: "FailJob", OnPodConditions: when{{Type: corev1.DisruptionTarget, Status: corev1.ConditionFalse}}}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			job := newJob()
			job.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: c.rules}
			if got := applyFailurePolicy(job, culprit).message; got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestSuccessPolicyRules(t *testing.T) {
	type rule = batchv1.SuccessPolicyRule
	for name, c := range map[string]struct {
		rule rule
		met  bool
	}{
		"all listed indexes":           {rule{SucceededIndexes: new("1,3")}, true},
		"not all listed indexes":       {rule{SucceededIndexes: new("1-3")}, false},
		"enough listed indexes":        {rule{SucceededIndexes: new("1-3"), SucceededCount: new(int32(2))}, true},
		"too few listed indexes":       {rule{SucceededIndexes: new("0-2"), SucceededCount: new(int32(2))}, false},
		"enough of any":                {rule{SucceededCount: new(int32(2))}, true},
		"too few of any":               {rule{SucceededCount: new(int32(3))}, false},
		"only indexes that were cut":   {rule{SucceededIndexes: new("7-9")}, false},
		"a count of 0 still needs one": {rule{SucceededIndexes: new("0"), SucceededCount: new(int32(0))}, false},
	} {
		t.Run(name, func(t *testing.T) {
			job := newJob(completions(5), parallelism(0), byIndex, completedIndexes("1,3"), successRules(c.rule))
			p, _ := planCase{job: job}.decide()
			if status := statusAfter(job, p); conditionTrue(&status, batchv1.JobSuccessCriteriaMet) != c.met {
				t.Errorf("status is %s", summary(status))
			}
		})
	}
}
