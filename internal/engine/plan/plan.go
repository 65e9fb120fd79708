// Package plan is the language in which planners say what should happen.
//
// A planner is a pure function from what was observed, and the time, to a Plan. It has no client, clock, lock,
// logger or random source. The writes of a plan are independent: any subset may happen, in any order. Whatever
// must follow a write is planned by the next pass, which runs at once and sees the replies.
package plan

import (
	"fmt"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// MaxListed is how many creates, reads, questions or notices a planner should list. Later passes do the rest, so that two billion replicas
// cost no more than a few. Writes to objects that exist are all listed, or those that are refused could keep the others out of every plan.
const MaxListed = 128

// Plan is what one pass should do for one owner.
type Plan struct {
	Writes []Write
	// Status is the owner's status write, if its status is out of date.
	Status *Write
	// Urgency says how soon Status is to be written.
	Urgency Urgency
	// Questions are the remote reads whose answers the planner wants.
	Questions []Question
	// Notices are events that describe a state. Each is sent when it first appears in a plan.
	Notices []Event
	// WakeAt is when the owner needs a pass even if no object changes, as when a deadline runs out. Zero means never.
	WakeAt time.Time
	// WaitingFor says why no more can be done now.
	WaitingFor []Wait
	// Progress is where a long task of the owner stands, such as a rollout. The engine only hands it on to commands and metrics.
	Progress fmt.Stringer
	// Findings tell, line by line, how a planner that calculates came to its result, or what sizes it has found. Only explain reads them.
	Findings []string
}

// Wait is one thing that an owner is waiting for, as explain shows it.
type Wait struct {
	// What completes the sentence "waiting for ...".
	What string
	// Pods and Nodes name the first few objects that the owner is waiting for.
	Pods, Nodes []string
	// Claim is the next one that the owner has to raise, if it waits for claims to grow.
	Claim string
	// Until is set if the wait ends by itself.
	Until time.Time
	// Outdated is true if the pod that is waited for is due to be replaced, and only this wait keeps that from happening.
	Outdated bool
}

// Add plans writes.
func (p *Plan) Add(writes ...Write) { p.Writes = append(p.Writes, writes...) }

// Creates counts the planned creates.
func (p *Plan) Creates() (n int) {
	for _, write := range p.Writes {
		if write.Verb == Create {
			n++
		}
	}
	return n
}

// SetStatus plans to store the status of owner, a copy of the observed one, and to send events once that is done.
func (p *Plan) SetStatus(owner object.API, urgency Urgency, events ...Event) {
	write := writeOf(UpdateStatus, owner).Announce(events...)
	write.Body = owner
	p.Status, p.Urgency = &write, urgency
}

// Notice adds an event that describes a state.
func (p *Plan) Notice(event Event) { p.Notices = append(p.Notices, event) }

// Wake asks for a pass at t, unless t is zero or an earlier one has been asked for.
func (p *Plan) Wake(t time.Time) { p.WakeAt = Earliest(p.WakeAt, t) }

// Await records what the owner is waiting for, and asks for a pass when that wait ends by itself.
func (p *Plan) Await(wait Wait) {
	p.WaitingFor = append(p.WaitingFor, wait)
	p.Wake(wait.Until)
}

// Earliest returns the earlier of two times, where zero means never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// MaxNames is how many objects a Wait names.
const MaxNames = 5

// FirstNames returns the names of the first few objects, for a Wait.
func FirstNames[T object.Object](objects []T) []string {
	var names []string
	for _, obj := range objects[:min(len(objects), MaxNames)] {
		names = append(names, obj.GetName())
	}
	return names
}

// Doubling returns the delay after the nth failure in a row: first, then twice as long each time, up to longest.
func Doubling(first, longest time.Duration, n int) time.Duration {
	delay := first
	for ; n > 1 && delay < longest; n-- {
		delay *= 2
	}
	return min(delay, longest)
}
