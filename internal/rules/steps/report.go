package steps

import (
	"fmt"
	"strings"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

func (r *rollout) describeComplete() *plan.Rollout {
	return &plan.Rollout{
		Phase: plan.RolloutComplete, Revision: r.Current.Number, Attempt: 1, Wanted: r.Wanted, Paused: r.Paused,
		Summary: fmt.Sprintf("revision %d is rolled out", r.Current.Number),
	}
}

// describeUntracked is for a rollout that no annotation has a say in. It can still be aborted.
func (r *rollout) describeUntracked() *plan.Rollout {
	state := r.describeComplete()
	if r.hasOldPods() || !r.Complete {
		state.Phase, state.Summary = plan.RolloutProgressing, fmt.Sprintf("revision %d goes to all pods, without steps", r.Current.Number)
	}
	if r.from != nil && r.replacesPods() {
		state.LastGood = r.from.Name
	}
	return state
}

// report tells users where the rollout stands: in events, in what explain shows, and through that in the metrics.
func (r *rollout) report(out *plan.Plan, p progress, target Target) {
	state := &plan.Rollout{
		Phase: plan.RolloutProgressing, Revision: p.Revision, Attempt: p.Attempt, Step: p.Step, Steps: len(r.schedule),
		Limited: target.Aborted || p.Limit != nil, Size: target.Updated, Wanted: r.Wanted,
		Paused: r.Paused, Deferred: r.Paused && !r.Current.Exists, LastGood: p.From, Promoted: p.Promoted,
	}
	out.Rollout = state
	for _, command := range []Command{Promote, PromoteFull, Retry, Abort} {
		if r.obeys(p, command) {
			state.Pending = string(command)
		}
	}
	switch p.Skipped {
	case skipNoOldPod:
		out.Notice(plan.Warning("StepsSkipped", "Revision %d skips the steps, as no old pod was available", p.Revision))
	case skipNoLastGood:
		out.Notice(plan.Warning("StepsSkipped", "Revision %d skips the steps, as no earlier revision is known to be good", p.Revision))
	case skipFirst, skipReturn, skipRestart:
	}
	if p.namedBy(r.abort) && r.from == nil && p.Failure == nil {
		out.Notice(plan.Warning("RolloutNotAborted", "%s cannot be aborted, as no earlier one is known to have served", r.subject()))
	}
	switch {
	case p.Failure != nil:
		r.reportFailure(out, p, target)
	case r.listed(p):
		r.reportStep(out, p)
	case p.Limit != nil:
		state.Phase, state.Summary = plan.RolloutHeld, fmt.Sprintf("revision %d is held, as its steps cannot be read", p.Revision)
		out.Await(plan.Wait{What: "the steps annotation to be corrected or removed"})
	case p.stepped():
		state.Summary = fmt.Sprintf("revision %d is past its steps, and goes to all pods", p.Revision)
	default:
		state.Summary = fmt.Sprintf("revision %d goes to all pods, without steps", p.Revision)
	}
}

func (r *rollout) reportStep(out *plan.Plan, p progress) {
	state, at := out.Rollout, fmt.Sprintf("%s (%s)", r.stepName(p), r.stepSize(p))
	state.Size, state.Next = r.size(p.Step), r.commandLine(Promote)
	state.Phase, state.Summary = plan.RolloutHeld, fmt.Sprintf("revision %d is held at %s", p.Revision, at)
	switch current := r.schedule[p.Step-1]; {
	case r.Paused:
		state.Summary, state.Next = state.Summary+" while it is paused", ""
	case r.Wanted == 0:
		state.Summary, state.Next = state.Summary+" while no pods are wanted", ""
	case r.atPartition(p):
		state.Summary += " by the partition"
		out.Await(plan.Wait{What: "the partition to be lowered, so that " + at + " can be filled"})
	case !p.waiting() || p.NoRoom && !current.manual:
		state.Phase, state.Summary = plan.RolloutProgressing, fmt.Sprintf("revision %d is on its way to %s", p.Revision, at)
	case current.manual:
		state.Summary += " until it is promoted"
		value, _ := Promote.For(&plan.Rollout{Revision: p.Revision, Attempt: p.Attempt, Step: p.Step, Limited: true, Promoted: p.Promoted})
		out.Notice(plan.Normal("RolloutHeld", "Revision %d is held at %s until it is promoted. To go on: %s, or annotate it with %s=%s",
			p.Revision, at, state.Next, Promote.Key(), value))
		out.Await(plan.Wait{What: "a promotion from " + at})
	default:
		state.Until = r.endOfWait(p)
		out.Notice(plan.Normal("RolloutHeld", "Revision %d is held at %s for %s, until %s. To go on sooner: %s",
			p.Revision, at, current.wait, state.Until.Format(time.RFC3339), state.Next))
		if state.Until.After(r.now) {
			out.Await(plan.Wait{What: "the end of " + at, Until: state.Until})
		}
	}
}

func (r *rollout) reportFailure(out *plan.Plan, p progress, target Target) {
	state, what, cause := out.Rollout, r.failureClause(p), causeSuffix(p)
	state.Phase, state.Cause, state.Next = plan.RolloutFailed, p.Failure.Cause, r.commandLine(Retry)
	state.Summary = fmt.Sprintf("revision %d %s", p.Revision, what)
	kind, pods := "ControllerRevision", "pods"
	if r.Deployment != nil {
		kind, pods = "ReplicaSet", "replicas"
	}
	switch {
	case target.Aborted:
		state.Phase, state.Summary = plan.RolloutAborted, fmt.Sprintf("%s, so its pods go back to revision %d", state.Summary, r.from.Number)
		aborted := plan.Warning("RolloutAborted", "%s %s, so its %s go back to %q%s", r.subject(), what, pods, p.From, cause)
		aborted.LogAs = "Aborted rollout"
		out.Notice(aborted)
		how := map[failureReason]string{timedOut: "timed out and ", restarted: "failed and "}[p.Failure.Reason]
		out.Await(plan.Wait{What: fmt.Sprintf("a new template: the rollout %swas aborted, back to %s %s", how, kind, p.From)})
	case r.abortOnFailure:
		out.Notice(plan.Warning("RolloutNotAborted", "%s %s, but no earlier one is known to have served%s", r.subject(), what, cause))
	case p.Limit != nil:
		state.Summary += ", and stays where it is"
		out.Notice(plan.Warning("RolloutFailed", "%s %s, and stays where it is%s. To start again: %s", r.subject(), what, cause, state.Next))
		out.Await(plan.Wait{What: "a new template, a retry or an abort: the rollout has failed"})
	default:
		out.Notice(plan.Warning("RolloutFailed", "%s %s%s", r.subject(), what, cause))
	}
}

func (r *rollout) subject() string {
	if r.Deployment != nil {
		return fmt.Sprintf("Replica set %q", r.Current.Name)
	}
	return fmt.Sprintf("Revision %q", r.Current.Name)
}

// failureClause completes a sentence about the revision.
func (r *rollout) failureClause(p progress) string {
	clause := "has timed out"
	if p.failedBy(restarted) {
		clause = "has had a container restart"
	} else if p.failedBy(commanded) {
		clause = "was aborted"
	}
	if p.Step > 0 {
		clause += " at " + r.stepName(p)
	}
	return clause
}

func causeSuffix(p progress) string {
	if p.Failure.Cause == "" {
		return ""
	}
	return " (" + p.Failure.Cause + ")"
}

func (r *rollout) stepName(p progress) string {
	if r.listed(p) {
		return fmt.Sprintf("step %d of %d", p.Step, len(r.schedule))
	}
	return "the last step"
}

func (r *rollout) stepSize(p progress) string {
	if r.listed(p) {
		return fmt.Sprintf("%d of %d pods", r.size(p.Step), r.Wanted)
	}
	return "all pods"
}

func (r *rollout) commandLine(command Command) string {
	return fmt.Sprintf("controller-manager %s %s/%s -n %s", command, strings.ToLower(string(r.Kind)), r.Workload.GetName(), r.Workload.GetNamespace())
}
