package job

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

type jobOption = func(*batchv1.Job)

// newJob returns a Job that started an hour ago. Its completions and parallelism are 1 unless options say otherwise.
func newJob(options ...jobOption) *batchv1.Job {
	job := &batchv1.Job{
		ObjectMeta: plantest.Meta("job"),
		Spec: batchv1.JobSpec{
			Completions: new(int32(1)), Parallelism: new(int32(1)), BackoffLimit: new(int32(6)),
			Selector: plantest.Selector(), Template: plantest.Template("v1"),
		},
		Status: batchv1.JobStatus{
			StartTime: new(plantest.Ago(time.Hour)), Ready: new(int32(0)), Terminating: new(int32(0)),
			UncountedTerminatedPods: &batchv1.UncountedTerminatedPods{},
		},
	}
	return plantest.With(job, options...)
}

func byIndex(job *batchv1.Job)        { job.Spec.CompletionMode = new(batchv1.IndexedCompletion) }
func workQueue(job *batchv1.Job)      { job.Spec.Completions = nil }
func suspend(job *batchv1.Job)        { job.Spec.Suspend = new(true) }
func unstarted(job *batchv1.Job)      { job.Status.StartTime = nil }
func beingDeleted(job *batchv1.Job)   { job.DeletionTimestamp = new(plantest.Ago(0)) }
func waitsToReplace(job *batchv1.Job) { job.Spec.PodReplacementPolicy = new(batchv1.Failed) }
func managedByOther(job *batchv1.Job) { job.Spec.ManagedBy = new("example.com/queue") }
func onFailure(job *batchv1.Job) {
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
}

func completions(n int32) jobOption  { return func(job *batchv1.Job) { job.Spec.Completions = &n } }
func parallelism(n int32) jobOption  { return func(job *batchv1.Job) { job.Spec.Parallelism = &n } }
func backoffLimit(n int32) jobOption { return func(job *batchv1.Job) { job.Spec.BackoffLimit = &n } }

func deadlineSeconds(n int64) jobOption {
	return func(job *batchv1.Job) { job.Spec.ActiveDeadlineSeconds = &n }
}

func perIndex(limit int32) jobOption {
	return func(job *batchv1.Job) {
		byIndex(job)
		job.Spec.BackoffLimitPerIndex, job.Spec.BackoffLimit = &limit, nil
	}
}

func onExit(action batchv1.PodFailurePolicyAction, codes ...int32) jobOption {
	return func(job *batchv1.Job) {
		job.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
			Action: action, OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{Operator: "In", Values: codes},
		}}}
	}
}

func successRules(rules ...batchv1.SuccessPolicyRule) jobOption {
	return func(job *batchv1.Job) { job.Spec.SuccessPolicy = &batchv1.SuccessPolicy{Rules: rules} }
}

func countedSuccesses(n int32) jobOption { return func(job *batchv1.Job) { job.Status.Succeeded = n } }
func countedFailures(n int32) jobOption  { return func(job *batchv1.Job) { job.Status.Failed = n } }

func listedSuccess(pod string) jobOption {
	return func(job *batchv1.Job) {
		job.Status.UncountedTerminatedPods.Succeeded = []types.UID{plantest.Meta(pod).UID}
	}
}

func listedFailure(pod string) jobOption {
	return func(job *batchv1.Job) {
		job.Status.UncountedTerminatedPods.Failed = []types.UID{plantest.Meta(pod).UID}
	}
}

func completedIndexes(list string) jobOption {
	return func(job *batchv1.Job) { job.Status.CompletedIndexes = list }
}

func failedIndexes(list string) jobOption {
	return func(job *batchv1.Job) { job.Status.FailedIndexes = &list }
}

func stored(kind batchv1.JobConditionType) jobOption {
	return func(job *batchv1.Job) {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{Type: kind, Status: corev1.ConditionTrue, Reason: "Stored"})
	}
}

// pod returns a ready pod of newJob's Job, with the finalizer.
func pod(name string, options ...plantest.PodOption) *slim.Pod {
	return plantest.Pod(newJob(), name, slices.Concat([]plantest.PodOption{withFinalizer}, options)...)
}

func withFinalizer(pod *corev1.Pod) { pod.Finalizers = []string{batchv1.JobTrackingFinalizer} }
func noFinalizer(pod *corev1.Pod)   { pod.Finalizers = nil }
func succeeded(pod *corev1.Pod)     { exitedWith(0, time.Hour)(pod) }
func failed(pod *corev1.Pod)        { exitedWith(1, time.Hour)(pod) }

const justNow time.Duration = 0

func exitedWith(code int32, ago time.Duration) plantest.PodOption {
	return func(pod *corev1.Pod) {
		plantest.In(corev1.PodFailed)(pod)
		if code == 0 {
			plantest.In(corev1.PodSucceeded)(pod)
		}
		ended := &corev1.ContainerStateTerminated{ExitCode: code, FinishedAt: plantest.Ago(ago)}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Terminated: ended}}}
	}
}

func restarted(n int32) plantest.PodOption {
	return func(pod *corev1.Pod) { pod.Status.ContainerStatuses = []corev1.ContainerStatus{{RestartCount: n}} }
}

func atIndex(index string) plantest.PodOption {
	return plantest.Annotated(batchv1.JobCompletionIndexAnnotation, index)
}

func afterFailures(n string) plantest.PodOption {
	return plantest.Annotated(batchv1.JobIndexFailureCountAnnotation, n)
}

type (
	podList     = []*slim.Pod
	lines       = []string
	reasonCodes = []plan.ReasonCode
)

const create = "create Pod job-*"

func createFor(index int) string         { return fmt.Sprintf("create Pod job-%d-* for %d", index, index) }
func removesFinalizer(pod string) string { return "patch Pod " + pod + ": -finalizer" }

// planCase is one pass, and what should come of it.
type planCase struct {
	job      *batchv1.Job
	pods     podList
	feedback plan.Feedback
	memory   memory
	minor    int

	writes lines
	// reasons has the reason of each delete among the writes.
	reasons reasonCodes
	// status is the summary of the status after the pass.
	status string
	wakeIn time.Duration
}

func (c planCase) decide() (plan.Plan, memory) {
	selector := rules.OrNothing(metav1.LabelSelectorAsSelector(c.job.Spec.Selector))
	return decide(observed{job: c.job, selector: selector, pods: c.pods, feedback: c.feedback, memory: c.memory, serverMinor: c.minor}, plantest.Now())
}

func runCases(t *testing.T, cases map[string]planCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			before := c.job.DeepCopy()
			p, _ := c.decide()
			if diff := cmp.Diff(c.writes, plantest.Writes(p)); diff != "" {
				t.Errorf("writes (-want +got):\n%s", diff)
			}
			if diff := cmp.Diff(c.reasons, deleteReasons(p)); diff != "" {
				t.Errorf("reasons (-want +got):\n%s", diff)
			}
			if got := summary(statusAfter(c.job, p)); got != c.status {
				t.Errorf("status is %q, want %q", got, c.status)
			}
			if got := max(p.WakeAt.Sub(plantest.Now()), 0); got != c.wakeIn {
				t.Errorf("wakes in %s, want %s", got, c.wakeIn)
			}
			if diff := cmp.Diff(before, c.job); diff != "" {
				t.Errorf("the cached Job was changed:\n%s", diff)
			}
		})
	}
}

func deleteReasons(p plan.Plan) (reasons reasonCodes) {
	for _, write := range p.Writes {
		if write.Verb == plan.Delete {
			reasons = append(reasons, write.Reason.Code)
		}
	}
	return reasons
}

func statusAfter(job *batchv1.Job, p plan.Plan) batchv1.JobStatus {
	if p.Status == nil {
		return job.Status
	}
	return p.Status.Body.(*batchv1.Job).Status
}

// summary leaves out what is zero, and the start an hour ago that newJob sets.
func summary(status batchv1.JobStatus) string {
	var words []string
	add := func(name string, value any) {
		if text := strings.ReplaceAll(fmt.Sprint(value), "uid-", ""); text != "" && text != "0" && text != "[]" {
			words = append(words, name+"="+text)
		}
	}
	add("active", status.Active)
	add("unready", status.Active-*status.Ready)
	add("terminating", ptr.Deref(status.Terminating, 0))
	add("succeeded", status.Succeeded)
	add("failed", status.Failed)
	add("successes", status.UncountedTerminatedPods.Succeeded)
	add("failures", status.UncountedTerminatedPods.Failed)
	add("completedIndexes", "{"+status.CompletedIndexes+"}")
	add("failedIndexes", "{"+ptr.Deref(status.FailedIndexes, "")+"}")
	words = slices.DeleteFunc(words, func(word string) bool { return strings.HasSuffix(word, "{}") })
	switch {
	case status.StartTime == nil:
		add("start", "none")
	case status.StartTime.Equal(&metav1.Time{Time: plantest.Now()}):
		add("start", "now")
	}
	for _, condition := range status.Conditions {
		add(string(condition.Type), condition.Reason)
	}
	return strings.Join(words, " ")
}
