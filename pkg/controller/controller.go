// Package controller runs the workload controllers inside your own process.
//
// For tests, package testcluster adds simulated nodes and is simpler to use.
package controller

import (
	"context"
	"errors"

	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Options choose what Run runs. The zero value runs every workload controller.
type Options struct {
	// Controllers is read as kube-controller-manager reads --controllers: names or aliases such as
	// "deployment" turn a controller on, "-job" turns one off, and "*" stands for the rest. Empty means "*".
	// The housekeeping controllers (garbagecollector, namespace, serviceaccount, pvc-protection) run only if named,
	// and so do endpointslice, endpoint, ephemeral-volume, horizontalpodautoscaling, disruption and podgc.
	Controllers []string
	// Workers is how many objects each controller works on at once. Zero means kube-controller-manager's defaults.
	Workers int
}

// Run runs the controllers until ctx ends, and returns once they have stopped. It fails only on bad arguments:
// an unreachable server is retried. It logs to the logr.Logger in ctx, or else to klog.
//
// Run holds no lease, so nothing else may be running the same controllers against that server.
// The QPS and Burst of config apply to each controller separately, and default to 100 and 150.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	if config == nil {
		return errors.New("the rest.Config is nil")
	}
	definitions, err := catalog.Select(options.Controllers)
	if err != nil {
		return err
	}
	workers := map[string]int{}
	if options.Workers != 0 {
		for _, definition := range definitions {
			workers[definition.Name] = options.Workers
		}
	}
	m, err := manager.New(manager.Options{Config: config, Controllers: definitions, Workers: workers})
	if err != nil {
		return err
	}
	m.Run(ctx)
	return nil
}
