package rollout

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// oldProgress is what format 2 stored in rollout-progress, on each revision for itself.
type oldProgress struct {
	Of string `json:"of"`
	// Good is the number under which the revision was last seen complete. The other fields describe its rollout under the number Revision.
	Good     int64  `json:"good"`
	Revision int64  `json:"revision"`
	Attempt  int64  `json:"attempt"`
	From     string `json:"from"`
	// Steps is the digest of all the steps, or empty if none applied. Skipped may say why.
	Steps    string `json:"steps"`
	Skipped  string `json:"skipped"`
	Step     int    `json:"step"`
	Limit    *int64 `json:"limit"`
	Granted  int64  `json:"granted"`
	NoRoom   bool   `json:"noRoom"`
	Promoted string `json:"promoted"`
	Full     bool   `json:"full"`
	Hold     *struct {
		Since     time.Time `json:"since"`
		IdleSince time.Time `json:"idleSince"`
		Available int64     `json:"available"`
		ReadyBy   slim.Time `json:"readyBy"`
	} `json:"hold"`
	PausedAt time.Time `json:"pausedAt"`
	Failure  *failure  `json:"failure"`

	created time.Time
}

// migrate returns the record that formats 1 and 2 amount to, or nil if they tell of no rollout.
func (m *machine) migrate() *record {
	all := m.oldProgresses()
	if len(all) == 0 {
		return nil
	}
	latest := slices.MaxFunc(all, func(a, b oldProgress) int { return cmp.Compare(max(a.Good, a.Revision), max(b.Good, b.Revision)) })
	r := record{Revision: latest.Of, Number: max(latest.Good, latest.Revision), Attempt: max(1, latest.Attempt), Completed: notUndone(all)}
	returnsTo := slices.Index(r.Completed, latest.Of)
	switch {
	case latest.Good >= latest.Revision:
		r.Phase = complete
	case returnsTo >= 0 && latest.Failure == nil:
		r.Phase, r.Completed = returning, r.Completed[:returnsTo+1]
	default:
		r = m.migrateUnfinished(r, latest)
	}
	return &r
}

// oldProgresses reads each revision's progress. A Deployment without steps stored only two marks, the annotations
// served-before and failed-revision, which are converted to an oldProgress.
func (m *machine) oldProgresses() (all []oldProgress) {
	var current oldProgress
	var served string
	var markedFailed bool
	for _, revision := range m.Stored.revisions {
		name, annotations := revision.GetName(), revision.GetAnnotations()
		var p oldProgress
		if json.Unmarshal([]byte(annotations[optin.Progress]), &p) != nil || p.Of != name || max(p.Good, p.Revision) <= 0 {
			p = oldProgress{}
		}
		p.created = revision.GetCreationTimestamp().Time
		// The value of either mark is the number of the revision that was being rolled out.
		isAboutCurrent := func(key string) bool { return annotations[key] == strconv.FormatInt(m.Current.Number, 10) }
		switch {
		case name == m.Current.Name:
			current, markedFailed = p, isAboutCurrent(optin.FailedRevision)
			continue
		case isAboutCurrent(optin.ServedBefore):
			served = name
		}
		if p.Of != "" {
			all = append(all, p)
		}
	}
	if served != "" && current.Good != m.Current.Number {
		current.Of, current.Revision, current.From = m.Current.Name, m.Current.Number, cmp.Or(current.From, served)
		// Stock ignores the mark, and may have finished the rollout since. A retry outdates both the mark and the status.
		saysFailed := m.TimedOut || (markedFailed && m.Current.Size == 0)
		if current.Failure == nil && current.Steps == "" && current.Attempt <= 1 && saysFailed {
			current.Failure = &failure{Reason: timedOut}
		}
	}
	if current.Of != "" {
		all = append(all, current)
	}
	return all
}

// notUndone returns the revisions that completed, oldest first. It leaves out a revision if an older one completed after it, which was an undo.
func notUndone(all []oldProgress) (names []string) {
	good := slices.DeleteFunc(slices.Clone(all), func(p oldProgress) bool { return p.Good <= 0 })
	slices.SortFunc(good, func(a, b oldProgress) int { return cmp.Compare(a.Good, b.Good) })
	for i, p := range good {
		if !slices.ContainsFunc(good[i+1:], func(later oldProgress) bool { return later.created.Before(p.created) }) {
			names = withCompleted(names, p.Of)
		}
	}
	return names
}

func (m *machine) migrateUnfinished(r record, old oldProgress) record {
	r.Phase, r.Base, r.Commands.Promoted = filling, old.From, old.Promoted
	r.Completed = slices.DeleteFunc(r.Completed, func(name string) bool { return name == r.Revision || r.Base == "" })
	if r.Base != "" {
		r.Completed = withCompleted(r.Completed, r.Base)
	}
	r.Position, r.Served = m.migratePosition(old), old.Hold != nil || old.Step > 1
	switch {
	case old.Failure != nil && r.Base != "" && (m.abortOnFailure || old.Failure.Reason == commanded):
		r.Failure = *old.Failure
		return m.toAborted(r)
	case old.Failure != nil:
		r.Phase, r.Failure, r.Position.Kept = failed, *old.Failure, m.Current.Size
		r.Clock.High = count(m.Current.Pods, m.available)
		if old.Limit != nil {
			r.Position.Kept = max(0, *old.Limit)
		}
	case old.Hold != nil:
		r.Phase = waiting
		r.Wait = wait{Waited: stopwatch{Since: old.Hold.Since}, Interrupted: old.Hold.Since.IsZero(), Pods: old.Hold.Available, ReadyBy: old.Hold.ReadyBy}
		if stopped := cmp.Or(old.Hold.IdleSince, old.PausedAt); !stopped.IsZero() {
			r.Wait.Waited = r.Wait.Waited.runIf(false, stopped)
		}
	}
	return r
}

func (m *machine) migratePosition(old oldProgress) position {
	at := position{Step: min(max(0, old.Step), mostSteps+1), Steps: old.Steps, Granted: old.Granted, Open: old.Limit == nil}
	switch {
	case old.From == "":
		return position{Skip: skipFirstInstall}
	case old.Skipped == "Restart":
		at.Skip = skipRestart
	case old.Full, old.Skipped != "", old.Steps == "" && m.hasSteps && m.Strategy == Recreate:
		// The release that wrote format 2 had let this rollout go on to all pods.
		at.Step, at.Steps = len(m.schedule)+1, fullPromoted
	case m.schedule != nil && old.Steps == m.schedule.digestUpTo(len(m.schedule)+1):
		at.Steps = m.schedule.digestUpTo(at.Step)
	case old.Steps == unreadable && old.Limit != nil:
		at.Kept = max(0, *old.Limit)
	}
	if old.NoRoom {
		at.Skip = skipNoRoom
	}
	return at
}
