package integration

import (
	"testing"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// releaseFate lets the first index of a Job succeed, and keeps every other pod with a good image running.
func releaseFate(pod *corev1.Pod) simnode.Fate {
	switch {
	case harness.ImageOf(pod) == "typo":
		return simnode.ImagePullFailure()
	case harness.ImageOf(pod) == "failing":
		return simnode.Exit(1)
	case pod.Annotations[batchv1.JobCompletionIndexAnnotation] == "0":
		return simnode.Exit(0)
	}
	return simnode.Ready()
}

// storeReleaseWorkloads has the running manager bring about the state that the fixture records.
func storeReleaseWorkloads(t *testing.T, s *harness.Private) {
	s.SetFateFunc(releaseFate)
	web, aborted, db := harness.Deployment("web", 1), harness.Deployment("aborted", 1), harness.StatefulSet("db", 1)
	web.Annotations = map[string]string{ourPrefix + "balance-scale-down": corev1.LabelTopologyZone}
	aborted.Annotations = map[string]string{ourPrefix + "abort-on-failure": "true"}
	db.Annotations = map[string]string{ourPrefix + "replace-stuck-pods": "true"}
	db.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{harness.Claim("data")}
	agent := harness.DaemonSet("agent", harness.NodeSelector(corev1.LabelHostname, "node-1"))
	halfDone := harness.Job("half-done", 2, 2)
	halfDone.Spec.CompletionMode = new(batchv1.IndexedCompletion)
	s.Create(web, aborted, db, agent, halfDone, harness.ReplicaSet("cache", 1), harness.ReplicationController("legacy", 1))
	s.AwaitPods("7 ready", func(pods harness.Pods) bool { return len(pods.Ready()) >= 7 })
	s.Await(halfDone, "half done", func() bool { return halfDone.Status.Succeeded == 1 })
	s.Kubectl("rollout", "status", "deploy/aborted")

	s.Kubectl("set", "image", "deploy/web", "sts/db", "main=v2")
	releaseWithDeadline(s.Scenario, aborted, "typo", 3*time.Second)
	s.AwaitEvent(aborted, "RolloutAborted", "")
	s.Kubectl("rollout", "status", "deploy/web")
	s.Kubectl("rollout", "status", "sts/db")
	storeCronJobs(s.Scenario)

	// Each subtest's webhook ends with it.
	t.Run("altered ReplicaSet", func(t *testing.T) {
		alterReplicaSets(t, s.Scenario, registrationv1.Create)
		s.Create(harness.Deployment("altered", 1))
		s.Kubectl("rollout", "status", "deploy/altered")
	})
	t.Run("altered revision", func(t *testing.T) {
		alterRevisions(t, s.Scenario)
		s.Kubectl("set", "image", "ds/agent", "main=v2")
		s.Kubectl("rollout", "status", "ds/agent")
	})
	s.AwaitPods("9 ready and one succeeded", func(pods harness.Pods) bool { return len(pods) == 10 && len(pods.Ready()) == 9 })
	settleEveryKind(s)
}

// storeCronJobs uses periods of decades, so that no further run falls due however old the fixture gets.
func storeCronJobs(s *harness.Scenario) {
	const year = 365 * oneDay
	every := func(period time.Duration) string { return "@every " + period.String() }
	create := func(name string, lastRun time.Time) *batchv1.CronJob {
		cronJob := harness.CronJob(name, every(50*year))
		s.Create(cronJob)
		s.EditStatus(cronJob, func() { cronJob.Status.LastScheduleTime = &metav1.Time{Time: lastRun} })
		return cronJob
	}
	ran, edited := create("ran", minuteAgo(51*year)), create("edited", minuteAgo(40*year))
	s.Await(ran, "a recorded run", func() bool { return len(ran.Status.Active) == 1 })
	s.Settle(edited)
	// By this schedule a run was due a year ago, and only the annotation keeps it from starting.
	s.Edit(edited, func() { edited.Spec.Schedule = every(39 * year) })
}
