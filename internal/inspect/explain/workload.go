package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/namespaces"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
)

func ofWorkload(w snapshot.Workload, shell words.Shell) *Explanation {
	e, f := workloadFindings(w, shell)
	return f.complete(e)
}

func workloadFindings(w snapshot.Workload, shell words.Shell) (Explanation, findings) {
	e := Explanation{Namespace: shell.Namespace, Branch: branchOf(w.Facts, w.Pods), RunBy: &w.RunBy, Rollout: preview.RolloutOf(progress.In(w.Plan))}
	if w.Kind == object.StatefulSet {
		e.ClaimSizes = w.Plan.Findings
	}
	for _, child := range w.Children {
		e.Children = append(e.Children, branchOf(child.Facts, child.Pods))
	}
	var ofOwners findings
	for _, owner := range w.Owners() {
		e.StatusBehind = cmp.Or(e.StatusBehind, statusLag(owner))
		ofOwners = together(ofOwners, ofOwner(w, owner, shell))
	}
	all := together(
		noController(w, e.StatusBehind != "" || len(ofOwners.next) > 0, shell), gaps(w.Gaps), ignoredLabel(w), ignoredAnnotations(w), minReady(w), ofOwners,
		deadNodes(w.AllPods, standingOf(w.Family), shell),
		claims(w.Claims, shell), cordons(w.AllPods, w.Nodes, shell), losses(w.Losses), restarts(w.AllPods, shell), suggestUndo(w, shell),
	)
	e.Health = healthOf(w.Family, e.StatusBehind != "", all.ranked())
	return e, all
}

// ofOwner returns the findings about one owner: the workload itself, or one of its revisions or runs.
func ofOwner(w snapshot.Workload, owner snapshot.Owner, shell words.Shell) findings {
	var ofKind findings
	switch obj := owner.Object.(type) {
	case *appsv1.StatefulSet:
		owner, ofKind = ofStatefulSet(w, obj, shell)
	case *appsv1.DaemonSet:
		ofKind = unfitNodes(w, obj, shell)
	case *appsv1.ReplicaSet:
		ofKind = leavingPods(owner)
	case *batchv1.Job:
		ofKind = triesLeft(owner, obj)
	}
	// Ended pods are a cause only for a Job that is not complete and has no ready pod.
	endsMatter := owner.Kind == object.Job && owner.Standing != workload.Healthy && !slices.ContainsFunc(owner.Pods, podstate.Pod.IsReady)
	f := together(fromPlan(owner), deletion(owner.Object), suggestCheckLog(owner, shell), suggestCommands(owner, shell), ofKind, pauseOrSuspension(owner.Facts, shell), ofPods(owner.Pods, endsMatter, shell))
	if last, hasRun := lastFinishedRun(w.Family); hasRun && owner.Finished && owner.Object != last.Object {
		return asEarlierRun(f)
	}
	return f
}

// asEarlierRun turns the causes of a run before the last into asides, and drops its suggestions.
func asEarlierRun(f findings) findings {
	earlier := findings{planned: f.planned, next: f.next, waits: f.waits}
	for _, cause := range f.causes {
		earlier.causes = append(earlier.causes, Cause{Object: cause.Object, Reason: cause.Reason, Message: cause.Message + " (an earlier run)", rank: aside})
	}
	return earlier
}

func lastFinishedRun(f snapshot.Family) (run snapshot.Owner, found bool) {
	if at := slices.IndexFunc(f.Children, func(child snapshot.Owner) bool { return child.Finished }); at >= 0 {
		return f.Children[at], true
	}
	return run, false
}

// noController blames work that is left undone on the lack of a running manager, if none is seen.
func noController(w snapshot.Workload, hasWork bool, shell words.Shell) findings {
	const whetherUp = "see whether a controller manager is up"
	cause := Cause{Object: words.NameOf(w.Object), Reason: "NoController", Message: "seemingly nobody runs it: " + w.RunBy.Evidence, rank: underlying}
	switch {
	case w.RunBy.Manager != snapshot.Nobody:
		return findings{}
	case w.OptedIn:
		// The next pod that is lost will not be replaced, so this is worth a warning before there is any work.
		if !hasWork {
			cause.rank = looming
		}
		return found(cause, shell.In(namespaces.Home).Kubectl(whetherUp, "get", "leases,pods"), preview.SuggestHandBack(shell))
	case hasWork:
		return found(cause, shell.In(metav1.NamespaceSystem).Kubectl(whetherUp, "get", "leases,pods"))
	default:
		return findings{}
	}
}

func ignoredLabel(w snapshot.Workload) findings {
	if w.LabelMistake == "" {
		return findings{}
	}
	return found(Cause{Object: string(object.Namespace) + "/" + w.Object.GetNamespace(), Reason: "LabelIgnored", Message: w.LabelMistake, rank: aside})
}

func ignoredAnnotations(w snapshot.Workload) findings {
	keys := snapshot.OurAnnotations(w.Object)
	if !w.RunBy.IsStock() || len(keys) == 0 {
		return findings{}
	}
	return found(Cause{Object: words.NameOf(w.Object), Reason: "AnnotationsIgnored", Message: object.StockManager + " ignores " + strings.Join(keys, ", "), rank: aside})
}

// minReady explains pods that are ready and yet not available.
func minReady(w snapshot.Workload) findings {
	name, length := words.NameOf(w.Object), time.Duration(w.MinReadySeconds)*time.Second
	fresh := podstate.Matching(w.AllPods, func(pod podstate.Pod) bool { return pod.IsReady() && pod.ReadySince.Add(length).After(w.Now) })
	if length == 0 || len(fresh) == 0 {
		return findings{}
	}
	f := found(Cause{Object: name, Reason: "MinReadySeconds", rank: intended, Message: fmt.Sprintf(
		"a pod is available only when it has been ready for minReadySeconds (%d), which leaves out %s", w.MinReadySeconds, words.Counted(len(fresh), "ready pod"))})
	next := slices.MinFunc(fresh, func(a, b podstate.Pod) int { return a.ReadySince.Compare(b.ReadySince) })
	f.waits = []preview.Wait{{Object: name, What: "minReadySeconds to pass", Pods: []string{next.Name}, Until: next.ReadySince.Add(length).UTC()}}
	return f
}

// triesLeft says how far a Job that has had failures is from giving up.
func triesLeft(owner snapshot.Owner, job *batchv1.Job) findings {
	var restarts int64
	for _, pod := range owner.Pods {
		if job.Spec.Template.Spec.RestartPolicy == corev1.RestartPolicyOnFailure && !pod.Ended && !pod.Deleting {
			restarts += int64(pod.Restarts)
		}
	}
	_, failed := workload.EndedPods(job)
	if owner.Finished || job.Spec.BackoffLimit == nil || failed+restarts == 0 {
		return findings{}
	}
	limit := int64(*job.Spec.BackoffLimit)
	left := max(0, jobfacts.TriesLeft(limit, failed, restarts))
	message := fmt.Sprintf("%s so far, and %s left under backoffLimit (%d)", words.Counted(failed+restarts, "failure"), words.Counted(left, "try"), limit)
	if perIndex := job.Spec.BackoffLimitPerIndex; perIndex != nil {
		message = fmt.Sprintf("%s so far; each index has %s under backoffLimitPerIndex", words.Counted(failed, "failure"), words.Counted(int64(*perIndex)+1, "try"))
		if spent := ptr.Deref(job.Status.FailedIndexes, ""); spent != "" {
			message += ", and these have none left: " + spent
		}
	}
	return found(Cause{Object: words.NameOf(job), Reason: "TriesLeft", Message: message, rank: intended})
}
