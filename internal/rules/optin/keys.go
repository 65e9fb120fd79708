package optin

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// Fate tells the simulated nodes of a test cluster what becomes of a pod.
const Fate = object.AnnotationPrefix + "fate"

// mostMistakes bounds the warnings about one map of annotations.
const mostMistakes = 10

// keysFor returns the keys that a user may set on a kind.
func keysFor(kind object.Kind) []string {
	rolloutKeys := []string{Steps, Check, LabelCanary, Tolerance, AbortOnFailure, Promote, Abort, Retry}
	switch kind {
	case object.Deployment:
		return append(rolloutKeys, BalanceScaleDown, SurgeOnDrain)
	case object.StatefulSet:
		return append(rolloutKeys, ProgressDeadline, ReplaceStuckPods, ClaimSizes)
	case object.DaemonSet:
		return append(rolloutKeys, ProgressDeadline)
	case object.ReplicaSet:
		return []string{BalanceScaleDown}
	case object.Pod:
		return []string{Fate}
	default:
		return nil
	}
}

// writtenByUs reports whether a controller or a command writes the key. "kubectl rollout undo" copies such keys to a workload.
func writtenByUs(key string) bool {
	return slices.Contains([]string{Progress, AlteredFrom, TemplateDigest, ServedBefore, FailedRevision, ScheduleEditedAt, HandedBack}, key)
}

// Mistakes warns of each key under our prefix that has no effect where it stands: on owner, or in a template of it.
func Mistakes[T object.API](owner T) (warnings []plan.Event) {
	kind := object.KindOf(owner)
	if kind == object.ReplicaSet && madeByDeployment(owner) {
		return nil // All its annotations are copies, and the Deployment has had its warnings.
	}
	warnings = mistakesIn(owner.GetAnnotations(), kind, "a "+string(kind))
	var template *corev1.PodTemplateSpec
	switch owner := object.API(owner).(type) {
	case *appsv1.Deployment:
		template = &owner.Spec.Template
	case *appsv1.ReplicaSet:
		template = &owner.Spec.Template
	case *appsv1.StatefulSet:
		template = &owner.Spec.Template
	case *appsv1.DaemonSet:
		template = &owner.Spec.Template
	case *corev1.ReplicationController:
		template = owner.Spec.Template
	case *batchv1.Job:
		template = &owner.Spec.Template
	case *batchv1.CronJob:
		template = &owner.Spec.JobTemplate.Spec.Template
		warnings = append(warnings, mistakesIn(owner.Spec.JobTemplate.Annotations, object.Job, "a job template")...)
	}
	if template != nil {
		warnings = append(warnings, mistakesIn(template.Annotations, object.Pod, "a pod template")...)
	}
	return warnings
}

// madeByDeployment reports whether a Deployment made the ReplicaSet, even if it has been orphaned since.
func madeByDeployment(set object.API) bool {
	return set.GetAnnotations()[rules.RevisionKey] != "" || object.OwnerOf(set).Is(object.Deployment)
}

func mistakesIn(annotations map[string]string, kind object.Kind, place string) (warnings []plan.Event) {
	var wrong []string
	for key := range annotations {
		// The server allows capitals in a prefix.
		ours := len(key) >= len(object.AnnotationPrefix) && strings.EqualFold(key[:len(object.AnnotationPrefix)], object.AnnotationPrefix)
		if ours && !writtenByUs(key) && !slices.Contains(keysFor(kind), key) {
			wrong = append(wrong, key)
		}
	}
	slices.Sort(wrong)
	for _, key := range wrong[:min(len(wrong), mostMistakes)] {
		warnings = append(warnings, plan.Warning(invalid, "The annotation %s has no effect on %s: %s", key, place, adviceOn(key, kind)))
	}
	return warnings
}

func adviceOn(key string, kind object.Kind) string {
	if slices.Contains(keysFor(kind), strings.ToLower(key)) {
		return "write its key in lower case"
	}
	var takers []string
	for _, other := range []object.Kind{object.Deployment, object.StatefulSet, object.DaemonSet, object.ReplicaSet, object.Pod} {
		if slices.Contains(keysFor(other), strings.ToLower(key)) {
			takers = append(takers, string(other))
		}
	}
	switch names := strings.ReplaceAll(strings.Join(keysFor(kind), ", "), object.AnnotationPrefix, ""); {
	case len(takers) > 0:
		return "it belongs in the metadata of a " + strings.Join(takers, " or ")
	case names == "":
		return "the key is unknown"
	default:
		return "the key is unknown, and the known ones are " + names
	}
}
