package rollout

import (
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

func (m *machine) describeComplete() *progress.Report {
	return &progress.Report{
		Phase: progress.Complete, Revision: m.Current.Number, Attempt: 1, Wanted: m.Wanted, Paused: m.Paused,
		Summary: fmt.Sprintf("revision %d is rolled out", m.Current.Number),
	}
}

// describeUnfollowed reports on a rollout that the machine does not run. It sets LastGood, as such a rollout can still be aborted.
func (m *machine) describeUnfollowed() *progress.Report {
	state := m.describeComplete()
	if m.hasOldPods() || !m.hasPods(m.Wanted, true) {
		state.Phase, state.Summary = progress.Progressing, fmt.Sprintf("revision %d goes to all pods, without steps", m.Current.Number)
	}
	if m.hasOldPods() && m.mostAvailable().usable() {
		state.LastGood = m.mostAvailable().Name
	}
	return state
}

// report tells users where the rollout stands: in events, in what explain and the metrics show, and in the condition that it returns.
func (m *machine) report(p *plan.Plan, r record) Condition {
	if r.Phase == complete {
		p.Progress = m.describeComplete()
		return Condition{}
	}
	size, all := m.size(r)
	current, listed := m.listedStep(r)
	state := &progress.Report{
		Phase: progress.Progressing, Revision: r.Number, Attempt: r.Attempt, Step: r.Position.Step, Steps: len(m.schedule),
		Limited: !all || (current.all && r.underWay()), Size: size, Wanted: m.Wanted, Paused: m.Paused,
		Pending: string(m.pending(r)), Promoted: r.Commands.Promoted, LeftOver: r.Commands.LeftOver,
		Check: m.describeCheck(r.Check), CanaryPods: int(count(m.Current.Pods, isLabelled)),
	}
	if m.base.usable() {
		state.LastGood = m.base.Name
	}
	p.Progress = state
	m.warnOfIgnored(p, r)
	switch {
	case r.Phase == failed || r.Phase == aborted:
		m.reportFailure(p, r)
	case r.Phase == returning:
		state.Summary = fmt.Sprintf("revision %d goes to all pods, as it is a return", r.Number)
	case listed:
		m.reportStep(p, r)
	case r.Position.Steps == unreadable:
		state.Phase, state.Step, state.Summary = progress.Held, 0, fmt.Sprintf("revision %d is held, as its steps cannot be read", r.Number)
		p.Await(plan.Wait{What: "the steps annotation to be corrected or removed"})
	case r.Position.Steps != "":
		state.Summary = fmt.Sprintf("revision %d is past its steps, and goes to all pods", r.Number)
	default:
		state.Summary = fmt.Sprintf("revision %d goes to all pods, without steps", r.Number)
	}
	if r.Blocked != "" {
		state.Phase, state.Cause, state.Until = progress.Blocked, r.Blocked, time.Time{}
		state.Summary = fmt.Sprintf("revision %d is blocked%s", r.Number, m.atStepName(r))
		p.Notice(plan.Warning("RolloutBlocked", "%s is blocked%s%s. It goes on by itself when it can", m.subject(), m.atStepName(r), bracketed(r.Blocked)))
	}
	return m.condition(r, state)
}

// warnOfIgnored warns of commands and settings that cannot take effect.
func (m *machine) warnOfIgnored(p *plan.Plan, r record) {
	for _, command := range []Command{Promote, Retry} {
		if given := m.addressOf(command); given.names(r) && r.Commands.isLeftOver(given) {
			p.Notice(plan.Warning("CommandIgnored", "The value %q of %s is ignored, as it was there before it could apply. To give the command: %s",
				given.value, command.Key(), m.commandLine(command)))
		}
	}
	if m.abort.names(r) && !m.base.usable() && r.Failure.Reason == "" {
		p.Notice(plan.Warning("RolloutNotAborted", "%s cannot be aborted, as no earlier one is known to have served", m.subject()).As(plan.Blocking))
	}
	if m.labelCanary && !m.ownsCanaryLabel() {
		p.Notice(plan.Warning("InvalidAnnotation", "%s is ignored, as the template or the selector has the label %s", optin.LabelCanary, CanaryLabel))
	}
	if r.Position.Skip == skipOnDelete && m.hasSteps {
		p.Notice(plan.Warning("StepsIgnored", "The steps are ignored, as the strategy is %s", m.Strategy))
	}
	if _, all := m.size(r); !all && !m.base.usable() {
		p.Notice(plan.Warning("RolloutNoWayBack", "No pod can be made from %q any more, so missing pods get revision %d", r.Base, r.Number))
	}
}

func (m *machine) reportStep(p *plan.Plan, r record) {
	state, at := progress.In(*p), fmt.Sprintf("%s (%s)", m.stepName(r), m.stepSize(r))
	state.Phase, state.Summary = progress.Held, fmt.Sprintf("revision %d is held at %s", r.Number, at)
	state.Promotable = true
	switch current, _ := m.listedStep(r); {
	case m.Paused:
		state.Summary, state.Promotable = state.Summary+" while it is paused", false
	case m.Wanted == 0:
		state.Summary, state.Promotable = state.Summary+" while no pods are wanted", false
	case m.isAtPartition(r):
		state.Summary += " by the partition"
		p.Await(plan.Wait{What: "the partition to be lowered, so that " + at + " can be filled"})
	case !r.Wait.Waited.running(), current.manual && !m.isFull(r): // A scale-up asks for more pods without interrupting the wait.
		state.Phase, state.Summary = progress.Progressing, fmt.Sprintf("revision %d is on its way to %s", r.Number, at)
	case current.manual:
		state.Summary += " until it is promoted"
		p.Notice(plan.Normal("RolloutHeld", "Revision %d is held at %s until it is promoted. To go on: %s, or annotate it with %s=%s",
			r.Number, at, m.commandLine(Promote), Promote.Key(), Promote.valueFor(state)))
		p.Await(plan.Wait{What: "a promotion from " + at})
		m.reportCheck(p, r, at)
	default:
		state.Until = m.endOfWait(r)
		p.Notice(plan.Normal("RolloutHeld", "Revision %d is held at %s for %s, until %s. To go on sooner: %s",
			r.Number, at, current.wait, state.Until.Format(time.RFC3339), m.commandLine(Promote)))
		if state.Until.After(m.now) {
			p.Await(plan.Wait{What: "the end of " + at, Until: state.Until})
		}
		m.reportCheck(p, r, at)
	}
}

func (m *machine) reportFailure(p *plan.Plan, r record) {
	state, what, cause := progress.In(*p), m.failureClause(r), bracketed(r.Failure.Cause)
	state.Phase, state.Cause, state.Failure = progress.Failed, r.Failure.Cause, what
	state.Summary = fmt.Sprintf("revision %d %s", r.Number, what)
	switch {
	case r.Phase == aborted:
		m.reportAbort(p, r)
	case m.abortOnFailure && !m.base.usable():
		p.Notice(plan.Warning("RolloutNotAborted", "%s %s, but no earlier one is known to have served%s", m.subject(), what, cause).As(plan.Blocking))
	case r.Position.Steps != "":
		state.Summary += ", and stays where it is"
		p.Notice(plan.Warning("RolloutFailed", "%s %s, and stays where it is%s. To start again: %s", m.subject(), what, cause, m.commandLine(Retry)).As(plan.Final))
		p.Await(plan.Wait{What: "a new template, a retry or an abort: the rollout has failed"})
	default:
		p.Notice(plan.Warning("RolloutFailed", "%s %s%s", m.subject(), what, cause).As(plan.Final))
	}
}

func (m *machine) reportAbort(p *plan.Plan, r record) {
	state := progress.In(*p)
	state.Phase = progress.Aborted
	destination, undo := fmt.Sprintf("%q", r.Base), "kubectl rollout undo"
	switch {
	case len(r.Ordinals.Superseded) > 0:
		destination = "the revisions that they had"
		state.Summary += ", so its pods go back to " + destination
	case m.base.usable():
		state.Summary += fmt.Sprintf(", so its pods go back to revision %d", m.base.Number)
		undo += fmt.Sprint(" --to-revision=", m.base.Number)
	}
	if m.Partitioned > 0 {
		state.Summary += ", as far as the partition allows"
	}
	kind, pods := m.revisionKind(), "pods"
	if m.Kind == object.Deployment {
		pods = "replicas"
	}
	how := "failed and "
	switch r.Failure.Reason {
	case commanded:
		how = ""
	case timedOut:
		how = "timed out and "
	}
	p.Await(plan.Wait{What: fmt.Sprintf("a new template: the rollout %swas aborted, back to %s %s", how, kind, r.Base)})
	if r.Failure.Restarted {
		p.Notice(plan.Warning("RolloutNotRestarted", "Nothing was restarted, as revision %d has the template that was aborted. Run %q and then restart, or try the template again: %s",
			r.Number, undo, m.commandLine(Retry)))
		return
	}
	event := plan.Warning("RolloutAborted", "%s %s, so its %s go back to %s%s", m.subject(), m.failureClause(r), pods, destination, bracketed(r.Failure.Cause)).As(plan.Final)
	event.LogAs = "Aborted rollout"
	p.Notice(event)
}

// condition returns the condition for the status. It is zero where the spec itself stops the rollout, or tools would wait for it to go on.
func (m *machine) condition(r record, state *progress.Report) Condition {
	c := Condition{Type: reconciling, Reason: reasonFilling, Since: metav1.NewTime(m.now)}
	c.Message = "R" + strings.TrimPrefix(state.Summary, "r") + bracketed(state.Cause)
	switch state.Phase {
	case progress.Failed:
		c.Type, c.Reason = stalled, reasonFailed
		return c
	case progress.Aborted:
		c.Type, c.Reason = stalled, reasonAborted
		return c
	case progress.Blocked:
		c.Reason = reasonBlocked
	case progress.Held:
		if c.Reason = reasonHeld; !state.Until.IsZero() {
			c.Message += " until " + state.Until.Format(time.RFC3339)
		}
	}
	restsBySpec := !state.Limited && (!m.replacesPods() || m.isAtPartition(r))
	scaledToZero := m.Wanted == 0 && !m.hasOldPods()
	if scaledToZero || restsBySpec {
		return Condition{}
	}
	return c
}
