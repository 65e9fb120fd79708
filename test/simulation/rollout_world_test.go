package simulation

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/driver"
)

const (
	actsPerRun = 16
	// progressDeadline is that of every workload here. It is several times as long as a good pod takes to become available.
	progressDeadline = 40 * time.Second
	// writeBackOff is how long a failed or unanswered write can still delay the manager.
	writeBackOff = 45 * time.Second
)

// rolloutWorld is one opted-in workload, a user who does anything to it, and a cluster with troubles of its own.
// Each image is secretly good or bad. The checks know that truth, what became of pods and nodes, what the user did,
// and what explain told the user. They know nothing of how the manager decides or what it stores.
//
// Mostly the manager catches up with every change at once, so that the history has one reading. In a storm it lags,
// crashes and loses requests, and the checks keep only to what holds whatever it has seen.
type rolloutWorld struct {
	named
	kind object.Kind
	// acts are what this seed draws from. Each seed leaves most acts out, so that its history stays simple enough to check.
	acts []func()
	// usualTrouble strikes more often than any act, so that it meets rollouts at every stage.
	usualTrouble func()
	// limits checks maxSurge and maxUnavailable. It is nil after an act that those checks cannot follow.
	limits workload
	// lagging lasts from the start of a storm until the manager has surely got over it.
	lagging bool

	images  []*image
	cluster cluster
	// checking is nil unless a Job judges the steps.
	checking *checking
	history  history
	// now is the latest census.
	now census
	// shown is what explain said last. Running explain is costly, so it runs again only when the manager's writes
	// and the user's edits no longer add up to shownAt, or the number of pods has changed.
	shown                     progress.Report
	shownAt, shownPods, edits int
}

func newRolloutWorld(seed uint64, withChecks, tracing bool) *rolloutWorld {
	w := newEmptyWorld(seed, tracing)
	w.addNode()
	w.calm = true
	r := &rolloutWorld{named: named{w, "a", "app0"}, kind: pick(w, object.Deployment, object.StatefulSet, object.DaemonSet)}
	w.subject, w.terse = "("+string(r.kind)+")", !*inDetail
	r.drawCluster()
	r.drawActs()
	if withChecks {
		r.checking = &checking{decided: map[string]bool{}}
		r.acts = append(r.acts, r.checkActs()...)
		r.toggleCronJob()
	}
	first := revision{image: r.newImage(good)}
	r.install(first)
	r.history = newHistory(first)
	w.workloads = []workload{rolloutChecks{r}}
	w.manager = startManager(w)
	r.await("the first install", func() bool { return r.history.complete })
	if r.kind == object.DaemonSet && r.chance(0.15) {
		r.addTwinRevision()
	}
	r.round, r.limits = round{start: r.server.Version}, r.limitsOfKind()
	return r
}

func (r *rolloutWorld) drawActs() {
	r.acts = []func(){r.releaseNew, r.promote, r.promote, func() {}}
	troubles := []func(){r.drain, r.killNode, r.rebootNode, r.fillQuota, r.startOutage, r.evictPod}
	r.usualTrouble = pick(r.world, r.drain, r.killNode, pick(r.world, troubles...), func() {})
	optional := []func(){
		r.applyEarlier, r.undo, r.undoAndFixForward, r.pauseAndScale, r.rolloutRestart, r.editSteps, r.editSettings, r.changeStrategy, r.scale, r.scale, r.pauseOrResume,
		r.abort, r.retry, r.giveOddCommand, r.deleteEmptyRevision, r.restore, r.restart,
	}
	share := pick(r.world, 0.15, 0.3, 0.6)
	r.acts = append(r.acts, where(slices.Concat(optional, troubles), func(func()) bool { return r.chance(share) })...)
	if r.chance(0.25) {
		r.acts = append(r.acts, r.startOrEndStorm, r.startOrEndStorm)
	}
}

// step is one act, and some time for it to work.
func (r *rolloutWorld) step() {
	switch {
	case r.now.paused && r.chance(0.25):
		r.pauseOrResume()
	case r.history.complete && r.chance(0.4):
		r.releaseNew()
	case r.troubled() && r.chance(0.2):
		r.endTroubles()
	case !r.troubled() && r.chance(0.15):
		r.usualTrouble()
	default:
		pick(r.world, r.acts...)()
	}
	r.history.evidence = evidence{}
	if r.checking != nil {
		r.checking.awaitedSince = time.Time{}
	}
	r.runFor(time.Duration(pick(r.world, 0, 1, 3, 6, 12, 12, 25, 25, 60, 60, 130)) * time.Second)
}

func (r *rolloutWorld) runFor(length time.Duration) {
	end := r.clock.Now().Add(length)
	for r.instant(); r.broken == "" && r.clock.Now().Before(end); r.instant() {
		r.tick()
	}
}

func (r *rolloutWorld) await(what string, done func() bool) {
	for end := r.clock.Now().Add(horizon); r.broken == "" && !done(); r.runFor(time.Second) {
		if r.clock.Now().After(end) {
			r.fail("Liveness: waited for more than %v for %s", horizon, what)
		}
	}
}

// tick moves the clock to the next whole second, at which kubelets act, or to an earlier timer of the manager.
func (r *rolloutWorld) tick() {
	now := r.clock.Now()
	next := now.Truncate(time.Second).Add(time.Second)
	for _, t := range r.manager.Timers {
		if t.At.After(now) {
			next = plan.Earliest(next, t.At)
		}
	}
	r.clock.SetTime(next)
	r.countWait(next.Sub(now))
	r.countTimeAgainst(next.Sub(now))
}

// instant lets everything happen that takes no time, and then runs the checks.
func (r *rolloutWorld) instant() {
	for turn, version := 0, -1; version != r.server.Version && r.broken == ""; turn++ {
		if turn == maxTurns {
			r.fail("Liveness: no rest after %d turns", turn)
		}
		r.runKubelets()
		if r.checking != nil {
			r.runChecks()
		}
		version = r.server.Version
		r.takeCensus()
		if !r.calm {
			r.workInStorm()
			break
		}
		r.catchUp()
	}
	r.takeCensus()
	r.checkInstant()
}

func (r *rolloutWorld) catchUp() {
	for turn := 0; r.broken == ""; turn++ {
		if turn == maxTurns {
			r.fail("Liveness: no rest after %d passes", turn)
		}
		if r.manager.DeliverAll(); !r.manager.work() {
			return
		}
	}
}

// workInStorm is what the manager gets done in one instant of a storm.
func (r *rolloutWorld) workInStorm() {
	for range pick(r.world, 0, 1, 3) {
		r.manager.steps++
		r.manager.deliverSome()
		for range 3 {
			r.manager.work()
		}
	}
	switch n := r.random.IntN(100); {
	case n < 2:
		r.manager.endWatch(pick(r.world, r.manager.Feeds...))
	case n < 10:
		r.landLate()
	}
	if r.manager.crashed || r.chance(0.005) {
		r.restart()
	}
}

func (r *rolloutWorld) startOrEndStorm() {
	if r.lagging {
		r.endStorm()
		return
	}
	r.note("a storm begins")
	r.calm, r.lagging = false, true
}

func (r *rolloutWorld) endStorm() {
	if !r.lagging {
		return
	}
	r.note("the storm ends")
	r.calm = true
	r.landLate()
	r.runFor(writeBackOff)
	r.lagging = false
	r.instant()
}

// checkInstant runs the checks that are due once the manager has reacted to all that happened in this instant.
func (r *rolloutWorld) checkInstant() {
	if !r.lagging && (r.shownAt != r.writes+r.edits || r.shownPods != len(r.server.Objects[object.Pod])) {
		r.shown, r.shownAt, r.shownPods = r.explain(), r.writes+r.edits, len(r.server.Objects[object.Pod])
	}
	r.checkAbortLasts()
	r.followRollout()
	r.checkDirection()
	r.checkDetection()
	r.checkSizeAtHold()
	if r.checking != nil {
		r.checkChecks()
	}
	r.history.grown = nil
}

// explain returns what the user is told of the rollout. In a storm that may be out of date.
func (r *rolloutWorld) explain() progress.Report {
	at := slices.IndexFunc(r.manager.Loops, func(loop *reconcile.Loop) bool { return loop.Kind == r.kind })
	noAnswer := func(string, plan.Question) plan.Answer { return plan.Answer{} }
	p, exists := r.manager.Loops[at].Preview(object.KeyOf(r.get()), r.clock.Now(), driver.ServerMinor, noAnswer)
	told := progress.In(p)
	if !exists || told == nil {
		return progress.Report{}
	}
	if told.Summary != r.shown.Summary || told.Phase != r.shown.Phase {
		r.note("EXPLAIN: %s: %s %s", told.Phase, told.Summary, told.Cause)
	}
	return *told
}

// rolloutChecks is how the manager's writes reach the checks. The rollout world does the rest of a workload's jobs by itself.
type rolloutChecks struct{ *rolloutWorld }

func (rolloutChecks) edit()        {}
func (rolloutChecks) unblock()     {}
func (rolloutChecks) checkAtRest() {}

func (c rolloutChecks) checkWrite(l landed) {
	if c.limits != nil {
		c.limits.checkWrite(l)
	}
	c.checkNoSpecWritten(l)
	c.noteGrowth(l)
	if job, isJob := l.after.(*batchv1.Job); isJob && l.before == nil {
		c.checkNewJob(job)
	}
	if created := l.createdPod(c.name); created != nil {
		c.takeCensus()
		c.checkGate(created)
	}
	if deleted := l.deletedPod(c.name); deleted != nil {
		c.takeCensus()
		c.checkReplacement(deleted)
	}
}
