package simulation

import (
	"math"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/driver"
)

// versions says how far each cache is.
type versions map[object.Kind]int

func (m *manager) seen() versions {
	seen := make(versions, len(m.Feeds))
	for _, f := range m.Feeds {
		seen[f.Kind()] = f.At
	}
	return seen
}

func (m *manager) deliverSome() {
	for _, f := range m.Feeds {
		if f.Behind() && m.chance(0.6) && (f.Kind() != m.laggard || m.chance(0.3)) {
			f.Deliver(pick(m.world, 1, 3, math.MaxInt))
			m.noteDetail("the %s cache is at %d", f.Kind(), f.At)
		}
	}
}

func (m *manager) endWatch(f *driver.Feed) {
	if m.chance(0.3) {
		f.Resume()
	} else {
		m.breakWatch(f)
	}
}

func (m *manager) breakWatch(f *driver.Feed) {
	m.note("the %s watch breaks", f.Kind())
	f.Break()
}
