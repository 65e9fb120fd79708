package object

import (
	"fmt"
	"reflect"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is a kind of API object. Its methods return zero values for one that is not in the table.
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

// Services, and the objects that list their pods.
const (
	Service       Kind = "Service"
	Endpoints     Kind = "Endpoints"
	EndpointSlice Kind = "EndpointSlice"
)

// The kinds that scale workloads, and limit the eviction of their pods.
const (
	HorizontalPodAutoscaler Kind = "HorizontalPodAutoscaler"
	PodDisruptionBudget     Kind = "PodDisruptionBudget"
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

// The kinds that only a test cluster looks after.
const (
	ConfigMap        Kind = "ConfigMap"
	Secret           Kind = "Secret"
	PersistentVolume Kind = "PersistentVolume"
	StorageClass     Kind = "StorageClass"
	ClusterRole      Kind = "ClusterRole"
)

type scope bool

const (
	namespaced    scope = true
	clusterScoped scope = false
)

// row is all that we know of a kind.
type row struct {
	kind            Kind
	api             schema.GroupVersion
	resource, short string
	scope           scope
	example         API
}

func table() []row {
	core, apps, batch := corev1.SchemeGroupVersion, appsv1.SchemeGroupVersion, batchv1.SchemeGroupVersion
	return []row{
		{Pod, core, "pods", "po", namespaced, &corev1.Pod{}},
		{Node, core, "nodes", "no", clusterScoped, &corev1.Node{}},
		{PersistentVolumeClaim, core, "persistentvolumeclaims", "pvc", namespaced, &corev1.PersistentVolumeClaim{}},
		{ReplicationController, core, "replicationcontrollers", "rc", namespaced, &corev1.ReplicationController{}},
		{ReplicaSet, apps, "replicasets", "rs", namespaced, &appsv1.ReplicaSet{}},
		{Deployment, apps, "deployments", "deploy", namespaced, &appsv1.Deployment{}},
		{DaemonSet, apps, "daemonsets", "ds", namespaced, &appsv1.DaemonSet{}},
		{StatefulSet, apps, "statefulsets", "sts", namespaced, &appsv1.StatefulSet{}},
		{ControllerRevision, apps, "controllerrevisions", "", namespaced, &appsv1.ControllerRevision{}},
		{Job, batch, "jobs", "", namespaced, &batchv1.Job{}},
		{CronJob, batch, "cronjobs", "cj", namespaced, &batchv1.CronJob{}},
		{Service, core, "services", "svc", namespaced, &corev1.Service{}},
		{Endpoints, core, "endpoints", "ep", namespaced, &corev1.Endpoints{}}, //nolint:staticcheck // Deprecated, but still served and read.
		{EndpointSlice, discoveryv1.SchemeGroupVersion, "endpointslices", "", namespaced, &discoveryv1.EndpointSlice{}},
		{HorizontalPodAutoscaler, autoscalingv2.SchemeGroupVersion, "horizontalpodautoscalers", "hpa", namespaced, &autoscalingv2.HorizontalPodAutoscaler{}},
		{PodDisruptionBudget, policyv1.SchemeGroupVersion, "poddisruptionbudgets", "pdb", namespaced, &policyv1.PodDisruptionBudget{}},
		{Namespace, core, "namespaces", "ns", clusterScoped, &corev1.Namespace{}},
		{ResourceQuota, core, "resourcequotas", "quota", namespaced, &corev1.ResourceQuota{}},
		{LimitRange, core, "limitranges", "limits", namespaced, &corev1.LimitRange{}},
		{ServiceAccount, core, "serviceaccounts", "sa", namespaced, &corev1.ServiceAccount{}},
		{PriorityClass, schedulingv1.SchemeGroupVersion, "priorityclasses", "pc", clusterScoped, &schedulingv1.PriorityClass{}},
		{RuntimeClass, nodev1.SchemeGroupVersion, "runtimeclasses", "", clusterScoped, &nodev1.RuntimeClass{}},
		{ConfigMap, core, "configmaps", "cm", namespaced, &corev1.ConfigMap{}},
		{Secret, core, "secrets", "", namespaced, &corev1.Secret{}},
		{PersistentVolume, core, "persistentvolumes", "pv", clusterScoped, &corev1.PersistentVolume{}},
		{StorageClass, storagev1.SchemeGroupVersion, "storageclasses", "sc", clusterScoped, &storagev1.StorageClass{}},
		{ClusterRole, rbacv1.SchemeGroupVersion, "clusterroles", "", clusterScoped, &rbacv1.ClusterRole{}},
	}
}

// rows returns the table by kind, and its kinds by Go type. Nothing changes either map.
var rows = sync.OnceValues(func() (map[Kind]row, map[reflect.Type]Kind) {
	byKind, byType := map[Kind]row{}, map[reflect.Type]Kind{}
	for _, r := range table() {
		byKind[r.kind], byType[reflect.TypeOf(r.example)] = r, r.kind
	}
	return byKind, byType
})

func (k Kind) row() row {
	byKind, _ := rows()
	return byKind[k]
}

// Known reports whether the kind is in the table.
func (k Kind) Known() bool { return k.row().example != nil }

// GroupVersion is the API that serves the kind.
func (k Kind) GroupVersion() schema.GroupVersion { return k.row().api }

// Resource is the kind's name in URLs and roles.
func (k Kind) Resource() string { return k.row().resource }

// ShortName is what kubectl also calls the kind, or "".
func (k Kind) ShortName() string { return k.row().short }

// Namespaced reports whether objects of the kind live in a namespace.
func (k Kind) Namespaced() bool { return k.row().scope == namespaced }

// LookupKind tells the kind from the Go type, since decoding clears TypeMeta. It reports false for a type that is not in the table.
func LookupKind(obj Object) (Kind, bool) {
	if standIn, ok := obj.(interface{ Kind() Kind }); ok {
		return standIn.Kind(), true
	}
	_, byType := rows()
	kind, found := byType[reflect.TypeOf(obj)]
	return kind, found
}

// KindOf is LookupKind for a type that must be in the table.
func KindOf(obj Object) Kind {
	kind, found := LookupKind(obj)
	if !found {
		panic(fmt.Sprintf("%T is not in the table of kinds", obj))
	}
	return kind
}

// NamespaceWithin returns the namespace in which the children of an object live. That is the object's own, or for a
// Namespace its name.
func (k Kind) NamespaceWithin(key Key) string {
	if k == Namespace {
		return key.Name
	}
	return key.Namespace
}

// New returns an empty API object of the kind.
func (k Kind) New() API { return k.row().example.DeepCopyObject().(API) }
