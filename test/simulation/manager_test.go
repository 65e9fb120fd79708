package simulation

import (
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	apiruntime "k8s.io/apimachinery/pkg/runtime"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/disruption"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/driver"
)

// manager is one life of the manager process: the real controllers, with a queue and watches that the script drives.
// It never runs out of workers.
type manager struct {
	*world
	*driver.Driver
	// running are the workers that are in a pass.
	running, idle []*worker
	steps         int
	crashed       bool
}

// worker runs passes as a coroutine, so that one can wait in a request while the script goes on.
type worker struct {
	*manager
	driver.Task
	origin origin
	// batch is set while requests are sent together.
	batch *departure

	resume func() (ended, ok bool)
	yield  func(ended bool) bool
	quit   func()
	// A pass that waits goes on no sooner than this time and this step.
	resumeAt   time.Time
	resumeStep int
}

func startManager(w *world) *manager {
	controllers := catalog.Workloads()
	if len(w.services) > 0 {
		controllers = append(controllers, w.serviceControllers()...)
	}
	if len(w.budgets) > 0 {
		controllers = append(controllers, catalog.Definition{Alias: "disruption", New: disruption.New})
	}
	return &manager{world: w, Driver: driver.Start(w.server, controllers)}
}

// stop kills the process. Running passes go on to their end, but none of their requests gets through.
func (m *manager) stop() {
	m.crashed = true
	for _, k := range slices.Concat(m.running, m.idle) {
		k.quit()
	}
}

// alarms returns all that waits for a time: timers, and passes in a slow request.
func (m *manager) alarms() []driver.Timer {
	alarms := slices.Clone(m.Timers)
	for _, k := range m.running {
		alarms = append(alarms, driver.Timer{Task: k.Task, At: k.resumeAt})
	}
	return alarms
}

// work starts or continues one pass, until it ends or waits. It reports whether there was one.
func (m *manager) work() bool {
	m.FireTimers(m.clock.Now())
	free := where(m.Queue, func(t driver.Task) bool {
		return !slices.ContainsFunc(m.running, func(k *worker) bool { return k.Task == t })
	})
	due := where(m.running, func(k *worker) bool { return !m.clock.Now().Before(k.resumeAt) && (m.calm || m.steps >= k.resumeStep) })
	if len(free)+len(due) == 0 || m.crashed {
		return false
	}
	var k *worker
	if at := m.random.IntN(len(free) + len(due)); at < len(due) {
		k = due[at]
	} else {
		k = m.assign(free[at-len(due)])
	}
	if ended, _ := k.resume(); ended {
		m.running, m.idle = slices.DeleteFunc(m.running, func(other *worker) bool { return other == k }), append(m.idle, k)
	}
	return true
}

func (m *manager) assign(t driver.Task) *worker {
	if len(m.idle) == 0 {
		m.idle = append(m.idle, m.newWorker())
	}
	k := m.idle[len(m.idle)-1]
	m.idle, m.running = m.idle[:len(m.idle)-1], append(m.running, k)
	k.Task, k.origin = t, origin{from: t.Key, seen: m.seen(), began: m.clock.Now()}
	return k
}

func (m *manager) newWorker() *worker {
	k := &worker{manager: m}
	runtime := driver.NewRuntime(k, m.clock)
	k.resume, k.quit = iter.Pull(func(yield func(bool) bool) {
		k.yield = yield
		for more := true; more; more = yield(true) {
			if panicked, ok := errors.AsType[*panics.Error](m.Pass(k.Task, runtime)); ok {
				m.fail("%v\n%s", panicked, panicked.Stack)
			}
		}
	})
	return k
}

// Event traces the events about rollouts. Other events only repeat the writes.
func (k *worker) Event(_ apiruntime.Object, _, reason, message string) {
	k.abortAnnounced = k.abortAnnounced || reason == "RolloutAborted"
	if strings.HasPrefix(reason, "Rollout") || strings.HasPrefix(reason, "Steps") || strings.HasPrefix(reason, "Check") || reason == "InvalidAnnotation" {
		k.note("EVENT %s: %s", reason, message)
	}
}

func (k *worker) RandomString(int) string {
	k.names++
	return "x" + strconv.Itoa(k.names)
}
