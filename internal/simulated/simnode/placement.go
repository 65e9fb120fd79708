package simnode

import (
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// A placement is a pod's stay on a node. It has the times that the pod's status keeps only to the second, or not at all.
type placement struct {
	node string
	ip   netip.Addr
	// since is zero until a kubelet has taken the pod.
	since         time.Time
	stoppingSince time.Time
	// taintedSince is zero unless the node has a taint that the pod tolerates only for a time, or not at all.
	taintedSince time.Time

	outcomes      Fate
	outcomesSince time.Time
	wasRunning    bool
}

// follow starts the pod's clock, and starts it anew when the pod gets other outcomes.
func (p *placement) follow(pod *corev1.Pod, fate Fate) {
	switch outcomes := fate.outcomes(); {
	case p.since.IsZero():
		p.since = time.Now()
		if started := pod.Status.StartTime; started != nil && started.Time.Before(p.since) {
			p.since = started.Time // The pod was started by an earlier simulation.
		}
		p.outcomes, p.outcomesSince = outcomes, p.since
	case outcomes != p.outcomes:
		p.outcomes, p.outcomesSince, p.wasRunning = outcomes, time.Now(), pod.Status.Phase == corev1.PodRunning
	}
}

func (p *placement) clock() podClock {
	return podClock{onNode: time.Since(p.since), inFate: time.Since(p.outcomesSince), wasRunning: p.wasRunning}
}
