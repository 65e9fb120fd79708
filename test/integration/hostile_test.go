package integration

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// In these scenarios, settling shows that others are unharmed: it runs a healthy workload of each kind on the same manager.

func TestHostileSizesAreBounded(t *testing.T) {
	if harness.NotForStock(t, "stock sizes its work by spec.replicas, which could exhaust the memory of the machine") {
		return
	}
	s := harness.New(t)
	s.AddNodes(1)
	f, most := newFleet(s, math.MaxInt32), new(intstr.FromInt32(math.MaxInt32))
	f["indexed"].(*batchv1.Job).Spec.Parallelism = new(int32(100_000)) // The server allows no more.
	f["deploy"].(*appsv1.Deployment).Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxSurge: most, MaxUnavailable: most}
	f["daemon"].(*appsv1.DaemonSet).Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateDaemonSet{MaxUnavailable: most}
	f["parallel"].(*appsv1.StatefulSet).Spec.Ordinals = &appsv1.StatefulSetOrdinals{Start: math.MaxInt32}

	for name, workload := range f {
		room := 2
		if name == "daemon" {
			room = 1
		}
		s.SetPodQuota(len(s.Pods()) + room)
		s.Create(workload)
		s.Await(workload, "as many pods as the quota allows", func() bool { return int(reportedReady(workload)) == room })
		if name == "deploy" {
			s.Edit(workload, func() { harness.Image("v2")(templateOf(workload)) })
			s.Eventually("a second ReplicaSet", func() bool { return len(s.ReplicaSets()) == 2 })
		}
		s.Settle(workload)
		removeWithPods(s, workload)
	}
}

// removeWithPods does the work of the garbage collector, in a namespace with one workload.
func removeWithPods(s *harness.Scenario, workload client.Object) {
	s.Delete(workload)
	for _, rs := range s.ReplicaSets() {
		s.Delete(rs)
	}
	s.Settle(workload)
	s.Must(s.Client.CoreV1().Pods(s.Namespace).DeleteCollection(s.Context(), *metav1.NewDeleteOptions(0), metav1.ListOptions{}))
	s.AwaitReadyPods(0)
}

// garbage sets value for every annotation that we read and that the server does not validate.
func garbage(value string) map[string]string {
	annotations := map[string]string{}
	for _, key := range []string{
		deploymentPrefix + "revision", deploymentPrefix + "revision-history", deploymentPrefix + "desired-replicas", deploymentPrefix + "max-replicas",
		batchv1.JobIndexFailureCountAnnotation, batchv1.JobIndexIgnoredFailureCountAnnotation, batchv1.CronJobScheduledTimestampAnnotation,
		object.AnnotationPrefix + "altered-from", object.AnnotationPrefix + "template-digest", object.AnnotationPrefix + "schedule-edited-at",
		object.AnnotationPrefix + "failed-revision",
	} {
		annotations[key] = value
	}
	return annotations
}

func annotate(s *harness.Scenario, annotations map[string]string, objects ...client.Object) {
	for _, obj := range objects {
		s.Edit(obj, func() { obj.SetAnnotations(rules.Merged(obj.GetAnnotations(), annotations)) })
	}
}

func asObjects[T client.Object](items []T) (objects []client.Object) {
	for _, item := range items {
		objects = append(objects, item)
	}
	return objects
}

func TestHostileAnnotationsCostNoPod(t *testing.T) {
	s := harness.New(t)
	s.AddNodes(1)
	f := newFleet(s, 1)
	s.Create(f.objects()...)
	cronJob, due := overdueCronJob(s)
	resumeCronJob(s, cronJob)
	awaitRun(s, cronJob, due)
	f.awaitReady(s, 1)
	s.AwaitReadyPods(len(f) + 1)

	for _, value := range []string{"", "-1", "9223372036854775807", "9223372036854775806", strings.Repeat("\n,☃", 1000)} {
		annotate(s, garbage(value), slices.Concat(f.objects(), []client.Object{cronJob},
			asObjects(s.ReplicaSets()), asObjects(s.Revisions()), asObjects(s.Jobs()), asObjects(s.Pods()))...)
		s.Settle(f["deploy"])
	}
	annotate(s, map[string]string{appsv1.DeprecatedRollbackTo: "9223372036854775807"}, f["deploy"])
	annotate(s, map[string]string{appsv1.DeprecatedTemplateGeneration: "9223372036854775806"}, f["daemon"])
	annotate(s, map[string]string{corev1.PodDeletionCost: "-2147483648"}, asObjects(s.Pods())...)
	f.settle(s)
	s.Settle(cronJob)
	history := s.History()
	harness.Equal(t, "pods created and deleted", []int{len(history.Created), len(history.Deleted)}, []int{len(f) + 1, 0})

	for _, name := range []string{"deploy", "daemon", "ordered"} {
		s.Edit(f[name], func() { harness.Image("v2")(templateOf(f[name])) })
		awaitRolledOut(s, f[name], 1)
	}
	// A pod without a readable index does no index's work, so it has to be replaced.
	unreadable := podsOf(s.Pods(), "indexed")[0]
	annotate(s, map[string]string{batchv1.JobCompletionIndexAnnotation: "☃"}, unreadable)
	s.AwaitPods("a new pod for the index", func(pods harness.Pods) bool {
		return slices.Equal(jobIndexesOf(podsOf(pods, "indexed").Active()), []string{"0"})
	})
}

func TestHostileOverlappingSelectorsDoNotFight(t *testing.T) {
	s := harness.New(t)
	s.AddNodes(2)
	f, all := newFleet(s, 2, harness.Label("shared", "yes")), map[string]string{"shared": "yes"}
	selector := &metav1.LabelSelector{MatchLabels: all}
	for _, workload := range f {
		switch o := workload.(type) {
		case *appsv1.ReplicaSet:
			o.Spec.Selector = selector
		case *corev1.ReplicationController:
			o.Spec.Selector = all
		case *appsv1.Deployment:
			o.Spec.Selector = selector
		case *appsv1.DaemonSet:
			o.Spec.Selector = selector
		case *appsv1.StatefulSet:
			o.Spec.Selector = selector
		case *batchv1.Job:
			o.Spec.Selector, o.Spec.ManualSelector = selector, new(true)
		}
	}
	twin := harness.Deployment("twin", 2)
	twin.Spec = f["deploy"].(*appsv1.Deployment).Spec
	twin.Spec.Template = harness.Template("twin", harness.Label("shared", "yes"))
	f["twin"] = twin

	s.Create(f.objects()...)

	f.awaitReady(s, 2)
	f.settle(s)
	harness.Equal(t, "pods created", countByApp(s.History().Created), f.each(2))
	harness.Equal(t, "pods deleted", s.History().Deleted.Names(), nil)
}

func falsifyStatus(workload client.Object) {
	const most, future = math.MaxInt32, math.MaxInt64
	switch o := workload.(type) {
	case *appsv1.ReplicaSet:
		o.Status = appsv1.ReplicaSetStatus{Replicas: most, ReadyReplicas: most, AvailableReplicas: most, ObservedGeneration: future}
	case *corev1.ReplicationController:
		o.Status = corev1.ReplicationControllerStatus{Replicas: most, ReadyReplicas: most, ObservedGeneration: future}
	case *appsv1.Deployment:
		o.Status = appsv1.DeploymentStatus{Replicas: most, ReadyReplicas: most, ObservedGeneration: future, CollisionCount: new(int32(most))}
	case *appsv1.DaemonSet:
		o.Status = appsv1.DaemonSetStatus{DesiredNumberScheduled: most, NumberReady: most, ObservedGeneration: future, CollisionCount: new(int32(most))}
	case *appsv1.StatefulSet:
		o.Status = appsv1.StatefulSetStatus{
			Replicas: most, ReadyReplicas: most, CurrentReplicas: most, ObservedGeneration: future,
			CurrentRevision: "☃", UpdateRevision: "missing", CollisionCount: new(int32(most)),
		}
	case *batchv1.Job:
		o.Status.Active, o.Status.Ready, o.Status.Terminating = most, new(int32(most)), new(int32(most))
	}
}

func TestHostileStatusIsPutRight(t *testing.T) {
	s := harness.New(t)
	s.AddNodes(2)
	f := newFleet(s, 2)
	s.Create(f.objects()...)
	f.awaitReady(s, 2)

	for _, workload := range append(f.objects(), asObjects(s.ReplicaSets())...) {
		s.EditStatus(workload, func() { falsifyStatus(workload) })
	}

	f.awaitReady(s, 2)
	f.settle(s)
	harness.Equal(t, "pods created", countByApp(s.History().Created), f.each(2))
	for _, name := range []string{"deploy", "daemon", "ordered"} {
		s.Edit(f[name], func() { harness.Image("v2")(templateOf(f[name])) })
		awaitRolledOut(s, f[name], 2)
	}
}

func TestHostileDurationsDoNotOverflow(t *testing.T) {
	if harness.NotForStock(t, "deadlines of 2^63-1 seconds, which do not fit a Go duration") {
		return
	}
	s := harness.New(t)
	s.AddNodes(1)
	f := newFleet(s, 1)
	deployment, job := f["deploy"].(*appsv1.Deployment), f["job"].(*batchv1.Job)
	deployment.Spec.MinReadySeconds, deployment.Spec.ProgressDeadlineSeconds = math.MaxInt32-1, new(int32(math.MaxInt32))
	f["daemon"].(*appsv1.DaemonSet).Spec.MinReadySeconds = math.MaxInt32
	f["ordered"].(*appsv1.StatefulSet).Spec.MinReadySeconds = math.MaxInt32
	job.Spec.ActiveDeadlineSeconds, job.Spec.TTLSecondsAfterFinished = new(int64(math.MaxInt64)), new(int32(math.MaxInt32))
	s.Create(f.objects()...)
	f.awaitReady(s, 1)
	cronJob, due := overdueCronJob(s, func(spec *batchv1.CronJobSpec) { spec.StartingDeadlineSeconds = new(int64(math.MaxInt64)) })
	resumeCronJob(s, cronJob)
	awaitRun(s, cronJob, due)

	s.SetPodFate(simnode.Exit(0), s.Pods().OwnedBy(job)...)

	awaitJobEnd(t, s, job, jobCompleted(podCounts{succeeded: 1}))
	f.settle(s)
	f.without("job").awaitReady(s, 1)
	s.Get(job)
	harness.Equal(t, "the Job's deletion", job.DeletionTimestamp, nil)
	harness.Equal(t, "available pods", []int32{
		deployment.Status.AvailableReplicas, f["daemon"].(*appsv1.DaemonSet).Status.NumberAvailable, f["ordered"].(*appsv1.StatefulSet).Status.AvailableReplicas,
	}, []int32{0, 0, 0})
}

func TestHostileCronJobStatusIsPutRight(t *testing.T) {
	if harness.NotForStock(t, "a last run in the year 2, and active runs that never existed") {
		return
	}
	s := harness.New(t)
	cronJob, due := overdueCronJob(s, func(spec *batchv1.CronJobSpec) { spec.ConcurrencyPolicy = batchv1.ForbidConcurrent })
	s.EditStatus(cronJob, func() {
		cronJob.Status.LastScheduleTime = new(metav1.NewTime(time.Time{}.AddDate(1, 0, 0)))
		cronJob.Status.Active = []corev1.ObjectReference{{}, {Name: "../☃%"}, {Kind: "Pod", Namespace: "elsewhere", Name: "missing", UID: "missing"}}
	})
	s.SetFate(simnode.Ready())

	resumeCronJob(s, cronJob)

	awaitActiveRuns(s, cronJob, runName(due))
	s.Settle(cronJob)
	harness.Equal(t, "Jobs", len(s.Jobs()), 1)
}
