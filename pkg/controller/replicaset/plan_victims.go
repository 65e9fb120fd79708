package replicaset

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// victim is a pod that a scale-down removes, and why it was chosen.
type victim struct {
	pod *slim.Pod
	why string
}

// criterion is one rule for choosing victims. compare puts the pod to delete first, and why describes that pod.
type criterion struct {
	why     string
	compare func(a, b *slim.Pod) int
}

// ranking is a list of criteria, in which the first that tells two pods apart decides.
type ranking []criterion

func (r ranking) compareWithReason(a, b *slim.Pod) (order int, why string) {
	for _, c := range r {
		if order := c.compare(a, b); order != 0 {
			return order, c.why
		}
	}
	return 0, ""
}

func (r ranking) compare(a, b *slim.Pod) int {
	order, _ := r.compareWithReason(a, b)
	return order
}

// victims returns the n active pods that will be missed least.
func victims(o observed, active, leaving []*slim.Pod, n int, balanceLabel string, now time.Time) []victim {
	worth := byWorth(o.set.Spec.MinReadySeconds, leaving, now)
	all := slices.Concat(worth, tieBreakers(o.relatedPods, now))
	ranked := slices.SortedFunc(slices.Values(active), all.compare)
	chosen, kept := ranked[:n], ranked[n:]
	if balanceLabel != "" {
		chosen, kept = balanced(o, balanceLabel, ranked, n, worth.compare)
	}
	victims := make([]victim, len(chosen))
	for i, pod := range chosen {
		why := "no replicas are wanted"
		if len(kept) > 0 {
			// The reason compares the victim with the best pod, which stays even if later passes delete more.
			best := kept[len(kept)-1]
			_, why = all.compareWithReason(pod, best)
			if balanceLabel != "" && worth.compare(pod, best) == 0 {
				why = "no value of the node label " + balanceLabel + " has more pods than its own"
			}
		}
		victims[i] = victim{pod: pod, why: why}
	}
	return victims
}

// byWorth has the criteria that count for more than an even spread.
func byWorth(minReadySeconds int32, leaving []*slim.Pod, now time.Time) ranking {
	return ranking{
		{"it is not scheduled, not running or not ready", rules.LeastUsefulFirst},
		// A Deployment that takes away unavailable replicas counts on those being the ones to go.
		{"it is not available yet", func(a, b *slim.Pod) int {
			return rules.FalseFirst(a.Available(minReadySeconds, now), b.Available(minReadySeconds, now))
		}},
		leavingFirst(leaving),
		{"it has a lower deletion cost", func(a, b *slim.Pod) int { return cmp.Compare(a.DeletionCost, b.DeletionCost) }},
	}
}

// tieBreakers has the criteria for pods of equal worth.
func tieBreakers(relatedPods []*slim.Pod, now time.Time) ranking {
	onNode := map[string]int{}
	for _, pod := range relatedPods {
		if pod.Active() {
			onNode[pod.Node]++
		}
	}
	return ranking{
		{"its node has more pods of this workload", func(a, b *slim.Pod) int { return cmp.Compare(onNode[b.Node], onNode[a.Node]) }},
		{"it has been ready for less time, or about as long", func(a, b *slim.Pod) int { return briefestReadyFirst(a, b, now) }},
		{"it has restarted more often", rules.MostRestartedFirst},
		{"it is younger, or about as old", func(a, b *slim.Pod) int { return youngestFirst(a, b, a.Created, b.Created, now) }},
		{"nothing but its UID sets it apart", func(a, b *slim.Pod) int { return cmp.Compare(a.UID, b.UID) }},
	}
}

func briefestReadyFirst(a, b *slim.Pod, now time.Time) int {
	if !a.Ready || !b.Ready {
		return 0
	}
	return youngestFirst(a, b, a.ReadyChanged, b.ReadyChanged, now)
}

// youngestFirst compares ages by their order of magnitude, and within one by UID, which is as good as chance.
// Always taking the very youngest would undo each scale-up exactly, and keep an old imbalance for ever.
func youngestFirst(a, b *slim.Pod, aSince, bSince slim.Time, now time.Time) int {
	if aSince == bSince {
		return 0
	}
	return cmp.Or(cmp.Compare(magnitude(aSince, now), magnitude(bSince, now)), cmp.Compare(a.UID, b.UID))
}

func magnitude(since slim.Time, now time.Time) int {
	if since == 0 {
		return -1
	}
	return bits.Len64(uint64(max(0, now.Sub(since.Time()))))
}

// shrinkReason says why the set has too many pods. A Deployment gives its ReplicaSets no reason, but it annotates them
// with its own number of replicas. A set that is smaller than that number is making way for another.
func shrinkReason(o observed) plan.ReasonCode {
	desired, err := strconv.Atoi(o.set.Annotations[rules.DesiredReplicasKey])
	switch {
	case !object.OwnerOf(o.set).Is(object.Deployment) || err != nil || desired <= o.size():
		return rules.ScaleDown
	case rollout.WasAborted(o.set):
		return rules.Abort
	default:
		return rules.Rollout
	}
}
