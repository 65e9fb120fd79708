package integration

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// onePodOwner returns a workload of that kind that wants one pod.
func onePodOwner(s *harness.Scenario, kind string) client.Object {
	switch kind {
	case "ReplicaSet":
		return harness.ReplicaSet("web", 1)
	case "ReplicationController":
		return harness.ReplicationController("web", 1)
	case "StatefulSet":
		return harness.StatefulSet("web", 1)
	case "DaemonSet":
		s.AddNodes(1)
		return harness.DaemonSet("web", s.OnOwnNodes())
	case "IndexedJob":
		return indexedJob(jobSize{completions: 1, parallelism: 1})
	default:
		return harness.Job("web", 1, 1)
	}
}

// failAt returns the status of a failed pod, as reported by a kubelet whose clock shows now.
func failAt(now metav1.Time, rejected bool) corev1.PodStatus {
	status := corev1.PodStatus{Phase: corev1.PodFailed, StartTime: &now}
	if rejected {
		status.Reason = "OutOfcpu"
		return status
	}
	exit := &corev1.ContainerStateTerminated{ExitCode: 1, StartedAt: now, FinishedAt: now}
	status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", Image: "v1", State: corev1.ContainerState{Terminated: exit}}}
	return status
}

func TestFaultWrongKubeletClockKeepsTheBackOff(t *testing.T) {
	t.Parallel()
	if harness.NotForStock(t, "stock replaces most dead pods without any delay") {
		return
	}
	const behind, ahead = -2 * time.Minute, 2 * time.Minute
	for _, c := range []struct {
		kind     string
		skew     time.Duration
		rejected bool
	}{
		{kind: "ReplicaSet", skew: behind, rejected: true},
		{kind: "ReplicaSet", skew: behind},
		{kind: "ReplicaSet", skew: ahead, rejected: true},
		{kind: "ReplicationController", skew: behind, rejected: true},
		{kind: "StatefulSet", skew: behind, rejected: true},
		{kind: "DaemonSet", skew: behind, rejected: true},
		{kind: "Job", skew: behind},
	} {
		t.Run(fmt.Sprintf("%s %s rejected=%t", c.kind, c.skew, c.rejected), func(t *testing.T) {
			s := harness.New(t)
			s.SetFate(simnode.LeaveAlone())
			s.Create(onePodOwner(s, c.kind))

			for range 3 {
				pod := s.AwaitPods("an active one", func(pods harness.Pods) bool { return len(pods.Active()) > 0 }).Active()[0]
				s.EditStatus(pod, func() { pod.Status = failAt(metav1.NewTime(time.Now().Add(c.skew)), c.rejected) })
			}

			expectBackOffThenRecover(t, s)
		})
	}
}
