package steps

import (
	"cmp"
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// mostRestartsListed bounds the annotation, however many pods a DaemonSet has.
const mostRestartsListed = 100

func (r *rollout) count(test func(Pod) bool) (n int64) {
	for _, pod := range r.Pods {
		if test(pod) {
			n++
		}
	}
	return n
}

func serving(pod Pod) bool { return pod.Serving }

// reached reports whether there are that many updated pods, and all are available.
func (r *rollout) reached(size int64) bool {
	return int64(len(r.Pods)) >= size && r.count(serving) == int64(len(r.Pods))
}

// withHold starts the wait of a listed step once that is full, and stops it when a pod that was available is not.
func (r *rollout) withHold(p progress) progress {
	size := r.size(p.Step)
	var h hold
	switch {
	case p.Hold != nil:
		h = *p.Hold
	case r.reached(size):
		h = hold{Step: r.schedule[p.Step-1].String()}
		h.Restarts, h.OtherRestarts = r.restartsSoFar()
	default:
		return p
	}
	// A scale-down may take updated pods, as it does a StatefulSet's highest. That is no fault of theirs.
	steady := r.count(func(pod Pod) bool { return pod.Serving && pod.ReadyChanged <= h.ReadyBy })
	if steady < min(h.Available, size) && r.Wanted >= p.Wanted {
		h.Since, h.IdleSince, h.Available, h.ReadyBy = time.Time{}, time.Time{}, 0, 0
	}
	if h.Since.IsZero() && r.reached(size) {
		h.Since = r.now
	}
	if !h.Since.IsZero() {
		h.Available = min(r.count(serving), size)
		for _, pod := range r.Pods {
			if pod.Serving {
				h.ReadyBy = max(h.ReadyBy, pod.ReadyChanged)
			}
		}
	}
	p.Hold = r.withIdleTime(h, p)
	return p
}

// withIdleTime takes out of a timed wait the time in which the step asks for updated pods, and none serves.
func (r *rollout) withIdleTime(h hold, p progress) *hold {
	idle := r.count(serving) == 0 && r.size(p.Step) > 0 && !r.schedule[p.Step-1].manual
	switch {
	case idle && h.IdleSince.IsZero() && !h.Since.IsZero():
		h.IdleSince = r.now
	case !idle && !h.IdleSince.IsZero():
		h.Since, h.IdleSince = h.Since.Add(max(0, r.now.Sub(h.IdleSince))), time.Time{}
	}
	return &h
}

// endOfWait is zero unless a timed wait is running.
func (r *rollout) endOfWait(p progress) time.Time {
	if !r.listed(p) || !p.waiting() || r.schedule[p.Step-1].manual {
		return time.Time{}
	}
	return p.Hold.Since.Add(r.schedule[p.Step-1].wait)
}

func (r *rollout) waitIsOver(p progress) bool {
	if p.NoRoom {
		return !r.schedule[p.Step-1].manual // There is no pod to watch.
	}
	end := r.endOfWait(p)
	return !end.IsZero() && !r.now.Before(end) && r.reached(r.size(p.Step))
}

// podKey is short, and tells a StatefulSet's pod from its successor.
func podKey(pod *slim.Pod) string { return string(pod.UID[max(0, len(pod.UID)-8):]) }

// restartsSoFar lists the pods that have restarted most, and returns the highest count among the others.
func (r *rollout) restartsSoFar() (listed map[string]int32, others int32) {
	pods := slices.DeleteFunc(slices.Clone(r.Pods), func(pod Pod) bool { return pod.TotalRestarts == 0 })
	slices.SortFunc(pods, func(a, b Pod) int {
		return cmp.Or(cmp.Compare(b.TotalRestarts, a.TotalRestarts), cmp.Compare(a.UID, b.UID))
	})
	listed = map[string]int32{}
	for _, pod := range pods {
		if len(listed) == mostRestartsListed {
			return listed, pod.TotalRestarts
		}
		listed[podKey(pod.Pod)] = pod.TotalRestarts
	}
	return listed, 0
}

// restartIn looks for a pod that has restarted since the step was first full. The wait need not be running:
// a container that crashes makes its pod unready, which stops the wait, before its restart is counted.
func (r *rollout) restartIn(h *hold) (cause string, found bool) {
	if h == nil {
		return "", false
	}
	pod, found := r.firstPod(func(pod Pod) bool { return pod.TotalRestarts > max(h.Restarts[podKey(pod.Pod)], h.OtherRestarts) })
	if !found {
		return "", false
	}
	return "pod " + pod.Name + ": " + cmp.Or(pod.Trouble(), "restarted"), true
}

// firstPod goes by name, so that the same pods always give the same cause.
func (r *rollout) firstPod(test func(Pod) bool) (first Pod, found bool) {
	for _, pod := range r.Pods {
		if test(pod) && (!found || pod.Name < first.Name) {
			first, found = pod, true
		}
	}
	return first, found
}
