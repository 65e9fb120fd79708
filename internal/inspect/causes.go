package inspect

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// This file has the causes that no condition or event states, and that follow from a workload's spec and metadata.

func (e *explainer) addDeletion(owner object.API) {
	finalizers := owner.GetFinalizers()
	if owner.GetDeletionTimestamp() == nil || len(finalizers) == 0 {
		return
	}
	message := "it is being deleted, and stays until these finalizers are removed: " + strings.Join(finalizers, ", ")
	if slices.Contains(finalizers, metav1.FinalizerDeleteDependents) {
		message += "; the garbage collector removes " + metav1.FinalizerDeleteDependents + " once the pods are gone"
	}
	e.addCause(Cause{Object: nameOf(owner), Reason: "Finalizers", Message: message, rank: underlying})
}

func (e *explainer) addPause(d *appsv1.Deployment) {
	if d.Spec.Paused {
		e.addCause(Cause{Object: nameOf(d), Reason: "Paused", Message: "no rollout starts or goes on", rank: intended})
		e.suggest("let it go on", "rollout", "resume", kubectlName(d))
	}
}

func (e *explainer) addSuspension(owner object.API, suspend *bool) {
	if ptr.Deref(suspend, false) && !finished(owner) {
		e.addCause(Cause{Object: nameOf(owner), Reason: "Suspended", Message: "it starts nothing", rank: intended})
		e.suggest("let it go on", "patch", kubectlName(owner), `-p '{"spec":{"suspend":false}}'`)
	}
}

// addMinReady explains pods that are ready and yet not available.
func (e *explainer) addMinReady(workload object.API, pods []podFacts) {
	seconds := minReadySecondsOf(workload)
	minReady := time.Duration(seconds) * time.Second
	young := matching(pods, func(pod podFacts) bool { return pod.state == ready && pod.readySince.Add(minReady).After(e.now) })
	if seconds == 0 || len(young) == 0 {
		return
	}
	next := slices.MinFunc(young, func(a, b podFacts) int { return a.readySince.Compare(b.readySince) })
	e.addCause(Cause{Object: nameOf(workload), Reason: "MinReadySeconds", rank: intended, Message: fmt.Sprintf(
		"a pod is available only when it has been ready for minReadySeconds (%d), which leaves out %s", seconds, counted(len(young), "ready pod"))})
	wait := Wait{Object: nameOf(workload), What: "minReadySeconds to pass", Pods: []string{next.Name}, Until: next.readySince.Add(minReady).UTC()}
	e.result.WaitingFor = slices.Insert(e.result.WaitingFor, 0, wait)
}

func minReadySecondsOf(workload object.API) int32 {
	switch o := workload.(type) {
	case *appsv1.Deployment:
		return o.Spec.MinReadySeconds
	case *appsv1.StatefulSet:
		return o.Spec.MinReadySeconds
	case *appsv1.DaemonSet:
		return o.Spec.MinReadySeconds
	case *appsv1.ReplicaSet:
		return o.Spec.MinReadySeconds
	case *corev1.ReplicationController:
		return o.Spec.MinReadySeconds
	default:
		return 0
	}
}

// addTriesLeft says how far a Job that has had failures is from giving up.
func (e *explainer) addTriesLeft(job *batchv1.Job) {
	if finished(job) || job.Spec.BackoffLimit == nil {
		return
	}
	limit := int(*job.Spec.BackoffLimit)
	_, failed := endedPodsOf(job)
	// A Job fails when its failed pods exceed the limit, or when the restarts of its running pods reach it.
	left, restarts := limit+1-failed, 0
	if job.Spec.Template.Spec.RestartPolicy == corev1.RestartPolicyOnFailure {
		for _, pod := range matching(e.pods[job.UID], func(pod podFacts) bool { return !pod.ended && !pod.deleting }) {
			restarts += int(pod.Restarts)
		}
		left = min(left, max(limit, 1)-restarts)
	}
	if failed+restarts == 0 {
		return
	}
	message := fmt.Sprintf("%s so far, and %s left under backoffLimit (%d)", counted(failed+restarts, "failure"), counted(max(left, 0), "try"), limit)
	if perIndex := job.Spec.BackoffLimitPerIndex; perIndex != nil {
		message = fmt.Sprintf("%s so far; each index has %s under backoffLimitPerIndex", counted(failed, "failure"), counted(int(*perIndex)+1, "try"))
		if spent := ptr.Deref(job.Status.FailedIndexes, ""); spent != "" {
			message += ", and these have none left: " + spent
		}
	}
	e.addCause(Cause{Object: nameOf(job), Reason: "TriesLeft", Message: message, rank: intended})
}

// addNoController names the cause of work that is left undone because nobody runs the workload.
func (e *explainer) addNoController(workload object.API) {
	if e.result.RunBy.Manager != nobody || e.result.StatusBehind == "" && len(e.result.Next) == 0 {
		return
	}
	e.addCause(Cause{Object: nameOf(workload), Reason: "NoController", Message: "seemingly nobody runs it: " + e.result.RunBy.Evidence, rank: underlying})
	system := Query{Namespace: metav1.NamespaceSystem, KubectlFlags: e.query.KubectlFlags}
	e.result.Try = slices.Insert(e.result.Try, 0, system.suggestion("see whether a controller manager is up", "get", "leases,pods"))
}

// suggestUndo offers the way back from a rollout whose new pods are in trouble, or that has timed out.
func (e *explainer) suggestUndo(workload object.API) {
	revisions := e.result.Children
	if len(revisions) < 2 || object.KindOf(workload) == object.CronJob || workload.GetDeletionTimestamp() != nil {
		return
	}
	underWay := slices.ContainsFunc(revisions[1:], func(old Branch) bool {
		return slices.ContainsFunc(old.Pods, func(group PodGroup) bool { return group.State == ready })
	})
	failing := slices.ContainsFunc(revisions[0].Pods, func(group PodGroup) bool { return group.first.broken() })
	d, isDeployment := workload.(*appsv1.Deployment)
	if isDeployment && (d.Spec.Paused || unobserved(d)) {
		return
	}
	if underWay && failing || isDeployment && timedOut(d) {
		e.result.Try = append(e.result.Try, e.undo(e.query, workload, "go back to an earlier template"))
	}
}

// undo names the old revision with the most pods, as the one before the newest may be a failed one too.
func (s *snapshot) undo(query Query, workload object.API, why string) Suggestion {
	words, most := []string{"rollout", "undo", kubectlName(workload)}, 0
	var best object.API
	for _, old := range s.family(workload)[2:] {
		serving := matching(s.podsOf([]object.API{workload, old}), func(pod podFacts) bool {
			return pod.state == ready && (pod.owner == old.GetUID() || pod.madeFrom(old))
		})
		if len(serving) > most {
			best, most = old, len(serving)
		}
	}
	if best != nil {
		words = append(words, fmt.Sprint("--to-revision=", revisionOf(best)))
	}
	return query.suggestion(why, words...)
}
