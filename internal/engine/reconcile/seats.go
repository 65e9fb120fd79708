package reconcile

import (
	"slices"
	"sync"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

const (
	// seatsPerClass is more than one batch, so that no single owner can take all the seats of its namespace.
	seatsPerClass = largestBatch + 8
	// Once seatsInAll writes are open, a class gets no more than its assuredSeats.
	seatsInAll   = 64
	assuredSeats = 4
)

// Seats limits the writes that are open at once. Each takes one of the seats that the API server's priority and fairness
// shares among all controllers, stock's too. There are about a hundred, and behind a slow webhook one namespace could hold them all.
//
// No pass waits for a seat. Its owner joins a line, and is woken when its turn has come. The zero Seats is ready.
type Seats struct {
	mu      sync.Mutex
	open    int
	classes map[writeClass]*classSeats
}

// writeClass is the writes that one webhook is likely to slow down together. Slow creates of pods then delay no status and no delete.
type writeClass struct {
	namespace   string
	verb        plan.Verb
	kind        object.Kind
	subresource string
}

type classSeats struct {
	open int
	// waiting is in the order of arrival. A free seat is kept for each, from the first on.
	waiting []*seatUser
}

// seatUser is one owner's use of the Seats. Only its pass may call the methods.
type seatUser struct {
	seats     *Seats
	namespace string
	wake      func()
	// seated has the classes of which the running pass has got a seat, and awaited those in whose line the owner is.
	seated, awaited []writeClass
}

func (u *seatUser) classOf(write plan.Write) writeClass {
	return writeClass{namespace: u.namespace, verb: write.Verb, kind: write.Kind, subresource: write.Subresource}
}

// take returns what gives the seat back, which may be called more than once, or nil if there is none for this owner.
// Only a pass's first seat is by the line. So the work of a few owners gets done, where that of all would be half done.
func (u *seatUser) take(write plan.Write) (giveBack func()) {
	s, class := u.seats, u.classOf(write)
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.of(class)
	free, seated := s.free(c), slices.Contains(u.seated, class)
	switch at := slices.Index(c.waiting[:min(free, len(c.waiting))], u); {
	case at >= 0:
		c.waiting = slices.Delete(c.waiting, at, at+1)
	case free == 0, free <= len(c.waiting) && !seated:
		return nil
	}
	if !seated {
		u.seated = append(u.seated, class)
	}
	c.open, s.open = c.open+1, s.open+1
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		c.open, s.open = c.open-1, s.open-1
		s.afterChange(class)
	})
}

// endPass has the owner wait in line for the writes that found no seat, and leave every other line. It keeps a place that it has.
func (u *seatUser) endPass(seatless []plan.Write) {
	before := u.awaited
	if u.seated, u.awaited = nil, nil; len(before)+len(seatless) == 0 {
		return
	}
	for _, write := range seatless {
		if class := u.classOf(write); !slices.Contains(u.awaited, class) {
			u.awaited = append(u.awaited, class)
		}
	}
	s := u.seats
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, class := range slices.Concat(before, u.awaited) {
		c := s.of(class)
		switch at, waits := slices.Index(c.waiting, u), slices.Contains(u.awaited, class); {
		case at < 0 && waits:
			c.waiting = append(c.waiting, u)
		case at >= 0 && !waits:
			c.waiting = slices.Delete(c.waiting, at, at+1)
		}
		s.afterChange(class)
	}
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

// free is above 0 for a class with no open write. So those who wait can count on the end of one of their own class to wake them.
func (s *Seats) free(c *classSeats) int {
	return max(0, assuredSeats-c.open, min(seatsPerClass-c.open, seatsInAll-s.open))
}

// afterChange wakes those for whom a seat is free, and forgets a class that nobody uses.
func (s *Seats) afterChange(class writeClass) {
	c := s.classes[class]
	for _, user := range c.waiting[:min(s.free(c), len(c.waiting))] {
		user.wake()
	}
	if c.open+len(c.waiting) == 0 {
		delete(s.classes, class)
	}
}
