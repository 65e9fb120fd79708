package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// longestCronWait is how far off a CronJob's first run may be for the demo to wait for it.
const longestCronWait = time.Minute

type state int

const (
	working state = iota
	converged
	failed
)

// progress is how far a workload has come.
type progress struct {
	state      state
	have, want int32
	detail     string
}

func stateOf(done bool) state {
	if done {
		return converged
	}
	return working
}

type workloadKind struct {
	name        string
	resource    schema.GroupVersionResource
	podSpecPath string
	progress    func(*unstructured.Unstructured) progress
}

func workloadKinds() []workloadKind {
	const template = "spec.template.spec"
	apps, batch, core := appsv1.SchemeGroupVersion, batchv1.SchemeGroupVersion, corev1.SchemeGroupVersion
	return []workloadKind{
		{"Deployment", apps.WithResource("deployments"), template, typed(deploymentProgress)},
		{"ReplicaSet", apps.WithResource("replicasets"), template, typed(replicaSetProgress)},
		{"ReplicationController", core.WithResource("replicationcontrollers"), template, typed(replicationControllerProgress)},
		{"StatefulSet", apps.WithResource("statefulsets"), template, typed(statefulSetProgress)},
		{"DaemonSet", apps.WithResource("daemonsets"), template, typed(daemonSetProgress)},
		{"Job", batch.WithResource("jobs"), template, typed(jobProgress)},
		{"CronJob", batch.WithResource("cronjobs"), "spec.jobTemplate." + template, typed(cronJobProgress)},
	}
}

func workloadKindOf(object *unstructured.Unstructured) (workloadKind, bool) {
	for _, kind := range workloadKinds() {
		if kind.name == object.GetKind() && !strings.Contains(object.GroupVersionKind().Group, ".") {
			return kind, true
		}
	}
	return workloadKind{}, false
}

func typed[T any](judge func(*T) progress) func(*unstructured.Unstructured) progress {
	return func(object *unstructured.Unstructured) progress {
		var workload T
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &workload); err != nil {
			return progress{state: failed, detail: err.Error()}
		}
		return judge(&workload)
	}
}

func available(observed bool, want, pods, available int32) progress {
	return progress{stateOf(observed && pods == want && available == want), available, want, "available"}
}

func replicaSetProgress(rs *appsv1.ReplicaSet) progress {
	return available(rs.Status.ObservedGeneration == rs.Generation, *rs.Spec.Replicas, rs.Status.Replicas, rs.Status.AvailableReplicas)
}

func replicationControllerProgress(rc *corev1.ReplicationController) progress {
	return available(rc.Status.ObservedGeneration == rc.Generation, *rc.Spec.Replicas, rc.Status.Replicas, rc.Status.AvailableReplicas)
}

func statefulSetProgress(set *appsv1.StatefulSet) progress {
	return available(set.Status.ObservedGeneration == set.Generation, *set.Spec.Replicas, set.Status.Replicas, set.Status.AvailableReplicas)
}

func daemonSetProgress(ds *appsv1.DaemonSet) progress {
	status := ds.Status
	p := available(status.ObservedGeneration == ds.Generation, status.DesiredNumberScheduled, status.CurrentNumberScheduled, status.NumberAvailable)
	if p.state == converged && p.want == 0 {
		p.detail = "available: no simulated node suits it"
	}
	return p
}

func deploymentProgress(d *appsv1.Deployment) progress {
	status, observed := d.Status, d.Status.ObservedGeneration == d.Generation
	p := available(observed && status.UpdatedReplicas == *d.Spec.Replicas, *d.Spec.Replicas, status.Replicas, status.AvailableReplicas)
	timedOut := slices.IndexFunc(status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Reason == "ProgressDeadlineExceeded" })
	switch old := status.Replicas - status.UpdatedReplicas; {
	case d.Spec.Paused:
		p.state, p.detail = stateOf(observed), "available: paused"
	case timedOut >= 0:
		p.state, p.detail = failed, status.Conditions[timedOut].Message
	case old > 0:
		p.have, p.detail = status.UpdatedReplicas, fmt.Sprintf("updated, %d old, %d available", old, status.AvailableReplicas)
	}
	return p
}

func jobProgress(job *batchv1.Job) progress {
	p := progress{have: job.Status.Succeeded, want: ptr.Deref(job.Spec.Completions, ptr.Deref(job.Spec.Parallelism, 1)), detail: "succeeded"}
	if job.Status.Active > 0 {
		p.detail = fmt.Sprintf("succeeded, %d running", job.Status.Active)
	}
	for _, condition := range job.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == batchv1.JobComplete:
			p.state = converged
		case condition.Type == batchv1.JobSuspended:
			p.state, p.detail = converged, "succeeded: suspended"
		case condition.Type == batchv1.JobFailed:
			p.state, p.detail = failed, condition.Message
		}
	}
	return p
}

func cronJobProgress(cronJob *batchv1.CronJob) progress {
	spec := cronJob.Spec.Schedule
	if zone := cronJob.Spec.TimeZone; zone != nil {
		spec = "TZ=" + *zone + " " + spec
	}
	schedule, err := cron.ParseStandard(spec)
	if err != nil {
		return progress{state: failed, detail: err.Error()}
	}
	switch first := schedule.Next(cronJob.CreationTimestamp.Time); {
	case cronJob.Status.LastSuccessfulTime != nil:
		return progress{converged, 1, 1, "run succeeded"}
	case ptr.Deref(cronJob.Spec.Suspend, false):
		return progress{converged, 0, 0, "runs: suspended"}
	case first.IsZero():
		return progress{state: failed, detail: "its schedule never comes"}
	case first.Sub(cronJob.CreationTimestamp.Time) > longestCronWait:
		return progress{converged, 0, 0, "runs: not waiting for the first, at " + first.Format("Jan 2 15:04")}
	case len(cronJob.Status.Active) > 0:
		return progress{working, 0, 1, "runs: the first has started"}
	default:
		return progress{working, 0, 1, "runs: the first is due at " + first.Format(time.TimeOnly)}
	}
}
