package rollout

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/check"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

// stepCheck is the state of the present step's check.
type stepCheck struct {
	// Wish is zero until the wait begins, and from a disturbance until the check can run again.
	check.Wish
	Verdict check.Verdict `json:"verdict,omitempty"`
	// Cause is why the check has failed, or why it has been undecided since UndecidedSince.
	Cause          string    `json:"cause,omitempty"`
	UndecidedSince time.Time `json:"undecidedSince,omitzero"`
	// Voided counts the runs at this step that were thrown away, because the pods under test were disturbed.
	Voided int `json:"voided,omitempty"`
	// Disturbed is true if during this run the base has been down, or the updated pods have become fewer. Pods is their latest count.
	Disturbed bool  `json:"disturbed,omitempty"`
	Pods      int64 `json:"pods,omitempty"`
}

// needsCheck reports whether the step is to be judged by a check. A step that never had room for an updated pod has nothing to check.
func (m *machine) needsCheck(r record) bool {
	_, listed := m.listedStep(r)
	if !m.hasCheck || !listed || r.Position.Skip == skipBaseDown {
		return false
	}
	size, _ := m.unpaused().size(r)
	return size > 0 || m.plannedSize(r.Position.Step) > 0 || slices.ContainsFunc(m.Current.Pods, Pod.Active)
}

func (m *machine) awaitsCheck(r record) bool {
	return m.needsCheck(r) && r.Check.Verdict != check.Passed
}

// isUnchecked returns the value for record.Unchecked.
func (m *machine) isUnchecked(r record) bool {
	if !r.underWay() {
		return r.Unchecked
	}
	passedTheLast := r.Position.Step == len(m.schedule) && r.Check.Verdict == check.Passed
	return m.hasCheck && !m.isPastSteps(r) && r.Position.Skip != skipBaseDown && !passedTheLast
}

func (m *machine) checkHasFailed(r record) bool { return r.Check.Verdict == check.Failed }

func whyCheckFailed(r record) string { return r.Check.Cause }

// observeCheck is for the phase Waiting. lostPods is true if the wait has just been interrupted, even if it has already begun again.
//
// A check fails if a drain takes the canary from under it, or an outage takes all pods down. Neither is the revision's
// doing, so such a run is void, and another begins once the pods are back. Nor has a run passed a canary that was not there.
func (m *machine) observeCheck(r record, lostPods bool) stepCheck {
	c := m.checkAfterEdits(r)
	if c.Verdict != check.NoVerdict || m.Checks == nil {
		return c
	}
	steady := !r.Wait.Interrupted && slices.ContainsFunc(m.Current.Pods, m.available)
	if c.Job != "" {
		// The wait loses nothing if a spare stands in for an evicted pod, but the check may have been talking to that one.
		pods := count(m.Current.Pods, Pod.Active)
		c.Disturbed, c.Pods = c.Disturbed || m.baseIsDown || pods < c.Pods, pods
		c = m.judged(c)
		if isVoid := lostPods || !steady || (c.Verdict == check.Failed && c.Disturbed); !isVoid {
			return c
		}
		c = stepCheck{Voided: c.Voided + 1}
	}
	switch size, _ := m.unpaused().size(r); {
	case !m.needsCheck(r):
		return stepCheck{Voided: c.Voided}
	case !steady && size == 0:
		return m.undecided(c, "no updated pod is left after a scale-down; scale up again, or promote it unchecked")
	case !steady:
		return stepCheck{Voided: c.Voided}
	case c.Voided > 0 && m.baseIsDown:
		return m.undecided(c, fmt.Sprintf("it runs again once a pod of revision %d is available", m.base.Number))
	case !m.Checks.Listed():
		return m.judged(c)
	default:
		return m.judged(m.nextRun(r, c.Voided))
	}
}

// checkAfterEdits forgets a run that an edit of the workload has made meaningless.
func (m *machine) checkAfterEdits(r record) stepCheck {
	switch c := r.Check; {
	case c.Job == "":
		return c
	case c.Verdict == check.NoVerdict && !m.needsCheck(r):
		return stepCheck{Voided: c.Voided + 1} // A scale-down may have taken the canary from under it.
	case c.Job != m.checkJobName(r, c.Voided):
		return stepCheck{Voided: c.Voided}
	default:
		return c
	}
}

// nextRun passes over the names that are taken. An edit that is taken back forgets the earlier runs of a step, and their Jobs must not count again.
func (m *machine) nextRun(r record, voided int) stepCheck {
	for ; ; voided++ {
		if _, taken := m.Checks.Job(m.checkJobName(r, voided)); !taken {
			return stepCheck{Wish: m.wish(r, voided), Voided: voided, Disturbed: m.baseIsDown, Pods: count(m.Current.Pods, Pod.Active)}
		}
	}
}

func (m *machine) judged(c stepCheck) stepCheck {
	switch result := m.Checks.Judge(c.Wish, m.Current.UID, m.now); {
	case result.Verdict == check.NoVerdict && result.Cause != "":
		return m.undecided(c, result.Cause)
	case result.Verdict == check.NoVerdict && c.Voided > mostLapses:
		return m.undecided(c, fmt.Sprintf("%d runs did not count, as pods were lost or turned unready during each; another has begun", c.Voided))
	case result.Pending:
		return c // A new manager has yet to meet the refusal that the last one stored.
	default:
		c.Verdict, c.Cause, c.UndecidedSince = result.Verdict, result.Cause, time.Time{}
		return c
	}
}

func (m *machine) undecided(c stepCheck, cause string) stepCheck {
	c.Cause, c.UndecidedSince = cause, plan.Earliest(c.UndecidedSince, m.now)
	return c
}

// checkJobName also depends on the steps so far and on the CronJob, so that no edit lets an earlier Job pass a step.
func (m *machine) checkJobName(r record, voided int) string {
	place := fmt.Sprintf("%d-%d-%d", r.Number, r.Attempt, r.Position.Step)
	return check.JobName(m.Workload.GetName(), place, string(m.Kind), r.Position.Steps, m.checkCronJob, strconv.Itoa(voided))
}

func (m *machine) wish(r record, voided int) check.Wish {
	current, _ := m.listedStep(r)
	w := check.Wish{
		Job: m.checkJobName(r, voided), CronJob: m.checkCronJob,
		Step: r.Position.Step, WaitSeconds: int64((current.wait + time.Second - 1) / time.Second), New: m.hashOf(&m.Current),
	}
	if m.base != nil {
		w.Old = m.hashOf(m.base)
	}
	return w
}

// hashOf prefers what a pod has, which differs from its revision's hash if the pod was made from a twin.
func (m *machine) hashOf(revision *Revision) string {
	key := appsv1.ControllerRevisionHashLabelKey
	if m.Kind == object.Deployment {
		key = appsv1.DefaultDeploymentUniqueLabelKey
	}
	if pod, found := firstByName(revision.Pods, Pod.Active); found {
		return pod.Labels.Get(key)
	}
	return revision.Hash
}

// checkWrites makes the Job that the stored record wishes for, and stops those that no record does.
// A Job is made only for a stored wish, so that the next manager knows of every Job that this one has made.
func (m *machine) checkWrites(next record) (writes []plan.Write) {
	if m.Checks == nil || m.Stored.newest == nil {
		return nil
	}
	stored := m.Stored.newest.Check
	for _, revision := range append([]Revision{m.Current}, m.Old...) {
		if revision.UID != "" {
			writes = append(writes, m.Checks.Stop(revision.UID, stored.Job, next.Check.Job)...)
		}
	}
	if stillWished := stored.Job != "" && stored.Job == next.Check.Job && next.Check.Verdict == check.NoVerdict; !stillWished || m.Current.UID == "" {
		return writes
	}
	// It does not block the revision's deletion, which would take a right that the built-in role for making Jobs lacks.
	kind := m.revisionKind()
	owner := metav1.OwnerReference{APIVersion: kind.GroupVersion().String(), Kind: string(kind), Name: m.Current.Name, UID: m.Current.UID, Controller: new(true)}
	return append(writes, m.Checks.Start(stored.Wish, m.Workload, owner)...)
}

// recheckAt is when a check that has no verdict may turn undecided through the passing of time alone, or zero.
func (m *machine) recheckAt(r record) time.Time {
	if m.Checks == nil || r.Phase != waiting || !m.awaitsCheck(r) || r.Check.Verdict == check.Failed {
		return time.Time{}
	}
	return m.Checks.Judge(r.Check.Wish, m.Current.UID, m.now).RecheckAt
}

// reportCheck adds the check of a step whose wait is running.
func (m *machine) reportCheck(p *plan.Plan, r record, at string) {
	state, c := progress.In(*p), r.Check
	if !m.awaitsCheck(r) {
		return
	}
	state.Summary = fmt.Sprintf("revision %d is held at %s for its check", r.Number, at)
	if state.AwaitsCheck = true; !state.Until.After(m.now) {
		state.Until = time.Time{}
	}
	p.Await(plan.Wait{What: "the check of " + at + " to pass"})
	if c.UndecidedSince.IsZero() {
		return
	}
	state.Summary, state.Cause = state.Summary+", which is undecided", c.Cause
	p.Notice(plan.Warning(check.Undecided, "Revision %d is held at %s, as its check gives no verdict: %s", r.Number, at, c.Cause).As(plan.Blocking))
}

func (m *machine) describeCheck(c stepCheck) *progress.Check {
	if c.Job == "" && c.Cause == "" {
		return nil
	}
	report := &progress.Check{Job: c.Job, Verdict: string(c.Verdict), Cause: c.Cause, UndecidedSince: c.UndecidedSince}
	if m.Checks != nil && m.Current.UID != "" {
		report.JobExists = slices.ContainsFunc(m.Checks.JobsOf(m.Current.UID), func(job *slim.Job) bool { return job.Name == c.Job })
	}
	return report
}
