package transcript

import (
	"cmp"
	"math"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// fillDefaults sets the fields that a real server never leaves empty and that controllers read, so that stories can leave them out.
func fillDefaults(obj object.API) {
	switch obj := obj.(type) {
	case *corev1.Namespace:
		orElse(&obj.Status.Phase, corev1.NamespaceActive)
	case *corev1.Service:
		defaultService(&obj.Spec)
	case *corev1.ReplicationController:
		orElse(&obj.Spec.Replicas, new(int32(1)))
	case *appsv1.ReplicaSet:
		orElse(&obj.Spec.Replicas, new(int32(1)))
	case *appsv1.Deployment:
		defaultDeployment(&obj.Spec)
	case *appsv1.StatefulSet:
		defaultStatefulSet(&obj.Spec)
	case *appsv1.DaemonSet:
		defaultDaemonSet(&obj.Spec)
	case *batchv1.Job:
		defaultJob(&obj.Spec)
	case *batchv1.CronJob:
		orElse(&obj.Spec.ConcurrencyPolicy, batchv1.AllowConcurrent)
		orElse(&obj.Spec.Suspend, new(false))
		orElse(&obj.Spec.SuccessfulJobsHistoryLimit, new(int32(3)))
		orElse(&obj.Spec.FailedJobsHistoryLimit, new(int32(1)))
		// A real server sets none, but then the story would depend on the time zone of the machine.
		orElse(&obj.Spec.TimeZone, new("UTC"))
	}
}

func orElse[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

func defaultService(spec *corev1.ServiceSpec) {
	orElse(&spec.ClusterIP, "10.96.0.1")
	if len(spec.IPFamilies) == 0 {
		spec.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol}
	}
	for i := range spec.Ports {
		port := &spec.Ports[i]
		orElse(&port.Protocol, corev1.ProtocolTCP)
		orElse(&port.TargetPort, intstr.FromInt32(port.Port))
	}
}

func defaultDeployment(spec *appsv1.DeploymentSpec) {
	orElse(&spec.Replicas, new(int32(1)))
	orElse(&spec.RevisionHistoryLimit, new(int32(10)))
	orElse(&spec.ProgressDeadlineSeconds, new(int32(600)))
	orElse(&spec.Strategy.Type, appsv1.RollingUpdateDeploymentStrategyType)
	if spec.Strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
		orElse(&spec.Strategy.RollingUpdate, &appsv1.RollingUpdateDeployment{})
		orElse(&spec.Strategy.RollingUpdate.MaxSurge, new(intstr.FromString("25%")))
		orElse(&spec.Strategy.RollingUpdate.MaxUnavailable, new(intstr.FromString("25%")))
	}
}

func defaultStatefulSet(spec *appsv1.StatefulSetSpec) {
	orElse(&spec.Replicas, new(int32(1)))
	orElse(&spec.RevisionHistoryLimit, new(int32(10)))
	orElse(&spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	orElse(&spec.UpdateStrategy.Type, appsv1.RollingUpdateStatefulSetStrategyType)
	if spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType {
		orElse(&spec.UpdateStrategy.RollingUpdate, &appsv1.RollingUpdateStatefulSetStrategy{})
		orElse(&spec.UpdateStrategy.RollingUpdate.Partition, new(int32(0)))
	}
	orElse(&spec.PersistentVolumeClaimRetentionPolicy, &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	orElse(&spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	orElse(&spec.PersistentVolumeClaimRetentionPolicy.WhenScaled, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
}

func defaultDaemonSet(spec *appsv1.DaemonSetSpec) {
	orElse(&spec.RevisionHistoryLimit, new(int32(10)))
	orElse(&spec.UpdateStrategy.Type, appsv1.RollingUpdateDaemonSetStrategyType)
	if spec.UpdateStrategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		orElse(&spec.UpdateStrategy.RollingUpdate, &appsv1.RollingUpdateDaemonSet{})
		orElse(&spec.UpdateStrategy.RollingUpdate.MaxSurge, new(intstr.FromInt(0)))
		orElse(&spec.UpdateStrategy.RollingUpdate.MaxUnavailable, new(intstr.FromInt(1)))
	}
}

func defaultJob(spec *batchv1.JobSpec) {
	if spec.Parallelism == nil {
		orElse(&spec.Completions, new(int32(1)))
	}
	if spec.BackoffLimitPerIndex != nil {
		orElse(&spec.BackoffLimit, new(int32(math.MaxInt32)))
	}
	if spec.PodFailurePolicy != nil {
		orElse(&spec.PodReplacementPolicy, new(batchv1.Failed))
	}
	orElse(&spec.Parallelism, new(int32(1)))
	orElse(&spec.BackoffLimit, new(int32(6)))
	orElse(&spec.CompletionMode, new(batchv1.NonIndexedCompletion))
	orElse(&spec.Suspend, new(false))
	orElse(&spec.PodReplacementPolicy, new(batchv1.TerminatingOrFailed))
}
