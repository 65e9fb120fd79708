package stock

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/plan"
)

const (
	// StandDown is how long a controller holds back after a write by stock's controller of that name.
	StandDown = 2 * time.Minute
	// A restarted stock waits out its own old lease, so one missed term does not mean that stock is gone.
	termsUntilDead = 3
)

// sightings is all that has been seen of stock. It is pure: times are ours, and passed in.
type sightings struct {
	instances map[string]instance
	// vanished is the lease holder's instance, if its pod was deleted. The kubelet makes
	// a deleted mirror pod again, and the process runs on all the while.
	vanished *instance

	holder  string
	term    time.Duration
	renewed time.Time
	// unchangedAt is when the server last confirmed that the lease has not been renewed. Mere silence may be our own blindness.
	unchangedAt  time.Time
	leaseVersion string

	// writes holds the latest write of each controller, by its name.
	writes map[string]write
}

type write struct {
	what string
	at   time.Time
}

// sign is what gave stock away. Its values are labels of a metric.
type sign string

const (
	signPod   sign = "pod"
	signWrite sign = "write"
)

// Hold says why one of our controllers must not run.
type Hold struct {
	sign  sign
	Cause string
}

func (s *sightings) sawPod(i instance) {
	s.instances[i.pod] = i
	if s.vanished != nil && s.vanished.node == i.node {
		s.vanished = nil
	}
}

func (s *sightings) lostPod(name string) {
	if i, found := s.instances[name]; found && len(onHost([]instance{i}, s.holder)) > 0 {
		s.vanished = &i
	}
	delete(s.instances, name)
}

func (s *sightings) sawLease(holder string, term time.Duration, now time.Time) {
	if holder != s.holder {
		s.vanished = nil
	}
	s.holder, s.term, s.renewed = holder, term, now
}

// split tells the instances that may be acting now from those that may act later.
func (s *sightings) split(now time.Time) (active, idle []instance) {
	all := slices.SortedFunc(maps.Values(s.instances), func(a, b instance) int { return cmp.Compare(a.pod, b.pod) })
	if s.vanished != nil && now.Before(s.renewed.Add(s.term)) {
		all = append(all, *s.vanished)
	}
	leaders := onHost(all, s.holder)
	switch {
	case s.holder != "" && !s.unchangedAt.Before(s.renewed.Add(termsUntilDead*s.term)):
		leaders = nil
	case len(leaders) == 0:
		leaders = all
	}
	for _, i := range all {
		if !i.elected || slices.ContainsFunc(leaders, func(leader instance) bool { return leader.pod == i.pod }) {
			active = append(active, i)
		} else {
			idle = append(idle, i)
		}
	}
	return active, idle
}

// onHost returns the instances on the host that a lease holder, <hostname>_<uuid>, names.
func onHost(instances []instance, holder string) []instance {
	host := holder[:max(0, strings.LastIndex(holder, "_"))]
	short := func(name string) string { return strings.Split(name, ".")[0] }
	whole := func(name string) string { return name }
	// One of the two names is often qualified with a domain.
	for _, form := range []func(string) string{whole, short} {
		found := slices.DeleteFunc(slices.Clone(instances), func(i instance) bool { return host == "" || !strings.EqualFold(form(i.node), form(host)) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// hold returns why controller must not run, or the zero Hold.
func (s *sightings) hold(controller manager.Definition, now time.Time) Hold {
	active, _ := s.split(now)
	for _, i := range active {
		if controller.EnabledBy(i.controllers) {
			return Hold{sign: signPod, Cause: fmt.Sprintf("kube-controller-manager runs it, by the flags of pod %s", i.pod)}
		}
	}
	if w, seen := s.writes[controller.Name]; seen && now.Before(w.at.Add(StandDown)) {
		return Hold{sign: signWrite, Cause: fmt.Sprintf("kube-controller-manager %s; standing down until %s after its last write", w.what, StandDown)}
	}
	return Hold{}
}

// threats names the idle instances that would run one of controllers if they took stock's lease.
func (s *sightings) threats(controllers []manager.Definition, now time.Time) (pods []string) {
	_, idle := s.split(now)
	for _, i := range idle {
		if slices.ContainsFunc(controllers, func(c manager.Definition) bool { return c.EnabledBy(i.controllers) }) {
			pods = append(pods, i.pod)
		}
	}
	return pods
}

// nextChange is when a verdict may change with nothing new seen, or zero.
func (s *sightings) nextChange(now time.Time) (next time.Time) {
	times := []time.Time{s.renewed.Add(s.term)}
	for _, w := range s.writes {
		times = append(times, w.at.Add(StandDown))
	}
	for _, t := range times {
		if t.After(now) {
			next = plan.Earliest(next, t)
		}
	}
	return next
}

// writeIn returns the kind whose stock controller made a change, and what it did. old is nil for a creation.
func writeIn(old, next object.Object) (kind object.Kind, what string) {
	describe := func(verb string) string {
		return fmt.Sprintf("%s %s %s", verb, object.KindOf(next), object.KeyOf(next))
	}
	if old == nil {
		if meta := object.MetaOf(next); meta.ByStock && meta.Owner.Is(meta.Owner.Kind) {
			return meta.Owner.Kind, describe("created")
		}
		return "", ""
	}
	before, whole := old.(object.API)
	if whole && object.StockStatusTime(next.(object.API)).After(object.StockStatusTime(before)) {
		return object.KindOf(next), describe("wrote the status of")
	}
	return "", ""
}
