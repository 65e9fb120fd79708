// Package check runs the Job by which a step of a rollout is judged, and reads its verdict. It is pure, and knows no steps:
// package rollout stores a Wish, job.go turns that into a Job, and verdict.go says what has come of it.
package check

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// Label is on the Job of every check, with the name of its CronJob.
const Label = object.AnnotationPrefix + "check"

// Undecided is the reason of every warning about a check that gives no verdict.
const Undecided = "CheckUndecided"

// Wish is a check that should run. It is stored as part of a rollout's record.
type Wish struct {
	// Job is the name of the Job, and CronJob that of the CronJob with its template.
	Job     string `json:"job,omitempty"`
	CronJob string `json:"cronJob,omitempty"`

	// The rest goes into the environment of the Job's containers.
	Step        int    `json:"step,omitempty"`
	WaitSeconds int64  `json:"waitSeconds,omitempty"`
	New         string `json:"new,omitempty"`
	Old         string `json:"old,omitempty"`
}

// Observed is what a planner can look up in the workload's namespace.
type Observed struct {
	CronJob func(name string) (*batchv1.CronJob, bool)
	// Job finds a Job whoever owns it.
	Job func(name string) (*slim.Job, bool)
	// JobsOf returns the Jobs that a revision controls, and PodsOf the pods of a Job.
	JobsOf func(revision types.UID) []*slim.Job
	PodsOf func(job types.UID) []*slim.Pod

	// UnlistedSince is set while Jobs or CronJobs are not known, so that none of the lookups can be trusted. It is when the manager began to ask for them.
	UnlistedSince time.Time

	Feedback plan.Feedback
}

// Listed reports whether the lookups can be trusted.
func (o *Observed) Listed() bool { return o.UnlistedSince.IsZero() }

// longestName leaves the name of a Job fit to be the value of a label and, with an index, the host name of a pod.
const longestName = validation.LabelValueMaxLength - len("-999")

// JobName returns the same name for the same arguments, so that a lost reply or a restart makes no second Job.
// place says where in the rollout the check is. Whatever else tells two checks apart goes into a hash.
func JobName(workload, place string, distinctions ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(append(distinctions, workload), "\x00")))
	suffix := fmt.Sprintf("-check-%s-%x", place, sum[:3])
	return strings.TrimRight(workload[:min(len(workload), longestName-len(suffix))], ".-") + suffix
}

// template returns the CronJob of a wish or, if no Job can be made from it, what to change.
func (o *Observed) template(w Wish) (cronJob *batchv1.CronJob, problem string) {
	if len(validation.IsDNS1123Subdomain(w.CronJob)) > 0 {
		return nil, fmt.Sprintf("%.64q is not the name of a CronJob; correct the annotation %s", w.CronJob, optin.Check)
	}
	cronJob, found := o.CronJob(w.CronJob)
	switch {
	case !found:
		return nil, fmt.Sprintf("this namespace has no CronJob %s; create it, or correct the annotation %s", w.CronJob, optin.Check)
	case cronJob.Spec.JobTemplate.Spec.Template.Spec.RestartPolicy != corev1.RestartPolicyNever:
		return nil, fmt.Sprintf("CronJob %s needs restartPolicy: Never, or an eviction could not be told from a failed check", w.CronJob)
	case ptr.Deref(cronJob.Spec.JobTemplate.Spec.Completions, 1) == 0:
		return nil, fmt.Sprintf("CronJob %s has completions: 0, so its Job would pass without running", w.CronJob)
	}
	return cronJob, ""
}
