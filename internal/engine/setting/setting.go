// Package setting holds what a controller's flags say. That can change while it runs, as it may follow stock's command line.
package setting

import "sync"

// Value is safe for concurrent use.
type Value[T any] struct {
	mu        sync.RWMutex
	value     T
	followers []func(T)
}

// Of returns a Value that begins as value.
func Of[T any](value T) *Value[T] { return &Value[T]{value: value} }

// Get returns the value in force.
func (v *Value[T]) Get() T {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.value
}

// Set puts another value in force, and tells the followers. Calls must not overlap.
func (v *Value[T]) Set(value T) {
	v.mu.Lock()
	v.value = value
	followers := v.followers
	v.mu.Unlock()
	for _, follow := range followers {
		follow(value)
	}
}

// OnChange has follow called after each Set.
func (v *Value[T]) OnChange(follow func(T)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.followers = append(v.followers, follow)
}
