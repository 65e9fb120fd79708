package driver

import (
	"strconv"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// Feed models the list and the watch of one kind.
type Feed struct {
	// At is the version that the watch has reached. The server sends nothing until its own versions pass it.
	At int

	server *apimodel.Server
	sink   *informer.Sink
	broken bool
	// listed is the answer to a list, on its way.
	listed *listing
}

type listing struct {
	shrunk  []object.Object
	version int
}

// Kind returns what is watched.
func (f *Feed) Kind() object.Kind { return f.sink.Kind() }

// MustList reports whether the watch cannot go on without a new list.
func (f *Feed) MustList() bool { return f.broken || f.sink.Stale() }

// Behind reports whether Deliver has anything to do.
func (f *Feed) Behind() bool {
	log := f.server.Log[f.Kind()]
	return f.MustList() || (len(log) > 0 && log[len(log)-1].Version > f.At)
}

// Deliver takes one step: it delivers up to the given number of events, or sends a list request, or delivers its answer.
// If events is above 1, a list is asked and answered in one step.
func (f *Feed) Deliver(events int) {
	switch {
	case f.listed != nil:
		listed := f.listed
		f.At, f.broken, f.listed = listed.version, false, nil
		f.sink.Replace(listed.shrunk, strconv.Itoa(listed.version))
	case f.MustList():
		f.listed = &listing{version: f.server.Version}
		for _, obj := range f.server.Objects[f.Kind()] {
			f.listed.shrunk = append(f.listed.shrunk, f.sink.Shrink(obj))
		}
		if events > 1 {
			f.Deliver(events)
		}
	default:
		waiting := f.server.LogAfter(f.Kind(), f.At)
		for _, e := range waiting[:min(events, len(waiting))] {
			if f.At = e.Version; e.Gone {
				f.sink.Remove(e.Object)
			} else {
				f.sink.Put(e.Object)
			}
		}
	}
}

// Break ends the watch with an error.
func (f *Feed) Break() {
	f.broken = true
	f.sink.Invalidate()
}

// Resume ends the watch in good order, and opens the next where it left off if the store agrees.
func (f *Feed) Resume() {
	if !f.MustList() {
		f.broken = !f.sink.CanResume(strconv.Itoa(f.server.Version))
	}
}

// LoseList drops the answer to a list, if one is on its way.
func (f *Feed) LoseList() { f.listed = nil }
