// Package workload reads every kind of workload into one shape, so that no other part of inspect has to ask which kind it has.
package workload

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Health is where a workload stands, in a word.
type Health string

const (
	// Healthy is rolled out and available or, of a Job, complete.
	Healthy Health = "Healthy"
	// Running is a Job at work, with nothing wrong.
	Running Health = "Running"
	// Progressing is on its way to Healthy, with nothing wrong so far.
	Progressing Health = "Progressing"
	// Held goes no further until someone says so.
	Held Health = "Held"
	// Degraded has something wrong, which may pass.
	Degraded Health = "Degraded"
	// Failed does not become Healthy by itself.
	Failed Health = "Failed"
)

// Facts are what an object's spec and stored status say.
type Facts struct {
	Object object.API
	Kind   object.Kind
	// Summary is the status in a few words.
	Summary string
	// PodSpec is that of the template, or nil.
	PodSpec         *corev1.PodSpec
	MinReadySeconds int32
	// Revision is the number of a ReplicaSet or ControllerRevision.
	Revision int64

	// Standing is the health that the status alone suggests, which is never Degraded. It is empty for a CronJob.
	Standing Health
	// Troubles are the conditions that report a problem.
	Troubles []Trouble
	// Unobserved is true if no controller has acted on the present spec. A CronJob's status does not tell.
	Unobserved bool
	// TimedOut is true if the status has ProgressDeadlineExceeded.
	TimedOut bool
	// Strategy is set for the kinds that replace their pods when the template changes.
	Strategy *Strategy

	Suspended, Finished bool
	// ManagedBy is the controller that a Job is left to, or "".
	ManagedBy string
}

// Strategy is how a workload replaces its pods.
type Strategy struct {
	Paused, Recreates bool
	// Available and MaxUnavailable count pods, and are set for a Deployment.
	Available, MaxUnavailable int64
}

// Trouble is a condition's reason and message.
type Trouble struct{ Reason, Message string }

// Kinds returns the kinds of workload, with owners before their children.
func Kinds() []object.Kind {
	return []object.Kind{object.Deployment, object.ReplicaSet, object.ReplicationController, object.StatefulSet, object.DaemonSet, object.CronJob, object.Job}
}

// Is reports whether kind is one of Kinds.
func Is(kind object.Kind) bool { return slices.Contains(Kinds(), kind) }

// Reads returns what the planners of a workload, and those of its children, observe besides pods.
func Reads(kind object.Kind) []object.Kind {
	return map[object.Kind][]object.Kind{
		object.Deployment:  {object.ReplicaSet},
		object.StatefulSet: {object.ControllerRevision, object.PersistentVolumeClaim},
		object.DaemonSet:   {object.ControllerRevision, object.Node},
		object.CronJob:     {object.Job},
		object.Job:         {object.CronJob},
	}[kind]
}

// Of reads a workload or a revision. Of any other object, it knows only the kind.
func Of(obj object.API) (f Facts) {
	switch o := obj.(type) {
	case *appsv1.Deployment:
		f = ofDeployment(o)
	case *appsv1.StatefulSet:
		f = ofStatefulSet(o)
	case *appsv1.DaemonSet:
		f = ofDaemonSet(o)
	case *appsv1.ReplicaSet:
		f = ofReplicaSet(o)
	case *corev1.ReplicationController:
		f = ofReplicationController(o)
	case *appsv1.ControllerRevision:
		f = ofControllerRevision(o)
	case *batchv1.Job:
		f = ofJob(o)
	case *batchv1.CronJob:
		f = ofCronJob(o)
	}
	f.Object, f.Kind = obj, object.KindOf(obj)
	return f
}
