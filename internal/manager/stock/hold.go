package stock

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Sign is how we noticed that stock may run a controller. Its values are labels of a metric.
type Sign string

// The signs, from the strongest.
const (
	SignPod   Sign = "pod"
	SignLease Sign = "lease"
	SignWrite Sign = "write"
)

// The signs that are not stock's own. Package namespaces imposes them.
const (
	// SignPolicy is that the policies for opt-in namespaces are not in force.
	SignPolicy Sign = "policy"
	// SignStaticPod and SignOptIn are that our other kind of installation holds its lease.
	SignStaticPod Sign = "static-pod"
	SignOptIn     Sign = "opt-in"
)

// Hold says why one of our controllers must not run. A hold with SignWrite covers only some namespaces, and the others cover all.
type Hold struct {
	Sign Sign
	// Cause names pods, hosts and namespaces.
	Cause string
}

func (h Hold) everywhere() bool { return h.Sign != "" && h.Sign != SignWrite }

// Summary is the cause without the names of pods, hosts or namespaces, for readers who are not allowed to see those.
func (h Hold) Summary() string {
	switch h.Sign {
	case SignPod:
		return "because of the flags of kube-controller-manager"
	case SignLease:
		return "the lease of kube-controller-manager is live, and no pod shows its flags"
	case SignWrite:
		return "kube-controller-manager does this work in some namespaces"
	case SignPolicy:
		return "the admission policies for opt-in namespaces are not seen to be in force"
	case SignStaticPod:
		return "a manager for the whole cluster may be running"
	case SignOptIn:
		return "a manager of opt-in namespaces is running"
	default:
		return ""
	}
}

// hold alone decides whether stock runs a controller, for the guard and for explain. It returns the zero Hold if nothing says so.
func (s *sightings) hold(controller catalog.Definition, now time.Time) Hold {
	if s.imposed != (Hold{}) && controller.InOptInNamespaces {
		return s.imposed
	}
	active, idle := s.split(now)
	for _, i := range active {
		switch {
		case i.variable != "":
			return Hold{SignPod, fmt.Sprintf("kube-controller-manager may run it: the flags of pod %s are unknown, as they depend on %s", i.pod, i.variable)}
		case i.mayRun(controller):
			return Hold{SignPod, "kube-controller-manager runs it, by the flags of pod " + i.pod}
		}
	}
	if s.podsListed && len(active)+len(idle) == 0 && s.leaseIsLive() {
		return Hold{SignLease, fmt.Sprintf("kube-controller-manager may run it: %s holds its lease, and no pod shows its flags. "+
			"Once you have turned our controllers off there, set --stock-guard=false", s.holder)}
	}
	// Any client can give itself stock's name, so a write never reaches beyond its namespace.
	if namespaces := s.writtenIn(controller, now); len(namespaces) > 0 {
		return Hold{SignWrite, fmt.Sprintf("%s; standing down in %s until %s after its last write",
			s.writes[controller.Name][namespaces[0]], describeNamespaces(namespaces), StandDown)}
	}
	return Hold{}
}

func describeNamespaces(namespaces []string) string {
	const mostNamed = 5
	switch {
	case len(namespaces) == 1:
		return "namespace " + namespaces[0]
	case len(namespaces) > mostNamed:
		return fmt.Sprintf("namespaces %s and %d more", strings.Join(namespaces[:mostNamed], ", "), len(namespaces)-mostNamed)
	}
	return "namespaces " + strings.Join(namespaces, ", ")
}

// witnesses are the instances whose flags tell how stock is set up: the active ones or, if there is none, all.
func (s *sightings) witnesses(now time.Time) []instance {
	active, idle := s.split(now)
	if len(active) == 0 {
		return idle
	}
	return active
}

// shownOff reports whether stock's pods show that it does not run controller.
func (s *sightings) shownOff(controller catalog.Definition, now time.Time) bool {
	witnesses := s.witnesses(now)
	return len(witnesses) > 0 && !slices.ContainsFunc(witnesses, func(i instance) bool { return i.mayRun(controller) })
}

// writtenIn returns, in order, the namespaces in which a write holds controller back.
func (s *sightings) writtenIn(controller catalog.Definition, now time.Time) []string {
	if s.shownOff(controller, now) {
		return nil
	}
	return slices.Sorted(maps.Keys(s.writes[controller.Name]))
}

// enabledStandbys names the idle instances that would run one of controllers if they took stock's lease.
func (s *sightings) enabledStandbys(controllers []catalog.Definition, now time.Time) (pods []string) {
	_, idle := s.split(now)
	for _, i := range idle {
		if slices.ContainsFunc(controllers, i.mayRun) {
			pods = append(pods, i.pod)
		}
	}
	return pods
}
