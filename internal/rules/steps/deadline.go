package steps

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

// longestCause keeps a webhook's message from filling the annotation.
const longestCause = 300

// atPartition reports whether the rollout has all the pods that a partition allows, and those are fewer than it is after.
func (r *rollout) atPartition(p progress) bool {
	allowed, goal := max(0, r.Wanted-r.Partitioned), r.Wanted
	if p.Limit != nil {
		goal = *p.Limit
	}
	return allowed < goal && r.reached(allowed)
}

// withClock runs the progress deadline while the rollout is waiting for pods.
func (r *rollout) withClock(p progress) progress {
	ready, latest := r.readiness()
	switch {
	case p.Limit != nil && (!r.listed(p) || r.reached(*p.Limit)), r.atPartition(p), r.Queued && r.reached(0):
		p.Clock = clock{}
	case p.Clock.Since.IsZero():
		p.Clock = clock{Since: r.now, Ready: ready}
	case ready > p.Clock.Ready && !r.now.Before(r.expiry(p)):
		// Progress is stored only when it matters, which spares a write for each pod.
		p.Clock = clock{Since: later(p.Clock.Since, latest), Ready: ready}
	case r.Wanted < p.Wanted:
		p.Clock.Ready = min(p.Clock.Ready, ready)
	}
	p.Wanted = r.Wanted
	return p
}

// readiness counts the updated pods that are ready, and says when the last of them became available, or will.
func (r *rollout) readiness() (ready int64, latest time.Time) {
	for _, pod := range r.Pods {
		if pod.Ready {
			ready++
			latest = later(latest, pod.AvailableAt(r.MinReadySeconds))
		}
	}
	// A node's clock may be ahead of ours.
	return ready, plan.Earliest(latest, r.now.Add(time.Duration(r.MinReadySeconds)*time.Second)).UTC()
}

// expiry is when the deadline passes, or zero if it does not run. A time without a manager is not held against
// the rollout, except for a pod that had all that time to become available.
func (r *rollout) expiry(p progress) time.Time {
	if p.Clock.Since.IsZero() {
		return time.Time{}
	}
	couldAct := r.WatchedSince
	for _, pod := range r.Pods {
		if !pod.Serving {
			couldAct = plan.Earliest(couldAct, pod.Created.Time())
		}
	}
	return later(p.Clock.Since, couldAct).Add(r.deadline)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// whyUnavailable says in the cluster's words what is wrong with the updated pods, or is "" if the cluster does not tell.
func (r *rollout) whyUnavailable() string {
	if pod, found := r.firstPod(func(pod Pod) bool { return !pod.Serving && pod.Trouble() != "" }); found {
		return fmt.Sprintf("pod %s: %.*s", pod.Name, longestCause, pod.Trouble())
	}
	if r.Refusal != "" {
		return fmt.Sprintf("%.*s", longestCause, r.Refusal)
	}
	switch pod, found := r.firstPod(func(pod Pod) bool { return !pod.Ready && pod.Bound }); {
	case !found:
		return ""
	case pod.Phase == corev1.PodRunning:
		return fmt.Sprintf("pod %s: Running, but not Ready", pod.Name)
	default:
		return fmt.Sprintf("pod %s: %s on node %s", pod.Name, pod.Phase, pod.Node)
	}
}
