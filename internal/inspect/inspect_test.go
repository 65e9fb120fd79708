package inspect_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/render"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func childOf(owner object.API, name string) metav1.ObjectMeta {
	meta := pt.Meta(name)
	meta.OwnerReferences = []metav1.OwnerReference{object.ControllerRef(owner)}
	return meta
}

func (c *cluster) addPods(owner object.API, n int, status corev1.PodStatus) (last *corev1.Pod) {
	for range n {
		name := fmt.Sprint(owner.GetName(), "-", len(c.objects)-1)
		last = &corev1.Pod{ObjectMeta: childOf(owner, name), Spec: corev1.PodSpec{NodeName: "node-1"}, Status: status}
		c.objects = append(c.objects, last)
	}
	return last
}

// replicas are the counts of a ReplicaSet.
type replicas struct{ wanted, available int32 }

func (c *cluster) addSet(d *appsv1.Deployment, image, revision string, counts replicas) *appsv1.ReplicaSet {
	set := &appsv1.ReplicaSet{
		ObjectMeta: childOf(d, d.Name+"-"+image),
		Spec:       appsv1.ReplicaSetSpec{Replicas: &counts.wanted, Selector: pt.Selector(), Template: pt.Template(image)},
		Status:     appsv1.ReplicaSetStatus{ObservedGeneration: 1, Replicas: counts.wanted, AvailableReplicas: counts.available},
	}
	set.Annotations = map[string]string{rules.RevisionKey: revision}
	c.objects = append(c.objects, set)
	return set
}

// addRevision adds the revision that the planner would create.
func (c *cluster) addRevision(owner object.API) *appsv1.ControllerRevision {
	revision := c.planFor(owner).Writes[0].Body.(*appsv1.ControllerRevision)
	c.objects = append(c.objects, revision)
	return revision
}

func readyStatus() corev1.PodStatus {
	return corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
}

func waiting(reason, message string) corev1.PodStatus {
	return corev1.PodStatus{Phase: corev1.PodPending, ContainerStatuses: []corev1.ContainerStatus{
		{Name: "main", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}},
	}}
}

func thousandPodRollout() *cluster {
	d := &appsv1.Deployment{ObjectMeta: pt.Meta("web"), Spec: appsv1.DeploymentSpec{
		Replicas: new(int32(1000)), Selector: pt.Selector(), Template: pt.Template("v3"),
		Strategy: appsv1.DeploymentStrategy{RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromString("10%"))}},
	}, Status: appsv1.DeploymentStatus{UpdatedReplicas: 100, AvailableReplicas: 1000}}
	c := &cluster{objects: []object.API{d}}
	c.addSet(d, "v1", "1", replicas{wanted: 0, available: 0})
	c.addPods(c.addSet(d, "v2", "2", replicas{wanted: 1000, available: 1000}), 1000, readyStatus())
	stuck := c.addSet(d, "v3", "3", replicas{wanted: 100, available: 0})
	c.addPods(stuck, 90, waiting("ImagePullBackOff", `Back-off pulling image "v3"`))
	c.addPods(stuck, 8, waiting("ErrImagePull", "not found"))
	c.addPods(stuck, 1, waiting("ContainerCreating", ""))
	c.addPods(stuck, 1, corev1.PodStatus{Conditions: []corev1.PodCondition{
		{Type: corev1.PodScheduled, Reason: "Unschedulable", Message: "0/3 nodes are available: 3 Insufficient cpu."},
	}}).Spec.NodeName = ""
	return c
}

func hostileMessage() *cluster {
	set := &appsv1.ReplicaSet{ObjectMeta: pt.Meta("web"), Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(3)), Selector: pt.Selector(), Template: pt.Template("v1")}}
	c := &cluster{objects: []object.API{set}}
	c.warn(set, "FailedCreate", "denied\x1b[2J\r\nby \u009b31m\u202ea webhook")
	return c
}

func crashingDatabase() *cluster {
	set := &appsv1.StatefulSet{ObjectMeta: pt.Meta("db"), Spec: appsv1.StatefulSetSpec{Replicas: new(int32(3)), Selector: pt.Selector(), Template: pt.Template("v1")}}
	c := &cluster{objects: []object.API{set}}
	status := waiting("CrashLoopBackOff", "back-off 5m0s restarting failed container")
	status.ContainerStatuses[0].LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}
	status.ContainerStatuses[0].RestartCount = 7
	pod := c.addPods(set, 1, status)
	pod.Labels[appsv1.ControllerRevisionHashLabelKey] = c.addRevision(set).Name
	pod.Labels[appsv1.StatefulSetPodNameLabel], pod.Labels[appsv1.PodIndexLabel] = pod.Name, "0"
	return c
}

func daemonOverBudget() *cluster {
	ds := &appsv1.DaemonSet{ObjectMeta: pt.Meta("agent"), Spec: appsv1.DaemonSetSpec{
		Selector: pt.Selector(), Template: pt.Template("v2"),
		UpdateStrategy: appsv1.DaemonSetUpdateStrategy{Type: appsv1.RollingUpdateDaemonSetStrategyType, RollingUpdate: &appsv1.RollingUpdateDaemonSet{}},
	}, Status: appsv1.DaemonSetStatus{DesiredNumberScheduled: 2, UpdatedNumberScheduled: 1, NumberAvailable: 1}}
	c := &cluster{objects: []object.API{ds}}
	c.addPods(ds, 1, readyStatus())
	updated := c.addPods(ds, 1, corev1.PodStatus{Phase: corev1.PodRunning})
	updated.Spec.NodeName = "node-2"
	updated.Labels[appsv1.ControllerRevisionHashLabelKey] = c.addRevision(ds).Labels[appsv1.ControllerRevisionHashLabelKey]
	c.warn(updated, "Unhealthy", "Readiness probe failed: HTTP 503")
	c.objects = append(c.objects, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-1"}}, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-2"}})
	return c
}

func cronJobBehindAFailingRun() *cluster {
	cronJob := &batchv1.CronJob{ObjectMeta: pt.Meta("report"), Spec: batchv1.CronJobSpec{
		Schedule: "*/10 * * * *", TimeZone: new("UTC"), ConcurrencyPolicy: batchv1.ForbidConcurrent,
	}}
	job := &batchv1.Job{
		ObjectMeta: childOf(cronJob, "report-1"),
		Spec:       batchv1.JobSpec{Selector: pt.Selector(), Template: pt.Template("v1"), Parallelism: new(int32(1)), Completions: new(int32(1)), BackoffLimit: new(int32(6))},
		Status:     batchv1.JobStatus{Failed: 1, StartTime: new(pt.Ago(time.Hour))},
	}
	cronJob.Status = batchv1.CronJobStatus{LastScheduleTime: new(pt.Ago(20 * time.Minute)), Active: []corev1.ObjectReference{{Name: job.Name, UID: job.UID}}}
	c := &cluster{objects: []object.API{cronJob, job}}
	c.addPods(job, 1, corev1.PodStatus{Phase: corev1.PodFailed, ContainerStatuses: []corev1.ContainerStatus{
		{Name: "main", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 3, FinishedAt: pt.Ago(2 * time.Second)}}},
	}})
	return c
}

func checkGolden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; to accept that, run with -update:\n%s", path, diff)
	}
}

func TestExplain(t *testing.T) {
	for name, c := range map[string]*cluster{
		"deployment": thousandPodRollout(), "replicaset": hostileMessage(), "statefulset": crashingDatabase(),
		"daemonset": daemonOverBudget(), "cronjob": cronJobBehindAFailingRun(),
		"service": serviceWithEveryTrouble(), "service-dual-stack": publishingDualStackService(), "service-no-pods": serviceWithATypo(),
		"service-frozen": serviceThatStoppedSelecting(), "service-without-nodes": serviceWithEveryTrouble().forbid(object.Node),
		"autoscaler": busyAutoscaler(),
		"ephemeral":  setWithEphemeralVolumes(), "ephemeral-without-claims": setWithEphemeralVolumes().forbid(object.PersistentVolumeClaim),
	} {
		t.Run(name, func(t *testing.T) {
			e, err := explained(t.Context(), c.settled(), queryFor(c.objects[0]), pt.Now())
			if err != nil {
				t.Fatal(err)
			}
			text := e.Text(pt.Now(), false)
			checkGolden(t, name+".txt", text)
			if lines := strings.Count(text, "\n"); lines > 24 {
				t.Errorf("%d lines do not fit a screen", lines)
			}
			if name == "replicaset" || name == "service-dual-stack" {
				data, _ := render.JSON(e)
				checkGolden(t, name+".json", data)
			}
			if name == "replicaset" {
				checkGolden(t, name+".colour", e.Text(pt.Now(), true))
			}
		})
	}
}

func TestPlan(t *testing.T) {
	c := thousandPodRollout()
	c.objects[0].(*appsv1.Deployment).Spec.Strategy.RollingUpdate.MaxUnavailable = new(intstr.FromInt32(5))
	bare := hostileMessage().objects[0]
	bare.SetLabels(nil)
	bare.SetUID("bare")
	c.objects = append(c.objects, bare)
	changes, err := takeover(t.Context(), c, catalog.Workloads(), "", pt.Now())
	if err != nil {
		t.Fatal(err)
	}
	checkGolden(t, "plan.txt", changes.Text(pt.Now(), false))
}

func TestParseKind(t *testing.T) {
	for text, want := range map[string]object.Kind{
		"deploy": object.Deployment, "Deployment": object.Deployment, "deployments.apps": object.Deployment, "sts": object.StatefulSet,
		"jobs.v1.batch": object.Job, "cj": object.CronJob, "svc": object.Service, "po": object.Pod, "no": object.Node, "secret": "", "jobs.example.com": "", "": "",
	} {
		if got, err := explain.ParseKind(text); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q and %v, want %q", text, got, err, want)
		}
	}
}
