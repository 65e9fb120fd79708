package stock

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Inheritance is the flags that a controller of ours takes from stock's command line, since ours does not give them.
// Our default could delete or scale what stock would have left alone.
type Inheritance struct {
	// Pod is where they are from.
	Pod    string
	values catalog.FlagValues
}

// Words returns the flags as they are typed.
func (i Inheritance) Words() (words []string) {
	for _, name := range slices.Sorted(maps.Keys(i.values)) {
		words = append(words, "--"+name+"="+i.values[name])
	}
	return words
}

// Apply puts the given flags in force, and these beside them. It fails for a value that is bad, or is a variable.
func (i Inheritance) Apply(controller catalog.Definition, given catalog.FlagValues) error {
	all := catalog.FlagValues{}
	maps.Copy(all, i.values)
	maps.Copy(all, given)
	if err := controller.Flags.Apply(all); err != nil {
		return fmt.Errorf("a flag of pod %s cannot be taken over, so give ours that flag: %w", i.Pod, err)
	}
	return nil
}

// inheritance reports false while no pod of stock can be seen.
func (s *sightings) inheritance(controller catalog.Definition, given catalog.FlagValues, now time.Time) (_ Inheritance, known bool) {
	witnesses := s.witnesses(now)
	if len(witnesses) == 0 {
		return Inheritance{}, false
	}
	inherited := Inheritance{Pod: witnesses[0].pod, values: catalog.FlagValues{}}
	for _, flag := range controller.Flags.All() {
		_, isGiven := given[flag.Name]
		if found := values(witnesses[0].words, flag.Name); len(found) > 0 && !isGiven {
			inherited.values[flag.Name] = found[len(found)-1]
		}
	}
	return inherited, true
}

// followedFlags is what the guard last made of an Inheritance.
type followedFlags struct {
	values catalog.FlagValues
	err    error
}

// followFlags keeps a controller's flags in step with stock's, and returns why it cannot. While no pod can be seen,
// as when the kubelet replaces its mirror pod, they stay as they are. The caller must have locked g.mu.
func (g *Guard) followFlags(controller catalog.Definition, now time.Time) error {
	inherited, known := g.seen.inheritance(controller, g.given, now)
	if known && g.seen.podsListed && !maps.Equal(inherited.values, g.followed[controller.Name].values) {
		err := inherited.Apply(controller, g.given)
		g.followed[controller.Name] = followedFlags{values: inherited.values, err: err}
		if err == nil {
			g.logger.Info("Taking the flags that we were not given from kube-controller-manager; the rest have their defaults",
				"controller", controller.Name, "pod", inherited.Pod, "flags", inherited.Words())
		}
	}
	return g.followed[controller.Name].err
}
