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
	// Under a Service or a node, the groups are the answer.
	mostGroupsAsAnswer = 10
	mostItems          = 3
	mostCauses         = 5
	mostRunes          = 300
)

// Text renders the explanation for people.
func (e *Explanation) Text(now time.Time, colour bool) string {
	p := &printer{colour: colour}
	if e.From != nil {
		p.heading(e.Namespace, *e.From, now)
		p.end("belongs to")
	}
	p.heading(e.Namespace, e.Branch, now)
	p.tree(e.Branch, "", now)
	if e.Health != "" {
		p.put(bold, "Health: ")
		p.put(e.Health.style(), string(e.Health))
		p.end("")
	}
	if e.RunBy != nil {
		p.field("Run by", e.RunBy.text())
	}
	p.field("Rollout", e.Rollout.text(now))
	p.field("Status is behind", e.StatusBehind)
	p.section("Calculation", bold, e.Calculation, len(e.Calculation))
	p.section("Next", bold, e.next(), mostItems)
	var waits []string
	for _, wait := range e.WaitingFor {
		waits = append(waits, wait.text(e.Kind+"/"+e.Name, now))
	}
	p.section("Waiting for", yellow, waits, mostItems)
	p.causes(e)
	p.suggestions("", e.Try)
	return p.text.String()
}

// causes always shows what could not be seen, as that qualifies all the rest.
func (p *printer) causes(e *Explanation) {
	var gaps, others []string
	for _, cause := range e.Causes {
		if cause.Reason == reasonForbidden {
			gaps = append(gaps, cause.text())
		} else {
			others = append(others, cause.text())
		}
	}
	most := mostCauses
	if e.Health == "" {
		most = mostGroupsAsAnswer
	}
	p.section("Because", red, slices.Insert(others, min(most, len(others)), gaps...), most+len(gaps))
}

// next says of a workload in trouble that its controller cannot help, which is not the same as having nothing to do.
func (e *Explanation) next() []string {
	switch {
	case len(e.Next) > 0 || !e.planned:
		return steps(e.Next)
	case e.Health == Failed || e.Health != Healthy && e.hasCause(unexplained):
		return []string{"no write would help now; see Because"}
	case e.Health == Progressing || e.Health == Held:
		return []string{"no write until the wait is over"}
	default:
		return []string{"nothing to do now"}
	}
}

func (h Health) style() string {
	return map[Health]string{Healthy: green, Running: green, Progressing: yellow, Held: yellow, Degraded: red, Failed: red}[h]
}

func (r Runner) text() string {
	if r.Manager == nobody {
		return "seemingly nobody (" + r.Evidence + ")"
	}
	return r.Manager + " (" + r.Evidence + ")"
}

func (c Cause) text() string { return joined(": ", c.Object, c.Reason, c.Message) }

func (p *printer) heading(namespace string, b Branch, now time.Time) {
	p.put(bold, b.Kind+" "+joined("/", namespace, b.Name))
	p.end(": " + b.details(now))
}

func (b Branch) details(now time.Time) string {
	var images string
	if len(b.Images) > 0 {
		images = "image " + clipped(strings.Join(b.Images, ", "))
	}
	return b.Summary + bracketed(images, aged("age", b.Created, now))
}

// bracketed returns " (a; b)", or "" if every remark is empty.
func bracketed(remarks ...string) string {
	if text := joined("; ", remarks...); text != "" {
		return " (" + text + ")"
	}
	return ""
}

func aged(label string, created, now time.Time) string {
	if created.IsZero() {
		return ""
	}
	return label + " " + age(created, now)
}

func (p *printer) field(title, text string) {
	if text != "" {
		p.put(bold, title+": ")
		p.end(clipped(text))
	}
}

// suggestions are never clipped, as half a command may do something else.
func (p *printer) suggestions(indent string, all []Suggestion) {
	shown := all
	if len(all) > mostItems {
		// The last is the cure, where the others may only show more.
		shown = append(slices.Clone(all[:mostItems-1]), all[len(all)-1])
	}
	for _, suggestion := range shown {
		p.put(bold, indent+"Try: ")
		p.end(suggestion.Command)
		// In an interactive zsh "#" starts no comment, so words after the command would be its arguments.
		p.end(indent + "     " + suggestion.Why)
	}
}

func (p *printer) tree(b Branch, indent string, now time.Time) {
	var rows []func(indent string)
	children, groups, others := b.Children, condensed(b.Pods, mostGroupsAsAnswer), "more"
	if kind := object.Kind(b.Kind); isWorkload(kind) || kind == object.ControllerRevision {
		// Old revisions and runs with no pods are left out. The newest is always shown.
		children = slices.DeleteFunc(slices.Clone(b.Children), func(child Branch) bool { return len(child.Pods) == 0 && child.Name != b.Children[0].Name })
		groups, others = condensed(b.Pods, mostGroups), "older"
	}
	children = children[:min(len(children), mostBranches)]
	for _, child := range children {
		rows = append(rows, func(indent string) {
			p.end(child.Kind + " " + child.Name + ": " + child.details(now))
			p.tree(child, indent, now)
		})
	}
	for _, group := range groups {
		rows = append(rows, func(string) { p.group(group, now) })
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

func (p *printer) group(group PodGroup, now time.Time) {
	style, examples := red, strings.Join(group.Examples, ", ")
	if len(group.Pods) == 0 {
		style = plain
	} else if group.Count > len(group.Examples) {
		examples += ", ..."
	}
	if group.first.fine {
		style = green
	}
	p.put(style, fmt.Sprintf("%d %s", group.Count, group.State))
	p.end(": " + clipped(examples) + group.remarks(now))
}

func (g PodGroup) remarks(now time.Time) string {
	var oldest time.Time
	label, restarts, restarted := "age", 0, ""
	for _, pod := range g.Pods {
		oldest, restarts = plan.Earliest(oldest, pod.Created), restarts+int(pod.Restarts)
	}
	if g.Count > 1 {
		label = "oldest"
	}
	if restarts > 0 {
		restarted = counted(restarts, "restart")
	}
	return bracketed(aged(label, oldest, now), restarted)
}

func (p *printer) section(title, style string, items []string, most int) {
	if len(items) == 0 {
		return
	}
	p.put(style, title+":")
	if len(items) > most {
		p.put(plain, fmt.Sprintf(" (%d more with -o json)", len(items)-most))
	}
	p.end("")
	for _, item := range items[:min(len(items), most)] {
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

// steps describes changes in a few lines: one for each owner, verb, kind and reason.
func steps(changes []Change) (lines []string) {
	for len(changes) > 0 {
		first, before := changes[0], len(changes)
		changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
			return c.Owner == first.Owner && c.Verb == first.Verb && c.Kind == first.Kind && c.Reason == first.Reason
		})
		switch count := before - len(changes); {
		case count == 1:
			lines = append(lines, first.text())
		case count >= plan.MaxWrites && first.Verb == string(plan.Create):
			lines = append(lines, fmt.Sprintf("%s at least %d %ss of %s%s", first.Verb, count, first.Kind, first.Owner, bracketed(first.Reason)))
		default:
			lines = append(lines, fmt.Sprintf("%s %d %ss of %s%s", first.Verb, count, first.Kind, first.Owner, bracketed(first.Reason)))
		}
	}
	return lines
}

func (c Change) text() string {
	return joined(" ", c.Verb, c.Kind, c.Name, c.Detail) + bracketed(joined(": ", c.Reason, c.Why))
}
