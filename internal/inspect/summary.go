package inspect

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/jobfacts"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

// summaryOf puts an object's stored status into a few words.
func summaryOf(obj object.API) string {
	const rolling, plain = "%d wanted, %d updated, %d available", "%d wanted, %d available"
	switch o := obj.(type) {
	case *appsv1.Deployment:
		return fmt.Sprintf(rolling, ptr.Deref(o.Spec.Replicas, 1), o.Status.UpdatedReplicas, o.Status.AvailableReplicas)
	case *appsv1.StatefulSet:
		return fmt.Sprintf(rolling, ptr.Deref(o.Spec.Replicas, 1), o.Status.UpdatedReplicas, o.Status.AvailableReplicas)
	case *appsv1.DaemonSet:
		return fmt.Sprintf(rolling, o.Status.DesiredNumberScheduled, o.Status.UpdatedNumberScheduled, o.Status.NumberAvailable)
	case *appsv1.ReplicaSet:
		counts := fmt.Sprintf(plain, ptr.Deref(o.Spec.Replicas, 1), o.Status.AvailableReplicas)
		if revision := o.Annotations[revisionAnnotation]; revision != "" {
			return "revision " + revision + ", " + counts
		}
		return counts
	case *corev1.ReplicationController:
		return fmt.Sprintf(plain, ptr.Deref(o.Spec.Replicas, 1), o.Status.AvailableReplicas)
	case *appsv1.ControllerRevision:
		return fmt.Sprint("revision ", o.Revision)
	case *batchv1.Job:
		return jobSummary(o)
	case *batchv1.CronJob:
		last := "never run"
		if o.Status.LastScheduleTime != nil {
			last = "last run " + o.Status.LastScheduleTime.UTC().Format(time.RFC3339)
		}
		return fmt.Sprintf("%q, %s, %d active", o.Spec.Schedule, last, len(o.Status.Active))
	default:
		return ""
	}
}

func jobSummary(job *batchv1.Job) string {
	var outcome string
	if ending := jobfacts.Ending(job); ending != nil {
		outcome = string(ending.Type)
	}
	return joined(", ", outcome, fmt.Sprintf("%d of %d succeeded, %d active, %d failed",
		job.Status.Succeeded, ptr.Deref(job.Spec.Completions, 1), job.Status.Active, job.Status.Failed))
}

// conditionCauses returns the conditions of obj that tell of trouble.
func conditionCauses(obj object.API) (causes []Cause) {
	add := func(trouble bool, reason, message string) {
		if trouble {
			causes = append(causes, Cause{Object: nameOf(obj), Reason: reason, Message: message})
		}
	}
	switch o := obj.(type) {
	case *appsv1.Deployment:
		for _, c := range o.Status.Conditions {
			add(c.Type == appsv1.DeploymentProgressing && c.Status == corev1.ConditionFalse, c.Reason, c.Message)
		}
	case *appsv1.ReplicaSet:
		for _, c := range o.Status.Conditions {
			add(c.Type == appsv1.ReplicaSetReplicaFailure, c.Reason, c.Message)
		}
	case *corev1.ReplicationController:
		for _, c := range o.Status.Conditions {
			add(c.Type == corev1.ReplicationControllerReplicaFailure, c.Reason, c.Message)
		}
	case *batchv1.Job:
		for _, c := range o.Status.Conditions {
			add(c.Type == batchv1.JobFailureTarget && c.Status == corev1.ConditionTrue, c.Reason, c.Message)
		}
	}
	return causes
}

func nameOf(obj object.Object) string { return string(object.KindOf(obj)) + "/" + obj.GetName() }
