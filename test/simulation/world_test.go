package simulation

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/plan"
)

const (
	namespace = "sim"
	// horizon is longer than any back-off. A timer beyond it is not waited for.
	horizon   = 20 * time.Minute
	mostTurns = 3000
)

// world is everything outside the manager.
type world struct {
	clock     *clocktesting.FakePassiveClock
	random    *rand.Rand
	server    *server
	manager   *manager
	workloads []workload
	// faultRate is the chance that a request meets a fault, and laggard the kind whose watch is slowest.
	faultRate float64
	laggard   object.Kind
	calm      bool
	late      []lateWrite
	names     int
	writes    int

	round  round
	trace  []string
	broken string
}

// round is what has happened since everything was last at rest, which is what the bounds must allow for.
type round struct {
	// start is the length of the server's logs at that time.
	start map[object.Kind]int
	// losses counts the pods that stopped serving through no act of the manager.
	losses int
	// resized is set by whatever changes the number of pods that should exist.
	resized bool
}

// lateWrite has timed out for the manager, and has yet to reach the server.
type lateWrite struct {
	write plan.Write
	from  object.Key
	seen  map[object.Kind]int
	until time.Time
}

func newWorld(seed uint64) *world {
	w := &world{clock: clocktesting.NewFakePassiveClock(time.Date(2030, time.June, 1, 0, 0, 30, 0, time.UTC))}
	w.reseed(seed)
	w.server = &server{clock: w.clock, objects: map[object.Kind]map[string]object.API{}, log: map[object.Kind][]event{}}
	w.faultRate = pick(w, 0.02, 0.1, 0.3)
	w.laggard = pick(w, object.Pod, object.Pod, object.ReplicaSet, object.Job, object.ControllerRevision, object.Node)
	w.round.resized = true
	for range 3 {
		w.addNode()
	}
	w.addBystander()
	for i := range 1 + w.random.IntN(2) {
		w.workloads = append(w.workloads, newWorkload(w, fmt.Sprint("app", i)))
	}
	w.manager = startManager(w)
	return w
}

func (w *world) reseed(seed uint64)    { w.random = rand.New(rand.NewPCG(seed, 1)) }
func (w *world) chance(p float64) bool { return w.random.Float64() < p }
func (w *world) faulty() bool          { return !w.calm && w.chance(w.faultRate) }

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *world) note(format string, args ...any) {
	w.trace = append(w.trace, w.clock.Now().Format("04:05.0 ")+fmt.Sprintf(format, args...))
}

func (w *world) fail(format string, args ...any) {
	if w.broken == "" {
		w.broken = fmt.Sprintf(format, args...)
		w.note("BROKEN: %s", w.broken)
	}
}

// step is one random thing that happens.
func (w *world) step() {
	switch n := w.random.IntN(100); {
	case n < 33:
		for range 4 {
			w.manager.pass()
		}
	case n < 58:
		w.deliverSome()
	case n < 73:
		w.advancePods(0.6)
	case n < 85:
		w.clock.SetTime(w.clock.Now().Add(pick(w, 200*time.Millisecond, time.Second, time.Second, 4*time.Second, 40*time.Second)))
	case n < 90:
		w.late = nil // See sendLate.
		pick(w, w.workloads...).edit()
	case n < 93:
		w.harmPod()
	case n < 94:
		w.late = nil
		w.changeNode()
	case n < 96:
		sink := pick(w, w.manager.sinks...)
		w.note("relist %s", sink.Kind())
		w.manager.relist(sink)
	case n < 98:
		w.landLate()
	case n < 99:
		w.collectGarbage()
	default:
		w.manager.crashed = true
	}
	if w.manager.crashed && len(w.manager.running) == 0 {
		w.restart()
	}
}

func (w *world) restart() {
	w.note("the manager restarts")
	w.late, w.manager = nil, startManager(w)
}

func (w *world) deliverSome() {
	for _, sink := range w.manager.behind() {
		if w.chance(0.6) && (sink.Kind() != w.laggard || w.chance(0.3)) {
			w.manager.deliver(sink, pick(w, 1, 3, math.MaxInt))
			w.note("the %s cache is at %s", sink.Kind(), sink.Version())
		}
	}
}

// sendLate keeps a pod create, to land within the request timeout. It is dropped if the manager restarts, the spec changes,
// or a resend or an orphan has taken its place meanwhile: no client can rule out a surplus pod then, only remove it.
func (w *world) sendLate(write plan.Write) {
	if m := w.manager; write.Verb == plan.Create && write.Kind == object.Pod && write.Body.GetGenerateName() != "" {
		w.late = append(w.late, lateWrite{write, m.running[len(m.running)-1].key, m.seenAtStart, w.clock.Now().Add(apiclient.RequestTimeout)})
	}
}

func (w *world) landLate() {
	for len(w.late) > 0 {
		late := w.late[0]
		if w.late = w.late[1:]; w.clock.Now().Before(late.until) {
			w.note("a late write arrives")
			_, _ = w.land(late.write, late.from, late.seen)
		}
	}
}

// land performs a write of the pass over owner, which began with the caches at seen, and checks the rules.
func (w *world) land(write plan.Write, owner object.Key, seen map[object.Kind]int) (object.API, error) {
	w.writes++
	before := w.server.get(write.Kind, write.Name)
	reply, err := w.server.serve(write)
	w.note("%s: %s", describe(write), outcome(err, w.server.version))
	if err != nil {
		return nil, err
	}
	adopted := write.Kind == object.Pod && write.Verb == plan.Patch && object.OwnerOf(before).UID == ""
	w.late = slices.DeleteFunc(w.late, func(late lateWrite) bool { return late.write.Name == write.Name || adopted && late.from == owner })
	landed := landed{Write: write, from: owner, seen: seen, before: before, after: reply}
	w.checkOwnership(landed)
	for _, workload := range w.workloads {
		workload.checkWrite(landed)
	}
	return reply, nil
}

// calmDown stops the faults. Everything must then converge, and even a new manager must find nothing to write.
func (w *world) calmDown() {
	w.note("the faults stop")
	w.calm = true
	w.landLate()
	for _, workload := range w.workloads {
		workload.release()
	}
	w.runToRest()
	for _, workload := range w.workloads {
		workload.checkAtRest()
	}
	w.checkNoFinalizers()
	writes := w.writes
	w.restart()
	if w.runToRest(); w.writes > writes {
		w.fail("a restart at rest caused %d writes", w.writes-writes)
	}
	w.calm, w.round = false, round{start: map[object.Kind]int{}}
	for kind, log := range w.server.log {
		w.round.start[kind] = len(log)
	}
}

func (w *world) runToRest() {
	for turn := 0; w.broken == ""; turn++ {
		m, version := w.manager, w.server.version
		if turn == mostTurns {
			w.fail("no rest after %d turns", turn)
		}
		for _, sink := range m.behind() {
			m.deliver(sink, math.MaxInt)
		}
		if m.pass() {
			continue
		}
		w.advancePods(1)
		if w.collectGarbage(); w.server.version > version {
			continue
		}
		var next time.Time
		for _, t := range m.timers {
			next = plan.Earliest(next, t.at)
		}
		if next.IsZero() || next.Sub(w.clock.Now()) > horizon {
			return
		}
		w.clock.SetTime(next)
	}
}
