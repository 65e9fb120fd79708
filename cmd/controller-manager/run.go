package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/transport"
	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"
	controllermetrics "k8s.io/component-base/metrics/prometheus/controllers"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/election"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/floodgate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/namespaces"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/serving"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/version"
)

// process is the running manager. election and guard are nil when their flags turn them off.
type process struct {
	host     string
	client   kubernetes.Interface
	manager  *manager.Manager
	election *election.Election
	guard    *stock.Guard
	server   *serving.Server
	leading  atomic.Bool
	// optIn is nil without --opt-in-namespaces.
	optIn *optIn
}

func run(ctx context.Context, o *options, flags *pflag.FlagSet) error {
	if err := errors.Join(o.applyOptIn(flags), o.validate(), o.applyLogging()); err != nil {
		return err
	}
	controllers, ignoredControllers, err := o.chooseControllers(flags)
	if err != nil {
		return err
	}
	ctx = klog.NewContext(ctx, floodgate.Around(excerpt.Logger(klog.Background())))
	tuneCollector(o.optInNamespaces)
	p, err := newProcess(o, controllers, catalog.GivenIn(flags))
	if err != nil {
		return err
	}
	klog.InfoS("Starting "+object.OurManager, "version", version.String())
	if ignored := ignoredFlags(flags, controllers); len(ignored)+len(ignoredControllers) > 0 {
		klog.InfoS("Ignoring settings for parts of kube-controller-manager that we do not run", "flags", ignored, "controllers", ignoredControllers)
	}
	if err := whileAuthenticated(ctx, func(ctx context.Context) error { return askVersion(ctx, p.client) }, p.run); ctx.Err() == nil {
		return err
	}
	return nil
}

// chooseControllers returns the controllers that --controllers turns on, set up by their flags, and the entries that it ignores.
func (o *options) chooseControllers(flags *pflag.FlagSet) (controllers []catalog.Definition, ignored []string, err error) {
	if controllers, ignored, err = stock.SelectControllers(o.controllers); err != nil {
		return nil, nil, fmt.Errorf("--controllers: %w", err)
	}
	if len(controllers) == 0 {
		return nil, nil, fmt.Errorf("--controllers=%s leaves none of our controllers on", strings.Join(o.controllers, ","))
	}
	return controllers, ignored, o.configureOptional(controllers, catalog.GivenIn(flags))
}

// newProcess finds every mistake in the flags without contacting the server.
func newProcess(o *options, controllers []catalog.Definition, given catalog.FlagValues) (*process, error) {
	config, err := o.restConfig()
	if err != nil {
		return nil, err
	}
	p := &process{host: config.Host}
	if p.client, err = kubernetes.NewForConfig(config); err != nil {
		return nil, fmt.Errorf("kubeconfig %s: %w", o.kubeconfigSource(), err)
	}
	var fence transport.WrapperFunc
	if o.election.LeaderElect {
		if p.election, err = election.New(config, o.election); err != nil {
			return nil, fmt.Errorf("--leader-elect-*: %w", err)
		}
		fence = p.election.Fence
	}
	// Applying no options would log an error about an empty manifest.
	if !reflect.DeepEqual(o.metrics, metrics.NewOptions()) {
		o.metrics.Apply()
	}
	controllermetrics.Register()
	workers := map[string]int{}
	for name, count := range o.workers {
		workers[name] = int(*count)
	}
	p.manager, err = manager.New(manager.Options{
		Config: config, ConfigFor: o.writerConfig(config, p.client, fence),
		Controllers: controllers, Workers: workers, Register: legacyregistry.MustRegister, OnlyWatchedNamespaces: o.optInNamespaces,
	})
	if err != nil {
		return nil, err
	}
	if o.optInNamespaces {
		p.setUpOptIn(o, controllers)
	} else if o.stockGuard {
		p.guard = stock.NewGuard(excerpt.Logger(klog.Background()), controllers, given, legacyregistry.MustRegister)
		p.manager.Tap(p.guard.SawChange)
	}
	legacyregistry.CustomMustRegister(serving.ReadyMetric(p.readiness))
	p.server, err = o.serving.Listen(o.delegationKubeconfig())
	return p, err
}

// run starts the informers last. Their lists are then newer than anything that stock or an earlier leader
// wrote, and a manager that is free to start at once has nothing to catch up on.
func (p *process) run(ctx context.Context) error {
	// The port and the caches stay up until the workers have stopped.
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	if err := awaitServer(ctx, p.client, p.host); err != nil {
		return err
	}
	if err := p.server.Serve(background, p.readiness); err != nil {
		return err
	}
	if p.optIn != nil {
		return p.runOptIn(ctx, background)
	}
	if p.guard != nil {
		go namespaces.HoldBackStaticPod(background, p.client, p.guard)
		if err := p.guard.Watch(ctx, p.client); err != nil {
			return err
		}
	}
	if p.election == nil {
		since := time.Now()
		go p.manager.Watch(background)
		p.lead(ctx, since)
		return nil
	}
	go func() {
		<-p.election.Decided()
		p.manager.Watch(background)
	}()
	return p.election.Run(ctx, p.lead)
}

// lead runs every controller until ctx ends, and reports whether any of their writes may still land.
func (p *process) lead(ctx context.Context, since time.Time) bool {
	p.leading.Store(true)
	defer p.leading.Store(false)
	var controllers sync.WaitGroup
	var writesMayLand atomic.Bool
	for _, controller := range p.manager.Controllers() {
		controllers.Go(func() {
			if p.supervise(ctx, controller, since) {
				writesMayLand.Store(true)
			}
		})
	}
	controllers.Wait()
	return writesMayLand.Load()
}

// supervise runs one controller until ctx ends, whenever the guard lets it.
func (p *process) supervise(ctx context.Context, controller *manager.Controller, since time.Time) (writesMayLand bool) {
	running := controllermetrics.NewControllerManagerMetrics(object.OurManager)
	work := func(ctx context.Context, since time.Time) bool {
		running.ControllerStarted(controller.Name)
		defer running.ControllerStopped(controller.Name)
		return controller.Work(ctx, since)
	}
	if p.guard == nil {
		return work(ctx, since)
	}
	return p.guard.Supervise(ctx, controller.Name, controller, since, work)
}
