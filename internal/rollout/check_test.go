package rollout

import (
	"cmp"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/check"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// checkedStory is a story with a check. Its Jobs exist once the test has called started.
type checkedStory struct {
	*story
	jobs map[string]*batchv1.Job
}

func checked(s *story) checkedStory {
	c := checkedStory{story: s.annotate(optin.Check, "smoke"), jobs: map[string]*batchv1.Job{}}
	cronJob := &batchv1.CronJob{}
	cronJob.Spec.JobTemplate.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	s.Checks = &check.Observed{
		CronJob: func(string) (*batchv1.CronJob, bool) { return cronJob, true },
		Job: func(name string) (*slim.Job, bool) {
			return slim.NewJob(cmp.Or(c.jobs[name], &batchv1.Job{})), c.jobs[name] != nil
		},
		JobsOf: func(types.UID) []*slim.Job { return nil },
		PodsOf: func(types.UID) []*slim.Pod {
			return []*slim.Pod{{Phase: corev1.PodFailed, End: &slim.End{Exits: []slim.Exit{{Code: 1}}}}}
		},
	}
	return c
}

// toStart returns the Job that the settled plan creates, or nil.
func (c checkedStory) toStart() *batchv1.Job {
	for _, write := range c.settle().verdict.Writes {
		if job, isJob := write.Body.(*batchv1.Job); isJob {
			return job
		}
	}
	return nil
}

func (c checkedStory) started() *batchv1.Job {
	c.t.Helper()
	job := c.toStart()
	if job == nil {
		c.t.Fatalf("no check starts; stored: %s", c.current().Annotations[optin.Progress])
	}
	job.CreationTimestamp, c.jobs[job.Name] = metav1.NewTime(c.now), job
	return job
}

func (c checkedStory) startsNone() {
	c.t.Helper()
	if job := c.toStart(); job != nil {
		c.t.Fatalf("Job %s starts", job.Name)
	}
}

func (c checkedStory) ends(job *batchv1.Job, how batchv1.JobConditionType) *story {
	job.Status.Conditions = []batchv1.JobCondition{{Type: how, Status: corev1.ConditionTrue}}
	return c.story
}

func TestChecks(t *testing.T) {
	const held, passes, fails = "Held: 1 beside v1", batchv1.JobComplete, batchv1.JobFailed
	for name, test := range map[string]struct {
		steps string
		tell  func(c checkedStory)
	}{
		"no deadline runs, and a Job without a pod turns undecided": {"1:0s", func(c checkedStory) {
			c.held()
			job := c.started()
			c.later(24 * time.Hour).wants(held).said("CheckUndecided")
			c.ends(job, passes).wants("Progressing: all")
		}},
		"no Job is made before its wish is stored": {"1:0s", func(c checkedStory) {
			c.settle().updated(1).decide()
			if len(c.verdict.Writes) > 0 {
				c.t.Fatal(c.verdict.Writes)
			}
		}},
		"a verdict outlasts its Job and a failover": {"1:10m", func(c checkedStory) {
			c.held()
			c.ends(c.started(), passes).wants(held).withNewManager()
			clear(c.jobs)
			c.startsNone()
			c.later(10 * minute).wants("Progressing: all")
		}},
		"and a scale-down to zero": {"1:manual", func(c checkedStory) {
			c.held()
			c.ends(c.started(), passes).settle().Wanted = 0
			c.updated(0).settle().Wanted = 10
			c.after(minute).updated(1).wants(held)
			c.startsNone()
		}},
		"an edit of the step needs another check": {"1:10m", func(c checkedStory) {
			c.held()
			c.ends(c.started(), passes).settle().annotate(optin.Steps, "2:0s").settle().updated(2).wants("Held: 2 beside v1")
			c.started()
		}},
		"so does another CronJob": {"1:10m", func(c checkedStory) {
			c.held()
			c.ends(c.started(), passes).settle().annotate(optin.Check, "other").later(10 * minute).wants(held)
			c.started()
		}},
		"removing the annotation ends the wait for it": {"1:0s", func(c checkedStory) {
			c.held()
			c.started()
			c.remove(optin.Check).wants("Progressing: all")
		}},
		"a failure during a pause counts once it is resumed": {"1:0s", func(c checkedStory) {
			c.held()
			job := c.started()
			c.Paused = true
			c.ends(job, fails).wants(held)
			clear(c.jobs)
			c.Paused = false
			c.wants("Failed: 1 beside v1")
		}},
		"a failure counts for nothing if the canary was replaced while nobody watched": {"1:0s", func(c checkedStory) {
			c.aborting().held()
			c.ends(c.started(), fails).withNewManager().after(minute).updated(0).updated(1).wants(held)
			c.ends(c.started(), fails).wants("Aborted: back to v1")
		}},
		"nor while the old pods are down too": {"1:0s", func(c checkedStory) {
			c.aborting().held()
			c.ends(c.started(), fails).base(unready).wants(held).said("it runs again once a pod of revision 1 is available")
			c.startsNone()
			c.base(ready)
			c.started()
		}},
		"nor if they were down for a part of the run": {"1:0s", func(c checkedStory) {
			c.aborting().held()
			job := c.started()
			c.base(unready).later(time.Second).base(ready).later(time.Second)
			c.ends(job, fails).wants(held)
			c.ends(c.started(), fails).wants("Aborted: back to v1")
		}},
		"nor does a pass count if the canary was replaced while nobody watched": {"1:0s", func(c checkedStory) {
			c.held()
			c.ends(c.started(), passes).withNewManager().after(minute).updated(0).updated(1).wants(held)
			c.started()
		}},
		"a void run stays void through an edit": {"1:1h", func(c checkedStory) {
			c.aborting().held()
			c.ends(c.started(), fails).base(unready).settle().base(ready)
			c.ends(c.started(), passes).settle().annotate(optin.Steps, "1:1hh").settle().annotate(optin.Steps, "1:1h").wants(held)
		}},
		"a canary that voids every run is told of": {"1:manual", func(c checkedStory) {
			c.held().flaps(3).wants(held).said("3 runs did not count")
		}},
		"a revision that failed it is no way back": {"", func(c checkedStory) {
			c.settle().finish()
			c.ends(c.started(), fails).wants("Failed: 10 beside v1").apply("v3").settle().give(Abort).wants("Aborted: back to v1")
		}},
		"nor is one that has no verdict yet": {"", func(c checkedStory) {
			c.settle().finish()
			c.started()
			c.apply("v3").settle().give(Abort).wants("Aborted: back to v1")
		}},
		"but one that has passed is": {"all:1h", func(c checkedStory) {
			c.settle().finish()
			c.ends(c.started(), passes).settle().apply("v3").settle().give(Abort).wants("Aborted: back to v2")
		}},
		"so is one that was promoted past its steps, though the next release has more": {"", func(c checkedStory) {
			c.settle().updated(9).has("v1", 1).give(Promote).settle().has("v1", 0).updated(10, unready).settle()
			c.annotate(optin.Steps, "1:1h,2:1h").apply("v3").wants("Progressing: 1 beside v2")
		}},
		"and one that had no check, though the next release has": {"all:manual", func(c checkedStory) {
			c.remove(optin.Check).settle().finish()
			c.annotate(optin.Check, "smoke").annotate(optin.Steps, "1:1h").apply("v3").wants("Progressing: 1 beside v2")
		}},
		"one that never began its check is not, though the next release has fewer steps": {"0:0s,all:0s", func(c checkedStory) {
			c.settle().has("v1", 0).updated(9).updated(10, unready).settle()
			c.annotate(optin.Steps, "1:1h").apply("v3").wants("Progressing: 1 beside v1")
		}},
		"nor though the next release has no check": {"all:0s", func(c checkedStory) {
			c.settle().has("v1", 0).updated(9).updated(10, unready).settle()
			c.remove(optin.Check).annotate(optin.Steps, "1:1h").apply("v3").wants("Progressing: 1 beside v1")
		}},
		"a pause lets the next release remove no check of this one": {"all:1h", func(c checkedStory) {
			c.settle().finish()
			c.started()
			c.Paused = true
			c.remove(optin.Check).apply("v3").settle().Paused = false
			c.settle().give(Abort).wants("Aborted: back to v1")
		}},
		"nor add one": {"all:1h", func(c checkedStory) {
			c.remove(optin.Check).settle().finish().Paused = true
			c.annotate(optin.Check, "smoke").apply("v3").settle().Paused = false
			c.settle().give(Abort).wants("Aborted: back to v2")
		}},
		"nor take back its pass": {"all:1h", func(c checkedStory) {
			c.settle().finish()
			c.ends(c.started(), passes).settle().Paused = true
			c.annotate(optin.Steps, "1:1h,all:1h").apply("v3").settle().Paused = false
			c.settle().give(Abort).wants("Aborted: back to v2")
		}},
		"nor complete it, by removing the steps too": {"", func(c checkedStory) {
			c.aborting().settle().finish()
			job := c.started()
			c.Paused = true
			c.ends(job, fails).settle().remove(optin.Check).apply("v3").settle().Paused = false
			c.settle().give(Abort).wants("Aborted: back to v1")
		}},
		"nor run its own check on it": {"all:1h", func(c checkedStory) {
			c.settle().finish()
			c.ends(c.started(), passes).settle().Paused = true
			c.annotate(optin.Check, "other").apply("v3")
			c.startsNone()
			c.Paused = false
			c.settle().give(Abort).wants("Aborted: back to v2")
		}},
		"a check that was running still passes it in such a pause": {"all:1h", func(c checkedStory) {
			c.settle().finish()
			job := c.started()
			c.Paused = true
			c.annotate(optin.Check, "other").annotate(optin.Steps, "1:1h,2:1h").apply("v3").settle()
			c.ends(job, passes).settle().Paused = false
			c.settle().give(Abort).wants("Aborted: back to v2")
		}},
		"a pass at the first step of a retry does not make up for the last one": {"1:manual,all:0s", func(c checkedStory) {
			c.held().give(Promote).settle().finish()
			c.ends(c.started(), fails).settle().give(Retry)
			c.ends(c.started(), passes).settle().apply("v3").settle().give(Abort).wants("Aborted: back to v1")
		}},
		"one that crashed during its check stays unchecked": {"all:1h", func(c checkedStory) {
			c.settle().finish()
			c.started()
			c.canary(restarts).wants("Failed: 10 beside v1").remove(optin.Check).settle()
			c.apply("v3").settle().give(Abort).wants("Aborted: back to v1")
		}},
		"two restarts do not pass it": {"", func(c checkedStory) {
			c.settle().finish()
			c.ends(c.started(), fails).settle().apply("v2@noon").settle().apply("v2@night").settle().finish()
			c.started()
		}},
		"a manager that cannot list Jobs says so, and still heeds commands": {"1:0s", func(c checkedStory) {
			c.Checks.UnlistedSince = c.now
			c.held()
			c.startsNone()
			c.later(minute).wants(held).said("cannot list Jobs and CronJobs").give(Abort).wants("Aborted: back to v1")
		}},
		"nor after a scale-down to zero": {"1:manual", func(c checkedStory) {
			c.aborting().held()
			job := c.started()
			c.Wanted = 0
			c.updated(0).settle()
			c.Wanted = 10
			c.ends(job, fails).after(minute).updated(1).wants(held)
			c.started()
		}},
		"nobody is told to wait for it while a scale-up has yet to bring the canary": {"1:manual", func(c checkedStory) {
			c.Wanted = 1
			c.has("v1", 1).wants("Held: 0 beside v1")
			c.Wanted, c.Strategy = 10, "OnDelete"
			c.has("v1", 10).later(time.Hour).wants("Progressing: 1 beside v1").updated(1).wants(held)
			c.started()
		}},
		"a release over a broken one has no check": {"1:10m", func(c checkedStory) {
			c.base(unready).settle().updated(1).wants("Progressing: all")
		}},
		"a manual step without room has none": {"1:manual", func(c checkedStory) {
			c.Strategy = Recreate
			if progress.In(c.wants("Held: 0 beside v1").plan).AwaitsCheck {
				c.t.Fatal("it waits for a check that cannot run")
			}
		}},
	} {
		t.Run(name, func(t *testing.T) { test.tell(checked(newStory(t, test.steps))) })
	}
}

func TestCanaryLabel(t *testing.T) {
	labelled := func(pod *slim.Pod, _ slim.Time) { pod.Labels = slim.NewLabels(map[string]string{CanaryLabel: "true"}) }
	stories{
		"no wait begins without it": {"1:0s", func(s *story) {
			s.annotate(optin.LabelCanary, "True").settle().updated(1).later(time.Hour).wants("Blocked: 1 beside v1").said("cannot be given the label")
			s.canary(labelled).wants("Progressing: all")
		}},
		"a template that has it keeps it": {"1:manual", func(s *story) {
			s.current().template.Labels = map[string]string{CanaryLabel: "true"}
			s.annotate(optin.LabelCanary, "true").base(labelled).held().said("is ignored, as the template or the selector has the label")
			if len(s.verdict.Writes) > 0 {
				s.t.Fatal(s.verdict.Writes)
			}
		}},
	}.run(t)
}
