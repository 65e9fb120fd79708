// Package optin reads the annotations that turn on behaviour which stock lacks.
// A bad value earns a warning, and the default behaviour.
package optin

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// The annotations that each turn on one behaviour.
const (
	ReplaceStuckPods = object.AnnotationPrefix + "replace-stuck-pods"
	AbortOnFailure   = object.AnnotationPrefix + "abort-on-failure"
	BalanceScaleDown = object.AnnotationPrefix + "balance-scale-down"
	SurgeOnDrain     = object.AnnotationPrefix + "surge-on-drain"
	ClaimSizes       = object.AnnotationPrefix + "claim-sizes"
)

// The annotations of a stepped rollout, on a Deployment, StatefulSet or DaemonSet. Package rollout reads them.
const (
	Steps     = object.AnnotationPrefix + "steps"
	Tolerance = object.AnnotationPrefix + "tolerance"
	// Check names a CronJob, whose Job judges each step. LabelCanary labels the updated pods.
	Check       = object.AnnotationPrefix + "check"
	LabelCanary = object.AnnotationPrefix + "label-canary"
	// ProgressDeadline is not for a Deployment, which has one in its spec.
	ProgressDeadline = object.AnnotationPrefix + "progress-deadline"

	// Promote, Abort and Retry are commands.
	Promote = object.AnnotationPrefix + "promote"
	Abort   = object.AnnotationPrefix + "abort"
	Retry   = object.AnnotationPrefix + "retry"

	// Progress is written by the controllers, on a ReplicaSet or ControllerRevision. "kubectl rollout undo" copies it
	// to a Deployment, where it means nothing.
	Progress = object.AnnotationPrefix + "rollout-progress"
)

// The other annotations that controllers write. Each is explained where it is used.
const (
	AlteredFrom      = object.AnnotationPrefix + "altered-from"
	TemplateDigest   = object.AnnotationPrefix + "template-digest"
	ScheduleEditedAt = object.AnnotationPrefix + "schedule-edited-at"
)

// HandedBack is written on each workload by the command hand-back. Any change would do: it makes stock look at the workload again.
const HandedBack = object.AnnotationPrefix + "handed-back"

// Earlier releases wrote these on a ReplicaSet. Package rollout migrates them.
const (
	ServedBefore   = object.AnnotationPrefix + "served-before"
	FailedRevision = object.AnnotationPrefix + "failed-revision"
)

// invalid is the reason of every warning about an annotation.
const invalid = "InvalidAnnotation"

// Switch reads an annotation that is "true" or "false", in any letter case.
func Switch(p *plan.Plan, owner metav1.Object, key string) bool {
	typed, set := owner.GetAnnotations()[key]
	value := strings.ToLower(strings.TrimSpace(typed))
	if set && value != "true" && value != "false" {
		warn(p, key, typed, `it must be "true" or "false"`)
	}
	return value == "true"
}

// LabelKey reads an annotation that names a label, and returns "" if there is none.
func LabelKey(p *plan.Plan, owner metav1.Object, key string) string {
	value, set := owner.GetAnnotations()[key]
	if !set {
		return ""
	}
	value = strings.TrimSpace(value)
	if problems := validation.IsQualifiedName(value); len(problems) > 0 {
		warn(p, key, value, "it must be a label key: "+strings.Join(problems, "; "))
		return ""
	}
	return value
}

func warn(p *plan.Plan, key, value, rule string) {
	p.Notice(plan.Warning(invalid, "The value %.64q of %s is ignored, as %s", value, key, rule))
}

// UnusedLabel is the warning for a BalanceScaleDown that names a label which no node has.
func UnusedLabel(label string) plan.Event {
	return plan.Warning(invalid, "The annotation %s has no effect, as no node has the label %s", BalanceScaleDown, label)
}
