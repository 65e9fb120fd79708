package rollout

import "k8s.io/utils/ptr"

// terms are the annotations that decide how far a rollout may go, and when it fails. A new template often comes with new ones,
// so the record keeps those of its own rollout, by which that is judged once the template has changed.
type terms struct {
	// Steps is the schedule, or unreadable. It is empty if there are no steps.
	Steps string `json:"steps,omitempty"`
	// Check is nil if there is no check.
	Check          *string `json:"check,omitempty"`
	AbortOnFailure bool    `json:"abortOnFailure,omitempty"`
	// Tolerance is empty if it is 0.
	Tolerance string `json:"tolerance,omitempty"`
}

func termsOf(s settings) *terms {
	t := &terms{Steps: s.schedule.String(), AbortOnFailure: s.abortOnFailure}
	if s.hasSteps && s.schedule == nil {
		t.Steps = unreadable
	}
	if s.hasCheck {
		t.Check = new(s.checkCronJob)
	}
	if s.tolerance.number > 0 {
		t.Tolerance = s.tolerance.String()
	}
	return t
}

// under returns the settings with other terms. A migrated record has none, and is left to the annotations.
func (s settings) under(t *terms) settings {
	if t == nil {
		return s
	}
	s.abortOnFailure = t.AbortOnFailure
	s.tolerance, _ = parseAmount(t.Tolerance) // The empty text gives 0.
	s.hasSteps, s.hasCheck, s.checkCronJob = t.Steps != "", t.Check != nil, ptr.Deref(t.Check, "")
	s.schedule, _ = parseSchedule(t.Steps) // It is nil after an error, which is how the settings say that steps are unreadable.
	return s
}
