package simnode

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Admission lets every pod tolerate an unreachable node this long. No test would wait for that.
const defaultTolerationSeconds = 300

// evictingTaints returns the taints of a node, which may be nil, for which pods are evicted.
func (s *Simulator) evictingTaints(node *corev1.Node) (taints []corev1.Taint) {
	if node == nil {
		return nil
	}
	for _, taint := range node.Spec.Taints {
		isOfFailure := hasFailed(node) && isUnreachableTaint(taint)
		if taint.Effect == corev1.TaintEffectNoExecute && (isOfFailure || s.options.EvictForTaints) {
			taints = append(taints, taint)
		}
	}
	return taints
}

// evictIfDue does what the taint eviction controller would. It reports whether the pod's eviction has begun.
func (s *Simulator) evictIfDue(ctx context.Context, pod *corev1.Pod, node *corev1.Node) (begun bool, err error) {
	if node == nil || pod.DeletionTimestamp != nil {
		return false, nil
	}
	stay, isLimited := toleratedFor(s.scheduler.logger, pod, s.evictingTaints(node), hasFailed(node))
	placed := s.scheduler.track(pod, func(p *placement) {
		if p.taintedSince = cmp.Or(p.taintedSince, time.Now()); !isLimited {
			p.taintedSince = time.Time{}
		}
	})
	if !isLimited {
		return false, nil
	} else if left := stay - time.Since(placed.taintedSince); left > 0 {
		s.podQueue.AddAfter(object.NameOf(pod), left)
		return false, nil
	}
	r := newReport(pod, Fate{}, podClock{})
	r.setCondition(corev1.DisruptionTarget, true, "DeletionByTaintManager", "Taint manager: deleting due to NoExecute taint")
	if sent, err := s.send(ctx, r); sent || err != nil {
		return true, err // After a status write, the next sync deletes the pod.
	}
	err = s.client.Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(pod.UID))})
	if err == nil {
		s.events.fromNodeController(pod, corev1.EventTypeNormal, "TaintManagerEviction", "Marking for deletion Pod "+pod.Namespace+"/"+pod.Name)
	}
	return true, err
}

// toleratedFor returns how long a pod may stay under all of the taints, unless it may stay for good.
func toleratedFor(logger klog.Logger, pod *corev1.Pod, taints []corev1.Taint, nodeHasFailed bool) (stay time.Duration, isLimited bool) {
	seconds := int64(math.MaxInt32)
	for _, taint := range taints {
		i := slices.IndexFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(logger, &taint, true) })
		if i < 0 {
			return 0, true
		}
		limit := pod.Spec.Tolerations[i].TolerationSeconds
		if limit == nil {
			continue
		}
		if nodeHasFailed && isUnreachableTaint(taint) && *limit == defaultTolerationSeconds {
			return 0, true
		}
		seconds, isLimited = min(seconds, max(0, *limit)), true
	}
	return time.Duration(seconds) * time.Second, isLimited
}
