package stock

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Guard holds each of our controllers back for as long as stock runs the one of that name.
// Two managers on one controller double every pod, and neither notices. It also hands stock's flags on to our controllers.
type Guard struct {
	controllers []catalog.Definition
	// given are the flags on our own command line.
	given          catalog.FlagValues
	logger         klog.Logger
	heldBack       *metrics.GaugeVec
	namespaceCount *metrics.GaugeVec
	standbyCount   *metrics.Gauge

	mu       sync.Mutex
	seen     sightings
	clashes  clashes
	holds    map[string]Hold
	followed map[string]followedFlags
	// namespaces has, for each controller, the namespaces in which a write holds it back.
	namespaces      map[string][]string
	freedAt         map[string]time.Time
	warnedAt        map[string]time.Time
	enabledStandbys []string
	// changed is closed, and replaced, when a hold changes.
	changed chan struct{}
	timer   *time.Timer
}

// NewGuard returns a guard that has seen nothing yet. It learns of stock's pods and lease
// through Watch, and of stock's writes through SawChange.
func NewGuard(logger klog.Logger, controllers []catalog.Definition, given catalog.FlagValues, register func(...metrics.Registerable)) *Guard {
	g := &Guard{
		controllers: controllers, given: given, logger: logger,
		heldBack: metrics.NewGaugeVec(&metrics.GaugeOpts{
			Subsystem: object.MetricsPrefix, Name: "held_back",
			Help: "1 while a controller holds back, in any namespace, because kube-controller-manager runs it. The cause is pod (its flags), lease (it is live, and no pod shows its flags) or write (one was seen). " +
				"With opt-in namespaces it can also be policy (not in force), and static-pod or opt-in (that installation of ours holds its lease).",
		}, []string{"controller", "cause"}),
		namespaceCount: metrics.NewGaugeVec(&metrics.GaugeOpts{
			Subsystem: object.MetricsPrefix, Name: "held_back_namespaces",
			Help: "Namespaces in which a controller holds back because of a write there by kube-controller-manager.",
		}, []string{"controller"}),
		standbyCount: metrics.NewGauge(&metrics.GaugeOpts{
			Subsystem: object.MetricsPrefix, Name: "stock_standbys_enabled",
			Help: "Idle kube-controller-manager pods that would run one of our controllers if they took their lease.",
		}),
		seen:  sightings{instances: map[string]instance{}, writes: map[string]map[string]write{}},
		holds: map[string]Hold{}, followed: map[string]followedFlags{}, namespaces: map[string][]string{},
		freedAt: map[string]time.Time{}, warnedAt: map[string]time.Time{}, changed: make(chan struct{}),
	}
	register(g.heldBack, g.namespaceCount, g.standbyCount)
	g.note(func(*sightings) {})
	return g
}

// Hold returns why a controller is held back, and where, or the zero Hold.
func (g *Guard) Hold(controller string) Hold {
	hold, _, _ := g.state(controller)
	return hold
}

// SawChange checks whether stock made a change to a cached object. Either state may be nil.
func (g *Guard) SawChange(old, next object.Object) {
	if next == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	now, rival := time.Now(), ""
	if old == nil {
		rival = g.clashes.sawCreation(next, now)
	}
	w, byOthers := writeIn(old, next)
	switch w.at = now; {
	case rival != "":
		// The create that completes a clash may be our own.
		w.manager, w.verb = rival, "raced us to create"
	case !byOthers || !g.seen.isStock(w.manager, w.key.Namespace):
		return
	}
	for _, controller := range g.controllers {
		if controller.Owns == w.kind {
			g.sawWrite(controller, w)
		}
	}
}

// The caller must have locked g.mu.
func (g *Guard) sawWrite(controller catalog.Definition, w write) {
	switch {
	case g.holds[controller.Name].everywhere():
		// The controller is held back already. To record stock's last writes would only delay an orderly takeover.
	case g.seen.shownOff(controller, w.at):
		if w.at.Sub(g.warnedAt[controller.Name]) >= StandDown {
			g.warnedAt[controller.Name] = w.at
			g.logger.Info("Warning: a client does the work of kube-controller-manager, whose pod shows this controller off; we carry on",
				"controller", controller.Name, "write", w.String())
		}
	default:
		// A further write only extends the hold. The timer that is already set notices that when it fires.
		if first := g.seen.sawWrite(controller.Name, w); first {
			g.updateHolds(w.at)
		}
	}
}

// Supervise calls work for each period in which the controller is not held back everywhere, until ctx ends. Where only some
// namespaces are held back, it pauses those. since and the result are as for manager.Controller.Work.
func (g *Guard) Supervise(ctx context.Context, controller string, pauser Pauser, since time.Time, work func(context.Context, time.Time) bool) (writesMayLand bool) {
	g.keepPaused(ctx, controller, pauser)
	_ = g.UnlessHeldBack(ctx, controller, func(working context.Context) error {
		if _, freedAt, _ := g.state(controller); freedAt.After(since) {
			since = freedAt
		}
		writesMayLand = work(working, since)
		since = time.Now() // The next call of work knows nothing of our own last writes, so it must catch up on them too.
		return nil
	})
	return writesMayLand
}

// UnlessHeldBack calls run for each period in which a controller is not held back everywhere, until ctx ends or run fails.
func (g *Guard) UnlessHeldBack(ctx context.Context, controller string, run func(context.Context) error) error {
	for g.await(ctx, controller, false) {
		free, yield := context.WithCancel(ctx)
		go func() {
			g.await(free, controller, true)
			yield()
		}()
		err := run(free)
		yield()
		if err != nil {
			return err
		}
	}
	return nil
}

// await waits until whether the controller is held back everywhere equals held. It reports false if ctx ends first.
func (g *Guard) await(ctx context.Context, controller string, held bool) bool {
	for ctx.Err() == nil {
		hold, _, changed := g.state(controller)
		if held == hold.everywhere() {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return false
}

func (g *Guard) state(controller string) (hold Hold, freedAt time.Time, changed <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.holds[controller], g.freedAt[controller], g.changed
}

// note applies a change to the sightings, and updates the holds.
func (g *Guard) note(sighting func(*sightings)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	sighting(&g.seen)
	g.updateHolds(time.Now())
}

// updateHolds derives each hold from the sightings. The caller must have locked g.mu.
func (g *Guard) updateHolds(now time.Time) {
	g.seen.forgetOldWrites(now)
	for _, controller := range g.controllers {
		hold := g.seen.hold(controller, now)
		if err := g.followFlags(controller, now); err != nil && !hold.everywhere() {
			hold = Hold{SignPod, err.Error()}
		}
		g.setHold(controller.Name, hold, g.seen.writtenIn(controller, now), now)
	}
	enabledStandbys := g.seen.enabledStandbys(g.controllers, now)
	if len(enabledStandbys) > 0 && !slices.Equal(enabledStandbys, g.enabledStandbys) {
		g.logger.Info("Warning: an idle kube-controller-manager still has our controllers enabled; we will yield if it takes its lease", "pods", enabledStandbys)
	}
	g.enabledStandbys = enabledStandbys
	g.standbyCount.Set(float64(len(enabledStandbys)))

	if g.timer != nil {
		g.timer.Stop()
	}
	if next := g.seen.nextChange(now); !next.IsZero() {
		g.timer = time.AfterFunc(next.Sub(now), func() { g.note(func(*sightings) {}) })
	}
}

func (g *Guard) setHold(controller string, hold Hold, namespaces []string, now time.Time) {
	for _, label := range []Sign{SignPod, SignLease, SignWrite, SignPolicy, SignStaticPod, SignOptIn} {
		value := 0.0
		if label == hold.Sign {
			value = 1
		}
		g.heldBack.WithLabelValues(controller, string(label)).Set(value)
	}
	g.namespaceCount.WithLabelValues(controller).Set(float64(len(namespaces)))
	before, namespacesBefore := g.holds[controller], g.namespaces[controller]
	g.holds[controller], g.namespaces[controller] = hold, namespaces
	if before.everywhere() && !hold.everywhere() {
		g.freedAt[controller] = now
	}
	// Each write is a new cause, and would flood the log.
	sameCause := hold == before || (hold.Sign == SignWrite && before.Sign == SignWrite)
	switch {
	case sameCause && slices.Equal(namespaces, namespacesBefore):
		return
	case hold.Sign == "":
		g.logger.Info("No longer holding back", "controller", controller)
	case !sameCause || !hold.everywhere():
		g.logger.Info("Holding back", "controller", controller, "cause", hold.Cause)
	}
	close(g.changed)
	g.changed = make(chan struct{})
}
