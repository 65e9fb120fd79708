package integration

import (
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// A fleet has one workload of each kind that runs pods, by name. No name begins with another.
type fleet map[string]client.Object

// newFleet does not create the workloads. Their pods keep running, the Jobs' too.
// The DaemonSet has as many pods as the scenario has nodes of its own.
func newFleet(s *harness.Scenario, size int32, opts ...harness.TemplateOption) fleet {
	s.SetFate(simnode.Ready())
	indexed := harness.Job("indexed", size, size, opts...)
	indexed.Spec.CompletionMode = new(batchv1.IndexedCompletion)
	parallel := harness.StatefulSet("parallel", size, opts...)
	parallel.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	return fleet{
		"rs": harness.ReplicaSet("rs", size, opts...), "rc": harness.ReplicationController("rc", size, opts...),
		"deploy": harness.Deployment("deploy", size, opts...), "daemon": harness.DaemonSet("daemon", append(opts, s.OnOwnNodes())...),
		"ordered": harness.StatefulSet("ordered", size, opts...), "parallel": parallel,
		"job": harness.Job("job", size, size, opts...), "indexed": indexed,
	}
}

func (f fleet) without(names ...string) fleet {
	rest := maps.Clone(f)
	maps.DeleteFunc(rest, func(name string, _ client.Object) bool { return slices.Contains(names, name) })
	return rest
}

func (f fleet) objects() []client.Object { return slices.Collect(maps.Values(f)) }

// awaitReady waits until each workload reports n ready pods.
func (f fleet) awaitReady(s *harness.Scenario, n int32) {
	for _, object := range f {
		s.Await(object, fmt.Sprint(n, " ready"), func() bool { return reportedReady(object) == n })
	}
}

func (f fleet) settle(s *harness.Scenario) {
	objects := f.without("parallel", "indexed").objects()
	s.Settle(objects[0], objects[1:]...)
}

// each gives every workload the same count, to compare with the result of countByApp.
func (f fleet) each(n int) map[string]int {
	counts := map[string]int{}
	for name := range f {
		counts[name] = n
	}
	return counts
}

// podsOf leaves out pods with a scheduling gate, which stand for other controllers' pods.
func podsOf(pods harness.Pods, workload string) harness.Pods {
	return pods.WithLabel("app", workload).Where(func(pod *corev1.Pod) bool { return len(pod.Spec.SchedulingGates) == 0 })
}

func countByApp(pods harness.Pods) map[string]int {
	counts := map[string]int{}
	for _, pod := range pods {
		counts[pod.Labels["app"]]++
	}
	return counts
}

func reportedReady(object client.Object) int32 {
	switch o := object.(type) {
	case *appsv1.ReplicaSet:
		return o.Status.ReadyReplicas
	case *corev1.ReplicationController:
		return o.Status.ReadyReplicas
	case *appsv1.Deployment:
		return o.Status.ReadyReplicas
	case *appsv1.DaemonSet:
		return o.Status.NumberReady
	case *appsv1.StatefulSet:
		return o.Status.ReadyReplicas
	default:
		return ptr.Deref(object.(*batchv1.Job).Status.Ready, 0)
	}
}

// templateOf takes any workload but a Job.
func templateOf(object client.Object) *corev1.PodTemplateSpec {
	switch o := object.(type) {
	case *appsv1.ReplicaSet:
		return &o.Spec.Template
	case *corev1.ReplicationController:
		return o.Spec.Template
	case *appsv1.Deployment:
		return &o.Spec.Template
	case *appsv1.DaemonSet:
		return &o.Spec.Template
	default:
		return &object.(*appsv1.StatefulSet).Spec.Template
	}
}

// awaitRolledOut waits until the workload has n pods, all ready and of its template, and reports them.
func awaitRolledOut(s *harness.Scenario, object client.Object, n int) {
	s.Await(object, "a complete rollout", func() bool {
		pods := podsOf(s.Pods(), object.GetName())
		updated := pods.Ready().WithImage(templateOf(object).Spec.Containers[0].Image)
		return len(pods) == n && len(updated) == n && int(reportedReady(object)) == n
	})
}
