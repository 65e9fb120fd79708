package rollout

import (
	"cmp"
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

const (
	// mostExceptions bounds proven.Except, however many pods there are. Beyond it, the youngest pods are not watched for crashes.
	mostExceptions = 200
	// unproven stands in for the restarts of a pod that is not proven.
	unproven = -1
)

// proven says which updated pods have been available, and how often each had restarted by then. Any further restart is a crash.
// A pod loses its proof when the cluster disturbs it, and gets a new one when it is available again.
type proven struct {
	// Except has the restarts, or unproven, by podKey. A pod that is not listed there is proven
	// with no restarts if it was created before CreatedBefore, and is otherwise unproven.
	CreatedBefore slim.Time        `json:"createdBefore,omitempty"`
	Except        map[string]int32 `json:"except,omitempty"`
	// NodesReady has the times at which the proven pods' nodes turned ready, and BaseReady those at which the base's pods did.
	// Other times show a disturbance that came and went while no manager was looking.
	NodesReady seenTimes `json:"nodesReady,omitempty"`
	BaseReady  seenTimes `json:"baseReady,omitempty"`
	// RestartsExcused is true if no crash could fail the rollout when this was noted. Once one can, only later restarts count.
	RestartsExcused bool `json:"restartsExcused,omitempty"`
}

// podKey is the end of a pod's UID. It is short, and unlike the name it tells a StatefulSet's pod from its successor.
func podKey(pod Pod) string { return string(pod.UID[max(0, len(pod.UID)-8):]) }

// restartsOf returns how often a pod had restarted when it was proven, or else unproven.
func (p proven) restartsOf(pod Pod) int32 {
	if restarts, listed := p.Except[podKey(pod)]; listed {
		return restarts
	}
	if pod.Created < p.CreatedBefore {
		return 0
	}
	return unproven
}

// validProofs returns a function like r.Proven.restartsOf, which also gives unproven for a pod that the cluster has disturbed since that was noted.
func (m *machine) validProofs(r record) func(Pod) int32 {
	p, baseWasDown := r.Proven, m.baseWasDown(r)
	return func(pod Pod) int32 {
		restarts := p.restartsOf(pod)
		nodeIsReady, nodeChanged := m.node(pod)
		rebooted := pod.RestartedWithNode && pod.TotalRestarts > restarts
		disturbed := baseWasDown || !nodeIsReady || !p.NodesReady.has(nodeChanged) || rebooted
		if !pod.Active() || disturbed {
			return unproven
		}
		return restarts
	}
}

// baseWasDown reports whether the base has been without an available pod since the proofs were noted, through no doing of the rollout.
func (m *machine) baseWasDown(r record) bool {
	if baseReady := m.baseReadyTimes(); len(baseReady) > 0 {
		return !slices.ContainsFunc(baseReady, r.Proven.BaseReady.has)
	}
	// The rollout leaves the base a pod until all are due, so the cluster has taken them.
	lostItsPods := len(r.Proven.BaseReady) > 0 && !r.Position.Open
	return m.baseIsDown || lostItsPods
}

// baseReadyTimes returns when each of the base's available pods turned ready.
func (m *machine) baseReadyTimes() (times []slim.Time) {
	for _, pod := range cmp.Or(m.base, &Revision{}).Pods {
		if m.available(pod) {
			times = append(times, pod.ReadyChanged)
		}
	}
	return times
}

// observeProven returns which pods are proven now, and how many.
func (m *machine) observeProven(r record) (after proven, provenPods int64) {
	type proof struct {
		Pod
		restarts int32
	}
	var proofs []proof
	var nodesReady []slim.Time
	validProofs := m.validProofs(r)
	after.RestartsExcused = !m.failsByCrash(r)
	countsAnew := r.Proven.RestartsExcused && !after.RestartsExcused
	for i, pod := range slices.Concat(m.Current.Pods, m.Current.Surplus) {
		if !pod.Active() {
			continue
		}
		restarts := validProofs(pod)
		if (restarts == unproven && m.available(pod)) || (restarts != unproven && countsAnew) {
			restarts = pod.TotalRestarts
		}
		if restarts != unproven {
			_, nodeChanged := m.node(pod)
			after.CreatedBefore, nodesReady = max(after.CreatedBefore, pod.Created), append(nodesReady, nodeChanged)
			if i < len(m.Current.Pods) {
				provenPods++
			}
		}
		proofs = append(proofs, proof{pod, restarts})
	}
	after.NodesReady, after.BaseReady = r.Proven.NodesReady.updated(nodesReady), r.Proven.BaseReady.updated(m.baseReadyTimes())
	exceptions := slices.DeleteFunc(proofs, func(p proof) bool { return after.restartsOf(p.Pod) == p.restarts })
	if len(exceptions) > mostExceptions {
		slices.SortFunc(exceptions, func(a, b proof) int { return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.UID, b.UID)) })
		after.CreatedBefore, exceptions = exceptions[mostExceptions].Created, exceptions[:mostExceptions]
	}
	if len(exceptions) > 0 {
		after.Except = make(map[string]int32, len(exceptions))
	}
	for _, exception := range exceptions {
		after.Except[podKey(exception.Pod)] = exception.restarts
	}
	return after, provenPods
}

// crashTest returns the test for a pod that has restarted since it was proven.
func (m *machine) crashTest(r record) func(Pod) bool {
	validProofs := m.validProofs(r)
	return func(pod Pod) bool {
		restarts := validProofs(pod)
		return restarts != unproven && pod.TotalRestarts > restarts
	}
}

// failsByCrash reports whether a crash would fail the rollout. Only one with steps fails that way.
func (m *machine) failsByCrash(r record) bool { return m.takesSteps(r) && m.replacesPods() }

// hasCrashed reports whether more pods have crashed than are tolerated.
func (m *machine) hasCrashed(r record) bool {
	return m.failsByCrash(r) && (r.Crash != "" || count(m.Current.Pods, m.crashTest(r)) > m.tolerated())
}

// observeCrash returns the value for record.Crash, which is empty again once the rollout goes on without steps.
func (m *machine) observeCrash(r record) string {
	switch {
	case m.hasCrashed(r):
		return m.whyCrashed(r)
	case m.Paused:
		return r.Crash // The steps may be back by the resume.
	default:
		return ""
	}
}

func (m *machine) whyCrashed(r record) string {
	if r.Crash != "" {
		return r.Crash
	}
	pod, _ := firstByName(m.Current.Pods, m.crashTest(r))
	return "pod " + pod.Name + ": " + cmp.Or(pod.Trouble(), "restarted")
}
