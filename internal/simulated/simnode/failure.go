package simnode

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	nodeFailed = "failed"
	// failureMessage tells our failures from a Ready condition that a test wrote, which is left alone.
	failureMessage = "Simulated kubelet stopped posting node status."
)

// SetNodeFailed cuts a node off, or brings it back, and returns once its conditions and taints show that.
func (s *Simulator) SetNodeFailed(ctx context.Context, name string, failed bool) error {
	value := "null"
	if failed {
		value = `"` + nodeFailed + `"`
	}
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%s}}}`, FateAnnotation, value)
	if _, err := s.client.Nodes().Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
		return err
	}
	return wait.PollUntilContextCancel(ctx, pollInterval, true, func(context.Context) (bool, error) {
		node := s.scheduler.node(name)
		if node == nil {
			_, err := s.client.Nodes().Get(ctx, name, metav1.GetOptions{})
			return false, err
		}
		return hasFailed(node) == failed, nil
	})
}

// HasFailed tells whether a node is cut off.
func (s *Simulator) HasFailed(name string) bool {
	node := s.scheduler.node(name)
	return node != nil && hasFailed(node)
}

func hasFailed(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Message == failureMessage
	})
}

func isUnreachableTaint(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeUnreachable }

// followAnnotation fails or restores a node as its annotation asks, and returns it as it is then.
func (s *Simulator) followAnnotation(ctx context.Context, node *corev1.Node) (_ *corev1.Node, err error) {
	value, annotated := node.Annotations[FateAnnotation]
	fail := normalize(value) == nodeFailed
	if annotated && !fail {
		s.warnOnce(node, fmt.Errorf("ignoring the annotation %s=%q: a node's only fate is %q", FateAnnotation, value, nodeFailed))
	}
	if fail == hasFailed(node) {
		return node, nil
	}
	// The taints are written before the Ready condition, because hasFailed reads only the condition.
	node, now := editableCopy(node), metav1.Now()
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, isUnreachableTaint)
	if fail {
		node.Spec.Taints = append(node.Spec.Taints,
			corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule, TimeAdded: &now},
			corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute, TimeAdded: &now})
	}
	if node, err = s.client.Nodes().Update(ctx, node, metav1.UpdateOptions{}); err != nil {
		return nil, err
	}
	if fail {
		setReadiness(node, corev1.ConditionUnknown, "NodeStatusUnknown", failureMessage)
	} else {
		setReadiness(node, corev1.ConditionTrue, reasonKubeletReady, readyMessage)
	}
	if node, err = s.client.Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{}); err == nil && fail {
		s.events.fromNodeController(node, corev1.EventTypeNormal, "NodeNotReady", "Node "+node.Name+" status is now: NodeNotReady")
	}
	return node, err
}

// loseContact does what the node lifecycle controller would to a pod on a failed node.
// No kubelet confirms its eviction, so the pod then stays Terminating.
func (s *Simulator) loseContact(ctx context.Context, pod *corev1.Pod, node *corev1.Node) error {
	if isTerminal(pod.Status.Phase) {
		return nil
	}
	r := newReport(pod, Fate{}, podClock{})
	if i := r.conditionIndex(corev1.PodReady); i < 0 || r.status.Conditions[i].Status != corev1.ConditionTrue {
		_, err := s.evictIfDue(ctx, pod, node)
		return err
	}
	r.setCondition(corev1.PodReady, false, "", "")
	sent, err := s.send(ctx, r)
	if sent {
		s.events.fromNodeController(pod, corev1.EventTypeWarning, "NodeNotReady", "Node is not ready")
	}
	return err
}
