package check

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

const revisionUID = "revision"

func observed(job *batchv1.Job, pods ...*corev1.Pod) *Observed {
	return &Observed{
		Job: func(string) (*slim.Job, bool) { return slim.NewJob(job), true },
		PodsOf: func(types.UID) (records []*slim.Pod) {
			for _, pod := range pods {
				records = append(records, slim.NewPod(pod))
			}
			return records
		},
	}
}

func running(changes ...func(*batchv1.Job)) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{
		Name: "j", CreationTimestamp: pt.Ago(time.Minute), OwnerReferences: []metav1.OwnerReference{{UID: revisionUID, Controller: new(true)}},
	}}
	for _, change := range changes {
		change(job)
	}
	return job
}

func ended(condition batchv1.JobConditionType, reason string) func(*batchv1.Job) {
	return func(job *batchv1.Job) {
		job.Status.Conditions = []batchv1.JobCondition{{Type: condition, Status: corev1.ConditionTrue, Reason: reason}}
	}
}

func pod(age time.Duration, phase corev1.PodPhase, states ...corev1.ContainerState) *corev1.Pod {
	p := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "p", CreationTimestamp: pt.Ago(age)}, Status: corev1.PodStatus{Phase: phase}}
	for _, state := range states {
		p.Status.ContainerStatuses = append(p.Status.ContainerStatuses, corev1.ContainerStatus{State: state})
	}
	return p
}

func exit(code int32, reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason, Message: message}}
}

func failedPod(states ...corev1.ContainerState) *corev1.Pod {
	return pod(time.Minute, corev1.PodFailed, states...)
}

func with(p *corev1.Pod, change func(*corev1.Pod)) *corev1.Pod {
	change(p)
	return p
}

func TestOnlyTheCheckItselfGivesAVerdict(t *testing.T) {
	outOfTries := running(ended(batchv1.JobFailed, batchv1.JobReasonBackoffLimitExceeded))
	byRule := running(ended(batchv1.JobFailed, batchv1.JobReasonPodFailurePolicy))
	noImage := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}
	sidecar := func(p *corev1.Pod) {
		p.Status.InitContainerStatuses = []corev1.ContainerStatus{{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}}
	}
	complete := ended(batchv1.JobComplete, "")
	deleted := func(p *corev1.Pod) { p.DeletionTimestamp = new(pt.Ago(0)) }
	preempted := func(p *corev1.Pod) {
		p.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}}
	}
	for name, test := range map[string]struct {
		observed *Observed
		verdict  Verdict
		cause    string
	}{
		"complete":                        {observed(running(complete)), Passed, ""},
		"another's Job":                   {observed(running(complete, func(j *batchv1.Job) { j.OwnerReferences = nil })), NoVerdict, "belongs to something else"},
		"a Job being deleted":             {observed(running(complete, func(j *batchv1.Job) { j.DeletionTimestamp = new(pt.Ago(0)) })), NoVerdict, "is being deleted"},
		"an exit code":                    {observed(outOfTries, failedPod(exit(0, "", ""), exit(3, "Error", " a\r\n b\xff"))), Failed, "pod p: Error, exit 3: a b?"},
		"one real try of two":             {observed(outOfTries, with(failedPod(exit(143, "Error", "")), deleted), failedPod(exit(1, "Error", ""))), Failed, "exit 1"},
		"the template's rule":             {observed(byRule, failedPod(exit(42, "Error", ""))), Failed, "exit 42"},
		"a rule that catches an eviction": {observed(byRule, with(failedPod(exit(137, "Error", "")), preempted)), NoVerdict, "was evicted"},
		"a rule that catches 75":          {observed(byRule, failedPod(exit(75, "Error", ""))), NoVerdict, "exit 75"},
		"the pod's deadline":              {observed(outOfTries, with(failedPod(exit(137, "Error", "")), func(p *corev1.Pod) { p.Status.Reason = "DeadlineExceeded" })), NoVerdict, "DeadlineExceeded"},
		"no image beside a sidecar":       {observed(running(), with(pod(time.Second, corev1.PodPending, noImage), sidecar)), NoVerdict, "ImagePullBackOff"},
		"a pod that does not stop":        {observed(running(), with(with(pod(time.Hour, corev1.PodRunning), preempted), deleted)), NoVerdict, "if its node is down, delete the Job"},
		"its own deadline":                {observed(running(ended(batchv1.JobFailed, batchv1.JobReasonDeadlineExceeded)), failedPod(exit(143, "Error", ""))), NoVerdict, "activeDeadlineSeconds"},
		"a deleted pod":                   {observed(outOfTries, with(failedPod(exit(143, "Error", "")), deleted)), NoVerdict, "was deleted"},
		"a preempted pod":                 {observed(outOfTries, with(failedPod(exit(137, "Error", "")), preempted)), NoVerdict, "was evicted"},
		"a rejected pod":                  {observed(outOfTries, with(failedPod(), func(p *corev1.Pod) { p.Status.Reason = "OutOfcpu" })), NoVerdict, "OutOfcpu"},
		"no such command":                 {observed(outOfTries, failedPod(exit(128, "StartError", "not found"))), NoVerdict, "StartError, exit 128: not found"},
		"a reboot":                        {observed(outOfTries, failedPod(exit(255, "Unknown", ""))), NoVerdict, "Unknown"},
		"no pod left":                     {observed(outOfTries), NoVerdict, "no pod is left"},
		"75 beside a failure":             {observed(outOfTries, failedPod(exit(1, "Error", ""), exit(75, "Error", ""))), NoVerdict, "exit 75"},
		"at work for long":                {observed(running(), pod(time.Hour, corev1.PodRunning)), NoVerdict, ""},
		"starting":                        {observed(running(), pod(time.Second, corev1.PodPending)), NoVerdict, ""},
		"starting for long":               {observed(running(), pod(time.Minute, corev1.PodPending)), NoVerdict, "has no running pod"},
		"no pod for long":                 {observed(running()), NoVerdict, "has no running pod"},
		"trying again after 75":           {observed(running(), failedPod(exit(75, "Error", "no data")), pod(time.Second, corev1.PodRunning)), NoVerdict, "no data; the Job tries again"},
	} {
		got := test.observed.Judge(Wish{Job: "j"}, revisionUID, pt.Now())
		if got.Verdict != test.verdict || !strings.Contains(got.Cause, test.cause) || (got.Cause == "") != (test.cause == "") {
			t.Errorf("%s: got %+v, want %q and a cause with %q", name, got, test.verdict, test.cause)
		}
	}
}

func TestJobNamesAreValidAndDistinct(t *testing.T) {
	names := sets.New[string]()
	workloads := []string{"web", strings.Repeat("a", 253), strings.Repeat("a", 252) + "b"}
	for length := range 63 {
		workloads = append(workloads, strings.Repeat("a", length+1)+"."+strings.Repeat("b", 70))
	}
	for _, workload := range workloads {
		for _, place := range []string{"2-1-1", fmt.Sprint(int64(math.MaxInt64), "-", int64(math.MaxInt64), "-101")} {
			for _, kind := range []string{"Deployment", "StatefulSet"} {
				name := JobName(workload, place, kind)
				if problems := append(validation.IsDNS1123Subdomain(name), validation.IsValidLabelValue(name+"-999")...); len(problems) > 0 || names.Has(name) {
					t.Errorf("%s is taken, or: %v", name, problems)
				}
				names.Insert(name)
			}
		}
	}
}
