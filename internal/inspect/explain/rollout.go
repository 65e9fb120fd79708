package explain

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

// suggestCommands suggests promote, abort or retry, whichever would move the rollout on.
func suggestCommands(owner snapshot.Owner, shell words.Shell) findings {
	r := progress.In(owner.Plan)
	if r == nil || !r.Notable() || r.Pending != "" {
		return findings{}
	}
	name := words.KubectlName(owner.Object)
	retry := shell.Ours("start this rollout again", "retry", name)
	switch {
	case r.Phase == progress.Held && r.Promotable && r.AwaitsCheck:
		return findings{try: []words.Suggestion{shell.Ours("go on to the next step without the check's verdict", "promote", name)}}
	case r.Phase == progress.Held && r.Promotable:
		return findings{try: []words.Suggestion{shell.Ours("go on to the next step now", "promote", name)}}
	case r.Phase == progress.Failed && r.LastGood != "":
		return findings{try: []words.Suggestion{shell.Ours("put the pods back on the last good revision", "abort", name), retry}}
	case r.Phase == progress.Aborted:
		return findings{try: []words.Suggestion{retry}}
	default:
		return findings{}
	}
}

// suggestCheckLog suggests the log of a check whose Job exists.
func suggestCheckLog(owner snapshot.Owner, shell words.Shell) findings {
	r := progress.In(owner.Plan)
	if r == nil || r.Check == nil || !r.Check.JobExists {
		return findings{}
	}
	// A Job that has tried several times has several pods, of which "logs job/NAME" would pick one.
	selector := words.Quote(batchv1.JobNameLabel + "=" + r.Check.Job)
	return findings{try: []words.Suggestion{shell.Kubectl("see what the check printed", "logs", "-l", selector, "--all-containers", "--prefix", "--tail=100")}}
}

// suggestUndo suggests an undo of a rollout whose new pods are broken, or that has timed out.
func suggestUndo(w snapshot.Workload, shell words.Shell) findings {
	canUndo := w.Strategy != nil && !w.Strategy.Paused && w.Object.GetDeletionTimestamp() == nil && len(w.Children) >= 2
	if !canUndo {
		return findings{}
	}
	if w.Kind == object.Deployment && w.Unobserved {
		return findings{} // The status still describes the previous template.
	}
	var broken, stranded bool
	for _, group := range grouped(w.Children[0].Pods) {
		// An undo does not help a pod that only a cordon keeps off a node.
		_, onlyCordoned := cordonedFor(group.sample, w.Nodes)
		broken, stranded = broken || (group.sample.Broken && !onlyCordoned), stranded || onlyCordoned
	}
	underWay := slices.ContainsFunc(w.Children[1:], func(old snapshot.Owner) bool { return slices.ContainsFunc(old.Pods, podstate.Pod.IsReady) })
	if (underWay && broken) || (w.TimedOut && !stranded) {
		return findings{try: preview.Undo(w.Family, shell, "go back to an earlier template")}
	}
	return findings{}
}

func losses(all []snapshot.Loss) (f findings) {
	for _, loss := range all {
		how := "is gone"
		if loss.Deleting {
			how = "is being deleted"
		}
		f.causes = append(f.causes, Cause{Object: string(loss.Kind) + "/" + loss.Name, Reason: "NoWayBack", rank: looming, Message: fmt.Sprintf(
			"it %s, so no new pod of the last good revision (%s) can start, as after an abort or an eviction", how, loss.Revision)})
	}
	return f
}
