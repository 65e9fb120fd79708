package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// History is what has happened to a scenario's pods, whoever did it. Its pods must not be modified.
type History struct {
	// Created has each pod as it first appeared, in that order.
	Created Pods
	// Deleted has each pod as it was when its deletion began, in that order.
	Deleted Pods
}

type invariant struct {
	what  string
	holds func(Pods) bool
}

// A recorder follows every change to the pods of one namespace.
type recorder struct {
	mu         sync.Mutex
	pods       map[types.UID]*corev1.Pod
	history    History
	invariants []*invariant
	violation  error
}

// History returns all creations and deletions of pods in the namespace up to now.
func (s *Scenario) History() History {
	s.t.Helper()
	s.catchUp()
	s.recorder.mu.Lock()
	defer s.recorder.mu.Unlock()
	return History{Created: slices.Clone(s.recorder.history.Created), Deleted: slices.Clone(s.recorder.history.Deleted)}
}

// Always fails the test unless holds is true of the namespace's pods now and
// after every single change to them, until the test ends or stop is called.
// holds runs on another goroutine: it must use nothing but its argument and constants.
func (s *Scenario) Always(what string, holds func(Pods) bool) (stop func()) {
	s.t.Helper()
	s.catchUp()
	r, added := &s.recorder, &invariant{what: what, holds: holds}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.invariants = append(r.invariants, added)
	r.check("from the start")
	return func() {
		s.t.Helper()
		s.catchUp()
		r.mu.Lock()
		defer r.mu.Unlock()
		r.invariants = slices.DeleteFunc(r.invariants, func(i *invariant) bool { return i == added })
	}
}

// catchUp waits until the recorder has seen every change made so far.
func (s *Scenario) catchUp() {
	s.t.Helper()
	mark, err := s.cluster.sendMarker(s.Context())
	s.Must(err)
	s.Eventually("the pod watch to catch up", func() bool { return s.cluster.markerSeen.Load() >= mark })
}

func (r *recorder) record(pod *corev1.Pod, gone bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before, known := r.pods[pod.UID]
	if !known {
		r.history.Created = append(r.history.Created, pod)
	}
	isDeleted, wasDeleted := gone || pod.DeletionTimestamp != nil, known && before.DeletionTimestamp != nil
	if isDeleted && !wasDeleted {
		r.history.Deleted = append(r.history.Deleted, pod)
	}
	r.pods[pod.UID] = pod
	if gone {
		delete(r.pods, pod.UID)
	}
	r.check("after a change to " + pod.Name)
}

func (r *recorder) check(when string) {
	if len(r.invariants) == 0 || r.violation != nil {
		return
	}
	pods := slices.SortedFunc(maps.Values(r.pods), func(a, b *corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	for _, invariant := range r.invariants {
		if !invariant.holds(pods) {
			r.violation = fmt.Errorf("%q was false %s:\n%s", invariant.what, when, strings.Join(lines(pods, describePod), "\n"))
			r.invariants = nil
			return
		}
	}
}

func (r *recorder) takeViolation() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	violation := r.violation
	r.violation = nil
	return violation
}
