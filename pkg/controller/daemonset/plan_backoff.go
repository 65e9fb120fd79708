package daemonset

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/placement"
)

const (
	firstBackoff   = time.Second
	longestBackoff = 15 * time.Minute
)

// backoffs slow the replacement of pods that keep ending, node by node. A node gets no
// new pod while it has one that has ended, so it is enough to delay the deletion.
type backoffs struct {
	// generation is the set's. A change to the spec may be the cure, so a new generation ends all back-offs.
	generation int64
	byNode     map[string]backoff
}

type backoff struct {
	// streak counts the replacements in a row.
	streak int
	// deletable are the ended pods whose turn has come. Other ended pods must wait for the time in until.
	deletable []types.UID
	until     time.Time
}

// after returns the back-offs once they have taken note of the pods that have ended, without those that have expired.
func (b backoffs) after(generation int64, hosts []host, now time.Time) backoffs {
	next := backoffs{generation: generation, byNode: map[string]backoff{}}
	if b.generation == generation {
		maps.Copy(next.byNode, b.byNode)
		maps.DeleteFunc(next.byNode, func(_ string, node backoff) bool { return now.Sub(node.until) > longestBackoff })
	}
	for _, h := range hosts {
		if ended := h.ended(); len(ended) > 0 {
			next.byNode[h.name] = next.byNode[h.name].after(ended, now)
		}
	}
	return next
}

// after returns one node's back-off. Once its delay is over, the ended pods become deletable and a longer delay starts.
func (b backoff) after(ended []*slim.Pod, now time.Time) backoff {
	// A pod that ran well for a while ends the streak.
	if slices.ContainsFunc(ended, func(pod *slim.Pod) bool { return b.delays(pod) && rules.WasHealthy(pod, now) }) {
		b = backoff{}
	}
	if !slices.ContainsFunc(ended, b.delays) || now.Before(b.until) {
		return b
	}
	next := backoff{streak: b.streak + 1, until: now.Add(plan.Doubling(firstBackoff, longestBackoff, b.streak+1))}
	for _, pod := range ended {
		next.deletable = append(next.deletable, pod.UID)
	}
	return next
}

func (b backoff) delays(pod *slim.Pod) bool { return !slices.Contains(b.deletable, pod.UID) }

// delayed returns the ended pods that may not be deleted yet, and when the first of them may.
func (b backoffs) delayed(hosts []host) (delayed rules.Cooldown) {
	for _, h := range hosts {
		for _, pod := range h.ended() {
			if node := b.byNode[h.name]; node.delays(pod) {
				delayed.Delayed = append(delayed.Delayed, pod)
				delayed.Until = plan.Earliest(delayed.Until, node.until)
			}
		}
	}
	return delayed
}

// removeEnded deletes failed and succeeded pods, as far as the back-offs allow.
func (s *snapshot) removeEnded(b backoffs) (d decision) {
	for _, h := range s.hosts {
		for _, pod := range h.ended() {
			if !b.byNode[h.name].delays(pod) {
				d.add(remove(rules.PodEnded, "it has ended, and its node gets no new pod until it is gone", pod))
			}
		}
	}
	return d
}

// ended returns the failed and succeeded pods that the back-off applies to. Those of an unfit node are deleted at once.
func (h *host) ended() []*slim.Pod {
	if h.fit == placement.Unfit {
		return nil
	}
	return h.where((*slim.Pod).Terminal)
}
