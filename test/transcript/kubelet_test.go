package transcript

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

func (s *story) podsReady(args []string, _ string) error {
	return s.changePods(args[0], func(pod *corev1.Pod) { s.runPod(pod, corev1.ConditionTrue) })
}

func (s *story) podsUnready(args []string, _ string) error {
	return s.changePods(args[0], func(pod *corev1.Pod) { s.runPod(pod, corev1.ConditionFalse) })
}

func (s *story) podsCrash(args []string, _ string) error {
	return s.changePods(args[0], func(pod *corev1.Pod) {
		s.runPod(pod, corev1.ConditionFalse)
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
			Name: pod.Spec.Containers[0].Name, RestartCount: 1,
			State:                corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
			LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 1}},
		}}
	})
}

func (s *story) podsSucceed(args []string, _ string) error {
	return s.changePods(args[0], func(pod *corev1.Pod) { s.endPod(pod, 0) })
}

func (s *story) podsFail(args []string, _ string) error {
	code := "1"
	if len(args) > 1 {
		code = args[1]
	}
	exitCode, err := strconv.ParseUint(code, 10, 8)
	if err != nil || exitCode == 0 {
		return fmt.Errorf("%q is not an exit code from 1 to 255", code)
	}
	return s.changePods(args[0], func(pod *corev1.Pod) { s.endPod(pod, int32(exitCode)) })
}

// podsGone does as a kubelet does with a deleted pod: it stops the containers, and then deletes the pod for good.
func (s *story) podsGone(args []string, _ string) error {
	const terminatedBySignal = 143
	pods, err := s.matching(object.Pod, args[0])
	if err != nil {
		return err
	}
	before := s.server.Version
	for _, stored := range pods {
		if pod := apimodel.Clone(stored.(*corev1.Pod)); pod.DeletionTimestamp != nil && !apimodel.Terminal(pod) {
			s.endPod(pod, terminatedBySignal)
			s.server.Remove(s.server.Update(pod), true)
		}
	}
	if s.server.Version == before {
		return fmt.Errorf("no Pod that matches %q is terminating", args[0])
	}
	return nil
}

// changePods leaves out the pods that have ended, as they never run again.
func (s *story) changePods(pattern string, change func(*corev1.Pod)) error {
	pods, err := s.matching(object.Pod, pattern)
	if err != nil {
		return err
	}
	before := s.server.Version
	for _, stored := range pods {
		if pod := apimodel.Clone(stored.(*corev1.Pod)); !apimodel.Terminal(pod) {
			change(pod)
			s.server.Update(pod)
		}
	}
	if s.server.Version == before {
		return fmt.Errorf("the command changes no Pod that matches %q", pattern)
	}
	return nil
}

func (s *story) runPod(pod *corev1.Pod, ready corev1.ConditionStatus) {
	pod.Spec.NodeName = cmp.Or(apimodel.NodeOf(pod), "node")
	pod.Status.PodIPs = []corev1.PodIP{{IP: "10.0.0." + strings.TrimPrefix(string(pod.UID), "uid-")}}
	pod.Status.Phase, pod.Status.StartTime = corev1.PodRunning, cmp.Or(pod.Status.StartTime, new(s.server.Now()))
	if len(pod.Status.Conditions) == 0 || pod.Status.Conditions[0].Status != ready {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: ready, LastTransitionTime: s.server.Now()}}
	}
}

func (s *story) endPod(pod *corev1.Pod, exitCode int32) {
	s.runPod(pod, corev1.ConditionFalse)
	pod.Status.Phase = corev1.PodFailed
	if exitCode == 0 {
		pod.Status.Phase = corev1.PodSucceeded
	}
	exit := &corev1.ContainerStateTerminated{ExitCode: exitCode, StartedAt: *pod.Status.StartTime, FinishedAt: s.server.Now()}
	for _, container := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{Name: container.Name, State: corev1.ContainerState{Terminated: exit}})
	}
}
