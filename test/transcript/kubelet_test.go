package transcript

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/driver"
)

func (s *story) podsReady(args []string, _ string) error {
	return s.changePods(args[0], func(pod *corev1.Pod) { s.runPod(pod, true) })
}

func (s *story) podsUnready(args []string, _ string) error {
	return s.changePods(args[0], func(pod *corev1.Pod) { s.runPod(pod, false) })
}

func (s *story) podsCrash(args []string, _ string) error {
	return s.changePods(args[0], func(pod *corev1.Pod) {
		s.runPod(pod, false)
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

// changePods changes the pods that match, except those that have ended, as they never run again.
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

func (s *story) podsUse(args []string, _ string) error {
	cpu, err := resource.ParseQuantity(args[1])
	if err != nil {
		return err
	}
	pods, err := s.matching(object.Pod, args[0])
	for _, pod := range pods {
		s.server.CPU[pod.GetUID()] = cpu
	}
	return err
}

func (s *story) runPod(pod *corev1.Pod, ready bool) {
	place(pod)
	driver.Run(pod, ready, s.server.Now())
}

func (s *story) endPod(pod *corev1.Pod, exitCode int32) {
	place(pod)
	driver.End(pod, exitCode, s.server.Now())
}

func place(pod *corev1.Pod) {
	pod.Spec.NodeName = cmp.Or(apimodel.NodeOf(pod), "node")
	pod.Status.PodIPs = []corev1.PodIP{{IP: "10.0.0." + strings.TrimPrefix(string(pod.UID), "uid-")}}
}
