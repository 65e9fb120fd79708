package harness

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

// Private is a scenario with a cluster to itself. No manager runs until it starts
// one, and those it starts are killed at its end. The cluster may be handed to a
// later scenario, so undo changes outside the namespace with t.Cleanup.
type Private struct {
	*Scenario

	// ControlPlane can restart the API server, and has the kubeconfigs.
	ControlPlane *controlplane.ControlPlane
}

// NewPrivate makes the test parallel and gives it a cluster from a small pool.
func NewPrivate(t *testing.T) *Private {
	t.Helper()
	return NewPrivateWith(t, nil)
}

// NewPrivateWith is NewPrivate with API server flags, such as "feature-gates".
// Such a cluster is started for this scenario alone, which takes seconds of CPU.
func NewPrivateWith(t *testing.T, apiServerFlags map[string]string) *Private {
	t.Helper()
	t.Parallel()
	pooled := <-suite.privateSlots
	c, hasOwnFlags := pooled, len(apiServerFlags) > 0
	t.Cleanup(func() {
		// A failed scenario may have left its cluster in any state.
		if c != nil && (t.Failed() || hasOwnFlags) {
			if err := c.stop(); err != nil {
				t.Error(err)
			}
			c = nil
		}
		if !hasOwnFlags {
			pooled = c
		}
		suite.privateSlots <- pooled
	})
	if c == nil || hasOwnFlags {
		var err error
		if c, err = suite.startCluster(apiServerFlags); err != nil {
			t.Fatal(err)
		}
	}
	s := newScenario(t, c)
	s.private = true
	p := &Private{Scenario: s, ControlPlane: c.ControlPlane}
	t.Cleanup(p.killManagers)
	return p
}

func (p *Private) killManagers() {
	for _, manager := range p.managers {
		manager.Kill()
	}
}

// StartManager starts the manager under test, with flags written as --name=value.
func (p *Private) StartManager(flags ...string) *controlplane.Manager {
	p.t.Helper()
	return p.start(suite.underTest, flags)
}

// StartOurs starts our binary, whichever is under test.
func (p *Private) StartOurs(flags ...string) *controlplane.Manager {
	p.t.Helper()
	return p.start(suite.ours, flags)
}

// StartStock starts kube-controller-manager, whichever is under test.
func (p *Private) StartStock(flags ...string) *controlplane.Manager {
	p.t.Helper()
	return p.start(func() (controlplane.Binary, error) { return suite.binary("stock") }, flags)
}

// StartStockAs is StartStock for a stock that is built into another program, and so has that program's name as its field manager.
func (p *Private) StartStockAs(program string, flags ...string) *controlplane.Manager {
	p.t.Helper()
	binary, err := suite.binary("stock")
	p.Must(err)
	link := filepath.Join(p.t.TempDir(), program)
	p.Must(os.Symlink(binary.Path, link))
	binary.Path = link
	return p.start(func() (controlplane.Binary, error) { return binary, nil }, flags)
}

func (p *Private) start(find func() (controlplane.Binary, error), flags []string) *controlplane.Manager {
	p.t.Helper()
	binary, err := find()
	p.Must(err)
	manager, err := p.cluster.startManager(binary, flags...)
	p.Must(err)
	p.managers = append(p.managers, manager)
	return manager
}
