package simulation

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// lateWrite is a create that has timed out for the manager, and has not reached the server.
//
// It is dropped if the manager restarts, its workload is edited, or a resend or an orphan has taken
// its place meanwhile: no client can rule out a surplus pod then, only remove it.
type lateWrite struct {
	write plan.Write
	origin
	until time.Time
	// lost is set if the create will never arrive, which the manager cannot know.
	lost bool
}

func (w *world) dropLate(drop func(lateWrite) bool) {
	for i, late := range w.late {
		w.late[i].lost = late.lost || drop(late)
	}
}

// sent reports whether the create is for this workload. The names of a workload's ReplicaSets and Jobs begin with its name.
// Creates of EndpointSlices and Endpoints never count, since a surplus one breaks no rule.
func (n named) sent(late lateWrite) bool {
	return late.write.Kind != object.EndpointSlice && late.write.Kind != object.Endpoints &&
		late.from.Namespace == n.namespace && strings.HasPrefix(late.from.Name, n.name)
}

// dropOvertaken drops the late creates whose place l has taken.
func (w *world) dropOvertaken(l landed) {
	w.late = slices.DeleteFunc(w.late, func(late lateWrite) bool {
		return late.write.Kind == l.Kind && late.from.Namespace == l.from.Namespace && late.write.Name == l.Name
	})
	if l.Kind != object.Pod || l.Verb != plan.Patch || l.Changes.AddOwner == nil || object.OwnerOf(l.before).UID != "" {
		return
	}
	inFlight := map[string]bool{}
	for _, late := range w.late {
		if late.from == l.from {
			inFlight[late.write.Name] = true
		}
	}
	// Only ReplicaSets are given orphans.
	set := states[*appsv1.ReplicaSet](w, object.ReplicaSet, l.from.UID, w.server.Version)
	if len(set) > 0 && len(where(w.podsOf(l.from.UID), active))+len(inFlight) > sizeOf(set[0]) {
		w.dropLate(func(late lateWrite) bool { return late.from == l.from })
	}
}

func (w *world) landLate() {
	for {
		at := slices.IndexFunc(w.late, func(late lateWrite) bool { return !late.lost && w.clock.Now().Before(late.until) })
		if at < 0 {
			return
		}
		late := w.late[at]
		w.late[at].lost = true
		w.note("a late write arrives")
		_, _ = w.land(late.write, late.origin)
	}
}
