package podgc

import (
	"cmp"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/third_party/forked/golang/btree"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// terminalPods splits the cluster's terminal pods into those within the threshold and the surplus. It follows the store
// change by change, so that no event has to count or sort them all.
type terminalPods struct {
	threshold int

	mu sync.RWMutex
	// Every pod in surplus goes before every pod in kept, and surplus is empty unless kept is full.
	surplus, kept *btree.BTree[rank]
}

// rank is a terminal pod's place in the order of deletion.
type rank struct {
	evicted bool
	created slim.Time
	pod     object.Key
}

func rankOf(pod *slim.Pod) rank {
	return rank{evicted: pod.Phase == corev1.PodFailed && pod.End.Reason == "Evicted", created: pod.Created, pod: object.KeyOf(pod)}
}

func (r rank) goesBefore(other rank) bool {
	if r.evicted != other.evicted {
		return r.evicted
	}
	return cmp.Or(
		cmp.Compare(r.created, other.created), cmp.Compare(r.pod.Name, other.pod.Name),
		cmp.Compare(r.pod.Namespace, other.pod.Namespace), cmp.Compare(r.pod.UID, other.pod.UID),
	) < 0
}

func newTerminalPods(threshold int) *terminalPods {
	const degree = 32
	return &terminalPods{threshold: threshold, surplus: btree.New(degree, rank.goesBefore), kept: btree.New(degree, rank.goesBefore)}
}

func (t *terminalPods) counts(pod *slim.Pod) bool {
	return t.threshold > 0 && pod != nil && pod.Terminal()
}

func (t *terminalPods) isSurplus(pod *slim.Pod) bool {
	if !t.counts(pod) {
		return false
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.surplus.Has(rankOf(pod))
}

// update takes in a change of one pod, of which either state may be nil. It returns the pods that have joined or left the surplus.
func (t *terminalPods) update(old, next *slim.Pod) (moved []object.Key) {
	counted, counts := t.counts(old), t.counts(next)
	if !counted && !counts || counted && counts && rankOf(old) == rankOf(next) {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if counted {
		moved = t.remove(rankOf(old))
	}
	if counts {
		moved = append(moved, t.add(rankOf(next))...)
	}
	return moved
}

func (t *terminalPods) add(added rank) (moved []object.Key) {
	t.kept.ReplaceOrInsert(added)
	if t.kept.Len() <= t.threshold {
		return nil
	}
	first, _ := t.kept.DeleteMin()
	t.surplus.ReplaceOrInsert(first)
	return []object.Key{first.pod}
}

func (t *terminalPods) remove(removed rank) (moved []object.Key) {
	if _, wasSurplus := t.surplus.Delete(removed); wasSurplus {
		return []object.Key{removed.pod}
	}
	t.kept.Delete(removed)
	last, found := t.surplus.DeleteMax()
	if !found {
		return nil
	}
	t.kept.ReplaceOrInsert(last)
	return []object.Key{last.pod}
}
