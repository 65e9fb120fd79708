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
	// Pod names the pod of stock that the flags come from.
	Pod    string
	values catalog.FlagValues
	// contradictedBy is a pod with other values that may just as well be the active one.
	contradictedBy string
}

// Words returns the flags as they are typed.
func (i Inheritance) Words() (words []string) {
	for _, name := range slices.Sorted(maps.Keys(i.values)) {
		words = append(words, "--"+name+"="+i.values[name])
	}
	return words
}

// Apply puts the given flags in force, together with the inherited ones. It fails if a value is invalid, as an unexpanded
// variable is, or if two pods that may be active disagree.
func (i Inheritance) Apply(controller catalog.Definition, given catalog.FlagValues) error {
	if i.contradictedBy != "" {
		return fmt.Errorf("the flags of the pods %s and %s differ, and the lease names neither, so give ours those flags", i.Pod, i.contradictedBy)
	}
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
	// If the holder has died, its pod still shows how the cluster was run.
	if lastActive := onHost(witnesses, s.holder); len(lastActive) > 0 && s.holderIsDead() {
		witnesses = lastActive
	}
	if len(witnesses) == 0 {
		return Inheritance{}, false
	}
	inherited := Inheritance{Pod: witnesses[0].pod, values: witnesses[0].flagsOf(controller, given)}
	for _, other := range witnesses[1:] {
		if !maps.Equal(other.flagsOf(controller, given), inherited.values) {
			inherited.contradictedBy = other.pod
		}
	}
	return inherited, true
}

// flagsOf returns the instance's values of those flags of a controller that are not given.
func (i instance) flagsOf(controller catalog.Definition, given catalog.FlagValues) catalog.FlagValues {
	flags := catalog.FlagValues{}
	for _, flag := range controller.Flags.All() {
		_, isGiven := given[flag.Name]
		if found := flagValues(i.words, flag.Name); len(found) > 0 && !isGiven {
			flags[flag.Name] = found[len(found)-1]
		}
	}
	return flags
}

// followedFlags is the Inheritance that the guard last applied, and how that went.
type followedFlags struct {
	Inheritance
	err error
}

// followFlags keeps a controller's flags in step with stock's, and returns why it cannot. While no pod can be seen,
// as when the kubelet replaces its mirror pod, the flags stay as they are. The caller must have locked g.mu.
func (g *Guard) followFlags(controller catalog.Definition, now time.Time) error {
	inherited, known := g.seen.inheritance(controller, g.given, now)
	last := g.followed[controller.Name]
	unchanged := maps.Equal(inherited.values, last.values) && inherited.contradictedBy == last.contradictedBy
	if visible := known && g.seen.podsListed; unchanged || !visible {
		return last.err
	}
	err := inherited.Apply(controller, g.given)
	if g.followed[controller.Name] = (followedFlags{inherited, err}); err == nil {
		g.logger.Info("Taking the flags that we were not given from kube-controller-manager; the rest have their defaults",
			"controller", controller.Name, "pod", inherited.Pod, "flags", inherited.Words())
	}
	return err
}
