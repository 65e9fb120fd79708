package job

import (
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func justReadJob() plan.Feedback {
	return plan.Feedback{Reads: []plan.Ref{{Kind: object.Job, Name: "job"}}}
}

func TestOrphan(t *testing.T) {
	successor := func(job *batchv1.Job) { job.UID = "another" }
	customJob := func(pod *corev1.Pod) { pod.OwnerReferences[0].APIVersion = "example.com/v1" }
	for name, c := range map[string]struct {
		pod      *slim.Pod
		job      *batchv1.Job
		feedback plan.Feedback
		want     lines
	}{
		"no controller":                     {pod: plantest.Pod(nil, "a", withFinalizer), want: lines{removesFinalizer("a")}},
		"a controller of another kind":      {pod: pod("a", customJob)},
		"a running Job":                     {pod: pod("a"), job: newJob()},
		"a finished Job":                    {pod: pod("a"), job: newJob(stored(batchv1.JobFailed)), want: lines{removesFinalizer("a")}},
		"another controller's finished Job": {pod: pod("a"), job: newJob(stored(batchv1.JobFailed), managedByOther)},
		"a Job that the cache lacks":        {pod: pod("a"), want: lines{"read Job job"}},
		"a Job that the server lacks":       {pod: pod("a"), feedback: justReadJob(), want: lines{removesFinalizer("a")}},
		"a namesake in the cache":           {pod: pod("a"), job: newJob(successor), want: lines{"read Job job"}},
		"a namesake on the server":          {pod: pod("a"), job: newJob(successor), feedback: justReadJob(), want: lines{removesFinalizer("a")}},
	} {
		t.Run(name, func(t *testing.T) {
			var job *slim.Job
			if c.job != nil {
				job = slim.NewJob(c.job)
			}
			if p, _ := decideOrphan(c.pod, job, c.feedback, false); !slices.Equal(plantest.Writes(p), c.want) {
				t.Errorf("got %q, want %q", plantest.Writes(p), c.want)
			}
		})
	}
}

func TestOrphanAsksOnlyOnce(t *testing.T) {
	_, gone := decideOrphan(pod("a"), nil, justReadJob(), false)
	if p, _ := decideOrphan(pod("a"), nil, plan.Feedback{}, gone); !slices.Equal(plantest.Writes(p), lines{removesFinalizer("a")}) {
		t.Errorf("the retry plans %q", plantest.Writes(p))
	}
}
