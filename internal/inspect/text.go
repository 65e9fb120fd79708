package inspect

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// The limits that keep an explanation to one screen. The JSON form has none.
const (
	mostBranches = 3
	mostGroups   = 3
	// Under a Service, the groups are the answer.
	mostServiceGroups = 10
	mostItems         = 3
	mostRunes         = 300
)

// Text renders the explanation for people.
func (e *Explanation) Text(now time.Time, colour bool) string {
	p := &printer{colour: colour}
	p.put(bold, e.Kind+" "+e.Namespace+"/"+e.Name)
	p.end(": " + e.Summary)
	p.tree(e.Branch, "")

	next := steps(e.Next)
	if len(next) == 0 {
		next = []string{"nothing to do now"}
	}
	p.section("Next", bold, next)
	var waits, causes []string
	for _, wait := range e.WaitingFor {
		waits = append(waits, wait.text(e.Kind+"/"+e.Name, now))
	}
	p.section("Waiting for", yellow, waits)
	for _, cause := range e.Causes {
		causes = append(causes, joined(": ", cause.Object, cause.Reason, cause.Message))
	}
	p.section("Because", red, causes)
	return p.text.String()
}

func (p *printer) tree(b Branch, indent string) {
	var rows []func(indent string)
	children, groups, others := b.Children, condensed(b.Pods, mostServiceGroups), "more slices"
	if b.Kind != string(object.Service) {
		// Old revisions and runs with no pods are left out. The newest is always shown.
		children = slices.DeleteFunc(slices.Clone(b.Children), func(child Branch) bool { return len(child.Pods) == 0 && child.Name != b.Children[0].Name })
		groups, others = condensed(b.Pods, mostGroups), "older"
	}
	children = children[:min(len(children), mostBranches)]
	for _, child := range children {
		rows = append(rows, func(indent string) {
			p.end(child.Kind + " " + child.Name + ": " + child.Summary)
			p.tree(child, indent)
		})
	}
	for _, group := range groups {
		rows = append(rows, func(string) { p.group(group) })
	}
	if hidden := len(b.Children) - len(children); hidden > 0 {
		rows = append(rows, func(string) { p.end(fmt.Sprintf("%d %s, not shown", hidden, others)) })
	}
	for i, row := range rows {
		twig, stem := "├─ ", "│  "
		if i == len(rows)-1 {
			twig, stem = "└─ ", "   "
		}
		p.put(plain, indent+twig)
		row(indent + stem)
	}
}

func condensed(groups []PodGroup, most int) []PodGroup {
	if len(groups) <= most {
		return groups
	}
	rest := PodGroup{State: "others"}
	for _, group := range groups[most-1:] {
		rest.Count += group.Count
		rest.Examples = append(rest.Examples, fmt.Sprintf("%d %s", group.Count, group.State))
	}
	return append(slices.Clone(groups[:most-1]), rest)
}

func (p *printer) group(group PodGroup) {
	style, examples := red, strings.Join(group.Examples, ", ")
	if group.first.name == "" {
		style = plain
	} else if group.Count > len(group.Examples) {
		examples += ", ..."
	}
	if group.fine() {
		style = green
	}
	p.put(style, fmt.Sprintf("%d %s", group.Count, group.State))
	p.end(": " + clipped(examples))
}

func (p *printer) section(title, style string, items []string) {
	if len(items) == 0 {
		return
	}
	p.put(style, title+":")
	if len(items) > mostItems {
		p.put(plain, fmt.Sprintf(" (%d more with -o json)", len(items)-mostItems))
	}
	p.end("")
	for _, item := range items[:min(len(items), mostItems)] {
		p.end("  " + clipped(item))
	}
}

func clipped(text string) string {
	if runes := []rune(text); len(runes) > mostRunes {
		return string(runes[:mostRunes]) + "..."
	}
	return text
}

func (w Wait) text(root string, now time.Time) string {
	text := w.What
	if w.Object != root {
		text = w.Object + ": " + text
	}
	if len(w.Pods) > 0 {
		text += " [pods " + strings.Join(w.Pods, ", ") + "]"
	}
	if len(w.Nodes) > 0 {
		text += " [nodes " + strings.Join(w.Nodes, ", ") + "]"
	}
	if !w.Until.IsZero() {
		text += fmt.Sprintf(" (in %s)", duration.HumanDuration(w.Until.Sub(now)))
	}
	return text
}

// steps describes changes in a few lines: one for each owner, verb and kind.
func steps(changes []Change) (lines []string) {
	for len(changes) > 0 {
		first, before := changes[0], len(changes)
		changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Owner == first.Owner && c.Verb == first.Verb && c.Kind == first.Kind })
		switch count := before - len(changes); {
		case count == 1:
			lines = append(lines, first.text())
		case count >= plan.MaxWrites:
			lines = append(lines, fmt.Sprintf("%s at least %d %ss of %s", first.Verb, count, first.Kind, first.Owner))
		default:
			lines = append(lines, fmt.Sprintf("%s %d %ss of %s", first.Verb, count, first.Kind, first.Owner))
		}
	}
	return lines
}

func (c Change) text() string { return joined(" ", c.Verb, c.Kind, c.Name, c.Detail) }

// Text renders the changes for people, by owner. It is empty if there are none.
func (c *Changes) Text(colour bool) string {
	p := &printer{colour: colour}
	styles := map[string]string{string(plan.Create): green, string(plan.Delete): red, string(plan.Patch): yellow, string(plan.Update): yellow}
	for rest := c.Changes; len(rest) > 0; {
		change, same := rest[0], 1
		if done := len(c.Changes) - len(rest); done == 0 || c.Changes[done-1].Owner != change.Owner || c.Changes[done-1].Namespace != change.Namespace {
			p.put(bold, change.Namespace+"/"+change.Owner)
			if slices.Contains(c.Unfinished, change.Namespace+"/"+change.Owner) {
				p.put(plain, " (one pass of several)")
			}
			p.end("")
		}
		for same < len(rest) && rest[same] == change {
			same++
		}
		p.put(styles[change.Verb], "  "+change.text())
		rest = rest[same:]
		if same > 1 {
			p.put(plain, fmt.Sprintf(" (%d times)", same))
		}
		p.end("")
	}
	return p.text.String()
}
