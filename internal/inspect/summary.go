package inspect

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

const revisionAnnotation = rules.RevisionKey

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
	case *corev1.Service:
		return serviceSummary(o)
	default:
		return listSummary(obj)
	}
}

func serviceSummary(service *corev1.Service) string {
	switch {
	case services.Selects(service):
		return "selects " + services.Selector(service).String()
	case service.Spec.Type == corev1.ServiceTypeExternalName:
		return "an alias of " + service.Spec.ExternalName + ", selects no pods"
	default:
		return "no selector"
	}
}

// listSummary counts what a slice or an Endpoints lists. It is empty for any other object.
func listSummary(obj object.API) string {
	const counts = "%d ready, %d not ready"
	var ready, notReady int
	switch list := obj.(type) {
	case *discoveryv1.EndpointSlice:
		for _, endpoint := range list.Endpoints {
			if ptr.Deref(endpoint.Conditions.Ready, true) {
				ready++
			}
		}
		return string(list.AddressType) + ", " + fmt.Sprintf(counts, ready, len(list.Endpoints)-ready)
	case *corev1.Endpoints: //nolint:staticcheck // Deprecated, but still served and read.
		for _, subset := range list.Subsets {
			ready, notReady = ready+len(subset.Addresses), notReady+len(subset.NotReadyAddresses)
		}
		return fmt.Sprintf(counts, ready, notReady)
	default:
		return ""
	}
}

func jobSummary(job *batchv1.Job) string {
	var outcome string
	if ending := slim.NewJob(job).Ending(); ending != nil {
		outcome = string(ending.Type)
	}
	succeeded, failed := endedPodsOf(job)
	return joined(", ", outcome, fmt.Sprintf("%d of %d succeeded, %d active, %d failed", succeeded, ptr.Deref(job.Spec.Completions, 1), job.Status.Active, failed))
}

// endedPodsOf includes the pods that are on their way into the counts.
func endedPodsOf(job *batchv1.Job) (succeeded, failed int) {
	uncounted := ptr.Deref(job.Status.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	return int(job.Status.Succeeded) + len(uncounted.Succeeded), int(job.Status.Failed) + len(uncounted.Failed)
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
			add((c.Type == batchv1.JobFailureTarget || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue, c.Reason, c.Message)
		}
	}
	return causes
}

func nameOf(obj object.Object) string { return string(object.KindOf(obj)) + "/" + obj.GetName() }

func qualifiedNameOf(obj object.Object) string { return obj.GetNamespace() + "/" + nameOf(obj) }

// imagesOf returns the images of a pod or of a template, and nil for an object that has neither.
func imagesOf(obj object.API) []string {
	switch o := obj.(type) {
	case *corev1.Pod:
		return imagesIn(&o.Spec)
	case *appsv1.Deployment:
		return imagesIn(&o.Spec.Template.Spec)
	case *appsv1.ReplicaSet:
		return imagesIn(&o.Spec.Template.Spec)
	case *appsv1.StatefulSet:
		return imagesIn(&o.Spec.Template.Spec)
	case *appsv1.DaemonSet:
		return imagesIn(&o.Spec.Template.Spec)
	case *batchv1.Job:
		return imagesIn(&o.Spec.Template.Spec)
	case *batchv1.CronJob:
		return imagesIn(&o.Spec.JobTemplate.Spec.Template.Spec)
	case *corev1.ReplicationController:
		return imagesIn(new(ptr.Deref(o.Spec.Template, corev1.PodTemplateSpec{}).Spec))
	case *appsv1.ControllerRevision:
		// The data is a patch of the owner, and both kinds of owner have their template in the same place.
		var patch appsv1.DaemonSet
		if json.Unmarshal(o.Data.Raw, &patch) == nil {
			return imagesOf(&patch)
		}
	}
	return nil
}

// imagesIn has those of init containers last, and each only once.
func imagesIn(spec *corev1.PodSpec) (images []string) {
	for _, container := range slices.Concat(spec.Containers, spec.InitContainers) {
		if container.Image != "" && !slices.Contains(images, container.Image) {
			images = append(images, container.Image)
		}
	}
	return images
}
