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
	// version is the budget's last that had the entry, and read is true if the pod has been read from the server since.
	// Only a read shows that what we see of a pod is newer than the grant, as the versions of two resources cannot be compared.
	version string
	read    bool
	// gone is true once the pod has been found gone, and lookalike is a pod of its name that the last pass saw all the same.
	gone      bool
	lookalike types.UID
	// failed is true once the server has confirmed that the pod outlived deletionTimeout.
	failed bool
}

func (e eviction) expiry() time.Time { return e.granted.Add(deletionTimeout) }

// followEvictions returns the evictions that still matter, given the last plan's.
func followEvictions(o observed, last evictions) evictions {
	stored, all := o.budget.Status.DisruptedPods, evictions{}
	for name, granted := range stored {
		known := last[name]
		e := eviction{
			granted: granted.Time, version: o.budget.ResourceVersion,
			read:   known.version == o.budget.ResourceVersion && (known.read || o.feedback.JustRead(object.Pod, name)),
			failed: known.failed && known.granted.Equal(granted.Time),
		}
		e.gone = e.podIn(o, name) == nil
		// The pod must be read before it counts again: a watch can be behind for longer than any timeout.
		e.failed = e.failed || (!e.gone && !o.now.Before(e.expiry()) && o.feedback.JustRead(object.Pod, name))
		all[name] = e
	}
	for name, e := range last {
		if _, listed := stored[name]; listed || !e.gone || e.failed || !e.mayReappear(o, name) {
			continue
		}
		if pod := e.podIn(o, name); pod != nil {
			e.lookalike = pod.UID
		}
		all[name] = e
	}
	return all
}

// mayReappear reports whether a store that is behind may yet show a pod that is gone, or may be showing it now.
func (e eviction) mayReappear(o observed, name string) bool {
	pod := e.podIn(o, name)
	if pod == nil {
		// A watch that has shown a pod from after the grant has shown the evicted one before that.
		return !o.newestWatched.Time().After(e.granted)
	}
	confirmed := pod.UID == e.lookalike && o.feedback.JustRead(object.Pod, name)
	return !confirmed && !pod.Created.Time().After(e.granted)
}

// podIn returns the evicted pod, or nil if it is gone, being deleted or no longer selected. An entry has no UID, so a
// successor of the same name passes for it, unless it is seen while Pending: the server charges for no such pod.
func (e eviction) podIn(o observed, name string) *slim.Pod {
	at, found := slices.BinarySearchFunc(o.pods, name, func(pod *slim.Pod, name string) int { return cmp.Compare(pod.Name, name) })
	if !found {
		return nil
	}
	pod := o.pods[at]
	if successor := pod.Phase == corev1.PodPending && !pod.Ready && e.read; successor || pod.Deleting() {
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
		if e := es[name]; es.underWay(name) && (e.podIn(o, name) != nil || !e.read) {
			if kept == nil {
				kept = map[string]metav1.Time{}
			}
			kept[name] = granted
		}
	}
	return kept
}

// reads asks for the pods that only the store has as gone, for those that may be successors, and for those that should have been deleted by now.
func (es evictions) reads(o observed) (reads []plan.Write) {
	for _, name := range slices.Sorted(maps.Keys(es)) {
		e := es[name]
		_, listed := o.budget.Status.DisruptedPods[name]
		var wanted bool
		if pod := e.podIn(o, name); pod == nil {
			wanted = listed && !e.read
		} else {
			maybeSuccessor := !listed || (pod.Phase == corev1.PodPending && !e.read)
			wanted = maybeSuccessor || !o.now.Before(e.expiry())
		}
		if wanted && !e.failed {
			reads = append(reads, plan.ReadObject(object.Pod, name))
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
