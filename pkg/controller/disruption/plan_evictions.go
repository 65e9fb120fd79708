package disruption

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// deletionTimeout is how long the deletion of a pod may take to follow its eviction, or its DisruptionTarget.
const deletionTimeout = 2 * time.Minute

// evictions are those that the API server has granted, and whose deletion we have not seen, by the name of the pod.
//
// They come from status.disruptedPods, and may outlive their entries there. An entry is dropped once its pod is known to be
// gone, but a store that is behind may go on to show that pod as ready.
type evictions map[string]eviction

type eviction struct {
	// granted is by the server's clock.
	granted time.Time
	// version is the budget's last that had the entry. A store of pods that has reached it is newer than the grant.
	version string
	// read is true if the pod has been read from the server since the budget had that version.
	read bool
	// storeBehind is true if the pod was missing from a store that had not reached version.
	storeBehind bool
	// failed is true once the server has confirmed that the pod outlived deletionTimeout.
	failed bool
}

func (e eviction) expiry() time.Time { return e.granted.Add(deletionTimeout) }

// upToDate reports whether what the pass sees of the pod is newer than the grant.
func (e eviction) upToDate(o observed) bool { return e.read || o.podsReached(e.version) }

// followEvictions returns the evictions that still matter, given the last plan's.
func followEvictions(o observed, last evictions) evictions {
	stored, all := o.budget.Status.DisruptedPods, evictions{}
	maps.Copy(all, last)
	for name, granted := range stored {
		known := all[name]
		all[name] = eviction{
			granted: granted.Time, version: o.budget.ResourceVersion,
			read:   known.version == o.budget.ResourceVersion && (known.read || o.feedback.JustRead(object.Pod, name)),
			failed: known.failed && known.granted.Equal(granted.Time),
		}
	}
	for name, e := range all {
		pod := e.podIn(o, name)
		switch {
		case pod == nil:
			e.storeBehind = !o.podsReached(e.version)
		case !o.now.Before(e.expiry()) && o.feedback.JustRead(object.Pod, name):
			// The pod must be read before it counts again: a watch can be behind for longer than any timeout.
			e.failed = true
		}
		all[name] = e
		_, listed := stored[name]
		replaced := pod != nil && pod.Created.Time().After(e.granted)
		if !listed && (!e.storeBehind || e.failed || replaced) {
			delete(all, name)
		}
	}
	return all
}

// podIn returns the evicted pod, or nil if it is gone, being deleted or no longer selected. An entry has no UID, so a
// successor of the same name passes for it, unless it is seen while Pending: the server charges for no such pod.
func (e eviction) podIn(o observed, name string) *slim.Pod {
	at, found := slices.BinarySearchFunc(o.pods, name, func(pod *slim.Pod, name string) int { return cmp.Compare(pod.Name, name) })
	if !found {
		return nil
	}
	pod := o.pods[at]
	if successor := pod.Phase == corev1.PodPending && !pod.Ready && e.upToDate(o); successor || pod.Deleting() {
		return nil
	}
	return pod
}

// underWay reports whether the pod must be taken for deleted.
func (es evictions) underWay(name string) bool {
	e, found := es[name]
	return found && !e.failed
}

// entries returns what stays of status.disruptedPods. They are all that tells a new leader of the evictions under way.
func (es evictions) entries(o observed) (kept map[string]metav1.Time) {
	for name, granted := range o.budget.Status.DisruptedPods {
		if e := es[name]; es.underWay(name) && (e.podIn(o, name) != nil || !e.upToDate(o)) {
			if kept == nil {
				kept = map[string]metav1.Time{}
			}
			kept[name] = granted
		}
	}
	return kept
}

// reads asks for the pods that only a store that is behind has as gone, and for those that should have been deleted by now.
// It has p woken when an eviction expires that the recheck loop cannot see.
func (es evictions) reads(p *plan.Plan, o observed) (reads []plan.Write) {
	for _, name := range slices.Sorted(maps.Keys(o.budget.Status.DisruptedPods)) {
		if e := es[name]; es.underWay(name) && e.podIn(o, name) == nil && !e.upToDate(o) {
			reads = append(reads, plan.ReadObject(object.Pod, name))
		}
	}
	for _, pod := range o.pods {
		if !es.underWay(pod.Name) || es[pod.Name].podIn(o, pod.Name) == nil {
			continue
		}
		_, listed := o.budget.Status.DisruptedPods[pod.Name]
		switch expiry := es[pod.Name].expiry(); {
		case !o.now.Before(expiry):
			reads = append(reads, plan.ReadObject(object.Pod, pod.Name))
		case !listed:
			p.Wake(expiry)
		}
	}
	return reads[:min(len(reads), plan.MaxWrites)]
}

// warnings has one for each pod whose eviction has failed.
func (es evictions) warnings(o observed) (events []plan.Event) {
	for _, pod := range o.pods {
		if es[pod.Name].failed && !pod.Deleting() {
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
	for _, granted := range budget.Status.DisruptedPods {
		if expiry := granted.Add(deletionTimeout); now.Before(expiry) {
			p.Wake(expiry)
		} else {
			anyExpired = true
		}
	}
	return p, anyExpired
}
