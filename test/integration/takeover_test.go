package integration

import (
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// A pod with this image runs, and neither turns ready nor ends, until the scenario lets it.
const slowImage = "slow"

func TestTakeoverOfStocksWorkAndBack(t *testing.T) {
	s := harness.NewPrivate(t)
	takeOverAndBack(t, s, s.StartStock, s.StartOurs)
}

func TestTakeoverOfOurWorkAndBack(t *testing.T) {
	s := harness.NewPrivate(t)
	takeOverAndBack(t, s, s.StartOurs, s.StartStock)
}

func takeOverAndBack(t *testing.T, s *harness.Private, first, second func(...string) *controlplane.Manager) {
	s.SetFateFunc(func(pod *corev1.Pod) simnode.Fate {
		if harness.ImageOf(pod) == slowImage {
			return simnode.NeverReady()
		}
		return simnode.Fate{}
	})
	s.AddNodes(3)
	manager := first()
	createSettledWorkloads(s)
	half := createHalfDoneWorkloads(s)
	settleEveryKind(s)
	before, history := inventory(s), s.Kubectl("rollout", "history", "deployment,daemonset,statefulset")

	for _, start := range []func(...string) *controlplane.Manager{second, first, second} {
		s.Must(manager.Stop())
		earlier := len(s.Writes())
		manager = start()
		settleEveryKind(s)
		harness.Equal(t, "objects after the switch", inventory(s), before)
		harness.Equal(t, "history after the switch", s.Kubectl("rollout", "history", "deployment,daemonset,statefulset"), history)
		for _, write := range s.Writes()[earlier:] {
			if strings.HasPrefix(write.UserAgent, "workload-controller-manager") {
				t.Errorf("we wrote to a cluster that was at rest: %s", write)
			}
		}
	}

	s.Must(manager.Stop())
	leaveUncountedPods(s, half.job)
	second()
	finishHalfDoneWorkloads(t, s, half)
	for _, workload := range []string{"deployment/settled-deploy", "daemonset/settled-ds", "statefulset/settled-sts"} {
		s.Kubectl("rollout", "undo", workload)
		s.Kubectl("rollout", "status", workload)
		_, app, _ := strings.Cut(workload, "/")
		s.AwaitPods(app+" on v1 again", func(pods harness.Pods) bool { return len(pods.WithLabel("app", app).WithImage("v2")) == 0 })
	}
	// On servers before 1.34 too, as we write the encoding that stock compares with.
	harness.Equal(t, "ReplicaSets and revisions after undo", withoutPods(inventory(s)), withoutPods(before))
}

func settleEveryKind(s *harness.Private) {
	s.Settle(&appsv1.Deployment{}, &corev1.ReplicationController{}, &appsv1.StatefulSet{}, &appsv1.DaemonSet{}, &batchv1.Job{}, &batchv1.CronJob{})
}

func inventory(s *harness.Private) (objects []string) {
	for kind, all := range map[string][]client.Object{
		"Pod": asObjects(s.Pods()), "ReplicaSet": asObjects(s.ReplicaSets()), "ControllerRevision": asObjects(s.Revisions()), "Job": asObjects(s.Jobs()),
	} {
		for _, obj := range all {
			if obj.GetDeletionTimestamp() == nil {
				objects = append(objects, kind+" "+obj.GetName()+" "+string(obj.GetUID()))
			}
		}
	}
	slices.Sort(objects)
	return objects
}

func withoutPods(objects []string) []string {
	return slices.DeleteFunc(slices.Clone(objects), func(object string) bool { return strings.HasPrefix(object, "Pod ") })
}

func createSettledWorkloads(s *harness.Private) {
	database := harness.StatefulSet("settled-sts", 2)
	database.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{harness.Claim("data")}
	database.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
		WhenDeleted: appsv1.DeletePersistentVolumeClaimRetentionPolicyType, WhenScaled: appsv1.DeletePersistentVolumeClaimRetentionPolicyType,
	}
	done := harness.Job("settled-job", 2, 2)
	s.Create(harness.Deployment("settled-deploy", 2), harness.DaemonSet("settled-ds", s.OnOwnNodes()), database,
		harness.ReplicaSet("settled-rs", 2), harness.ReplicationController("settled-rc", 2), done)
	for _, workload := range []string{"deployment/settled-deploy", "daemonset/settled-ds", "statefulset/settled-sts"} {
		s.Kubectl("rollout", "status", workload)
		s.Kubectl("set", "image", workload, "main=v2")
		s.Kubectl("rollout", "status", workload)
	}
	s.Await(done, "complete", func() bool { return done.Status.CompletionTime != nil })
}

type halfDone struct {
	paused      *appsv1.Deployment
	partitioned *appsv1.StatefulSet
	job         *batchv1.Job
	cronJob     *batchv1.CronJob
}

func createHalfDoneWorkloads(s *harness.Private) halfDone {
	rolling, surging := harness.Deployment("rolling", 4), harness.DaemonSet("surging", s.OnOwnNodes())
	surging.Spec.UpdateStrategy.RollingUpdate = updateBounds{maxSurge: "1", maxUnavailable: "0"}.forDaemonSet()
	h := halfDone{
		paused: harness.Deployment("paused", 4), partitioned: harness.StatefulSet("partitioned", 3),
		job: harness.Job("running", 5, 3, harness.Image(slowImage)), cronJob: harness.CronJob("yearly", "0 0 1 1 *", harness.Image(slowImage)),
	}
	h.partitioned.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(2))}
	s.Create(rolling, surging, h.paused, h.partitioned, h.job, h.cronJob)
	s.EditStatus(h.cronJob, func() { h.cronJob.Status.LastScheduleTime = new(metav1.NewTime(time.Now().AddDate(-1, 0, -1))) })
	s.Await(h.partitioned, "ready", func() bool { return h.partitioned.Status.ReadyReplicas == 3 })
	s.Kubectl("set", "image", "statefulset/partitioned", "main=v2")
	for _, workload := range []string{"deployment/rolling", "deployment/paused", "daemonset/surging"} {
		s.Kubectl("rollout", "status", workload)
		s.Kubectl("set", "image", workload, "main="+slowImage)
	}
	// Two for each Deployment, one surging, three of the Job and one of the CronJob.
	s.AwaitPods("9 slow ones", func(pods harness.Pods) bool {
		return len(pods.WithImage(slowImage).InPhase(corev1.PodRunning)) == 9 && len(pods.Terminating()) == 0
	})
	s.Await(h.partitioned, "updated down to the partition", func() bool {
		return h.partitioned.Status.UpdatedReplicas == 1 && h.partitioned.Status.ReadyReplicas == 3
	})
	s.Await(h.cronJob, "an active run", func() bool { return len(h.cronJob.Status.Active) == 1 })
	s.Kubectl("rollout", "pause", "deployment/paused")
	return h
}

// leaveUncountedPods leaves one finished pod at each step of the counting, as a manager that stops may.
func leaveUncountedPods(s *harness.Private, job *batchv1.Job) {
	pods := s.Pods().OwnedBy(job)
	s.SetPodFate(simnode.Exit(0), pods...)
	s.AwaitPods("the Job's have succeeded", func(all harness.Pods) bool { return len(all.OwnedBy(job).InPhase(corev1.PodSucceeded)) == 3 })
	s.EditStatus(job, func() {
		job.Status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{Succeeded: []types.UID{pods[0].UID, pods[1].UID}}
	})
	s.Edit(pods[0], func() { pods[0].Finalizers = nil })
}

func finishHalfDoneWorkloads(t *testing.T, s *harness.Private, h halfDone) {
	s.SetFate(simnode.Fate{})
	s.Kubectl("rollout", "resume", "deployment/paused")
	s.Edit(h.partitioned, func() { h.partitioned.Spec.UpdateStrategy.RollingUpdate.Partition = new(int32(0)) })
	for _, workload := range []string{"deployment/rolling", "deployment/paused", "daemonset/surging", "statefulset/partitioned"} {
		s.Kubectl("rollout", "status", workload)
	}
	s.Await(h.job, "complete", func() bool { return h.job.Status.CompletionTime != nil })
	harness.Equal(t, "succeeded pods counted", h.job.Status.Succeeded, 5)
	harness.Equal(t, "pods of the Job", len(s.History().Created.OwnedBy(h.job)), 5)
	s.Await(h.cronJob, "its run has succeeded", func() bool { return h.cronJob.Status.LastSuccessfulTime != nil && len(h.cronJob.Status.Active) == 0 })
}
