package podgc

import (
	"cmp"
	"math"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/third_party/forked/golang/btree"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// terminalPods splits the cluster's terminal pods into those within the threshold and the surplus. It follows the store
// change by change, so that no event has to count or sort them all.
type terminalPods struct {
	mu sync.RWMutex
	// threshold is how many are kept. With 0 or less, all are.
	threshold int
	// Every pod in surplus ranks before every pod in kept, and surplus is empty unless kept is full.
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

func isTerminal(pod *slim.Pod) bool { return pod != nil && pod.Terminal() }

func (t *terminalPods) isSurplus(pod *slim.Pod) bool {
	if !isTerminal(pod) {
		return false
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.surplus.Has(rankOf(pod))
}

// update takes in a change of one pod, of which either state may be nil. It returns the pods that have joined or left the surplus.
func (t *terminalPods) update(old, next *slim.Pod) (moved []object.Key) {
	wasTerminal, nowTerminal := isTerminal(old), isTerminal(next)
	sameRank := wasTerminal && nowTerminal && rankOf(old) == rankOf(next)
	if sameRank || (!wasTerminal && !nowTerminal) {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if wasTerminal {
		t.kept.Delete(rankOf(old))
		if _, wasSurplus := t.surplus.Delete(rankOf(old)); wasSurplus {
			moved = append(moved, object.KeyOf(old))
		}
		moved = append(moved, t.balance()...)
	}
	if nowTerminal {
		t.kept.ReplaceOrInsert(rankOf(next))
	}
	return append(moved, t.balance()...)
}

// setThreshold returns the pods that have joined or left the surplus.
func (t *terminalPods) setThreshold(threshold int) (moved []object.Key) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.threshold = threshold
	return t.balance()
}

// balance moves pods between kept and surplus until kept has as many as the threshold, or has them all.
func (t *terminalPods) balance() (moved []object.Key) {
	room := t.threshold
	if room <= 0 {
		room = math.MaxInt
	}
	for t.kept.Len() > room {
		first, _ := t.kept.DeleteMin()
		t.surplus.ReplaceOrInsert(first)
		moved = append(moved, first.pod)
	}
	for t.kept.Len() < room && t.surplus.Len() > 0 {
		last, _ := t.surplus.DeleteMax()
		t.kept.ReplaceOrInsert(last)
		moved = append(moved, last.pod)
	}
	return moved
}
