// Package manager runs a set of controllers against an API server: their shared caches all the time,
// and each controller while it may write.
package manager

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/seats"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer/feed"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

// The default rate limit of each controller.
const (
	DefaultQPS   = 100
	DefaultBurst = 150
)

// Options configure a Manager.
type Options struct {
	// Config is the identity that lists and watches. Its QPS and Burst apply to each controller separately.
	Config *rest.Config
	// ConfigFor, if set, returns the identity that writes for a controller. It is first called when that controller starts.
	ConfigFor   func(serviceAccount string) (*rest.Config, error)
	Controllers []catalog.Definition
	// Workers overrides DefaultWorkers, by the controller's name.
	Workers map[string]int
	// Caches, if set, has stores that the caller has asked for. The controllers' watches then fill those too.
	Caches *informer.Caches
	// OnlyWatchedNamespaces keeps the controllers, and their caches, to the namespaces for which WatchNamespace is running.
	OnlyWatchedNamespaces bool
	// Register, if set, publishes metrics.
	Register func(...metrics.Registerable)
}

// Manager is a set of controllers and their caches.
type Manager struct {
	options Options
	client  *apiclient.Client
	caches  *informer.Caches
	// feeds are those that cover the whole cluster.
	feeds       map[object.Kind]*feed.Feed
	namespaces  namespaceWatches
	controllers []*Controller
	panics      *metrics.CounterVec
	meters      *writeMeters
	server      *serverVersion
}

// New wires the controllers to their caches. It does not contact the server.
func New(options Options) (*Manager, error) {
	if options.Register == nil {
		options.Register = func(...metrics.Registerable) {}
	}
	options.Config = rest.CopyConfig(options.Config)
	options.Config.UserAgent = UserAgent()
	options.Config.QPS = cmp.Or(options.Config.QPS, DefaultQPS)
	options.Config.Burst = cmp.Or(options.Config.Burst, DefaultBurst)
	m := &Manager{options: options, caches: cmp.Or(options.Caches, &informer.Caches{}), feeds: map[object.Kind]*feed.Feed{}, panics: metrics.NewCounterVec(&metrics.CounterOpts{
		Subsystem: object.MetricsPrefix, Name: "panics_total", Help: "Panics that were survived: in a pass, by workqueue, or in an event handler, by resource.",
	}, []string{"name"})}
	options.Register(m.panics)
	if options.OnlyWatchedNamespaces {
		m.caches.LimitToNamespaces()
		m.namespaces.byName = map[string]namespaceWatch{}
	}
	m.meters = newWriteMeters(options.Register)
	m.caches.OnPanic(func(kind object.Kind, err *panics.Error) {
		m.panics.WithLabelValues(kind.Resource()).Inc()
		klog.ErrorS(excerpt.OfError(err), "An event handler panicked; the others are not affected", "resource", kind.Resource(), "stack", err.Stack)
	})
	sharedSeats := &seats.Seats{}
	for _, definition := range options.Controllers {
		workers, set := options.Workers[definition.Name]
		if !set {
			workers = definition.DefaultWorkers
		}
		if workers < 1 {
			return nil, fmt.Errorf("%s needs at least one worker, not %d", definition.Name, workers)
		}
		controller := &Controller{Definition: definition, manager: m, caches: m.caches.ForController(), workers: workers}
		if definition.New != nil {
			controller.loops = definition.New(reconcile.Env{Caches: controller.caches, Register: options.Register, Seats: sharedSeats})
		}
		if definition.NewRunner != nil {
			controller.runner = definition.NewRunner(controller.caches)
		}
		controller.optional = controller.caches.Optional().Needed()
		m.controllers = append(m.controllers, controller)
	}
	// The client is made after the controllers, since their stores decide which fields of pods it decodes.
	var err error
	if m.client, err = apiclient.New(options.Config, m.caches.PodSelections()...); err != nil {
		return nil, err
	}
	m.server = newServerVersion(m.client, options.Register)
	for _, sink := range m.caches.Sinks() {
		if !sink.ByNamespace() {
			m.feeds[sink.Kind()] = m.newFeed(sink)
		}
	}
	return m, nil
}

func (m *Manager) newFeed(sink *informer.Sink) *feed.Feed {
	return feed.New(feed.FromKind(m.client, sink.Kind(), sink.Namespace()), sink, m.server.readAgain)
}

// Controllers returns the controllers, in the order of the options.
func (m *Manager) Controllers() []*Controller { return m.controllers }

// Tap has handle called after each change to a cached object, with nil for a state that does not exist. Call it before Watch.
func (m *Manager) Tap(handle func(old, next object.Object)) {
	for _, sink := range m.caches.Sinks() {
		sink.Tap(handle)
	}
}

// Run runs the caches and every controller until ctx ends. Nobody else may be running the same controllers.
func (m *Manager) Run(ctx context.Context) {
	since := time.Now()
	var running sync.WaitGroup
	running.Go(func() { m.Watch(ctx) })
	m.Work(ctx, since)
	running.Wait()
}

// Work is Controller.Work for every controller, for a caller that runs Watch itself.
func (m *Manager) Work(ctx context.Context, since time.Time) {
	var running sync.WaitGroup
	for _, controller := range m.controllers {
		running.Go(func() { controller.Work(ctx, since) })
	}
	running.Wait()
}

// Watch keeps the caches warm until ctx ends. It writes nothing.
func (m *Manager) Watch(ctx context.Context) {
	var feeds sync.WaitGroup
	feeds.Go(func() { m.server.follow(ctx) })
	for _, f := range m.feeds {
		feeds.Go(func() { f.Run(ctx) })
	}
	feeds.Wait()
}

// VersionWarning says that the server is newer than our API types, or is "".
func (m *Manager) VersionWarning() string { return m.server.warning() }

// Unsynced names the resources that the controllers need and whose first list has not arrived.
func (m *Manager) Unsynced() (resources []string) {
	for _, f := range m.essentialFeeds() {
		if !f.Synced() {
			resources = append(resources, f.Kind().Resource())
		}
	}
	return resources
}

// WaitSynced waits until Unsynced is empty. It fails only when ctx ends.
func (m *Manager) WaitSynced(ctx context.Context) error {
	for _, f := range m.essentialFeeds() {
		if err := f.WaitSynced(ctx); err != nil {
			return err
		}
	}
	return nil
}

// OptionalCacheProblem says why a store that no controller waits for is not being kept up to date, or is nil.
func (m *Manager) OptionalCacheProblem() *Problem {
	for _, controller := range m.controllers {
		if problem := m.problemOf(controller.optional); problem != nil {
			return problem
		}
	}
	return nil
}

func (m *Manager) problemOf(stores []*informer.Sink) *Problem {
	for _, store := range stores {
		for _, f := range m.feedsOf(store.Kind()) {
			if err := f.Problem(); err != nil {
				return &Problem{Summary: "the watch of " + store.Kind().Resource() + " does not work", Detail: err.Error()}
			}
		}
	}
	return nil
}

// essentialFeeds leaves out the watches that only hasten retries of refused creates, or serve only checks and spares.
// So we can run without the right to list those kinds.
func (m *Manager) essentialFeeds() (feeds []*feed.Feed) {
	for _, kind := range slices.Sorted(maps.Keys(m.feeds)) {
		if !slices.Contains(append(object.AdmissionKinds(), object.Job, object.CronJob, object.Deployment, object.PodDisruptionBudget), kind) || m.needs(kind) {
			feeds = append(feeds, m.feeds[kind])
		}
	}
	return feeds
}

func (m *Manager) needs(kind object.Kind) bool {
	return slices.ContainsFunc(m.controllers, func(c *Controller) bool {
		return slices.ContainsFunc(c.caches.Needed(), func(sink *informer.Sink) bool { return sink.Kind() == kind })
	})
}
