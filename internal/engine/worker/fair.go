package worker

import "github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"

// fairQueue hands out keys from each namespace in turn, and those of one namespace in their order of arrival.
// However many keys one namespace has queued, another waits for only one of them.
type fairQueue struct {
	keys map[string][]object.Key
	// turns lists the namespaces that have keys.
	turns []string
	len   int
}

func (q *fairQueue) push(key object.Key) {
	if q.keys == nil {
		q.keys = map[string][]object.Key{}
	}
	if len(q.keys[key.Namespace]) == 0 {
		q.turns = append(q.turns, key.Namespace)
	}
	q.keys[key.Namespace] = append(q.keys[key.Namespace], key)
	q.len++
}

func (q *fairQueue) pop() object.Key {
	namespace := q.turns[0]
	q.turns = q.turns[1:]
	keys := q.keys[namespace]
	first := keys[0]
	keys[0] = object.Key{} // The array outlives the key.
	if len(keys) == 1 {
		delete(q.keys, namespace)
	} else {
		q.keys[namespace], q.turns = keys[1:], append(q.turns, namespace)
	}
	q.len--
	return first
}
