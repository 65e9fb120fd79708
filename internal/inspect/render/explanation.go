package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// The limits that keep an explanation to one screen. The JSON form has none.
const (
	mostBranches = 3
	mostGroups   = 3
	// Under a Service or a node, the groups of pods are what the user has asked for, so more are shown.
	mostGroupsAsAnswer = 10
	mostItems          = 3
	mostCauses         = 5
)

// Explanation prints the explanation of one object.
type Explanation struct{ *explain.Explanation }

// Text implements Result.
func (e Explanation) Text(now time.Time, colour bool) string {
	p := &printer{colour: colour}
	if e.From != nil {
		p.heading(e.Namespace, *e.From, now)
		p.end("belongs to")
	}
	p.heading(e.Namespace, e.Branch, now)
	p.tree(e.Branch, "", now)
	if e.Health != "" {
		p.put(bold, "Health: ")
		p.put(styleOf(e.Health), string(e.Health))
		p.end("")
	}
	if e.RunBy != nil {
		p.field("Run by", runnerText(*e.RunBy))
	}
	p.field("Rollout", rolloutText(e.Rollout, now))
	p.field("Check", checkText(e.Rollout, now))
	p.field("Status is behind", e.StatusBehind)
	p.section("Calculation", bold, e.Calculation, len(e.Calculation))
	p.section("Claims", bold, e.ClaimSizes, len(e.ClaimSizes))
	p.section("Next", bold, nextSteps(e.Explanation), mostItems)
	var waits []string
	for _, wait := range e.WaitingFor {
		waits = append(waits, waitText(wait, e.Kind+"/"+e.Name, now))
	}
	p.section("Waiting for", yellow, waits, mostItems)
	p.causes(e.Explanation)
	p.suggestions("", e.Try)
	return p.text.String()
}

// causes never cuts the gaps, since any other cause may be incomplete because of them.
func (p *printer) causes(e *explain.Explanation) {
	var gaps, others []string
	for _, cause := range e.Causes {
		if cause.Reason == explain.ReasonForbidden {
			gaps = append(gaps, cause.String())
		} else {
			others = append(others, cause.String())
		}
	}
	most := mostCauses
	if e.Health == "" {
		most = mostGroupsAsAnswer
	}
	p.section("Because", red, slices.Insert(others, min(most, len(others)), gaps...), most+len(gaps))
}

func nextSteps(e *explain.Explanation) []string {
	if len(e.Next) == 0 && e.WhyNoWrite != "" {
		return []string{e.WhyNoWrite}
	}
	return preview.Gist(e.Next)
}

func rolloutText(r *preview.Rollout, now time.Time) string {
	if r == nil {
		return ""
	}
	text := r.Summary + words.Bracketed(r.Cause)
	if r.Until.After(now) {
		text += ", with " + duration.HumanDuration(r.Until.Sub(now)) + " left"
	}
	if r.Pending != "" {
		text += "; " + r.Pending + " is yet to be obeyed"
	}
	return text
}

// checkText leaves out the cause, which the line about the rollout has.
func checkText(r *preview.Rollout, now time.Time) string {
	if r == nil || r.Check == nil {
		return ""
	}
	job := "its Job"
	if r.Check.Job != "" {
		job = "Job " + r.Check.Job
	}
	switch c := r.Check; {
	case c.Verdict != "":
		return job + " has " + strings.ToLower(c.Verdict)
	case !c.UndecidedSince.IsZero():
		return job + " has been undecided for " + duration.HumanDuration(max(0, now.Sub(c.UndecidedSince)))
	default:
		return job + " has no verdict yet"
	}
}

func styleOf(h workload.Health) string {
	return map[workload.Health]string{workload.Healthy: green, workload.Running: green, workload.Progressing: yellow, workload.Held: yellow, workload.Degraded: red, workload.Failed: red}[h]
}

func runnerText(r snapshot.Runner) string {
	if r.Manager == snapshot.Nobody {
		return "seemingly nobody (" + r.Evidence + ")"
	}
	return r.Manager + " (" + r.Evidence + ")"
}

func (p *printer) heading(namespace string, b explain.Branch, now time.Time) {
	p.put(bold, b.Kind+" "+words.Joined("/", namespace, b.Name))
	p.end(": " + details(b, now))
}

func details(b explain.Branch, now time.Time) string {
	var images string
	if len(b.Images) > 0 {
		images = "image " + words.Clipped(strings.Join(b.Images, ", "))
	}
	return b.Summary + words.Bracketed(images, aged("age", b.Created, now))
}

func aged(label string, created, now time.Time) string {
	if created.IsZero() {
		return ""
	}
	return label + " " + words.Age(created, now)
}

func (p *printer) field(title, text string) {
	if text != "" {
		p.put(bold, title+": ")
		p.end(words.Clipped(text))
	}
}

// suggestions are never clipped, as half a command may do something else.
func (p *printer) suggestions(indent string, all []words.Suggestion) {
	shown := all
	if len(all) > mostItems {
		// Keep the last suggestion: it is the fix, whereas the earlier ones may only show more detail.
		shown = append(slices.Clone(all[:mostItems-1]), all[len(all)-1])
	}
	for _, suggestion := range shown {
		p.put(bold, indent+"Try: ")
		p.end(suggestion.Command)
		// In an interactive zsh "#" starts no comment, so words after the command would be its arguments.
		p.end(indent + "     " + suggestion.Why)
	}
}

func (p *printer) tree(b explain.Branch, indent string, now time.Time) {
	var rows []func(indent string)
	children, groups, others := b.Children, condensed(b.Pods, mostGroupsAsAnswer), "more"
	if kind := object.Kind(b.Kind); workload.Is(kind) || kind == object.ControllerRevision {
		// Old revisions and runs with no pods are left out. The newest is always shown.
		children = slices.DeleteFunc(slices.Clone(b.Children), func(child explain.Branch) bool { return len(child.Pods) == 0 && child.Name != b.Children[0].Name })
		groups, others = condensed(b.Pods, mostGroups), "older"
	}
	children = children[:min(len(children), mostBranches)]
	for _, child := range children {
		rows = append(rows, func(indent string) {
			p.end(child.Kind + " " + child.Name + ": " + details(child, now))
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

func condensed(groups []explain.PodGroup, most int) []explain.PodGroup {
	if len(groups) <= most {
		return groups
	}
	rest := explain.PodGroup{State: "others"}
	for _, group := range groups[most-1:] {
		rest.Count += group.Count
		rest.Examples = append(rest.Examples, fmt.Sprintf("%d %s", group.Count, group.State))
	}
	return append(slices.Clone(groups[:most-1]), rest)
}

func (p *printer) group(group explain.PodGroup, now time.Time) {
	style, examples := red, strings.Join(group.Examples, ", ")
	if len(group.Pods) == 0 {
		style = plain
	} else if group.Count > len(group.Examples) {
		examples += ", ..."
	}
	if group.Fine {
		style = green
	}
	p.put(style, fmt.Sprintf("%d %s", group.Count, group.State))
	p.end(": " + words.Clipped(examples) + remarks(group, now))
}

func remarks(g explain.PodGroup, now time.Time) string {
	var oldest time.Time
	label, restarts, restarted := "age", 0, ""
	for _, pod := range g.Pods {
		oldest, restarts = plan.Earliest(oldest, pod.Created), restarts+int(pod.Restarts)
	}
	if g.Count > 1 {
		label = "oldest"
	}
	if restarts > 0 {
		restarted = words.Counted(restarts, "restart")
	}
	return words.Bracketed(aged(label, oldest, now), restarted)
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
		p.end("  " + words.Clipped(item))
	}
}

func waitText(w preview.Wait, root string, now time.Time) string {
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
