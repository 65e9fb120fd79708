package simulation

import (
	"fmt"
	"strconv"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// address names one attempt at a rollout, as the value of a command annotation does.
func address(revision, attempt int64) string {
	return fmt.Sprintf("revision=%d,attempt=%d", revision, attempt)
}

// command sets an annotation. Like the plugin, it adds a suffix if the same value is already set or was already obeyed.
func (r *rolloutWorld) command(key, value string, told progress.Report) {
	if value == told.Promoted || value == r.get().GetAnnotations()[key] {
		value += ",again"
	}
	r.annotate(key, value)
}

func (r *rolloutWorld) promote() {
	told := r.explain()
	r.promoteStep(told, pick(r.world, told.Step, told.Step, told.Step, told.Step, told.Step, told.Step+1, allSteps))
}

func (r *rolloutWorld) promoteStep(told progress.Report, step int) {
	if told.Revision == 0 || step == 0 {
		return
	}
	name := strconv.Itoa(step)
	if step == allSteps {
		name = "all"
	}
	r.history.gate.promoted = append(r.history.gate.promoted, step)
	r.command(optin.Promote, address(told.Revision, told.Attempt)+",step="+name, told)
}

// abort does nothing while another template could still get the revision number. The plugin refuses such an abort too.
func (r *rolloutWorld) abort() {
	if told := r.explain(); told.Revision > 0 && !told.Deferred && told.Phase != progress.Complete {
		if r.history.abortGiven = true; !r.history.rulesApply {
			r.history.loseTrack() // Nothing says where the abort of a return or a restart leads.
		}
		r.command(optin.Abort, address(told.Revision, told.Attempt), told)
	}
}

func hasFailed(told progress.Report) bool {
	return told.Phase == progress.Failed || told.Phase == progress.Aborted
}

// retry gives the command after a failure, and now and then before there is one.
func (r *rolloutWorld) retry() {
	if told := r.explain(); hasFailed(told) || (told.Revision > 0 && r.chance(0.1)) {
		r.followRetry(told)
		r.command(optin.Retry, address(told.Revision, told.Attempt), told)
	}
}

// giveOddCommand sets a value that must never be obeyed. It names a rollout that is over, or one that has not begun,
// as a value does that is left from another cluster.
func (r *rolloutWorld) giveOddCommand() {
	told := r.explain()
	if r.lagging || r.now.paused || told.Revision == 0 {
		return // The user could hit the present attempt by accident.
	}
	past := address(told.Revision-1, told.Attempt)
	if told.Attempt > 1 {
		past = address(told.Revision, told.Attempt-1)
	}
	future := pick(r.world, address(told.Revision+1, 1), address(told.Revision+1, 1), address(told.Revision, told.Attempt+1))
	switch key := pick(r.world, optin.Promote, optin.Promote, optin.Retry, optin.Abort); key {
	case optin.Promote:
		r.annotate(key, pick(r.world, past, future, future)+pick(r.world, ",step=1", ",step=all"))
	case optin.Retry:
		r.history.earlyRetries = append(r.history.earlyRetries, future)
		r.annotate(key, pick(r.world, past, future))
	default:
		r.annotate(key, past)
	}
}
