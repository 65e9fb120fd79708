package rollout

import (
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// mostLapses is how often a timed wait may start again through the revision's own fault. The next time fails the rollout.
const mostLapses = 2

// wait is the state of a step whose pods have all been available.
type wait struct {
	// Waited counts the time for which the pods have been available. Interrupted is true from the loss of one until the step is full again.
	Waited      stopwatch `json:"waited,omitzero"`
	Interrupted bool      `json:"interrupted,omitempty"`
	// Pods counts the pods that the wait relies on. Each had turned ready by ReadyBy, a time from the nodes' clocks.
	// So a pod that was replaced, or was unready for a moment, is noticed even if no manager was running then.
	Pods    int64     `json:"pods,omitempty"`
	ReadyBy slim.Time `json:"readyBy,omitempty"`
	// Wanted is the number of pods that the workload wanted when Pods was counted.
	Wanted int64 `json:"wanted,omitempty"`
	// Lapses counts the times that the wait has started again through the revision's fault.
	Lapses int `json:"lapses,omitempty"`
	// Lapse is the cause of the latest interruption, if that was the revision's fault.
	Lapse string `json:"lapse,omitempty"`
}

// stepIsFull reports whether the wait of a listed step can begin.
func (m *machine) stepIsFull(r record) bool {
	_, listed := m.listedStep(r)
	_, lacksLabel := m.unlabelledCanary(r)
	return listed && m.Wanted > 0 && m.unpaused().isFull(r) && !m.lacksCanary(r) && !lacksLabel
}

// lacksCanary reports whether a timed step asks for updated pods and none is available, as after a scale-down that leaves no room.
func (m *machine) lacksCanary(r record) bool {
	current, listed := m.listedStep(r)
	asksForPods := listed && !current.manual && m.schedule.size(r.Position.Step, m.Wanted) > 0
	return asksForPods && !slices.ContainsFunc(m.Current.Pods, m.available)
}

func (m *machine) toWaiting(r record) record {
	r.Phase, r.Wait = waiting, wait{Interrupted: true}
	return r
}

// observeWait interrupts the wait when it loses a pod that it relies on, and starts it again once the step is full.
func (m *machine) observeWait(r record) (w wait, lostPods bool) {
	w = r.Wait
	size, _ := m.size(r)
	// A scale-down may take updated pods, such as a StatefulSet's highest ordinals. That does not interrupt the wait.
	if w.Pods = min(w.Pods, size); m.Wanted < w.Wanted {
		w.Pods = min(w.Pods, count(m.Current.Pods, Pod.Active))
	}
	if lostPods = !w.Interrupted && m.hasLostPods(r, w); lostPods {
		w = wait{Interrupted: true, Lapses: w.Lapses, Lapse: m.lapse(r, w)}
	}
	if w.Interrupted && m.wasDisturbed(r) {
		w.Lapse = "" // We may learn that a node or the base is down only after the pod has turned unready.
	}
	if m.stepIsFull(r) {
		if current, _ := m.listedStep(r); w.Interrupted && w.Lapse != "" && !current.manual {
			w.Lapses++
		}
		w.Interrupted, w.Pods = false, size
	}
	if w.Interrupted {
		return w, lostPods
	}
	for _, pod := range m.Current.Pods {
		if m.available(pod) {
			w.ReadyBy = max(w.ReadyBy, pod.ReadyChanged)
		}
	}
	w.Wanted = m.Wanted
	w.Waited = w.Waited.runIf(!m.Paused && m.Wanted > 0 && !m.lacksCanary(r), m.now)
	return w, lostPods
}

func (m *machine) isSteady(pod Pod, w wait) bool {
	return m.available(pod) && pod.ReadyChanged <= w.ReadyBy
}

// lapseTest returns the test for a proven pod that has lost its readiness since the wait last saw it.
func (m *machine) lapseTest(r record, w wait) func(Pod) bool {
	validProofs := m.validProofs(r)
	return func(pod Pod) bool { return validProofs(pod) != unproven && !m.isSteady(pod, w) }
}

func (m *machine) hasLostPods(r record, w wait) bool {
	missing := w.Pods - count(m.Current.Pods, func(pod Pod) bool { return m.isSteady(pod, w) })
	return max(missing, count(m.Current.Pods, m.lapseTest(r, w))) > m.tolerated()
}

// lapse returns the cause of an interruption if the revision is to blame, and else "".
func (m *machine) lapse(r record, w wait) string {
	if pod, found := firstByName(m.Current.Pods, m.lapseTest(r, w)); found {
		return "pod " + pod.Name + ": lost its readiness"
	}
	pod, found := firstByName(m.Current.Pods, func(pod Pod) bool { return m.wasEvicted(pod) && pod.End.At >= w.ReadyBy && !m.baseIsDown })
	if !found {
		return ""
	}
	return m.describe(pod)
}

// wasDisturbed reports whether the cluster has just cost a pod its proof.
func (m *machine) wasDisturbed(r record) bool {
	validProofs := m.validProofs(r)
	return slices.ContainsFunc(m.Current.Pods, func(pod Pod) bool {
		return pod.Active() && r.Proven.restartsOf(pod) != unproven && validProofs(pod) == unproven
	})
}

func (m *machine) isUnsteady(r record) bool {
	current, listed := m.listedStep(r)
	return listed && !current.manual && m.replacesPods() && r.Wait.Lapses > mostLapses
}

func whyUnsteady(r record) string { return r.Wait.Lapse }

// endOfWait is zero unless a timed wait is running.
func (m *machine) endOfWait(r record) time.Time {
	current, listed := m.listedStep(r)
	if !listed || current.manual || r.Phase != waiting {
		return time.Time{}
	}
	return r.Wait.Waited.reaches(current.wait)
}

// waitIsOver reports whether a timed wait has run out, or is cut short because the service is down.
// Either way the step must be full, which gives the old pods time to come back, and any check must have passed.
func (m *machine) waitIsOver(r record) bool {
	end := m.endOfWait(r)
	return !end.IsZero() && (!m.now.Before(end) || r.Position.Skip == skipBaseDown) && m.stepIsFull(r) && !m.awaitsCheck(r)
}

// waitIsSkipped reports whether a timed step is passed at once, as there is no room for a canary to watch.
func (m *machine) waitIsSkipped(r record) bool {
	current, listed := m.listedStep(r)
	return listed && !current.manual && !current.all && m.Wanted > 0 && r.Position.Skip == skipNoRoom
}
