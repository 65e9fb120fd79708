package simulation

import (
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/driver"
)

const (
	// horizon is longer than any back-off. A timer beyond it is not waited for.
	horizon = 20 * time.Minute
	// longestRecovery allows for a Job whose every pod waits out a back-off.
	longestRecovery = 3 * horizon
	// promptly bounds what has nothing to wait for.
	promptly = time.Second
	maxTurns = 10000
)

func everywhere(string) bool { return true }

// calmDown stops the faults. Everything must then converge, and even a new manager must find nothing to write.
func (w *world) calmDown() {
	w.note("the faults stop")
	w.calm = true
	w.landLate()
	for _, workload := range w.workloads {
		workload.unblock()
	}
	if w.sickness.namespace != "" {
		w.checkSpared()
		w.heal()
	}
	w.runToRest(everywhere)
	for _, workload := range w.workloads {
		workload.checkAtRest()
	}
	w.checkNoFinalizers()
	writes := w.writes
	w.restart()
	if w.runToRest(everywhere); w.writes > writes {
		w.fail("a restart at rest caused %d writes", w.writes-writes)
	}
	w.calm, w.round = false, round{start: w.server.Version}
}

// runToRest runs until the chosen namespaces have no timer or slow request that is due within the horizon.
func (w *world) runToRest(in func(namespace string) bool) {
	w.await(longestRecovery, "rest", func() bool {
		return !slices.ContainsFunc(w.manager.alarms(), func(t driver.Timer) bool { return in(t.Key.Namespace) && t.At.Sub(w.clock.Now()) <= horizon })
	})
}

func (w *world) await(within time.Duration, what string, done func() bool) {
	if w.runUntil(w.clock.Now().Add(within), done); !done() {
		w.fail("waited for more than %v for %s", within, what)
	}
}

// runUntil runs until done or the deadline. It calls done, and lets time pass, only when nothing else can happen.
func (w *world) runUntil(deadline time.Time, done func() bool) {
	for turn := 0; w.broken == ""; turn++ {
		if turn == maxTurns {
			w.fail("no rest after %d turns", turn)
		}
		if w.turn() {
			continue
		}
		if done() || !w.clock.Now().Before(deadline) {
			return
		}
		next := deadline
		for _, t := range w.manager.alarms() {
			next = plan.Earliest(next, t.At)
		}
		w.clock.SetTime(next)
	}
}

// turn runs one pass or, if none is due, moves the pods on. It reports whether anything happened.
func (w *world) turn() bool {
	version := w.server.Version
	if w.manager.DeliverAll(); w.manager.work() {
		return true
	}
	w.advancePods(1)
	w.collectGarbage()
	return w.server.Version > version || slices.ContainsFunc(w.manager.Feeds, (*driver.Feed).Behind)
}
