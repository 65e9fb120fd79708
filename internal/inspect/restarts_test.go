package inspect_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// restarted is a container that is ready now. It ran for lastRun, ended with the reason, and has been up since.
type restarted struct {
	times       int32
	lastRun, up time.Duration
	reason      string
}

func (r restarted) statuses() []corev1.ContainerStatus {
	return []corev1.ContainerStatus{{
		Name: "main", Ready: true, RestartCount: r.times,
		State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: pt.Ago(r.up)}},
		LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
			ExitCode: 137, Reason: r.reason, StartedAt: pt.Ago(r.up + r.lastRun), FinishedAt: pt.Ago(r.up),
		}},
	}}
}

func restartsEveryMinute() restarted {
	return restarted{times: 7, lastRun: time.Minute, up: 10 * time.Second, reason: "OOMKilled"}
}

func TestWhichPodsKeepRestarting(t *testing.T) {
	const day = 24 * time.Hour
	for name, tc := range map[string]struct {
		restarted
		change func(*corev1.Pod)
		want   bool
	}{
		"every minute":          {restarted: restartsEveryMinute(), want: true},
		"every forty minutes":   {restarted: restarted{times: 3, lastRun: 40 * time.Minute, up: 45 * time.Minute}, want: true},
		"twice":                 {restarted: restarted{times: 2, lastRun: time.Minute, up: time.Second}},
		"long ago":              {restarted: restarted{times: 50, lastRun: time.Minute, up: day}},
		"only while it started": {restarted: restarted{times: 4, lastRun: time.Second, up: 6 * time.Minute}},
		"once in a month":       {restarted: restarted{times: 9, lastRun: 30 * day, up: time.Second}},
		"with its node":         {restarted: restarted{times: 9, lastRun: time.Minute, up: time.Second, reason: "Unknown"}},
		"after a start that failed": {restarted: restartsEveryMinute(), want: true, change: func(pod *corev1.Pod) {
			pod.Status.ContainerStatuses[0].LastTerminationState.Terminated.StartedAt = metav1.Unix(0, 0)
		}},
		"a sidecar": {restarted: restartsEveryMinute(), want: true, change: func(pod *corev1.Pod) {
			pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses = pod.Status.ContainerStatuses, nil
		}},
		"a container that has succeeded at last": {restarted: restartsEveryMinute(), change: func(pod *corev1.Pod) {
			pod.Status.ContainerStatuses[0].State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}
		}},
		"a pod that is leaving": {restarted: restartsEveryMinute(), change: func(pod *corev1.Pod) { pod.DeletionTimestamp = new(pt.Ago(0)) }},
		"an evicted pod":        {restarted: restartsEveryMinute(), change: pt.In(corev1.PodFailed)},
	} {
		pod := &corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: tc.statuses()}}
		if tc.change != nil {
			tc.change(pod)
		}
		if got := podstate.Of(pod, pt.Now()).Restarting != nil; got != tc.want {
			t.Errorf("%s: got %t, want %t", name, got, tc.want)
		}
	}
}

func TestAWorkloadWhoseReadyPodsKeepRestartingIsListed(t *testing.T) {
	c := healthyDeployment("web", 3)
	for i, obj := range c.objects[len(c.objects)-2:] {
		container := restartsEveryMinute()
		container.times += int32(i)
		obj.(*corev1.Pod).Status.ContainerStatuses = container.statuses()
	}
	checkGolden(t, "causes/restarting.txt", c.explain(t, queryFor(c.objects[0])).Text(pt.Now(), false))
	overview, err := unhealthy(t.Context(), c, explain.Query{}, pt.Now())
	if err != nil {
		t.Fatal(err)
	}
	if found := overview.Unhealthy; len(found) != 1 || found[0].Health != workload.Degraded || !strings.Contains(found[0].Cause, "restarted 8 times") {
		t.Errorf("got %+v", found)
	}
}

func TestABarePodThatKeepsRestartingIsDegraded(t *testing.T) {
	pod := &corev1.Pod{ObjectMeta: pt.Meta("bare"), Status: readyStatus()}
	pod.Status.ContainerStatuses = restartsEveryMinute().statuses()
	c := &cluster{objects: []object.API{pod}}
	if e := c.explain(t, queryFor(pod)); e.Health != workload.Degraded || !hasReason(e, "Restarting") {
		t.Errorf("got\n%s", e.Text(pt.Now(), false))
	}
}
