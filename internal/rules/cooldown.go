package rules

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

const (
	// healthyAge is how long a pod must have lasted to count as healthy, whatever ended it.
	healthyAge = time.Minute

	// A streak of early deaths is over after this long without one.
	streakGap = time.Minute

	firstCooldown   = time.Second
	longestCooldown = 10 * time.Second
)

// Cooldown slows the replacement of pods that die as soon as they are made, as when a kubelet rejects
// each one. The first is replaced at once; then the delay doubles, up to a cap. It is a value that a planner
// keeps in its memory, and the zero Cooldown delays nothing.
type Cooldown struct {
	// Until is when the delay ends.
	Until time.Time
	// Delayed lists the dead pods that are not to be replaced before then.
	Delayed []*slim.Pod

	// streak is how many rounds of early deaths came in a row. counted has the dead pods that were seen already.
	streak  int
	counted map[types.UID]bool
	// newest is the latest creation time among the pods, and newestSeen when we first saw it. Together
	// they give a lower bound on a pod's age, however far our clock is from the server's.
	newest     slim.Time
	newestSeen time.Time
}

// After returns the cooldown once it has taken note of an owner's pods, living and dead.
func (c Cooldown) After(pods []*slim.Pod, now time.Time) Cooldown {
	if !now.Before(c.Until) {
		c.Delayed = nil
	}
	if now.After(c.Until.Add(streakGap)) {
		c.streak = 0
	}
	for _, pod := range pods {
		if pod.Created > c.newest {
			c.newest, c.newestSeen = pod.Created, now
		}
	}
	var counted map[types.UID]bool
	var newlyDead []*slim.Pod
	for _, pod := range pods {
		if !c.diedEarly(pod, now) {
			continue
		}
		if counted == nil {
			counted = map[types.UID]bool{}
		}
		counted[pod.UID] = true
		// A deleted pod also ends in a terminal phase, through no fault of its own.
		if !c.counted[pod.UID] && !pod.Deleting() {
			newlyDead = append(newlyDead, pod)
		}
	}
	c.counted = counted
	if len(newlyDead) > 0 && !now.Before(c.Until) {
		c.Until = now
		if c.streak > 0 {
			c.Until = now.Add(ReplacementDelay(c.streak))
		}
		c.streak++
	}
	if now.Before(c.Until) {
		c.Delayed = slices.Concat(c.Delayed, newlyDead)
	}
	return c
}

// Explain tells p why replacements are delayed. Call it only while Delayed is not empty.
func (c Cooldown) Explain(p *plan.Plan) {
	pod := c.Delayed[0]
	cause := cmp.Or(pod.End.Reason, string(pod.Phase))
	if pod.End.Message != "" {
		cause += ": " + pod.End.Message
	}
	p.Notice(plan.Warning("ReplacementBackOff", "Pods keep ending right after their creation, so replacements are delayed. Pod %s: %s", pod.Name, cause))
	p.Await(plan.Wait{What: "the back-off after pods that ended right after their creation", Pods: plan.FirstNames(c.Delayed), Until: c.Until})
}

// diedEarly reports whether pod ended soon after its creation. One that was created
// long ago either lasted or died long ago, and neither calls for a delay.
func (c Cooldown) diedEarly(pod *slim.Pod, now time.Time) bool {
	if !pod.Terminal() || WasHealthy(pod, now) {
		return false
	}
	return c.newest.Time().Sub(pod.Created.Time())+now.Sub(c.newestSeen) < healthyAge
}

// WasHealthy reports whether a dead pod ran a container and lasted for healthyAge. The node's clock may be
// far from ours, so both start and end are the node's times. now stands in only if the node reported no end.
func WasHealthy(pod *slim.Pod, now time.Time) bool {
	end := now
	if pod.End.AtByNode {
		end = pod.End.At.Time()
	}
	return pod.End.Ran && pod.End.Started != 0 && end.Sub(pod.End.Started.Time()) >= healthyAge
}

// ReplacementDelay is the nth delay in a row before a dead pod is replaced.
func ReplacementDelay(n int) time.Duration { return plan.Doubling(firstCooldown, longestCooldown, n) }
