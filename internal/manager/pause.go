package manager

import (
	"context"
	"sync"
	"time"
)

// pauses has, for each paused namespace, the number of the latest call of Pause.
type pauses struct {
	mu     sync.Mutex
	calls  int
	latest map[string]int
}

// Pause keeps the controller from starting any further pass in a namespace, in this call of Work and in later ones.
func (c *Controller) Pause(namespace string) {
	c.pauses.mu.Lock()
	defer c.pauses.mu.Unlock()
	if c.pauses.latest == nil {
		c.pauses.latest = map[string]int{}
	}
	c.pauses.calls++
	c.pauses.latest[namespace] = c.pauses.calls
	for _, loop := range c.loops {
		loop.Pause(namespace)
	}
}

// Resume undoes Pause, once the caches show what others wrote meanwhile. It does nothing if ctx ends, or Pause is called again, before that.
func (c *Controller) Resume(ctx context.Context, namespace string) {
	c.pauses.mu.Lock()
	call := c.pauses.latest[namespace]
	c.pauses.mu.Unlock()
	if c.catchUp(ctx, namespace, time.Now()) != nil {
		return
	}
	c.pauses.mu.Lock()
	defer c.pauses.mu.Unlock()
	if c.pauses.latest[namespace] != call {
		return
	}
	delete(c.pauses.latest, namespace)
	for _, loop := range c.loops {
		loop.Resume(namespace)
	}
}

// ResumeAll undoes every Pause at once. Call it only while Work is not running, since it leaves the catching up to Work.
func (c *Controller) ResumeAll() {
	c.pauses.mu.Lock()
	defer c.pauses.mu.Unlock()
	for namespace := range c.pauses.latest {
		for _, loop := range c.loops {
			loop.Resume(namespace)
		}
	}
	clear(c.pauses.latest)
}
