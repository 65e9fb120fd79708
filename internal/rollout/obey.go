package rollout

import "slices"

// spent lists the values of commands that name an attempt, and are not to be obeyed in it.
type spent struct {
	// LeftOver were on the workload before they could apply, as in a cluster that was rebuilt from Git.
	LeftOver []string `json:"leftOver,omitempty"`
	// Promoted is the last promotion that was obeyed. After an edit of the steps, the rollout can reach the same step number again.
	Promoted string `json:"promoted,omitempty"`
}

func (s spent) isLeftOver(command address) bool { return slices.Contains(s.LeftOver, command.value) }

func (s spent) withLeftOver(command address) spent {
	if !s.isLeftOver(command) {
		s.LeftOver = append(slices.Clip(s.LeftOver), command.value)
	}
	return s
}

// leftOver returns the commands that already name an attempt as it begins. Whoever gave them cannot have seen its pods.
func (m *machine) leftOver(r record) (s spent) {
	for _, command := range []address{m.promote, m.retry} {
		if command.names(r) {
			s = s.withLeftOver(command)
		}
	}
	return s
}

// withoutEarlyRetry spends a retry that was given before the failure, which its author cannot have seen.
func (m *machine) withoutEarlyRetry(r record) spent {
	if m.retry.names(r) {
		return r.Commands.withLeftOver(m.retry)
	}
	return r.Commands
}

// withoutLatePromotion spends a promotion for a step that is already passed, since an edit of the steps could lead back to that step number.
func (m *machine) withoutLatePromotion(r record) spent {
	stepIsPassed := m.promote.step != allSteps && m.promote.step < int64(r.Position.Step)
	if m.promote.names(r) && stepIsPassed {
		r.Commands.Promoted = m.promote.value
	}
	return r.Commands
}

func (m *machine) addressOf(command Command) address {
	if command == Retry {
		return m.retry
	}
	return m.promote
}

func (m *machine) abortIsGiven(r record) bool { return m.abort.names(r) && m.base.usable() }

func (m *machine) retryIsGiven(r record) bool {
	return m.retry.names(r) && !r.Commands.isLeftOver(m.retry)
}

func (m *machine) promoteIsGiven(r record) bool {
	isSpent := m.promote.value == r.Commands.Promoted || r.Commands.isLeftOver(m.promote)
	if !m.promote.names(r) || isSpent {
		return false
	}
	if m.promote.step == allSteps {
		return !m.isPastSteps(r)
	}
	_, listed := m.listedStep(r)
	return listed && m.promote.step == int64(r.Position.Step)
}

// pending is the command that was given and is yet to be obeyed, or "".
func (m *machine) pending(r record) Command {
	switch hasFailed := r.Phase == failed || r.Phase == aborted; {
	case r.Phase != aborted && m.abortIsGiven(r):
		return Abort
	case hasFailed && m.retryIsGiven(r):
		return Retry
	case !r.underWay() || !m.promoteIsGiven(r):
		return ""
	case m.promote.step == allSteps:
		return PromoteFull
	default:
		return Promote
	}
}
