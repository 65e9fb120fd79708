package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

const (
	// patience is how long a Job may be without a running pod, for no reason that shows, before its check counts as undecided.
	patience = 30 * time.Second
	// No event tells a workload that somebody else's Job has gone, so that is looked for this often.
	nameRecheck = 10 * time.Second
	// Nor does a list that holds no Job of its own.
	listRecheck = 2 * time.Second

	longestCause = 400
)

// Verdict is what a check says of its step. It is stored.
type Verdict string

// The verdicts. No verdict is never a pass, and never a failure.
const (
	NoVerdict Verdict = ""
	Passed    Verdict = "Passed"
	Failed    Verdict = "Failed"
)

// Result is what has come of a wish so far.
type Result struct {
	Verdict Verdict
	// Cause is why the check has failed or is undecided. It is "" for one that has passed, or is running.
	Cause string
	// Pending is true if the Job is yet to be created, and nothing is known to stand in the way.
	Pending bool
	// RecheckAt is when the passing of time alone may change the result, or zero.
	RecheckAt time.Time
}

// Judge reads the Job of a wish. revision is the one that must control it.
func (o *Observed) Judge(w Wish, revision types.UID, now time.Time) Result {
	r := o.judge(w, revision, now)
	// Invalid UTF-8 would read back from the record's JSON as another string.
	r.Cause = strings.ToValidUTF8(fmt.Sprintf("%.*s", longestCause, r.Cause), "?")
	return r
}

func (o *Observed) judge(w Wish, revision types.UID, now time.Time) Result {
	job, exists := o.Job(w.Job)
	switch {
	case !o.Listed() && now.Before(o.UnlistedSince.Add(patience)):
		return Result{Pending: true, RecheckAt: now.Add(listRecheck)}
	case !o.Listed():
		return Result{Cause: "the manager cannot list Jobs and CronJobs; its log says why, and its role may lack the right", RecheckAt: now.Add(listRecheck)}
	case !exists:
		return o.judgeMissing(w)
	case object.OwnerOf(job).UID != revision:
		return Result{Cause: "Job " + job.Name + " belongs to something else; delete it", RecheckAt: now.Add(nameRecheck)}
	case job.DeletionTimestamp != nil:
		return Result{Cause: "Job " + job.Name + " is being deleted, and the check runs again once it is gone"}
	}

	pods := o.PodsOf(job.UID)
	slices.SortStableFunc(pods, func(a, b *slim.Pod) int { return cmp.Compare(b.Created, a.Created) })
	switch ending := job.Ending(); {
	case ending == nil:
		return judgeRunning(job, pods, now)
	case ending.Type == batchv1.JobComplete:
		return Result{Verdict: Passed}
	default:
		return judgeFailed(job, ending, pods)
	}
}

func (o *Observed) judgeMissing(w Wish) Result {
	if _, problem := o.template(w); problem != "" {
		return Result{Cause: problem}
	}
	for _, failure := range o.Feedback.Failures {
		if failure.Verb == plan.Create && failure.Kind == object.Job && failure.Target == w.Job {
			return Result{Cause: "its Job cannot be created: " + failure.Err.Error()}
		}
	}
	return Result{Pending: true}
}

// judgeFailed blames the release only if the check itself has said so. A Job's back-off limit and its template's own rules also count
// a pod that was deleted, ended by its node or unable to start its command, and none of those has judged anything.
func judgeFailed(job *slim.Job, ending *batchv1.JobCondition, newestFirst []*slim.Pod) Result {
	const again = "; delete the Job to run it again"
	if ending.Reason == batchv1.JobReasonDeadlineExceeded {
		return Result{Cause: "Job " + job.Name + " has passed its activeDeadlineSeconds" + again}
	}
	for _, pod := range newestFirst {
		if exit, found := firstExit(pod); found && !pod.Deleting() && !wasDisrupted(pod) && pod.End.Reason == "" && hasJudged(exit) {
			return Result{Verdict: Failed, Cause: describeExit(pod, exit)}
		}
	}
	if len(newestFirst) == 0 {
		return Result{Cause: "Job " + job.Name + " has failed, but no pod is left to show that its check ran" + again}
	}
	return Result{Cause: "Job " + job.Name + " has failed before its check could tell (" + describeEnd(newestFirst[0]) + ")" + again}
}

func judgeRunning(job *slim.Job, newestFirst []*slim.Pod, now time.Time) Result {
	lastSign, running := job.CreationTimestamp.Time, false
	for _, pod := range newestFirst {
		switch exit, _ := firstExit(pod); {
		case pod.Active() && pod.Phase != corev1.PodRunning && pod.Trouble() != "":
			return Result{Cause: "pod " + pod.Name + ": " + pod.Trouble()}
		case pod.Deleting() && pod.Phase == corev1.PodRunning:
			return Result{Cause: describeEnd(pod) + ", and has yet to stop; if its node is down, delete the Job to run it again"}
		case exit.Code == cannotTellYet || wasDisrupted(pod):
			return Result{Cause: describeEnd(pod) + "; the Job tries again"}
		}
		running = running || (pod.Active() && pod.Started)
		if sign := max(pod.Created, ptr.Deref(pod.End, slim.End{}).At).Time(); sign.After(lastSign) {
			lastSign = sign
		}
	}
	switch {
	case running:
		return Result{}
	case now.Before(lastSign.Add(patience)):
		return Result{RecheckAt: lastSign.Add(patience)}
	default:
		return Result{Cause: "Job " + job.Name + " has no running pod; kubectl workloads explain job/" + job.Name + " says why"}
	}
}

// firstExit returns the exit that has failed a pod. "Cannot tell yet" goes first, as it does in the Job's failure policy.
func firstExit(pod *slim.Pod) (exit slim.Exit, found bool) {
	if pod.Phase != corev1.PodFailed {
		return exit, false
	}
	for _, e := range pod.End.Exits {
		if e.Code == cannotTellYet || (e.Code != 0 && !found) {
			exit, found = e, true
		}
	}
	return exit, found
}

// hasJudged is false for "cannot tell yet", and for the reasons that a node gives when a command could not be run, or was lost with the node.
func hasJudged(exit slim.Exit) bool {
	return exit.Code != cannotTellYet && !slices.Contains([]string{"StartError", "ContainerCannotRun", "CreateContainerError", "ContainerStatusUnknown", "Unknown"}, exit.Reason)
}

func wasDisrupted(pod *slim.Pod) bool {
	return pod.End != nil && (pod.End.Reason == "Evicted" ||
		slices.Contains(pod.End.Conditions, slim.Condition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}))
}

func describeExit(pod *slim.Pod, exit slim.Exit) string {
	text := fmt.Sprintf("pod %s: %s, exit %d", pod.Name, cmp.Or(exit.Reason, "Terminated"), exit.Code)
	if message := strings.Join(strings.Fields(exit.Message), " "); message != "" {
		text += ": " + message
	}
	return text
}

// describeEnd is for a pod that has ended without a verdict.
func describeEnd(pod *slim.Pod) string {
	switch exit, exited := firstExit(pod); {
	case wasDisrupted(pod):
		return "pod " + pod.Name + " was evicted"
	case pod.Deleting():
		return "pod " + pod.Name + " was deleted"
	case exited && pod.End.Reason == "":
		return describeExit(pod, exit)
	default:
		return "pod " + pod.Name + ": " + cmp.Or(ptr.Deref(pod.End, slim.End{}).Reason, string(pod.Phase))
	}
}
