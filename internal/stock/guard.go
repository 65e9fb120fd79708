package stock

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
)

// Guard holds each of our controllers back for as long as stock runs the one of that name.
// Two managers on one controller double every pod, and neither notices.
type Guard struct {
	controllers []manager.Definition
	logger      klog.Logger
	heldBack    *metrics.GaugeVec
	threatCount *metrics.Gauge

	mu      sync.Mutex
	seen    sightings
	holds   map[string]Hold
	freedAt map[string]time.Time
	threats []string
	// changed is closed, and replaced, when a hold changes.
	changed chan struct{}
	timer   *time.Timer
}

// NewGuard returns a guard that has seen nothing yet. Watch and SawChange are its eyes.
func NewGuard(logger klog.Logger, controllers []manager.Definition, register func(...metrics.Registerable)) *Guard {
	g := &Guard{
		controllers: controllers, logger: logger,
		heldBack: metrics.NewGaugeVec(&metrics.GaugeOpts{
			Subsystem: manager.MetricsPrefix, Name: "held_back",
			Help: "1 while a controller holds back because kube-controller-manager runs it. The cause is pod (its flags) or write (one was seen).",
		}, []string{"controller", "cause"}),
		threatCount: metrics.NewGauge(&metrics.GaugeOpts{
			Subsystem: manager.MetricsPrefix, Name: "stock_standbys_enabled",
			Help: "Idle kube-controller-manager pods that would run one of our controllers if they took their lease.",
		}),
		seen:  sightings{instances: map[string]instance{}, writes: map[string]write{}},
		holds: map[string]Hold{}, freedAt: map[string]time.Time{}, changed: make(chan struct{}),
	}
	register(g.heldBack, g.threatCount)
	g.note(func(*sightings) {})
	return g
}

// Hold returns why a controller is held back, or the zero Hold.
func (g *Guard) Hold(controller string) Hold {
	hold, _, _ := g.state(controller)
	return hold
}

// SawChange looks for stock's hand in a change to a cached object. Either state may be nil.
func (g *Guard) SawChange(old, next object.Object) {
	if next == nil {
		return
	}
	kind, what := writeIn(old, next)
	for _, controller := range g.controllers {
		// Where the pod tells, its word stands: stock's last writes must not delay an orderly takeover.
		if kind != "" && controller.Owns == kind && g.Hold(controller.Name).sign != signPod {
			g.note(func(s *sightings) { s.writes[controller.Name] = write{what: what, at: time.Now()} })
		}
	}
}

// Supervise calls work for each stretch in which the controller is free, until ctx ends.
// since and the result are those of manager.Controller.Work.
func (g *Guard) Supervise(ctx context.Context, controller string, since time.Time, work func(context.Context, time.Time) bool) (unsure bool) {
	for g.await(ctx, controller, false) {
		if _, freedAt, _ := g.state(controller); freedAt.After(since) {
			since = freedAt
		}
		term, yield := context.WithCancel(ctx)
		go func() {
			g.await(term, controller, true)
			yield()
		}()
		unsure = work(term, since)
		yield()
		since = time.Now() // Our own last writes are forgotten with the term.
	}
	return unsure
}

// await waits until the controller is held back, or free. It reports false if ctx ends first.
func (g *Guard) await(ctx context.Context, controller string, held bool) bool {
	for ctx.Err() == nil {
		hold, _, changed := g.state(controller)
		if held == (hold != Hold{}) {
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

// note takes in a sighting, and judges anew.
func (g *Guard) note(sighting func(*sightings)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	sighting(&g.seen)
	now := time.Now()
	for _, controller := range g.controllers {
		g.setHold(controller.Name, g.seen.hold(controller, now), now)
	}
	threats := g.seen.threats(g.controllers, now)
	if len(threats) > 0 && !slices.Equal(threats, g.threats) {
		g.logger.Info("Warning: an idle kube-controller-manager still has our controllers enabled; we will yield if it takes its lease", "pods", threats)
	}
	g.threats = threats
	g.threatCount.Set(float64(len(threats)))

	if g.timer != nil {
		g.timer.Stop()
	}
	if next := g.seen.nextChange(now); !next.IsZero() {
		g.timer = time.AfterFunc(next.Sub(now), func() { g.note(func(*sightings) {}) })
	}
}

func (g *Guard) setHold(controller string, hold Hold, now time.Time) {
	for _, label := range []sign{signPod, signWrite} {
		value := 0.0
		if label == hold.sign {
			value = 1
		}
		g.heldBack.WithLabelValues(controller, string(label)).Set(value)
	}
	before := g.holds[controller]
	g.holds[controller] = hold
	switch {
	case hold == before, hold.sign == signWrite && before.sign == signWrite: // Each write is a new cause, and would flood the log.
		return
	case hold.sign == "":
		g.freedAt[controller] = now
		g.logger.Info("No longer holding back", "controller", controller)
	default:
		g.logger.Info("Holding back", "controller", controller, "cause", hold.Cause)
	}
	close(g.changed)
	g.changed = make(chan struct{})
}
