package stock

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

const (
	// StandDown is how long a controller holds back in a namespace after a write there by stock's controller of that name.
	StandDown = 2 * time.Minute
	// A restarted stock waits out its own old lease, so one lease duration without a renewal does not mean that stock is gone.
	leaseDurationsUntilDead = 3
)

// sightings is all that has been seen of stock. It is pure: times are ours, and passed in.
type sightings struct {
	instances map[string]instance
	// vanished is the lease holder's instance, if its pod was deleted. The kubelet makes
	// a deleted mirror pod again, and the process runs on all the while.
	vanished *instance

	holder        string
	leaseDuration time.Duration
	renewed       time.Time
	// unchangedAt is when the server last confirmed that the lease has not been renewed. A lack of events proves nothing, as our watch may be broken.
	unchangedAt  time.Time
	leaseVersion string
	// renewTime is by the holder's clock. abandoned is true if it was long past when we saw it, and we have not seen it move.
	renewTime time.Time
	abandoned bool

	// writes holds the latest write of each controller in each namespace, by their names.
	writes map[string]map[string]write
}

// sign is how we noticed that stock runs a controller. Its values are labels of a metric.
type sign string

const (
	signPod   sign = "pod"
	signWrite sign = "write"
)

// Hold says why one of our controllers must not run, in some namespaces or in all.
type Hold struct {
	sign       sign
	everywhere bool
	Cause      string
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

func (s *sightings) sawLease(holder string, leaseDuration time.Duration, now time.Time) {
	if holder != s.holder {
		s.vanished = nil
	}
	s.holder, s.leaseDuration, s.renewed = holder, leaseDuration, now
}

func (s *sightings) sawRenewTime(renewTime, now time.Time) {
	moved := !s.renewTime.IsZero() && renewTime.After(s.renewTime)
	s.renewTime, s.abandoned = renewTime, !moved && !renewTime.IsZero() && now.Sub(renewTime) > s.leaseDuration
}

func (s *sightings) holderIsDead() bool {
	return s.holder != "" && !s.unchangedAt.Before(s.renewed.Add(leaseDurationsUntilDead*s.leaseDuration))
}

func (s *sightings) leaseIsLive() bool { return s.holder != "" && !s.abandoned && !s.holderIsDead() }

// runsUnseen reports whether stock is at work without a pod that would show its flags, as when it is a plain process.
func (s *sightings) runsUnseen(now time.Time) bool {
	active, idle := s.split(now)
	return len(active)+len(idle) == 0 && s.leaseIsLive()
}

// split tells the instances that may be acting now from those that may act later.
func (s *sightings) split(now time.Time) (active, idle []instance) {
	all := slices.SortedFunc(maps.Values(s.instances), func(a, b instance) int { return cmp.Compare(a.pod, b.pod) })
	if s.vanished != nil && now.Before(s.renewed.Add(s.leaseDuration)) {
		all = append(all, *s.vanished)
	}
	leaders := onHost(all, s.holder)
	switch {
	case s.holderIsDead():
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
func (s *sightings) hold(controller catalog.Definition, now time.Time) Hold {
	active, _ := s.split(now)
	for _, i := range active {
		if !i.mayRun(controller) {
			continue
		}
		cause := "kube-controller-manager runs it, by the flags of pod " + i.pod
		if i.variable != "" {
			cause = fmt.Sprintf("kube-controller-manager may run it: the flags of pod %s are unknown, as they depend on %s", i.pod, i.variable)
		}
		return Hold{sign: signPod, everywhere: true, Cause: cause}
	}
	namespaces := s.writtenIn(controller, now)
	if len(namespaces) == 0 {
		return Hold{}
	}
	// Any client can give itself stock's name, so a write reaches beyond its namespace only if stock's lease is live and we cannot see its pods.
	everywhere := s.runsUnseen(now)
	where := "all namespaces"
	if !everywhere {
		where = inShort(namespaces)
	}
	return Hold{sign: signWrite, everywhere: everywhere, Cause: fmt.Sprintf("kube-controller-manager %s; standing down in %s until %s after its last write",
		s.writes[controller.Name][namespaces[0]].what, where, StandDown)}
}

func inShort(namespaces []string) string {
	const mostNamed = 5
	switch {
	case len(namespaces) == 1:
		return "namespace " + namespaces[0]
	case len(namespaces) > mostNamed:
		return fmt.Sprintf("namespaces %s and %d more", strings.Join(namespaces[:mostNamed], ", "), len(namespaces)-mostNamed)
	}
	return "namespaces " + strings.Join(namespaces, ", ")
}

// shownOff reports whether stock's pods show that it does not run controller.
func (s *sightings) shownOff(controller catalog.Definition, now time.Time) bool {
	witnesses, idle := s.split(now)
	if len(witnesses) == 0 {
		witnesses = idle
	}
	return len(witnesses) > 0 && !slices.ContainsFunc(witnesses, func(i instance) bool { return i.mayRun(controller) })
}

// writtenIn returns, in order, the namespaces in which a write holds controller back.
func (s *sightings) writtenIn(controller catalog.Definition, now time.Time) []string {
	if s.shownOff(controller, now) {
		return nil
	}
	return slices.Sorted(maps.Keys(s.writes[controller.Name]))
}

// sawWrite reports whether the write is the controller's only recent one in the namespace.
func (s *sightings) sawWrite(controller, namespace string, w write) (first bool) {
	if s.writes[controller] == nil {
		s.writes[controller] = map[string]write{}
	}
	_, known := s.writes[controller][namespace]
	s.writes[controller][namespace] = w
	return !known
}

func (s *sightings) forgetOldWrites(now time.Time) {
	for _, writes := range s.writes {
		maps.DeleteFunc(writes, func(_ string, w write) bool { return !now.Before(w.at.Add(StandDown)) })
	}
}

// threats names the idle instances that would run one of controllers if they took stock's lease.
func (s *sightings) threats(controllers []catalog.Definition, now time.Time) (pods []string) {
	_, idle := s.split(now)
	for _, i := range idle {
		if slices.ContainsFunc(controllers, i.mayRun) {
			pods = append(pods, i.pod)
		}
	}
	return pods
}

// nextChange is when a verdict may change with nothing new seen, or zero.
func (s *sightings) nextChange(now time.Time) (next time.Time) {
	times := []time.Time{s.renewed.Add(s.leaseDuration)}
	for _, writes := range s.writes {
		for _, w := range writes {
			times = append(times, w.at.Add(StandDown))
		}
	}
	for _, t := range times {
		if t.After(now) {
			next = plan.Earliest(next, t)
		}
	}
	return next
}
