package disruption

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

const (
	// deletionTimeout is how long the deletion of a pod may take to follow its eviction, or its DisruptionTarget.
	deletionTimeout = 2 * time.Minute
	// An entry of disruptedPods has only a name and a time in seconds. Within that second, it may also come to cover a new pod of that name.
	entryResolution = time.Second
)

// evictions are those that the API server has granted, by the name of the pod. They come from status.disruptedPods.
type evictions map[string]eviction

// stage is how far an eviction has come. The versions of a budget and a pod cannot be compared, so only a read from the server
// shows that what we see of a pod is newer than the grant.
type stage int

const (
	// granted: the entry stays, as a new leader has nothing else to go by. A pod of that name does not count as healthy.
	granted stage = iota
	// gone: a read has shown that the pod is deleted, so the entry is dropped. A lagging store may still show the pod as ready,
	// so a pod of that name counts as healthy only once it has been read too.
	gone
	// over: the store can no longer show the evicted pod as running. Like failed, this is remembered only until the entry is dropped.
	over
	// failed: the pod has outlived deletionTimeout, and counts as any other pod does.
	failed
)

type eviction struct {
	stage stage
	// grantedAt is by the server's clock, and noticedAt by ours.
	grantedAt, noticedAt time.Time
	// presumed is the pod that we took for the evicted one at noticedAt, and lastSeen the pod that the last pass saw. Either may be "".
	presumed, lastSeen types.UID
	// wantsRead is true if the pod is to be read from the server.
	wantsRead bool
}

// followEvictions brings the evictions of the last pass up to date, and returns those that still matter.
func followEvictions(o observed, last evictions) evictions {
	stored, all := o.budget.Status.DisruptedPods, evictions{}
	for name, at := range stored {
		e, known := last[name]
		if !known || !e.grantedAt.Equal(at.Time) {
			e = eviction{grantedAt: at.Time, noticedAt: o.now}
			if pod := podNamed(o, name); pod != nil && !isPending(pod) {
				e.presumed = pod.UID
			}
		}
		all[name] = e.advance(o, name)
	}
	for name, e := range last {
		if _, listed := stored[name]; listed || e.stage != gone {
			continue
		}
		if e = e.advance(o, name); e.stage == gone {
			all[name] = e
		}
	}
	return all
}

// advance returns the eviction at the stage that this pass finds it in.
func (e eviction) advance(o observed, name string) eviction {
	pod, read := podNamed(o, name), e.wantsRead && o.feedback.JustRead(object.Pod, name)
	overdue := !o.now.Before(e.grantedAt.Add(deletionTimeout))
	if e.stage == granted && read {
		if e.seemsGone(pod) {
			e.stage = gone
		} else if overdue {
			e.stage = failed
		}
	}
	if e.stage == gone && !e.mayBeShownLate(o, pod, read) {
		e.stage = over
	}
	if e.lastSeen = ""; pod != nil {
		e.lastSeen = pod.UID
	}
	readable := !o.now.Before(e.noticedAt.Add(entryResolution))
	entryMayEnd := readable && (e.seemsGone(pod) || overdue)
	e.wantsRead = (e.stage == granted && entryMayEnd) || (e.stage == gone && mayRun(pod))
	return e
}

// seemsGone reports whether the evicted pod seems to have stopped, given the pod of its name, which may be nil. An entry has no UID.
// So a pod is taken for a successor if it is Pending, since evicting such a pod makes no entry, or is both new to us and younger than the grant.
func (e eviction) seemsGone(pod *slim.Pod) bool {
	// A pod that was created in the second of the grant may be the evicted one.
	return !mayRun(pod) || (pod.UID != e.presumed && pod.Created.Time().After(e.grantedAt))
}

// mayBeShownLate reports whether the store may be showing a pod that is gone, or may yet do so.
func (e eviction) mayBeShownLate(o observed, pod *slim.Pod, read bool) bool {
	if !mayRun(pod) {
		// Once the watch has shown a pod that was created after the grant, it has also shown the evicted pod.
		return !o.newestWatched.Time().After(e.grantedAt)
	}
	confirmed := read && pod.UID == e.lastSeen
	return !confirmed && !pod.Created.Time().After(e.grantedAt)
}

// podNamed returns nil if the budget selects no pod of that name.
func podNamed(o observed, name string) *slim.Pod {
	if at, found := slices.BinarySearchFunc(o.pods, name, func(pod *slim.Pod, name string) int { return cmp.Compare(pod.Name, name) }); found {
		return o.pods[at]
	}
	return nil
}

func isPending(pod *slim.Pod) bool { return pod.Phase == corev1.PodPending && !pod.Ready }
func mayRun(pod *slim.Pod) bool    { return pod != nil && !pod.Deleting() && !isPending(pod) }

// underWay reports whether the pod of that name is being evicted, and so must not count as healthy.
func (es evictions) underWay(name string) bool {
	e, found := es[name]
	return found && (e.stage == granted || e.stage == gone)
}

// entries returns what stays of status.disruptedPods.
func (es evictions) entries(o observed) map[string]metav1.Time {
	kept := maps.Clone(o.budget.Status.DisruptedPods)
	maps.DeleteFunc(kept, func(name string, _ metav1.Time) bool { return es[name].stage != granted })
	return kept
}

// reads returns the reads of pods that are wanted now. It also wakes p when the pod of a new entry may be read.
func (es evictions) reads(p *plan.Plan, o observed) (reads []plan.Write) {
	for _, name := range slices.Sorted(maps.Keys(es)) {
		e := es[name]
		if e.wantsRead && len(reads) < plan.MaxListed {
			reads = append(reads, plan.ReadObject(object.Pod, name))
		}
		if readableAt := e.noticedAt.Add(entryResolution); readableAt.After(o.now) {
			p.Wake(readableAt)
		}
	}
	return reads
}

// warnings returns a Warning for each pod whose eviction has failed.
func (es evictions) warnings(o observed) (events []plan.Event) {
	for _, pod := range o.pods {
		if es[pod.Name].stage == failed && !pod.Deleting() {
			events = append(events, about(pod, plan.Warning("NotDeleted",
				"PodDisruptionBudget %s granted the eviction of this pod, but it was not deleted within %s", o.budget.Name, deletionTimeout)))
		}
	}
	return events
}

func about(pod *slim.Pod, event plan.Event) plan.Event {
	event.About, event.AboutUID = plan.Ref{Kind: object.Pod, Name: pod.Name}, pod.UID
	return event
}

// awaitExpiry plans for the recheck loop: it wakes when the next entry of disruptedPods expires.
func awaitExpiry(budget *policyv1.PodDisruptionBudget, now time.Time) (p plan.Plan, anyExpired bool) {
	for _, at := range budget.Status.DisruptedPods {
		if expiry := at.Add(deletionTimeout); now.Before(expiry) {
			p.Wake(expiry)
		} else {
			anyExpired = true
		}
	}
	return p, anyExpired
}
