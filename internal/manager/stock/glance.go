package stock

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Glance is what one read of stock's pods and lease shows. It lets a command reach the guard's conclusions without a watch.
type Glance struct {
	seen sightings
	now  time.Time
}

// NewGlance returns what the pods and the lease show. Pass the zero Lease if there is none.
func NewGlance(pods []*corev1.Pod, lease coordinationv1.Lease, now time.Time) *Glance {
	g := &Glance{seen: sightings{instances: map[string]instance{}, podsListed: true, confirmedUnrenewedAt: now}, now: now}
	// One read cannot see whether the lease is being renewed, so its own renewal time is trusted.
	holder, duration, renewTime := LeaseTerms(&lease)
	g.seen.sawLease(holder, duration, renewTime)
	for _, pod := range pods {
		g.seen.sawPod(instanceOf(pod))
	}
	return g
}

// Hold returns why the guard holds a controller back everywhere, or the zero Hold.
func (g *Glance) Hold(controller catalog.Definition) Hold { return g.seen.hold(controller, g.now) }

// ShowsOff reports whether stock's pods show that it does not run a controller.
func (g *Glance) ShowsOff(controller catalog.Definition) bool {
	return g.seen.shownOff(controller, g.now)
}

// PodWithoutServiceAccounts names a pod of stock whose controllers all write as one user, or is "".
func (g *Glance) PodWithoutServiceAccounts() string {
	for _, i := range g.seen.witnesses(g.now) {
		if i.lacksServiceAccounts() {
			return i.pod
		}
	}
	return ""
}

// Inheritance returns the flags that a controller takes from stock, beside the given ones.
func (g *Glance) Inheritance(controller catalog.Definition, given catalog.FlagValues) Inheritance {
	inherited, _ := g.seen.inheritance(controller, given, g.now)
	return inherited
}
