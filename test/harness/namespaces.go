package harness

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

// This file runs the shared scenarios with opt-in namespaces (MANAGER=opt-in), and sets private ones up for that.

func underOptIn() bool { return os.Getenv("MANAGER") == "opt-in" }

// startOptIn starts stock and, beside it, our binary as the shipped manifest runs it.
func (c *cluster) startOptIn(ours, stock controlplane.Binary) error {
	ctx := context.Background()
	flags, err := c.InstallOptIn(ctx)
	if err != nil {
		return err
	}
	// The scenarios count on there being no garbage collector, and themselves or the simulated nodes play the part of the others.
	stock.Flags = c.WholeStockFlags("garbagecollector", "taint-eviction-controller", "pvc-protection", "persistentvolume-binder")
	if c.stockBeside, err = c.startManager(stock, FastAutoscalers); err != nil {
		return err
	}
	if c.sharedManager, err = c.startManager(ours, flags...); err != nil {
		return err
	}
	return c.optIn(ctx, ownNamespace)
}

// optIn labels a namespace, and waits until the shared manager runs it. A scenario's timers must not include that wait.
func (c *cluster) optIn(ctx context.Context, namespace string) error {
	if err := c.SetOptedIn(ctx, namespace, true); err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, longestPoll, patience, true, func(context.Context) (bool, error) {
		return timesStarted(c.sharedManager, namespace) > 0, c.sharedManager.Err()
	})
}

func timesStarted(manager *controlplane.Manager, namespace string) int {
	return strings.Count(manager.Log(), fmt.Sprintf(`"Running namespace" namespace=%q`, namespace))
}

// checkStockKeptOut fails the scenario if one of stock's four controllers has stored anything in its namespace.
func (s *Scenario) checkStockKeptOut() {
	all, err := s.cluster.Requests()
	s.Must(err)
	for _, r := range all[s.firstRequest:] {
		// The delete of a pod that is terminating already changes nothing, and the server answers it without asking the policy.
		stored := r.IsWrite() && r.Code < http.StatusMultipleChoices && (r.Verb != "delete" || r.Resource != "pods")
		if stored && r.Namespace == s.Namespace && r.ByKeptOutController() {
			s.t.Fatalf("stock was not kept out: %s", r)
		}
	}
}

// OptIn is a private scenario with the shipped manifest for opt-in namespaces. Its namespace has no label yet, and no manager runs.
type OptIn struct {
	*Private
	flags []string
}

// NewOptIn starts a cluster for this scenario alone, since a later one must not find the policies or what stock leaves behind.
func NewOptIn(t *testing.T) *OptIn {
	t.Helper()
	o := &OptIn{Private: NewPrivateWith(t, map[string]string{"enable-admission-plugins": "OwnerReferencesPermissionEnforcement"})}
	o.Install()
	return o
}

// Install applies the manifest, as NewOptIn has done once.
func (o *OptIn) Install() {
	o.t.Helper()
	var err error
	o.flags, err = o.ControlPlane.InstallOptIn(o.Context())
	o.Must(err)
}

// StartWholeStock starts kube-controller-manager with all its default controllers.
func (o *OptIn) StartWholeStock(flags ...string) *controlplane.Manager {
	o.t.Helper()
	return o.StartStock(append(o.ControlPlane.WholeStockFlags(), flags...)...)
}

// StartOptIn starts our binary as the manifest's pod, with a port.
func (o *OptIn) StartOptIn(flags ...string) *Served {
	o.t.Helper()
	return o.StartServed(slices.Concat(o.flags, flags)...)
}

// SetOptedIn sets or removes the label of the scenario's namespace.
func (o *OptIn) SetOptedIn(optedIn bool) {
	o.t.Helper()
	o.Must(o.ControlPlane.SetOptedIn(o.Context(), o.Namespace, optedIn))
}

// GiveTo labels the scenario's namespace, and the one that Settle uses, and waits until manager runs both.
func (o *OptIn) GiveTo(manager *Served) {
	o.t.Helper()
	before := timesStarted(manager.Manager, o.Namespace)
	o.SetOptedIn(true)
	o.Must(o.ControlPlane.SetOptedIn(o.Context(), ownNamespace, true))
	o.Eventually("the manager to run the namespace", func() bool {
		o.Must(manager.Err())
		return timesStarted(manager.Manager, o.Namespace) > before && timesStarted(manager.Manager, ownNamespace) > 0
	})
}
