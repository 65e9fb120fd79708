package object

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is a kind of API object that we read or write.
type Kind string

// The workloads, their children, and the nodes that they run on.
const (
	Pod                   Kind = "Pod"
	Node                  Kind = "Node"
	PersistentVolumeClaim Kind = "PersistentVolumeClaim"
	ReplicationController Kind = "ReplicationController"
	ReplicaSet            Kind = "ReplicaSet"
	Deployment            Kind = "Deployment"
	DaemonSet             Kind = "DaemonSet"
	StatefulSet           Kind = "StatefulSet"
	ControllerRevision    Kind = "ControllerRevision"
	Job                   Kind = "Job"
	CronJob               Kind = "CronJob"
)

// The kinds that admission consults before it lets a pod in.
const (
	Namespace      Kind = "Namespace"
	ResourceQuota  Kind = "ResourceQuota"
	LimitRange     Kind = "LimitRange"
	ServiceAccount Kind = "ServiceAccount"
	PriorityClass  Kind = "PriorityClass"
	RuntimeClass   Kind = "RuntimeClass"
)

// GroupVersion is the API that serves the kind.
func (k Kind) GroupVersion() schema.GroupVersion {
	switch k {
	case ReplicaSet, Deployment, DaemonSet, StatefulSet, ControllerRevision:
		return appsv1.SchemeGroupVersion
	case Job, CronJob:
		return batchv1.SchemeGroupVersion
	case PriorityClass:
		return schedulingv1.SchemeGroupVersion
	case RuntimeClass:
		return nodev1.SchemeGroupVersion
	default:
		return corev1.SchemeGroupVersion
	}
}

// Resource is the kind's name in URLs and roles.
func (k Kind) Resource() string {
	if strings.HasSuffix(string(k), "s") {
		return strings.ToLower(string(k)) + "es"
	}
	return strings.ToLower(string(k)) + "s"
}

// Namespaced reports whether objects of the kind live in a namespace.
func (k Kind) Namespaced() bool {
	return k != Node && k != Namespace && k != PriorityClass && k != RuntimeClass
}

// KindOf tells the kind from the Go type, since decoding clears TypeMeta.
func KindOf(obj Object) Kind {
	switch obj := obj.(type) {
	case Record:
		return obj.Kind()
	case *corev1.Pod:
		return Pod
	case *corev1.Node:
		return Node
	case *corev1.PersistentVolumeClaim:
		return PersistentVolumeClaim
	case *corev1.ReplicationController:
		return ReplicationController
	case *appsv1.ReplicaSet:
		return ReplicaSet
	case *appsv1.Deployment:
		return Deployment
	case *appsv1.DaemonSet:
		return DaemonSet
	case *appsv1.StatefulSet:
		return StatefulSet
	case *appsv1.ControllerRevision:
		return ControllerRevision
	case *batchv1.Job:
		return Job
	case *batchv1.CronJob:
		return CronJob
	default:
		panic(fmt.Sprintf("%T is not a kind that the controllers handle", obj))
	}
}

// AdmissionKinds lists the kinds whose change may let in a pod that was refused before.
func AdmissionKinds() []Kind {
	return []Kind{Namespace, ResourceQuota, LimitRange, ServiceAccount, PriorityClass, RuntimeClass}
}
