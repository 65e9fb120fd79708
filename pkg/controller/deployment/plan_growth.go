package deployment

import "k8s.io/apimachinery/pkg/types"

// sizeSeen is the part of a ReplicaSet's spec that decides how many of its pods stay available, at one generation.
type sizeSeen struct {
	uid              types.UID
	generation, size int64
	minReadySeconds  int32
}

// keepsItsPods reports whether the current ReplicaSet is known to keep every pod that its status counts: it has only grown since
// it last reported. Its available pods can then be relied on before it reports again. The object alone cannot tell, since a set
// that was emptied and refilled meanwhile looks the same.
func (r *snapshot) keepsItsPods() bool {
	set, last := r.current, r.memory.currentSeen
	switch {
	case set == nil:
		return false
	case set.reported():
		return int64(set.Status.Replicas) <= set.size
	case set.Status.ObservedGeneration == 0 && set.Status.AvailableReplicas == 0:
		return true // Its status counts no available pod that could be lost.
	default:
		sawEveryChange := set.UID == last.uid && (set.Generation == last.generation || set.Generation == last.generation+1)
		return sawEveryChange && set.size >= last.size && set.Spec.MinReadySeconds == last.minReadySeconds
	}
}

// currentSeen returns what keepsItsPods needs in the next pass.
func (r *snapshot) currentSeen() sizeSeen {
	if !r.keepsItsPods() {
		return sizeSeen{}
	}
	return sizeSeen{uid: r.current.UID, generation: r.current.Generation, size: r.current.size, minReadySeconds: r.current.Spec.MinReadySeconds}
}
