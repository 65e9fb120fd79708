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
	// An entry has only a name and a time in seconds. Until that second is surely over, it may come to stand for a successor too.
	entryResolution = time.Second
)

// evictions are those that the API server has granted, by the name of the pod. They come from status.disruptedPods.
type evictions map[string]eviction

// stage is how far an eviction has come. The versions of a budget and a pod cannot be compared, so only a read from the server
// shows that what we see of a pod is newer than the grant.
type stage int

const (
	// granted keeps its entry, which is all that would tell a new leader. A pod of its name is not healthy.
	granted stage = iota
	// gone has had its pod read as deleted, and needs no entry. But a store that is behind may yet show that pod as ready,
	// so one of its name is healthy only once it has been read too.
	gone
	// over and failed hold nothing back. They are remembered until the entry is dropped.
	over
	// failed is for a pod that has outlived deletionTimeout.
	failed
)

type eviction struct {
	stage stage
	// grantedAt is by the server's clock, and noticedAt by ours.
	grantedAt, noticedAt time.Time
	// presumed is the pod that seemed to be the evicted one when we noticed, and lastSeen the one that the last pass saw. Either may be "".
	presumed, lastSeen types.UID
	// wantsRead is true if the pod is to be read from the server.
	wantsRead bool
}

// followEvictions returns the evictions that still matter, given the last plan's.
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
		all[name] = e.after(o, name)
	}
	for name, e := range last {
		if _, listed := stored[name]; listed || e.stage != gone {
			continue
		}
		if e = e.after(o, name); e.stage == gone {
			all[name] = e
		}
	}
	return all
}

// after returns the eviction once it has taken note of what a pass sees.
func (e eviction) after(o observed, name string) eviction {
	pod, read := podNamed(o, name), e.wantsRead && o.feedback.JustRead(object.Pod, name)
	overdue := !o.now.Before(e.grantedAt.Add(deletionTimeout))
	switch {
	case e.stage != granted || !read:
	case e.seemsGone(pod):
		e.stage = gone
	case overdue:
		e.stage = failed
	}
	if e.stage == gone && !e.mayBeShownLate(o, pod, read) {
		e.stage = over
	}
	if e.lastSeen = ""; pod != nil {
		e.lastSeen = pod.UID
	}
	readable := !o.now.Before(e.noticedAt.Add(entryResolution))
	e.wantsRead = (e.stage == granted && readable && (e.seemsGone(pod) || overdue)) || (e.stage == gone && mayRun(pod))
	return e
}

// seemsGone reports whether pod, which may be nil, is not the evicted one still running. An entry has no UID, so a
// successor is known by being Pending, as the server charges for no such pod, or by being both new to us and younger.
func (e eviction) seemsGone(pod *slim.Pod) bool {
	// One that was made in the second of the grant may have been evicted in that second too.
	return !mayRun(pod) || (pod.UID != e.presumed && pod.Created.Time().After(e.grantedAt))
}

// mayBeShownLate reports whether the store may be showing a pod that is gone, or may yet do so.
func (e eviction) mayBeShownLate(o observed, pod *slim.Pod, read bool) bool {
	if !mayRun(pod) {
		// A watch that has shown a pod from after the grant has shown the evicted one before that.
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

// underWay reports whether the pod must be taken for deleted.
func (es evictions) underWay(name string) bool {
	e, found := es[name]
	return found && (e.stage == granted || e.stage == gone)
}

// entries returns what stays of status.disruptedPods.
func (es evictions) entries(o observed) (kept map[string]metav1.Time) {
	for name, at := range o.budget.Status.DisruptedPods {
		if es[name].stage == granted {
			if kept == nil {
				kept = map[string]metav1.Time{}
			}
			kept[name] = at
		}
	}
	return kept
}

// reads returns those that are wanted now. It has p woken when a new entry's pod may be read.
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

// warnings has one for each pod whose eviction has failed.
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

// awaitExpiry is the planner of the recheck loop.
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
