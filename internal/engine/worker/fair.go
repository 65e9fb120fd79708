package worker

// fairQueue hands out keys from each namespace in turn, and those of one namespace in their order of arrival.
// However many keys one namespace has queued, another waits for only one of them.
type fairQueue[K comparable] struct {
	keys map[string][]K
	// turns lists the namespaces that have keys.
	turns []string
	len   int
}

func (q *fairQueue[K]) push(namespace string, key K) {
	if q.keys == nil {
		q.keys = map[string][]K{}
	}
	if len(q.keys[namespace]) == 0 {
		q.turns = append(q.turns, namespace)
	}
	q.keys[namespace] = append(q.keys[namespace], key)
	q.len++
}

func (q *fairQueue[K]) pop() K {
	namespace := q.turns[0]
	q.turns = q.turns[1:]
	keys := q.keys[namespace]
	first := keys[0]
	keys[0] = *new(K) // Otherwise the array would keep the key from being freed.
	if len(keys) == 1 {
		delete(q.keys, namespace)
	} else {
		q.keys[namespace], q.turns = keys[1:], append(q.turns, namespace)
	}
	q.len--
	return first
}
