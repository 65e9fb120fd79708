package simnode

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// syncPod takes a pod one step further. The watch event from that step's write queues the pod for the next step.
func (s *Simulator) syncPod(ctx context.Context, name types.NamespacedName) error {
	pod, found := s.pods.Lookup(name.Namespace, name.Name)
	if !found {
		return nil
	}
	// If the pod is deleted during this sync, the handler in New may run before we place the pod, and so release nothing.
	defer func() {
		latest, found := s.pods.Lookup(name.Namespace, name.Name)
		if !found || latest.UID != pod.UID {
			s.forget(pod.UID)
		} else if isTerminal(latest.Status.Phase) {
			s.scheduler.release(pod.UID)
			s.runtime.Finish(pod.UID)
		}
	}()
	if isTerminal(pod.Status.Phase) && pod.DeletionTimestamp == nil {
		return nil
	}
	fate, problem := s.fateOf(pod)
	s.warnOnce(pod, problem)
	node := s.scheduler.node(pod.Spec.NodeName)
	switch {
	case pod.Spec.NodeName == "" && pod.DeletionTimestamp == nil:
		return s.schedule(ctx, pod, fate)
	case node != nil && hasFailed(node):
		return s.loseContact(ctx, pod, node)
	}
	switch evicted, err := s.evictIfDue(ctx, pod, node); {
	case evicted || s.options.NoKubelets:
		return err
	case pod.DeletionTimestamp != nil:
		return s.terminate(ctx, pod, fate, node)
	default:
		return s.run(ctx, pod, fate, node)
	}
}

// forget is for a pod that is gone.
func (s *Simulator) forget(pod types.UID) {
	s.scheduler.release(pod)
	s.warned.Delete(pod)
	s.runtime.Remove(pod)
}

// warnOnce reports a problem with an object's fate, unless it is the one that was reported last.
func (s *Simulator) warnOnce(about object.API, problem error) {
	if problem == nil {
		return
	}
	if last, _ := s.warned.Swap(about.GetUID(), problem.Error()); last != problem.Error() {
		s.events.invalidFate(about, problem)
		if s.options.OnInvalidFate != nil {
			s.options.OnInvalidFate(about, problem)
		}
	}
}

func (s *Simulator) schedule(ctx context.Context, pod *corev1.Pod, fate Fate) error {
	if s.options.NoScheduler || len(pod.Spec.SchedulingGates) > 0 {
		return nil // The server marks a pod with gates SchedulingGated.
	}
	node, whyNot := s.scheduler.choose(pod, fate.outcome == unschedulable)
	if node == "" {
		if fate.outcome == unschedulable {
			whyNot = cmp.Or(fate.message, whyNot)
		}
		r := newReport(pod, fate, podClock{})
		r.setCondition(corev1.PodScheduled, false, corev1.PodReasonUnschedulable, whyNot)
		sent, err := s.send(ctx, r)
		if sent {
			s.events.fromScheduler(pod, corev1.EventTypeWarning, "FailedScheduling", whyNot)
		}
		return err
	}
	err := s.client.Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: node},
	}, metav1.CreateOptions{})
	if err == nil {
		s.events.fromScheduler(pod, corev1.EventTypeNormal, "Scheduled", fmt.Sprintf("Successfully assigned %s/%s to %s", pod.Namespace, pod.Name, node))
	}
	return err
}

func (s *Simulator) run(ctx context.Context, pod *corev1.Pod, fate Fate, node *corev1.Node) error {
	if node == nil {
		s.scheduler.track(pod, func(*placement) {})
		return nil // No kubelet is there, until the node appears.
	}
	placed := s.scheduler.track(pod, func(p *placement) { p.follow(pod, fate) })
	r := newReport(pod, fate, placed.clock())
	r.processes = s.runtime.Observe(pod.UID)
	r.live()
	initializing := slices.ContainsFunc(r.status.InitContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Running != nil })
	hasSandbox := r.status.Phase == corev1.PodRunning || initializing || len(r.orders.Start)+len(r.processes) > 0
	if hasSandbox && r.status.PodIP == "" && fate.outcome != leaveAlone {
		ip := placed.ip.String()
		if pod.Spec.HostNetwork && s.options.HostNetwork {
			ip = cmp.Or(internalIP(node), ip)
		}
		r.status.PodIP, r.status.PodIPs = ip, []corev1.PodIP{{IP: ip}}
	}
	if s.options.Detailed {
		r.addRuntimeDetails(node)
	}
	s.carry(r, GracePeriod(pod))
	if r.status.Phase == corev1.PodSucceeded {
		s.assumed.note(pod, fate) // Before the write, since a suite may end as soon as it sees that.
	}
	sent, err := s.send(ctx, r)
	if sent {
		s.events.reported(r)
	}
	return err
}

// GracePeriod is how long a pod's containers get to stop.
func GracePeriod(pod *corev1.Pod) time.Duration {
	seconds := ptr.Deref(cmp.Or(pod.DeletionGracePeriodSeconds, pod.Spec.TerminationGracePeriodSeconds), corev1.DefaultTerminationGracePeriodSeconds)
	return time.Duration(min(seconds, math.MaxInt32)) * time.Second
}

// terminate ends a deleted pod as a kubelet does: first a terminal phase, then the final delete. node is nil if there is none.
func (s *Simulator) terminate(ctx context.Context, pod *corev1.Pod, fate Fate, node *corev1.Node) error {
	grace := GracePeriod(pod)
	switch {
	case fate.held:
		return nil
	case !isTerminal(pod.Status.Phase):
		return s.stopContainers(ctx, pod, fate, node, grace)
	case grace == 0:
		return nil // The final delete is done, and only finalizers keep the pod.
	}
	return s.client.Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      metav1.NewUIDPreconditions(string(pod.UID)),
	})
}

func (s *Simulator) stopContainers(ctx context.Context, pod *corev1.Pod, fate Fate, node *corev1.Node, grace time.Duration) error {
	var beganToStop bool
	placed := s.scheduler.track(pod, func(p *placement) {
		p.follow(pod, fate)
		if beganToStop = p.stoppingSince.IsZero(); beganToStop {
			p.stoppingSince = time.Now()
		}
	})
	if beganToStop {
		s.events.stopping(pod)
	}
	r := newReport(pod, fate, placed.clock())
	r.processes = s.runtime.Observe(pod.UID)
	if r.haveProcessesEnded() && r.hasPassed(min(fate.stopDelay.value, grace), time.Since(placed.stoppingSince)) {
		exitCode := int32(exitBySIGTERM)
		if fate.stopDelay.value > grace {
			exitCode = ExitBySIGKILL
		}
		r.deleted(exitCode)
	} else {
		r.noteExits()
	}
	s.carry(r, grace-time.Since(placed.stoppingSince))
	if s.options.Detailed && node != nil {
		r.addRuntimeDetails(node)
	}
	_, err := s.send(ctx, r)
	return err
}

// send writes a report if it says anything new, and queues the pod for when time alone will change its status.
func (s *Simulator) send(ctx context.Context, r *report) (sent bool, err error) {
	if r.changesIn > 0 {
		s.podQueue.AddAfter(object.NameOf(r.pod), r.changesIn)
	}
	if equality.Semantic.DeepEqual(r.status, &r.pod.Status) {
		return false, nil
	}
	pod := *r.pod
	pod.Status, pod.ManagedFields = *r.status, nil
	_, err = s.client.Pods(pod.Namespace).UpdateStatus(ctx, &pod, metav1.UpdateOptions{})
	return err == nil, err
}
