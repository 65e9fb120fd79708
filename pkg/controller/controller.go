// Package controller runs the workload controllers inside your own process.
//
// For tests, package testcluster adds simulated nodes and is simpler to use.
package controller

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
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
	// NoStockGuard runs a controller even while kube-controller-manager runs it too, as --stock-guard=false does.
	NoStockGuard bool
}

// Run runs the controllers until ctx ends, and returns once they have stopped. It fails only on bad arguments:
// an unreachable server is retried. It logs to the logr.Logger in ctx, or else to klog.
//
// A controller holds back while kube-controller-manager runs it, for which config must be able to list and watch
// the leases and pods in kube-system. Run holds no lease itself, so a server can have only one Run of each controller.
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
	if options.NoStockGuard {
		m.Run(ctx)
		return nil
	}
	return runGuarded(ctx, config, m, definitions)
}

func runGuarded(ctx context.Context, config *rest.Config, m *manager.Manager, definitions []catalog.Definition) error {
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	guard := stock.NewGuard(klog.FromContext(ctx), definitions, nil, func(...metrics.Registerable) {})
	m.Tap(guard.SawChange)
	_ = guard.Watch(ctx, client) // Watch fails only once ctx has ended, and then the calls below return too.
	since := time.Now()
	var running sync.WaitGroup
	running.Go(func() { m.Watch(ctx) })
	for _, controller := range m.Controllers() {
		running.Go(func() { guard.Supervise(ctx, controller.Name, controller, since, controller.Work) })
	}
	running.Wait()
	return nil
}
