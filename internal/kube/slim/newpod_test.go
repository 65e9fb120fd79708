package slim

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestEndTakesInInitContainers(t *testing.T) {
	type statuses = []corev1.ContainerStatus
	at := func(second Time) metav1.Time { return metav1.NewTime(second.Time()) }
	ran := func(from, to Time) statuses {
		return statuses{{State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{StartedAt: at(from), FinishedAt: at(to)}}}}
	}
	waiting := statuses{{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{}}}}
	running := statuses{{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: at(30)}}}}
	type life struct {
		started, ended Time
		ran            bool
	}
	for name, c := range map[string]struct {
		init, containers statuses
		unreadySince     Time
		want             life
	}{
		"a sidecar ends last":               {ran(20, 51), ran(30, 40), 40, life{20, 51, true}},
		"an init container ends first":      {ran(20, 25), ran(30, 40), 41, life{20, 40, true}},
		"an init container fails":           {ran(20, 60), waiting, 10, life{20, 60, true}},
		"the kubelet ends unstarted ones":   {ran(20, 60), ran(0, 0), 10, life{20, 60, true}},
		"the node is lost long after init":  {ran(20, 25), running, 90, life{20, 90, true}},
		"the kubelet rejects the whole pod": {waiting, waiting, 10, life{0, 10, false}},
	} {
		end := NewPod(&corev1.Pod{Status: corev1.PodStatus{
			Phase: corev1.PodFailed, InitContainerStatuses: c.init, ContainerStatuses: c.containers,
			Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: at(c.unreadySince)}},
		}}).End
		if got := (life{end.Started, end.At, end.Ran}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
