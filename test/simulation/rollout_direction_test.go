package simulation

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

// growth is the manager's decision to give a revision another pod.
type growth struct {
	revision revision
	// name is that of the pod, or of the ReplicaSet.
	name string
}

// noteGrowth keeps each growth until the end of the instant, when explain can say whether an abort was behind it.
// For a Deployment it is the resize that counts, as a ReplicaSet replaces its lost pods until it is told otherwise.
func (r *rolloutWorld) noteGrowth(l landed) {
	if set, ok := l.after.(*appsv1.ReplicaSet); ok {
		before, existed := l.before.(*appsv1.ReplicaSet)
		if sizeOf(set) > 0 && (!existed || sizeOf(set) > sizeOf(before)) {
			r.history.grown = append(r.history.grown, growth{r.revisionIn(set), set.Name})
		}
	} else if pod := l.createdPod(r.name); pod != nil && r.kind != object.Deployment {
		r.history.grown = append(r.history.grown, growth{r.revisionOf(&pod.ObjectMeta), pod.Name})
	}
}

// checkDirection checks that an aborted or undone revision gets no new pod, and that no ordinal returns to an older revision.
func (r *rolloutWorld) checkDirection() {
	h := &r.history
	if len(h.grown) > 0 && r.now.onDelete {
		h.loseTrack() // OnDelete gives every new pod the template.
	}
	for _, g := range h.grown {
		r.checkNotRejected(g)
		r.checkNoStranger(g)
		if ran, known := h.ran[g.name]; known && g.revision.number < ran.number && r.isStored(ran) {
			r.fail("Direction: %s goes back from %s to %s", g.name, ran, g.revision)
		}
	}
	goesForward := h.rulesApply && h.isNew && !h.aborted
	if r.kind == object.StatefulSet && goesForward && !r.lagging {
		for _, pod := range r.now.pods {
			if pod.revision == h.revision && started(pod.Pod) {
				h.ran[pod.Name] = pod.revision
			}
		}
	}
}

// checkAbortLasts catches an abort that the manager takes back within one instant, and that explain therefore never shows.
func (r *rolloutWorld) checkAbortLasts() {
	announced := r.abortAnnounced
	r.abortAnnounced = false
	if announced && r.keepingUp() && r.history.rulesApply && r.shown.Phase != progress.Aborted {
		r.fail("Direction: the abort of %s was announced, and at once it is %s", r.history.revision, r.shown.Phase)
	}
}

func (r *rolloutWorld) checkNotRejected(g growth) {
	h := &r.history
	mayBeTheBase := slices.Contains(h.bases, g.revision) && !h.isReturn
	if h.rejected[g.revision] && !mayBeTheBase {
		r.fail("Direction: %s was aborted or undone, and gets another pod (%s)", g.revision, g.name)
	}
}
