package stock

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Pauser keeps a controller out of single namespaces, as manager.Controller does.
type Pauser interface {
	// Pause does not block.
	Pause(namespace string)
	// Resume blocks while the caches catch up. If Pause is called meanwhile, the namespace stays paused.
	Resume(ctx context.Context, namespace string)
	// ResumeAll does not block, and is called only while the controller is not at work.
	ResumeAll()
}

// keepPaused pauses the namespaces that are held back now, and then follows them in the background until ctx ends.
func (g *Guard) keepPaused(ctx context.Context, controller string, pauser Pauser) {
	pauser.ResumeAll() // An earlier call may have ended during a pause.
	p := &pauses{pauser: pauser}
	update := func() <-chan struct{} {
		g.mu.Lock()
		namespaces, changed := g.namespaces[controller], g.changed
		g.mu.Unlock()
		p.set(ctx, sets.New(namespaces...))
		return changed
	}
	changed := update()
	go func() {
		for {
			select {
			case <-changed:
				changed = update()
			case <-ctx.Done():
				return
			}
		}
	}()
}

// pauses remembers which namespaces a Pauser has been told to pause.
type pauses struct {
	pauser Pauser

	mu     sync.Mutex
	paused sets.Set[string]
}

func (p *pauses) set(ctx context.Context, namespaces sets.Set[string]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for namespace := range namespaces.Difference(p.paused) {
		p.pauser.Pause(namespace)
	}
	for namespace := range p.paused.Difference(namespaces) {
		go p.resume(ctx, namespace)
	}
	p.paused = namespaces
}

func (p *pauses) resume(ctx context.Context, namespace string) {
	p.pauser.Resume(ctx, namespace)
	p.mu.Lock()
	defer p.mu.Unlock()
	// A Pause may have come before this goroutine got to run.
	if p.paused.Has(namespace) {
		p.pauser.Pause(namespace)
	}
}
