package simulation

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	clocktesting "k8s.io/utils/clock/testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// world is everything outside the manager.
type world struct {
	clock     *clocktesting.FakePassiveClock
	random    *rand.Rand
	server    *apimodel.Server
	manager   *manager
	workloads []workload
	// services are among the workloads too. maxPerSlice is the running manager's flag.
	services    []service
	maxPerSlice int
	// budgets are among the workloads too.
	budgets []*budget
	// faultRate is the chance that a request meets a fault, and laggard the kind whose watch is slowest.
	faultRate float64
	laggard   object.Kind
	calm      bool
	sickness  sickness
	backup    backup
	late      []lateWrite
	names     int
	writes    int
	// abortAnnounced is set by an event that tells of an abort, until a check has read it.
	abortAnnounced bool

	round round
	// subject names the kind that a rolloutWorld is about. It is empty in the plain world.
	subject string
	// A terse trace leaves out details, so that it can tell the whole story.
	tracing, terse bool
	trace          []string
	// broken is the first complaint. brokenRule is its format, which all complaints of that check share.
	broken, brokenRule string
}

// round is what has happened since everything was last at rest. The checks of the bounds must allow for it.
type round struct {
	// start is the server's version at that time, and 0 in the first round.
	start int
	// losses counts the pods that stopped serving through no act of the manager.
	losses int
	// resized is set by whatever changes the number of pods that should exist.
	resized bool
}

// backup is a moment that etcd can be put back to.
type backup struct {
	version int
	round   round
}

// newEmptyWorld has only nodes, and no manager yet.
func newEmptyWorld(seed uint64, tracing bool) *world {
	w := &world{clock: clocktesting.NewFakePassiveClock(time.Date(2030, time.June, 1, 0, 0, 30, 0, time.UTC)), tracing: tracing}
	w.reseed(seed)
	w.server = apimodel.New(w.clock)
	w.faultRate = pick(w, 0.02, 0.1, 0.3)
	w.laggard = pick(w, object.Pod, object.Pod, object.ReplicaSet, object.Job, object.ControllerRevision, object.Node)
	w.round.resized = true
	for range 3 {
		w.addNode()
	}
	return w
}

func newWorld(seed uint64, tracing bool) *world {
	w := newEmptyWorld(seed, tracing)
	first, neighbour, namesake := named{w, "a", "app0"}, named{w, "a", "app1"}, named{w, "b", "app0"}
	first.addBystander()
	w.workloads = []workload{newWorkload(first)}
	for _, n := range pick(w, nil, nil, []named{neighbour}, []named{namesake}, []named{namesake}, []named{neighbour, namesake}) {
		w.workloads = append(w.workloads, newWorkload(n))
	}
	covered := w.workloads
	if w.chance(shareWithServices) {
		w.addServices()
	}
	if w.chance(shareWithBudgets) {
		w.addBudgets(covered)
	}
	w.backup = backup{w.server.Version, w.round}
	w.manager = startManager(w)
	return w
}

func (w *world) reseed(seed uint64)    { w.random = rand.New(rand.NewPCG(seed, 1)) }
func (w *world) chance(p float64) bool { return w.random.Float64() < p }
func (w *world) faulty() bool          { return !w.calm && w.chance(w.faultRate) }

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *world) note(format string, args ...any) {
	if w.tracing && w.broken == "" {
		w.trace = append(w.trace, w.clock.Now().Format("04:05.0 ")+fmt.Sprintf(format, args...))
	}
}

func (w *world) noteDetail(format string, args ...any) {
	if !w.terse {
		w.note(format, args...)
	}
}

// story returns the end of the trace.
func (w *world) story() string {
	lines := 150
	if w.subject != "" {
		lines = 1000 // What a rollout may do depends on acts of long ago.
	}
	return strings.Join(w.trace[max(0, len(w.trace)-lines):], "\n")
}

func (w *world) fail(format string, args ...any) {
	if w.broken == "" {
		w.note("BROKEN: "+format, args...)
		w.broken, w.brokenRule = fmt.Sprintf(format, args...), format
	}
}

// step is one random thing that happens.
func (w *world) step() {
	w.manager.steps++
	if len(w.services) > 0 && w.chance(0.1) {
		pick(w, w.services...).edit()
	}
	if len(w.budgets) > 0 && w.chance(0.25) {
		pick(w, w.budgets...).drain()
	}
	switch n := w.random.IntN(100); {
	case n < 3:
		// A spell without lag takes rollouts further than single steps would.
		for turns := pick(w, 10, 30); turns > 0; turns-- {
			w.turn()
		}
	case n < 33:
		for range 5 {
			w.manager.work()
		}
	case n < 57:
		w.manager.deliverSome()
	case n < 71:
		w.advancePods(0.6)
	case n < 82:
		w.clock.SetTime(w.clock.Now().Add(pick(w, 200*time.Millisecond, time.Second, time.Second, 4*time.Second, 40*time.Second)))
	case n < 87:
		edited := pick(w, w.workloads...)
		w.dropLate(edited.place().sent)
		edited.edit()
	case n < 90:
		w.harmPod()
	case n < 91:
		w.changeNode()
	case n < 93:
		w.manager.endWatch(pick(w, w.manager.Feeds...))
	case n < 95:
		w.landLate()
	case n < 96:
		w.collectGarbage()
	case n < 98:
		w.changeAdmission()
	case n < 99:
		w.backUpOrRestore()
	default:
		w.manager.crashed = true
	}
	if w.manager.crashed {
		w.restart()
	}
}

func (w *world) restart() {
	w.note("the manager restarts")
	w.manager.stop()
	w.late, w.manager = nil, startManager(w)
}

// backUpOrRestore takes the server down for a restore, which ends every request and every watch.
func (w *world) backUpOrRestore() {
	if w.chance(0.3) {
		w.backup = backup{w.server.Version, w.round}
		return
	}
	w.note("etcd goes back from @%d to @%d", w.server.Version, w.backup.version)
	w.server.Restore(w.backup.version)
	w.late, w.round = nil, w.backup.round
	for _, b := range w.budgets {
		clear(b.grants)
	}
	w.clock.SetTime(w.clock.Now().Add(pick(w, 5*time.Second, time.Minute)))
	for _, running := range w.manager.running {
		for kind, version := range running.origin.seen {
			running.origin.seen[kind] = min(version, w.backup.version)
		}
	}
	orderly := pick(w, 0, 0.5, 1)
	for _, f := range w.manager.Feeds {
		// Bookmarks take a watch in good order beyond any backup.
		if f.LoseList(); f.At > w.backup.version && w.chance(orderly) {
			f.Resume()
		} else {
			w.manager.breakWatch(f)
		}
	}
	if w.chance(0.5) {
		w.manager.DeliverAll()
	}
}

// movesPods reports whether a write can lead to a pod more or less.
func movesPods(write plan.Write) bool {
	if write.Verb == plan.Patch {
		return write.Resize != nil
	}
	return write.Kind != object.PersistentVolumeClaim && (write.Verb == plan.Create || write.Verb == plan.Delete)
}

// land performs a write, and checks the rules.
func (w *world) land(write plan.Write, pass origin) (object.API, error) {
	w.writes++
	owner := pass.from
	before := w.server.Get(write.Kind, owner.Namespace, write.Name)
	reply, err := w.server.Serve(owner.Namespace, write)
	if w.tracing && (!w.terse || movesPods(write)) {
		w.note("%s: %s: %s", owner.Namespace, describe(write), outcome(err, w.server.Version))
	}
	if err != nil {
		return nil, err
	}
	landed := landed{Write: write, origin: pass, before: before, after: reply}
	w.dropOvertaken(landed)
	w.checkOwnership(landed)
	for _, workload := range w.workloads {
		if workload.place().namespace == owner.Namespace {
			workload.checkWrite(landed)
		}
	}
	return reply, nil
}
