package inspect_test

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// Each function here returns a cluster with one workload, whose status is up to date.

func newDeployment(name, image string, replicas int32) (*cluster, *appsv1.Deployment) {
	d := &appsv1.Deployment{ObjectMeta: pt.Meta(name), Spec: appsv1.DeploymentSpec{
		Replicas: &replicas, Selector: pt.Selector(), Template: pt.Template(image),
		Strategy: appsv1.DeploymentStrategy{RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromInt32(1)), MaxUnavailable: new(intstr.FromInt32(0))}},
	}}
	return new(cluster).add(d), d
}

func healthyDeployment(name string, size int32) *cluster {
	c, d := newDeployment(name, "v1", size)
	c.addPods(c.addSet(d, "v1", "1", replicas{wanted: size, available: size}), int(size), readyStatus())
	return c.settled()
}

// abortedDeployment has gone back to v1, after v2 timed out.
func abortedDeployment(name string, strategy appsv1.DeploymentStrategyType) *cluster {
	c, d := newDeployment(name, "v2", 2)
	if d.Spec.Strategy.Type = strategy; strategy == appsv1.RecreateDeploymentStrategyType {
		d.Spec.Strategy.RollingUpdate = nil
	} else {
		d.Spec.Strategy.RollingUpdate.MaxUnavailable = new(intstr.FromString("50%"))
	}
	d.Annotations, d.Spec.ProgressDeadlineSeconds = map[string]string{optin.AbortOnFailure: "true"}, new(int32(60))
	d.Status = appsv1.DeploymentStatus{Replicas: 2, ReadyReplicas: 2, AvailableReplicas: 2, Conditions: []appsv1.DeploymentCondition{{
		Type: appsv1.DeploymentProgressing, Status: corev1.ConditionFalse, Reason: "ProgressDeadlineExceeded",
		Message: fmt.Sprintf("ReplicaSet %q has timed out progressing.", name+"-v2"),
	}}}
	served, failed := c.addSet(d, "v1", "1", replicas{wanted: 2, available: 2}), c.addSet(d, "v2", "2", replicas{wanted: 0, available: 0})
	served.Annotations[object.AnnotationPrefix+"served-before"] = "2"
	failed.Annotations[object.AnnotationPrefix+"failed-revision"], failed.Annotations[optin.AbortOnFailure] = "2", "true"
	c.addPods(served, 2, readyStatus())
	return c.recorded().settled()
}

func pausedDeployment() *cluster {
	c, d := newDeployment("paused", "v2", 1)
	d.Spec.Paused = true
	c.addPods(c.addSet(d, "v1", "1", replicas{wanted: 1, available: 1}), 1, readyStatus())
	return c.settled()
}

func deploymentWithinMinReady() *cluster {
	c, d := newDeployment("warming", "v1", 2)
	set := c.addSet(d, "v1", "1", replicas{wanted: 2, available: 1})
	d.Spec.MinReadySeconds, set.Spec.MinReadySeconds = 300, 300
	pt.ReadyFor(time.Hour)(c.addPods(set, 1, readyStatus()))
	pt.ReadyFor(time.Minute)(c.addPods(set, 1, readyStatus()))
	return c.settled()
}

func deploymentWithAFinalizer() *cluster {
	c := healthyDeployment("leaving", 1)
	c.objects[0].SetDeletionTimestamp(new(pt.Ago(time.Hour)))
	c.objects[0].SetFinalizers([]string{"example.com/backup"})
	return c
}

func deploymentWithAGatedPod() *cluster {
	c, d := newDeployment("gated", "v1", 1)
	c.addPods(c.addSet(d, "v1", "1", replicas{wanted: 1, available: 0}), 1, corev1.PodStatus{Phase: corev1.PodPending}).Spec =
		corev1.PodSpec{SchedulingGates: []corev1.PodSchedulingGate{{Name: "example.com/quota"}}}
	return c.settled()
}

// deploymentThatNobodyRuns was scaled after our lease had run out.
func deploymentThatNobodyRuns() *cluster {
	c := healthyDeployment("orphaned", 1)
	d := c.objects[0].(*appsv1.Deployment)
	d.Generation, d.Spec.Replicas = 2, new(int32(3))
	c.leases = append(c.leases, lease(object.OurManager, time.Hour, 10*time.Minute))
	return c
}

// deploymentWithAStaleStatus has lost a pod, which no status shows.
func deploymentWithAStaleStatus() *cluster {
	c := healthyDeployment("stale", 2)
	c.objects = c.objects[:len(c.objects)-1]
	return c
}

func newStatefulSet(name string, replicas int32) (*cluster, *appsv1.StatefulSet) {
	set := &appsv1.StatefulSet{ObjectMeta: pt.Meta(name), Spec: appsv1.StatefulSetSpec{
		Replicas: &replicas, Selector: pt.Selector(), Template: pt.Template("v1"), RevisionHistoryLimit: new(int32(10)),
		UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: appsv1.RollingUpdateStatefulSetStrategyType},
	}}
	return new(cluster).add(set), set
}

func (c *cluster) addOrdinal(set *appsv1.StatefulSet, ordinal int, revision *appsv1.ControllerRevision, status corev1.PodStatus) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: childOf(set, fmt.Sprint(set.Name, "-", ordinal)), Spec: corev1.PodSpec{NodeName: "node-1"}, Status: status}
	pod.Labels[appsv1.ControllerRevisionHashLabelKey] = revision.Name
	pod.Labels[appsv1.StatefulSetPodNameLabel], pod.Labels[appsv1.PodIndexLabel] = pod.Name, fmt.Sprint(ordinal)
	c.add(pod)
	return pod
}

// changeImage gives a StatefulSet a new template, and returns the template's revision.
func (c *cluster) changeImage(set *appsv1.StatefulSet, image string) *appsv1.ControllerRevision {
	set.Spec.Template = pt.Template(image)
	revision := c.addRevision(set)
	revision.UID, revision.ResourceVersion = pt.Meta(revision.Name).UID, "1"
	return revision
}

// revertedStatefulSet is back on v1, while its highest pod still has the typo.
func revertedStatefulSet(annotations map[string]string) *cluster {
	c, set := newStatefulSet("reverted", 2)
	good, bad := c.changeImage(set, "v1"), c.changeImage(set, "typo")
	set.Spec.Template, set.Annotations, set.Status.CurrentRevision, good.Revision = pt.Template("v1"), annotations, good.Name, 3
	c.addOrdinal(set, 0, good, readyStatus())
	c.addOrdinal(set, 1, bad, waiting("ImagePullBackOff", `Back-off pulling image "typo"`))
	return c.settled()
}

func partitionedStatefulSet() *cluster {
	c, set := newStatefulSet("partitioned", 3)
	old, updated := c.changeImage(set, "v1"), c.changeImage(set, "v2")
	set.Spec.UpdateStrategy.RollingUpdate, set.Status.CurrentRevision = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(2))}, old.Name
	for ordinal, revision := range []*appsv1.ControllerRevision{old, old, updated} {
		c.addOrdinal(set, ordinal, revision, readyStatus())
	}
	return c.settled()
}

func unschedulable(message string) corev1.PodStatus {
	return corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: "Unschedulable", Message: message}}}
}

func statefulSetWithAnUnboundClaim(eventType, reason, message string) *cluster {
	c, set := newStatefulSet("unbound", 1)
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: pt.Meta("data"), Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimPending}}
	c.addOrdinal(set, 0, c.changeImage(set, "v1"), unschedulable("pod has unbound immediate PersistentVolumeClaims")).Spec = corev1.PodSpec{
		Volumes: []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}},
	}
	c.add(claim).record(claim, eventType, reason, message)
	return c.settled()
}

func daemonThatFitsNoNode() *cluster {
	set := &appsv1.DaemonSet{ObjectMeta: pt.Meta("nowhere"), Spec: appsv1.DaemonSetSpec{Selector: pt.Selector(), Template: pt.Template("v1")}}
	set.Spec.Template.Spec.NodeSelector = map[string]string{"disk": "ssd"}
	tainted := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-3", Labels: set.Spec.Template.Spec.NodeSelector}, Spec: corev1.NodeSpec{Taints: []corev1.Taint{
		{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}, {Key: "gpu", Value: "yes", Effect: corev1.TaintEffectNoSchedule},
	}}}
	c := new(cluster).add(set, tainted, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-1"}}, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-2"}})
	c.addRevision(set)
	return c.settled()
}

func newJob(name string, policy corev1.RestartPolicy) (*cluster, *batchv1.Job) {
	job := &batchv1.Job{ObjectMeta: pt.Meta(name), Status: batchv1.JobStatus{StartTime: new(pt.Ago(time.Hour))}, Spec: batchv1.JobSpec{
		Selector: pt.Selector(), Template: pt.Template("v1"), Parallelism: new(int32(1)), Completions: new(int32(1)), BackoffLimit: new(int32(6)),
	}}
	job.Spec.Template.Spec.RestartPolicy = policy
	return new(cluster).add(job), job
}

func runningJob() *cluster {
	c, job := newJob("working", corev1.RestartPolicyNever)
	c.addPods(job, 1, readyStatus()).Finalizers = []string{batchv1.JobTrackingFinalizer}
	return c.settled()
}

func restartingJob() *cluster {
	c, job := newJob("restarting", corev1.RestartPolicyOnFailure)
	status := waiting("CrashLoopBackOff", "back-off 40s")
	status.ContainerStatuses[0].RestartCount, status.ContainerStatuses[0].LastTerminationState.Terminated = 5, &corev1.ContainerStateTerminated{ExitCode: 2}
	c.addPods(job, 1, status).Finalizers = []string{batchv1.JobTrackingFinalizer}
	return c.settled()
}

// cronJobAfter has had one run for each of endings, in that order.
func cronJobAfter(name string, endings ...batchv1.JobConditionType) *cluster {
	cronJob := &batchv1.CronJob{ObjectMeta: pt.Meta(name), Spec: batchv1.CronJobSpec{Schedule: "0 0 1 1 *", TimeZone: new("UTC")}}
	c := new(cluster).add(cronJob)
	for i, ending := range endings {
		_, job := newJob("", corev1.RestartPolicyNever)
		job.ObjectMeta = childOf(cronJob, fmt.Sprint(name, "-", i))
		job.Status.Conditions = []batchv1.JobCondition{{Type: ending, Status: corev1.ConditionTrue, Reason: "BackoffLimitExceeded", Message: "Job has reached the specified backoff limit"}}
		c.add(job)
	}
	return c
}
