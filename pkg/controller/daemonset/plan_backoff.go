package daemonset

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

const (
	firstBackoff   = time.Second
	longestBackoff = 15 * time.Minute
)

// backoffs slow the replacement of pods that keep dying, node by node. A dead pod
// keeps its successor away, so it is enough to delay its deletion.
type backoffs struct {
	generation int64
	byNode     map[string]backoff
}

type backoff struct {
	streak int
	// cleared are the pods that may be deleted. Later ones must wait for until.
	cleared []types.UID
	until   time.Time
}

// current returns a copy without what has expired. A change to the spec may be the cure, and ends all back-offs.
func (b backoffs) current(generation int64, now time.Time) backoffs {
	next := backoffs{generation: generation, byNode: map[string]backoff{}}
	if b.generation == generation {
		maps.Copy(next.byNode, b.byNode)
		maps.DeleteFunc(next.byNode, func(_ string, node backoff) bool { return now.Sub(node.until) > longestBackoff })
	}
	return next
}

// clearDead deletes the host's failed and succeeded pods, as far as its back-off allows.
func (d *planner) clearDead(h *host) {
	dead := h.where((*slim.Pod).Terminal)
	if len(dead) == 0 {
		return
	}
	b := d.backoffs.byNode[h.name]
	isNew := func(pod *slim.Pod) bool { return !slices.Contains(b.cleared, pod.UID) }
	if slices.ContainsFunc(dead, func(pod *slim.Pod) bool { return isNew(pod) && rules.WasHealthy(pod, d.now) }) {
		b = backoff{}
	}
	if slices.ContainsFunc(dead, isNew) && !d.now.Before(b.until) {
		b = backoff{streak: b.streak + 1, until: d.now.Add(plan.Doubling(firstBackoff, longestBackoff, b.streak+1))}
		for _, pod := range dead {
			b.cleared = append(b.cleared, pod.UID)
		}
		d.backoffs.byNode[h.name] = b
	}
	for _, pod := range dead {
		if isNew(pod) {
			d.cooling.Held, d.cooling.Until = append(d.cooling.Held, pod), plan.Earliest(d.cooling.Until, b.until)
		} else if d.mayDelete() {
			d.plan.Add(deleteDead(pod))
		}
	}
}

func deleteDead(pod *slim.Pod) plan.Write {
	found := plan.Warning("FailedDaemonPod", "Found failed daemon pod %s/%s on node %s, will try to kill it", pod.Namespace, pod.Name, pod.Node)
	if pod.Phase == corev1.PodSucceeded {
		found = plan.Normal("SucceededDaemonPod", "Found succeeded daemon pod %s/%s on node %s, will try to delete it", pod.Namespace, pod.Name, pod.Node)
	}
	write := rules.DeletePod(pod)
	return write.Announce(append([]plan.Event{found}, write.Success...)...)
}
