package steps

// listed reports whether the rollout is at one of the steps that the annotation lists.
func (r *rollout) listed(p progress) bool {
	return p.stepped() && p.Step >= 1 && p.Step <= len(r.schedule)
}

// size is how many pods a listed step updates. It never takes the last old pod.
func (r *rollout) size(step int) int64 { return min(r.schedule.size(step, r.Wanted), r.room) }

// withSchedule follows the steps annotation as it is added, edited and removed.
func (r *rollout) withSchedule(p progress) progress {
	if r.digest == "" {
		p.Skipped = ""
		return p.withoutSteps()
	}
	if p.Skipped == "" && !p.stepped() {
		p.Skipped = r.skipReason()
	} else if p.Skipped == "" && r.from == nil {
		p.Skipped = skipNoLastGood
	}
	switch {
	case p.Skipped != "":
		return p.withoutSteps()
	case p.Steps == r.digest:
		return p
	case !r.begun && r.stored.Revision > 0:
		// The pods that it has are left from an earlier rollout of this template.
		return r.placed(p, 0)
	case p.Limit != nil:
		// Any pods beyond the limit are on their way out, as after a scale-down.
		return r.placed(p, min(r.Current.Pods, *p.Limit, r.room))
	default:
		return r.placed(p, r.Current.Pods)
	}
}

// placed puts the rollout at the first step that is not smaller than updated.
func (r *rollout) placed(p progress, updated int64) progress {
	if p.namedBy(r.promote) && r.promote.step != allSteps && r.promote.step < int64(p.Step) {
		p.Promoted = r.promoteValue // It came too late for its step, and must not apply to another of that number.
	}
	before := p
	p.Steps, p.NoRoom = r.digest, r.room == 0 && r.Wanted > 0 && (p.NoRoom || !p.stepped())
	step := 1
	for step <= len(r.schedule) && (p.Full || r.size(step) < updated) {
		step++
	}
	p = r.atStep(p, step)
	switch {
	case p.Full || updated > r.room:
	case r.digest == unreadable:
		p.Step = 0
		p = p.limitedTo(updated)
	case p.Failure != nil:
		p = p.limitedTo(updated)
	case r.listed(p) && before.Hold != nil && before.Hold.Step == r.schedule[step-1].String():
		p.Hold = before.Hold
	}
	return p
}

// atStep begins a step, which may be the implied last one.
func (r *rollout) atStep(p progress, step int) progress {
	p.Step, p.Limit, p.Hold, p.Clock = step, nil, nil, clock{}
	if r.listed(p) {
		return p.limitedTo(r.size(step))
	}
	return p
}
