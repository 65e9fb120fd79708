package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
)

// scope ends a list with what was checked, so that an empty one cannot be mistaken for a look in the wrong place.
func (p *printer) scope(s snapshot.Scope, verdict string) {
	where := "all namespaces"
	if s.Namespace != "" {
		where = "namespace " + s.Namespace
	}
	p.end(fmt.Sprintf("Checked %s in %s: %s.", words.Counted(s.Checked, "workload"), where, verdict))
	for _, note := range s.Notes {
		p.end(note)
	}
}

// Overview prints the unhealthy workloads, one to a line.
type Overview struct{ *explain.Overview }

// Text implements Result.
func (o Overview) Text(now time.Time, colour bool) string {
	p := &printer{colour: colour}
	names, nameWidth, healthWidth := make([]string, len(o.Unhealthy)), 0, 0
	for i, entry := range o.Unhealthy {
		names[i] = entry.Namespace + "/" + entry.Kind + "/" + entry.Name
		nameWidth, healthWidth = max(nameWidth, len(names[i])), max(healthWidth, len(entry.Health))
	}
	for i, entry := range o.Unhealthy {
		p.put(bold, fmt.Sprintf("%-*s  ", nameWidth, names[i]))
		p.put(styleOf(entry.Health), fmt.Sprintf("%-*s  ", healthWidth, entry.Health))
		p.end(words.Joined("; ", entry.Summary+words.Bracketed(aged("age", entry.Created, now)), words.Clipped(entry.Cause)))
	}
	verdict := "none is unhealthy"
	if len(o.Unhealthy) > 0 {
		verdict = fmt.Sprint(len(o.Unhealthy), " unhealthy")
	}
	p.scope(o.Scope, verdict)
	return p.text.String()
}

// Takeover prints the changes of a takeover, by owner.
type Takeover struct{ *preview.Takeover }

// Text implements Result.
func (c Takeover) Text(_ time.Time, colour bool) string {
	p := &printer{colour: colour}
	for rest := c.Changes; len(rest) > 0; {
		owner := rest[0].Namespace + "/" + rest[0].Owner
		count := runLength(rest, func(a, b preview.Change) bool { return a.Namespace == b.Namespace && a.Owner == b.Owner })
		p.put(bold, owner)
		if slices.Contains(c.Unfinished, owner) {
			p.put(plain, " (one pass of several)")
		}
		p.end("")
		p.changes("  ", rest[:count])
		rest = rest[count:]
	}
	verdict := "nothing would change"
	if len(c.Changes) > 0 {
		verdict = words.Counted(len(c.Changes), "change")
	}
	p.scope(c.Scope, verdict)
	return p.text.String()
}

func (p *printer) changes(indent string, changes []preview.Change) {
	styles := map[string]string{string(plan.Create): green, string(plan.Delete): red, string(plan.Patch): yellow, string(plan.Update): yellow}
	for len(changes) > 0 {
		same := runLength(changes, func(a, b preview.Change) bool { return a == b })
		p.put(styles[changes[0].Verb], indent+changes[0].String())
		if same > 1 {
			p.put(plain, fmt.Sprintf(" (%d times)", same))
		}
		p.end("")
		changes = changes[same:]
	}
}

// runLength counts the changes at the start that are like the first.
func runLength(changes []preview.Change, alike func(a, b preview.Change) bool) int {
	if at := slices.IndexFunc(changes, func(c preview.Change) bool { return !alike(changes[0], c) }); at >= 0 {
		return at
	}
	return len(changes)
}

// Handback prints the changes of a hand-back, by workload.
type Handback struct{ *preview.Handback }

// Text implements Result.
func (h Handback) Text(now time.Time, colour bool) string {
	p := &printer{colour: colour}
	for _, a := range h.Affected {
		p.put(bold, a.Namespace+"/"+a.Kind+"/"+a.Name)
		p.end(": " + a.Summary)
		p.field("  Stock ignores", strings.Join(a.Annotations, ", "))
		p.field("  Rollout", rolloutText(a.Rollout, now))
		if a.Check != "" {
			p.field("  Stock would not run or heed", "the check "+a.Check)
		}
		for _, wait := range a.WaitingFor {
			p.field("  We wait for", waitText(wait, a.Kind+"/"+a.Name, now))
		}
		if len(a.Changes) > 0 {
			p.put(bold, "  Stock would at once:")
			p.end("")
			p.changes("    ", a.Changes)
		}
		p.field("  Then", a.Outcome)
		if a.Condition != "" {
			p.field("  Stock would never remove", "the condition "+a.Condition+", which Flux and Helm 4 heed")
		}
		if a.Spares > 0 {
			p.field("  Stock would not keep", words.Counted(a.Spares, "spare")+", and may keep the pods on draining nodes, which blocks the drain again")
		}
		if a.Claim != "" {
			p.field("  Stock would grow no claim", "it stops at "+a.Claim+", and makes new ones at the template's size")
		}
		if a.CanaryPods > 0 {
			p.field("  Stock would leave", "the canary label on "+words.Counted(a.CanaryPods, "pod"))
		}
		p.suggestions("  ", a.Try)
	}
	verdict := "none depends on our annotations now"
	if len(h.Affected) > 0 {
		verdict = fmt.Sprint("stock would change the pods of ", len(h.Affected))
	}
	if slices.ContainsFunc(h.Affected, func(a preview.Affected) bool { return a.Claim != "" }) {
		verdict += ", or stop growing their claims"
	}
	p.scope(h.Scope, verdict)
	return p.text.String()
}
