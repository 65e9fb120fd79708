package job

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestScaling(t *testing.T) {
	runCases(t, map[string]planCase{
		"a new Job starts":               {job: newJob(completions(5), parallelism(2), unstarted), writes: lines{create, create}, status: "start=now"},
		"no more pods than are left":     {job: newJob(completions(5), parallelism(3), countedSuccesses(4)), writes: lines{create}, status: "succeeded=4"},
		"parallelism 0 runs nothing":     {job: newJob(completions(5), parallelism(0))},
		"a huge Job takes bounded steps": {job: newJob(completions(math.MaxInt32), parallelism(math.MaxInt32)), writes: slices.Repeat(lines{create}, plan.MaxListed)},
		"a success is replaced before it is stored": {
			job: newJob(completions(2)), pods: podList{pod("a", succeeded)}, writes: lines{create}, status: "successes=[a]",
		},
		"a work queue neither grows nor shrinks after a success": {
			job: newJob(workQueue, countedSuccesses(1)), pods: podList{pod("a"), pod("b")}, status: "active=2 succeeded=1",
		},
		"the least useful pods lose their finalizer first": {
			job:    newJob(completions(9)),
			pods:   podList{pod("old"), pod("unready", plantest.Unready), pod("young", plantest.ReadyFor(time.Minute))},
			writes: lines{removesFinalizer("unready"), removesFinalizer("young")}, status: "active=3 unready=1",
		},
		"and are then deleted, whatever they have done since": {
			job: newJob(completions(9)), pods: podList{pod("a", noFinalizer), pod("b", plantest.Unready)},
			writes: lines{"delete Pod a"}, reasons: reasonCodes{rules.ScaleDown}, status: "active=2 unready=1",
		},
		"a pod that is wanted again gets its finalizer back": {
			job: newJob(), pods: podList{pod("a", noFinalizer)}, writes: lines{"patch Pod a: +finalizer"}, status: "active=1",
		},
		"a dismissed pod is no failure and delays nothing": {
			job: newJob(backoffLimit(0)), pods: podList{pod("a", noFinalizer, exitedWith(143, justNow), plantest.Deleting)}, writes: lines{create},
		},
		"a terminating pod keeps its place if replacement waits": {
			job: newJob(completions(2), parallelism(2), waitsToReplace), pods: podList{pod("a", plantest.Deleting)}, writes: lines{create}, status: "terminating=1",
		},
		"adoption comes before creation": {
			job: newJob(completions(2), parallelism(2)), pods: podList{plantest.Pod(nil, "a")}, writes: lines{"patch Pod a: adopt +finalizer"},
		},
		"a relabelled pod is released and replaced": {
			job: newJob(), pods: podList{pod("a", plantest.Labelled("app", "other"))}, writes: lines{"patch Pod a: release -finalizer", create},
		},
		"a Job that is being deleted frees its pods and creates none": {
			job: newJob(completions(9), parallelism(9), beingDeleted), pods: podList{pod("a"), pod("b", plantest.Labelled("app", "other")), pod("c", noFinalizer)},
			writes: lines{removesFinalizer("a"), removesFinalizer("b")}, status: "active=3",
		},
		"another controller's Job is left alone": {job: newJob(completions(2), parallelism(2), managedByOther), pods: podList{pod("a", succeeded)}},
	})
}

func TestCounting(t *testing.T) {
	runCases(t, map[string]planCase{
		"finished pods are listed, and keep their finalizers": {
			job: newJob(completions(9), parallelism(0)), pods: podList{pod("a", succeeded), pod("b", failed)}, status: "successes=[a] failures=[b]",
		},
		"listed pods lose their finalizers, and stay listed": {
			job: newJob(completions(9), parallelism(0), listedSuccess("a"), listedFailure("b")), pods: podList{pod("a", succeeded), pod("b", failed)},
			writes: lines{removesFinalizer("a"), removesFinalizer("b")}, status: "successes=[a] failures=[b]",
		},
		"listed pods that are freed or gone are counted": {
			job: newJob(completions(9), parallelism(0), countedSuccesses(1), countedFailures(1), listedSuccess("freed"), listedFailure("gone")), pods: podList{pod("freed", succeeded, noFinalizer)},
			status: "succeeded=2 failed=2",
		},
		"counted pods are not counted again": {
			job: newJob(completions(9), parallelism(0), countedSuccesses(1)), pods: podList{pod("a", succeeded, noFinalizer)}, status: "succeeded=1",
		},
		"a deleted pod has failed": {
			job: newJob(completions(9), parallelism(0)), pods: podList{pod("a", plantest.Deleting)}, status: "terminating=1 failures=[a]",
		},
		"even if it then exits with 0": {
			job: newJob(completions(9), parallelism(0), listedFailure("a")), pods: podList{pod("a", plantest.Deleting, succeeded)},
			writes: lines{removesFinalizer("a")}, status: "failures=[a]",
		},
		"a listed pod that lost its owner stays listed through its adoption": {
			job: newJob(completions(9), parallelism(0), listedSuccess("a")), pods: podList{plantest.Pod(nil, "a", succeeded, withFinalizer)},
			writes: lines{"patch Pod a: adopt +finalizer"}, status: "successes=[a]",
		},
		"an ignored failure is freed uncounted": {
			job: newJob(completions(9), parallelism(0), onExit("Ignore", 1), backoffLimit(0)), pods: podList{pod("a", failed)}, writes: lines{removesFinalizer("a")},
		},
		"a hand-edited counter does not overflow": {
			job:    newJob(completions(9), parallelism(0), countedFailures(math.MaxInt32), listedFailure("a"), backoffLimit(math.MaxInt32)),
			status: "failed=2147483647 FailureTarget=BackoffLimitExceeded Failed=BackoffLimitExceeded",
		},
	})
}

func TestUncountedListsAreBounded(t *testing.T) {
	c := planCase{job: newJob(completions(maxListed + 1))}
	for i := range maxListed + 1 {
		c.pods = append(c.pods, pod(fmt.Sprint(i), succeeded))
	}
	p, _ := c.decide()
	status := statusAfter(c.job, p)
	if listed := len(status.UncountedTerminatedPods.Succeeded); listed != maxListed || len(p.Writes) > 0 || conditionTrue(&status, batchv1.JobComplete) {
		t.Errorf("%d pods are listed, with writes %v and conditions %v", listed, p.Writes, status.Conditions)
	}
}

func TestBackoff(t *testing.T) {
	failedAgo := func(name string, seconds int) podList {
		return podList{pod(name, exitedWith(1, time.Duration(seconds)*time.Second), noFinalizer)}
	}
	successAgo := func(seconds int) podList {
		return podList{pod("ok", exitedWith(0, time.Duration(seconds)*time.Second), noFinalizer)}
	}
	var many podList
	for i := range 100 {
		many = append(many, failedAgo(fmt.Sprint(i), 0)...)
	}
	_, sawOne := planCase{job: newJob(), pods: failedAgo("a", 3)}.decide()
	runCases(t, map[string]planCase{
		"10 s after one failure":          {job: newJob(), pods: failedAgo("a", 3), wakeIn: 7 * time.Second},
		"then the pod is replaced":        {job: newJob(), pods: failedAgo("a", 10), writes: lines{create}},
		"20 s after two, with no memory":  {job: newJob(), pods: slices.Concat(failedAgo("a", 11), failedAgo("b", 1)), wakeIn: 19 * time.Second},
		"10 minutes at most":              {job: newJob(), pods: many, wakeIn: 10 * time.Minute},
		"a later success ends it":         {job: newJob(completions(2)), pods: slices.Concat(failedAgo("a", 3), successAgo(2)), writes: lines{create}},
		"one in the same second does not": {job: newJob(completions(2)), pods: slices.Concat(failedAgo("a", 3), successAgo(3)), wakeIn: 7 * time.Second},
		"a deleted pod is remembered":     {job: newJob(), memory: sawOne, pods: failedAgo("b", 1), wakeIn: 19 * time.Second},
		"a pod seen twice failed once":    {job: newJob(), memory: sawOne, pods: failedAgo("a", 3), wakeIn: 7 * time.Second},
		"ignored failures delay too": {
			job: newJob(onExit("Ignore", 1)), pods: podList{pod("a", exitedWith(1, justNow))}, writes: lines{removesFinalizer("a")}, wakeIn: 10 * time.Second,
		},
		"the other pods are still reported": {
			job: newJob(completions(3), parallelism(3)), pods: podList{pod("a", exitedWith(1, justNow)), pod("b"), pod("c")}, status: "active=2 failures=[a]", wakeIn: 10 * time.Second,
		},
	})
}

func TestSuspension(t *testing.T) {
	refused := plan.Feedback{Failures: []plan.Failure{{
		Verb: plan.UpdateStatus, Kind: object.Job, Err: apierrors.NewInvalid(schema.GroupKind{Kind: "Job"}, "job", nil),
	}}}
	resumed := newJob(stored(batchv1.JobSuspended), deadlineSeconds(60))
	_, sawSuspension := planCase{job: newJob(suspend), pods: podList{pod("a")}}.decide()
	_, sawRefusal := planCase{job: resumed, feedback: refused}.decide()
	runCases(t, map[string]planCase{
		"a Job created suspended does not start": {job: newJob(suspend, unstarted), status: "start=none Suspended=JobSuspended"},
		"suspension dismisses the pods, and stops the deadline": {
			job: newJob(suspend, deadlineSeconds(60)), pods: podList{pod("a")}, writes: lines{removesFinalizer("a")}, status: "active=1",
		},
		"the condition does not come with the deletions": {
			job: newJob(suspend), minor: 36, pods: podList{pod("a", noFinalizer)},
			writes: lines{"delete Pod a"}, reasons: reasonCodes{rules.Suspended}, status: "active=1",
		},
		"nor while a create may yet land": {job: newJob(suspend), feedback: plan.Feedback{Reserved: []string{""}}},
		"but once no pod is active": {
			job: newJob(suspend), pods: podList{pod("a", noFinalizer, plantest.Deleting)}, status: "terminating=1 Suspended=JobSuspended",
		},
		"resuming before then restarts the deadline too": {
			job: newJob(deadlineSeconds(60)), memory: sawSuspension, pods: podList{pod("a")},
			status: "active=1 Suspended=JobResumed", wakeIn: time.Minute,
		},
		"from 1.36 it clears startTime": {job: newJob(suspend), minor: 36, status: "start=none Suspended=JobSuspended"},
		"resuming restarts the deadline": {
			job: resumed, writes: lines{create}, status: "start=now Suspended=JobResumed", wakeIn: time.Minute,
		},
		"also if the server refuses a new startTime": {
			job: resumed, feedback: refused, writes: lines{create}, status: "Suspended=JobResumed", wakeIn: time.Minute,
		},
		"which is not tried twice": {
			job: resumed, memory: sawRefusal, writes: lines{create}, status: "Suspended=JobResumed", wakeIn: time.Minute,
		},
	})
}

func TestSettledJobIsNotWritten(t *testing.T) {
	job := newJob()
	// This server drops status.terminating.
	job.Status.Active, job.Status.Ready, job.Status.Terminating = 1, new(int32(1)), nil
	if p, _ := (planCase{job: job, pods: podList{pod("a")}}).decide(); p.Status != nil || len(p.Writes) > 0 {
		t.Errorf("planned %v and %v", p.Status, p.Writes)
	}
}

func TestOnlyResultsThatNobodyAwaitsAreBatched(t *testing.T) {
	for name, c := range map[string]struct {
		pods   podList
		urgent bool
	}{
		"a ready pod":      {podList{pod("a")}, false},
		"all pods ready":   {podList{pod("a"), pod("b")}, true},
		"a success":        {podList{pod("a", succeeded)}, false},
		"a failure":        {podList{pod("a", failed)}, true},
		"the last success": {podList{pod("a", succeeded), pod("b", succeeded)}, true},
	} {
		t.Run(name, func(t *testing.T) {
			if p, _ := (planCase{job: newJob(completions(2), parallelism(2)), pods: c.pods}).decide(); p.Status == nil || (p.Urgency == plan.Urgent) != c.urgent {
				t.Errorf("status write %v, urgency %d", p.Status, p.Urgency)
			}
		})
	}
}

func TestFinalizerOfRunningPodChangesOnlyAsObserved(t *testing.T) {
	for name, c := range map[string]planCase{
		"dismissal": {job: newJob(parallelism(0)), pods: podList{pod("a")}},
		"return":    {job: newJob(), pods: podList{pod("a", noFinalizer)}},
		"adoption":  {job: newJob(), pods: podList{plantest.Pod(nil, "a", plantest.In(corev1.PodPending))}},
	} {
		t.Run(name, func(t *testing.T) {
			if p, _ := c.decide(); len(p.Writes) != 1 || !p.Writes[0].IfUnchanged {
				t.Errorf("want one write with a version precondition, got %+v", p.Writes)
			}
		})
	}
}

func TestWarnsOfWhatIsNotActedOn(t *testing.T) {
	for reason, c := range map[string]struct {
		option  jobOption
		creates int
	}{
		"SchedulingIgnored":     {func(job *batchv1.Job) { job.Spec.Scheduling = &batchv1.JobSchedulingConfiguration{} }, 1},
		"UnknownCompletionMode": {func(job *batchv1.Job) { job.Spec.CompletionMode = new(batchv1.CompletionMode("Future")) }, 0},
	} {
		t.Run(reason, func(t *testing.T) {
			p, _ := planCase{job: newJob(c.option)}.decide()
			if len(p.Notices) != 1 || p.Notices[0].Reason != reason || p.Notices[0].Type != corev1.EventTypeWarning || len(p.Writes) != c.creates {
				t.Errorf("notices %v, writes %v", p.Notices, p.Writes)
			}
		})
	}
}

func TestRefusedIndexesMakeWayForLaterOnes(t *testing.T) {
	o := planCase{job: newJob(completions(1000), parallelism(1000), byIndex)}
	o.feedback = plantest.RefusedCreates(plan.MaxListed)
	if p, _ := o.decide(); len(p.Writes) != 2*plan.MaxListed {
		t.Errorf("got %d creates, want the refused ones and as many more", len(p.Writes))
	}
}
