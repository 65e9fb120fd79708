package cronjob

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// clock returns a time such as "09:30" on the day of the tests, whose plans are made at 12:00 unless they say otherwise.
func clock(text string) time.Time {
	t, err := time.Parse("2006-01-02 15:04", plantest.Now().Format("2006-01-02 ")+text)
	if err != nil {
		panic(err)
	}
	return t
}

// world is a CronJob named c, created at midnight, with what surrounds it.
type world struct {
	*batchv1.CronJob
	jobs        []*slim.Job
	foreignJobs []string
	feedback    plan.Feedback
	memory      memory
	now         time.Time
}

func newWorld(schedule string, options ...func(*world)) *world {
	w := &world{CronJob: &batchv1.CronJob{ObjectMeta: plantest.Meta("c"), Spec: batchv1.CronJobSpec{Schedule: schedule}}, now: plantest.Now()}
	w.CreationTimestamp = metav1.NewTime(clock("00:00"))
	return plantest.With(w, options...)
}

func (w *world) lastRan(at string) { w.Status.LastScheduleTime = new(metav1.NewTime(clock(at))) }

// job adds the Job of a run that the status does not show.
func (w *world) job(at string) *slim.Job {
	job := &slim.Job{ObjectMeta: plantest.Meta(jobfacts.RunName("c", clock(at)))}
	job.OwnerReferences = []metav1.OwnerReference{object.ControllerRef(w.CronJob)}
	job.Annotations = map[string]string{batchv1.CronJobScheduledTimestampAnnotation: clock(at).Format(time.RFC3339)}
	job.Status.StartTime = new(metav1.NewTime(clock(at)))
	w.jobs = append(w.jobs, job)
	return job
}

// active adds the Job of a run that the status shows.
func (w *world) active(at string) *slim.Job {
	job := w.job(at)
	w.lastRan(at)
	w.Status.Active = append(w.Status.Active, corev1.ObjectReference{Name: job.Name, UID: job.UID})
	return job
}

func end(job *slim.Job, how batchv1.JobConditionType) *slim.Job {
	job.Status.Conditions = []batchv1.JobCondition{{Type: how, Status: corev1.ConditionTrue}}
	if how == batchv1.JobComplete {
		job.Status.CompletionTime = job.Status.StartTime
	}
	return job
}

func (w *world) plan() (p plan.Plan) {
	p, w.memory = decide(observed{
		cronJob: w.CronJob, timetable: w.memory.timetable.updatedFor(w.CronJob, time.UTC), jobs: w.jobs,
		taken:    func(name string) bool { return slices.Contains(w.foreignJobs, name) },
		feedback: w.feedback, last: w.memory,
	}, w.now)
	w.feedback = plan.Feedback{}
	return p
}

// store plans, and keeps the status as the server would.
func (w *world) store() { w.CronJob = w.plan().Status.Body.(*batchv1.CronJob) }

func (w *world) restart() { w.memory = memory{} }

// summary states a plan in a few words, with Jobs named by the times of their runs.
func summary(p plan.Plan) string {
	var words []string
	for _, write := range p.Writes {
		word := fmt.Sprintf("%s %s", write.Verb, runOf(write.Name))
		if write.Verb == plan.Delete {
			word += fmt.Sprintf(" (%s)", write.Reason.Code)
		}
		words = append(words, word)
	}
	events := p.Notices
	if p.Status != nil {
		words = append(words, describeStatus(p.Status.Body.(*batchv1.CronJob).Status))
		events = slices.Concat(p.Status.Success, events)
	}
	for _, event := range events {
		words = append(words, event.Reason)
	}
	if !p.WakeAt.IsZero() {
		words = append(words, "wake "+p.WakeAt.Format("15:04"))
	}
	return strings.Join(words, "; ")
}

func describeStatus(status batchv1.CronJobStatus) string {
	text := "status"
	if status.LastScheduleTime != nil {
		text += " last=" + status.LastScheduleTime.Format("15:04")
	}
	for _, ref := range status.Active {
		text += " active=" + runOf(ref.Name)
	}
	if status.LastSuccessfulTime != nil {
		text += " success=" + status.LastSuccessfulTime.Format("15:04")
	}
	return text
}

func runOf(name string) string {
	minute, err := strconv.ParseInt(strings.TrimPrefix(name, "c-"), 10, 64)
	if err != nil {
		return name
	}
	return time.Unix(minute*60, 0).UTC().Format("15:04")
}

// planCase is one pass, and the summary of its plan. option may be nil.
type planCase struct {
	schedule string
	option   func(w *world)
	want     string
}

func runCases(t *testing.T, cases map[string]planCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			w := newWorld(c.schedule)
			if c.option != nil {
				w = newWorld(c.schedule, c.option)
			}
			before := w.DeepCopy()
			p := w.plan()
			if got := summary(p); got != c.want {
				t.Errorf("\n got: %s\nwant: %s", got, c.want)
			}
			if len(p.WaitingFor) == 0 {
				t.Error("the plan does not say what it waits for")
			}
			if diff := cmp.Diff(before, w.CronJob); diff != "" {
				t.Errorf("the planner changed its input:\n%s", diff)
			}
		})
	}
}

func runRef(at string) []plan.Ref {
	return []plan.Ref{{Kind: object.Job, Name: jobfacts.RunName("c", clock(at))}}
}
