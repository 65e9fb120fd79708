package ttl

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestOnlyFinishedJobsWithATTLExpire(t *testing.T) {
	if !expires(finishedJob(0)) {
		t.Error("a finished Job does not expire")
	}
	for name, change := range map[string]func(*slim.Job){
		"no TTL":             func(job *slim.Job) { job.Spec.TTLSecondsAfterFinished = nil },
		"being deleted":      func(job *slim.Job) { job.DeletionTimestamp = new(plantest.Ago(0)) },
		"about to fail":      func(job *slim.Job) { job.Status.Conditions = job.Status.Conditions[:1] },
		"a false condition":  func(job *slim.Job) { job.Status.Conditions[1].Status = corev1.ConditionFalse },
		"no time of its end": func(job *slim.Job) { job.Status.Conditions[1].LastTransitionTime = metav1.Time{} },
	} {
		t.Run(name, func(t *testing.T) {
			if expires(finishedJob(0, change)) {
				t.Error("the Job expires")
			}
		})
	}
}

func TestDecide(t *testing.T) {
	now, scheduled := plantest.Now(), plantest.Ago(time.Hour)
	cronJob := &batchv1.CronJob{ObjectMeta: plantest.Meta("nightly")}
	recorded, successor := cronJob.DeepCopy(), cronJob.DeepCopy()
	recorded.Status.LastScheduleTime, successor.UID = &scheduled, "another"
	run := finishedJob(0)
	run.Name, run.OwnerReferences = jobfacts.RunName("nightly", scheduled.Time), []metav1.OwnerReference{object.ControllerRef(cronJob)}
	run.Annotations = map[string]string{batchv1.CronJobScheduledTimestampAnnotation: scheduled.Format(time.RFC3339)}
	listing := recorded.DeepCopy()
	listing.Status.Active = []corev1.ObjectReference{{Name: run.Name, UID: run.UID}}

	for name, c := range map[string]struct {
		observed observed
		// wait is 0 for a Job that is deleted.
		wait time.Duration
	}{
		"expired just now":                         {observed{job: finishedJob(60)}, 0},
		"not yet":                                  {observed{job: finishedJob(61)}, time.Second},
		"the longest TTL":                          {observed{job: finishedJob(1<<31 - 1)}, (1<<31 - 61) * time.Second},
		"a run that is not recorded":               {observed{job: run, cronJob: cronJob}, cronJobRecheck},
		"a run that is":                            {observed{job: run, cronJob: recorded}, 0},
		"a run whose end is not":                   {observed{job: run, cronJob: listing}, cronJobRecheck},
		"a run that nobody records":                {observed{job: run, cronJob: cronJob, waitingSince: now.Add(-longestCronJobWait)}, 0},
		"a run of a deleted CronJob":               {observed{job: run}, 0},
		"a run of an earlier CronJob of that name": {observed{job: run, cronJob: successor}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := decide(c.observed, now)
			if c.wait > 0 {
				if len(p.Writes) > 0 || p.WakeAt.Sub(now) != c.wait {
					t.Fatalf("got %v and a pass at %s, want only a pass in %s", p.Writes, p.WakeAt, c.wait)
				}
				return
			}
			if len(p.Writes) != 1 {
				t.Fatalf("got %v, want one write", p.Writes)
			}
			if w := p.Writes[0]; w.Verb != plan.Delete || !w.IfUnchanged || w.Propagation != metav1.DeletePropagationForeground {
				t.Errorf("got %#v, want a foreground delete of this version", w)
			}
			if got := p.Writes[0].Reason.Code; got != rules.Expired {
				t.Errorf("the reason is %q, want %q", got, rules.Expired)
			}
		})
	}
}
