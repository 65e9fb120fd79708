// Package seats limits the writes that are open at once. Each takes one of the seats that the API server's priority and fairness
// shares among all controllers, stock's too. There are about a hundred, and behind a slow webhook one namespace could hold them all.
//
// This is no semaphore, as no pass may wait for a seat. Its owner queues instead, and is woken when a seat is free for it.
package seats

import (
	"slices"
	"sync"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

const (
	// seatsPerClass is more than the 32 of one batch, so that no single owner can take them all.
	seatsPerClass = 40
	slowWrite     = time.Second
)

// Seats counts the open writes of one manager. The zero value is ready to use.
type Seats struct {
	mu      sync.Mutex
	classes map[writeClass]*classSeats
}

// writeClass groups the writes that one webhook is likely to slow down together. Each class has its own seats,
// so slow creates of pods delay no status and no delete.
type writeClass struct {
	verb        plan.Verb
	kind        object.Kind
	subresource string
	// Every write takes a seat in its namespace's class. If the owner's last such write was slow, it also takes one in the
	// shared class, which spans all namespaces, since one webhook may slow them all. Quick writes never wait for the shared class.
	namespace string
	shared    bool
}

type classSeats struct {
	open int
	// queue has the waiting owners in their order of arrival. Free seats are kept for them in that order.
	queue []*User
}

// served is the part of the queue for which a seat is free.
func (c *classSeats) served() []*User { return c.queue[:min(seatsPerClass-c.open, len(c.queue))] }

func (c *classSeats) leaveQueue(u *User) {
	c.queue = slices.DeleteFunc(c.queue, func(user *User) bool { return user == u })
}

func (s *Seats) of(class writeClass) *classSeats {
	if s.classes == nil {
		s.classes = map[writeClass]*classSeats{}
	}
	if s.classes[class] == nil {
		s.classes[class] = &classSeats{}
	}
	return s.classes[class]
}

// afterChange wakes the owners for which a seat is free, and forgets a class that nobody uses.
func (s *Seats) afterChange(class writeClass) {
	c := s.classes[class]
	for _, user := range c.served() {
		user.wake()
	}
	if c.open+len(c.queue) == 0 {
		delete(s.classes, class)
	}
}

// For returns the User for an owner in a namespace. wake asks for a pass over that owner.
func (s *Seats) For(namespace string, wake func()) *User {
	return &User{seats: s, namespace: namespace, wake: wake}
}

// User is one owner's use of the Seats. Only its pass may call the methods.
type User struct {
	seats     *Seats
	namespace string
	wake      func()
	// seated has the classes of which the running pass has got a seat, and queuedFor those for which the owner waits.
	seated, queuedFor []writeClass
	// slow has the shared classes in which the owner's last write was slow.
	slow []writeClass
}

func sharedClassOf(write plan.Write) writeClass {
	return writeClass{verb: write.Verb, kind: write.Kind, subresource: write.Subresource, shared: true}
}

func (u *User) classesOf(write plan.Write) []writeClass {
	shared := sharedClassOf(write)
	own := writeClass{verb: write.Verb, kind: write.Kind, subresource: write.Subresource, namespace: u.namespace}
	if slices.Contains(u.slow, shared) {
		return []writeClass{own, shared}
	}
	return []writeClass{own}
}

// NoteSpeed records how long the server took to answer a write.
func (u *User) NoteSpeed(write plan.Write, took time.Duration) {
	shared := sharedClassOf(write)
	if u.slow = slices.DeleteFunc(u.slow, func(class writeClass) bool { return class == shared }); took >= slowWrite {
		u.slow = append(u.slow, shared)
	}
}

// ForgetSpeed forgets which writes were slow. Call it when the owner has no work left, as its next work may come much later.
func (u *User) ForgetSpeed() { u.slow = nil }

// Take takes a seat for a write, and returns nil if the owner must wait for one. giveBack may be called more than once.
func (u *User) Take(write plan.Write) (giveBack func()) {
	s, classes := u.seats, u.classesOf(write)
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.ContainsFunc(classes, u.mustWaitFor) {
		return nil
	}
	for _, class := range classes {
		c := s.of(class)
		if c.open++; !slices.Contains(u.seated, class) {
			u.seated = append(u.seated, class)
			c.leaveQueue(u)
		}
	}
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, class := range classes {
			s.classes[class].open--
			s.afterChange(class)
		}
	})
}

// mustWaitFor reports whether the owner can get no seat of a class now. Only the first seat of a pass respects the queue,
// so that a few owners finish their work instead of all getting halfway.
func (u *User) mustWaitFor(class writeClass) bool {
	c := u.seats.classes[class]
	if c == nil {
		return false
	}
	free := seatsPerClass - c.open
	mayGo := free > len(c.queue) || slices.Contains(c.served(), u) || slices.Contains(u.seated, class)
	return free == 0 || !mayGo
}

// IsWaiting reports whether the owner is in a queue.
func (u *User) IsWaiting() bool { return len(u.queuedFor) > 0 }

// EndPass queues the owner for the classes of the writes that found no seat, and takes it out of other queues.
// An owner that is already in a queue keeps its place.
func (u *User) EndPass(seatless []plan.Write) {
	before := u.queuedFor
	if u.seated, u.queuedFor = nil, nil; len(before)+len(seatless) == 0 {
		return
	}
	for _, write := range seatless {
		for _, class := range u.classesOf(write) {
			if !slices.Contains(u.queuedFor, class) {
				u.queuedFor = append(u.queuedFor, class)
			}
		}
	}
	s := u.seats
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, class := range slices.Concat(before, u.queuedFor) {
		c := s.of(class)
		switch {
		case !slices.Contains(u.queuedFor, class):
			c.leaveQueue(u)
			s.afterChange(class)
		case !slices.Contains(c.queue, u):
			c.queue = append(c.queue, u)
		}
	}
	// A seat may have come free since the owner found none.
	if slices.ContainsFunc(seatless, func(write plan.Write) bool { return !slices.ContainsFunc(u.classesOf(write), u.mustWaitFor) }) {
		u.wake()
	}
}
