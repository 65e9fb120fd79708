package stock

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

const (
	// StandDown is how long a controller holds back in a namespace after a write there by stock's controller of that name.
	StandDown = 2 * time.Minute
	// A restarted stock waits out its own old lease, so one lease duration without a renewal does not mean that stock is gone.
	leaseDurationsUntilDead = 3
)

// sightings is all that has been seen of stock. It is pure: callers pass in the time, by our own clock.
type sightings struct {
	instances map[string]instance
	// podsListed is true once instances is complete.
	podsListed bool
	// vanished is the lease holder's instance, if its pod was deleted. The kubelet makes
	// a deleted mirror pod again, and the process keeps running meanwhile.
	vanished *instance

	holder        string
	leaseDuration time.Duration
	renewed       time.Time
	// confirmedUnrenewedAt is when the server last confirmed that the lease has not been renewed. A lack of events proves nothing, as our watch may be broken.
	confirmedUnrenewedAt time.Time
	leaseVersion         string
	// renewTime comes from the lease, and so from another machine's clock. abandoned is true if that time was long past
	// when we saw it, and we have not seen it advance.
	renewTime time.Time
	abandoned bool

	// writes holds stock's latest write, by controller name and then by namespace.
	writes map[string]map[string]write

	// imposed is the last argument of Guard.Impose.
	imposed Hold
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
	longPast := !renewTime.IsZero() && now.Sub(renewTime) > leaseDurationsUntilDead*s.leaseDuration
	s.renewTime, s.abandoned = renewTime, longPast && !moved
}

func (s *sightings) holderIsDead() bool {
	return s.holder != "" && !s.confirmedUnrenewedAt.Before(s.renewed.Add(leaseDurationsUntilDead*s.leaseDuration))
}

func (s *sightings) leaseIsLive() bool { return s.holder != "" && !s.abandoned && !s.holderIsDead() }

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
		if !i.usesLease || slices.ContainsFunc(leaders, func(leader instance) bool { return leader.pod == i.pod }) {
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

// sawWrite reports whether the write is the controller's only recent one in the namespace.
func (s *sightings) sawWrite(controller string, w write) (first bool) {
	if s.writes[controller] == nil {
		s.writes[controller] = map[string]write{}
	}
	_, known := s.writes[controller][w.key.Namespace]
	s.writes[controller][w.key.Namespace] = w
	return !known
}

// isStock reports whether a field manager has stock's name, or holds a controller back in that namespace since a clash.
func (s *sightings) isStock(manager, namespace string) bool {
	for _, writes := range s.writes {
		if writes[namespace].manager == manager {
			return true
		}
	}
	return manager == object.StockManager
}

func (s *sightings) forgetOldWrites(now time.Time) {
	for _, writes := range s.writes {
		maps.DeleteFunc(writes, func(_ string, w write) bool { return !now.Before(w.at.Add(StandDown)) })
	}
}

// nextChange returns when a hold may change through the passing of time alone, or zero.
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
