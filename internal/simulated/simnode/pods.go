package simnode

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// syncPod takes a pod one step further. The event from that step brings the next.
func (s *Simulator) syncPod(ctx context.Context, name types.NamespacedName) error {
	pod, found := s.pods.Lookup(name.Namespace, name.Name)
	if !found {
		return nil
	}
	// If the pod is deleted while this runs, its event may come before we place it, so the placement is released here too.
	defer func() {
		if now, found := s.pods.Lookup(name.Namespace, name.Name); !found || now.UID != pod.UID || isTerminal(now.Status.Phase) {
			s.scheduler.release(pod.UID)
		}
	}()
	if isTerminal(pod.Status.Phase) && pod.DeletionTimestamp == nil {
		return nil
	}
	fate := s.options.Fate(pod).resolve(pod)
	switch {
	case pod.DeletionTimestamp != nil:
		return s.terminate(ctx, pod, fate)
	case pod.Spec.NodeName == "":
		return s.schedule(ctx, pod, fate)
	default:
		return s.run(ctx, pod, fate)
	}
}

func (s *Simulator) schedule(ctx context.Context, pod *corev1.Pod, fate Fate) error {
	if len(pod.Spec.SchedulingGates) > 0 {
		return nil // The server has marked it SchedulingGated.
	}
	node, whyNot := s.scheduler.choose(pod, fate.outcome == unschedulable)
	if node == "" {
		r := newReport(pod, fate, time.Now())
		r.setCondition(corev1.PodScheduled, false, corev1.PodReasonUnschedulable, whyNot)
		return s.send(ctx, r)
	}
	return s.client.Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: node},
	}, metav1.CreateOptions{})
}

func (s *Simulator) run(ctx context.Context, pod *corev1.Pod, fate Fate) error {
	placed := s.scheduler.track(pod)
	if s.scheduler.node(placed.node) == nil {
		return nil // No kubelet is there, until the node appears.
	}
	r := newReport(pod, fate, time.Now())
	r.live(time.Since(placed.since))
	if r.status.Phase == corev1.PodRunning && r.status.PodIP == "" {
		r.status.PodIP, r.status.PodIPs = placed.ip.String(), []corev1.PodIP{{IP: placed.ip.String()}}
	}
	if r.changesIn > 0 {
		s.podQueue.AddAfter(object.NameOf(pod), r.changesIn)
	}
	return s.send(ctx, r)
}

// terminate ends a deleted pod as a kubelet does: first a terminal phase, then the final delete.
func (s *Simulator) terminate(ctx context.Context, pod *corev1.Pod, fate Fate) error {
	if fate.held {
		return nil
	}
	if !isTerminal(pod.Status.Phase) {
		r := newReport(pod, fate, time.Now())
		r.deleted(time.Since(s.scheduler.track(pod).since))
		return s.send(ctx, r)
	}
	if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace == 0 {
		return nil // Only finalizers keep it.
	}
	return s.client.Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      metav1.NewUIDPreconditions(string(pod.UID)),
	})
}

func (s *Simulator) send(ctx context.Context, r *report) error {
	if equality.Semantic.DeepEqual(r.status, &r.pod.Status) {
		return nil
	}
	pod := *r.pod
	pod.Status, pod.ManagedFields = *r.status, nil
	_, err := s.client.Pods(pod.Namespace).UpdateStatus(ctx, &pod, metav1.UpdateOptions{})
	return err
}
