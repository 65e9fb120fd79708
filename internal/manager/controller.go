package manager

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/worker"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/newer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/version"
)

const connectRetry = time.Second

// Controller is one controller of a Manager.
type Controller struct {
	catalog.Definition
	manager *Manager
	caches  *informer.Caches
	// optional are the stores that the controller does not wait for.
	optional []*informer.Sink
	loops    []*reconcile.Loop
	// runner is set, instead of loops, for a controller that has no planner.
	runner  housekeeping.Runner
	workers int
	access  access
	pauses  pauses
}

// Problem is why something cannot work.
type Problem struct {
	// Summary names no object. Detail, if set, is the server's own message, which may name objects.
	Summary, Detail string
}

// Problem says why the controller cannot read or write, or is nil.
func (c *Controller) Problem() *Problem {
	if problem := c.manager.problemOf(c.caches.Needed()); problem != nil {
		return problem
	}
	if err := c.access.problem(); err != nil {
		return &Problem{Summary: "it cannot connect, or its identity was denied a request", Detail: err.Error()}
	}
	for _, store := range c.caches.Needed() {
		if !store.ByNamespace() && store.Stale() {
			return &Problem{Summary: "waiting for a list of " + store.Kind().Resource()}
		}
	}
	return nil
}

// HasWrites reports whether a pass over any owner would write now, going by the caches. The controller must ask no questions.
func (c *Controller) HasWrites() bool {
	return slices.ContainsFunc(c.loops, func(loop *reconcile.Loop) bool {
		return slices.ContainsFunc(loop.Keys(), func(key object.Key) bool {
			p, _ := loop.Preview(key, time.Now(), c.manager.server.Minor(), nil)
			return len(p.Writes) > 0
		})
	})
}

// UserAgent names us to the server.
func UserAgent() string {
	return fmt.Sprintf("%s/%s (%s/%s)", object.OurManager, version.String(), runtime.GOOS, runtime.GOARCH)
}

// Work runs the controller until ctx ends and its writes in flight are answered. Calls must not overlap.
// since is when the last other writer stopped. The result says whether a write of unknown outcome may still land.
func (c *Controller) Work(ctx context.Context, since time.Time) (writesMayLand bool) {
	logger := klog.FromContext(ctx).WithValues("controller", c.Name)
	ctx = klog.NewContext(ctx, logger)
	if c.runner != nil {
		c.workWithoutPlanner(ctx)
		return false
	}
	broadcaster := record.NewBroadcaster(record.WithContext(context.WithoutCancel(ctx)), record.WithCorrelatorOptions(record.CorrelatorOptions{SpamKeyFunc: eventBudget}))
	defer broadcaster.Shutdown()

	defer c.access.reset(nil)
	var runtime *reconcile.Runtime
	err := wait.PollUntilContextCancel(ctx, connectRetry, true, func(ctx context.Context) (bool, error) {
		var err error
		if runtime, err = c.connect(ctx, broadcaster); err != nil && ctx.Err() == nil {
			logger.Error(err, "Cannot connect to the API server; will retry")
		}
		c.access.reset(err)
		return err == nil, nil
	})
	if err != nil || c.catchUp(ctx, metav1.NamespaceAll, since) != nil {
		return false
	}

	logger.Info("Started controller", "workers", c.workers)
	defer logger.Info("Stopped controller")
	var pools sync.WaitGroup
	var anyMayLand atomic.Bool
	for _, loop := range c.loops {
		pools.Go(func() {
			if (worker.Pool{Loop: loop, Runtime: runtime, Workers: c.workers, Panics: c.manager.panics}).Run(ctx) {
				anyMayLand.Store(true)
			}
		})
	}
	pools.Wait()
	return anyMayLand.Load()
}

// catchUp waits until the controller's own stores show everything that was written in a namespace before since.
// It fails only when ctx ends.
func (c *Controller) catchUp(ctx context.Context, namespace string, since time.Time) error {
	var stores sync.WaitGroup
	for _, store := range c.caches.Needed() {
		stores.Go(func() { c.manager.catchUp(ctx, store.Kind(), namespace, since) })
	}
	stores.Wait()
	return ctx.Err()
}

func (c *Controller) workWithoutPlanner(ctx context.Context) {
	logger := klog.FromContext(ctx)
	defer c.access.reset(nil)
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		config, err := c.configAs(c.ServiceAccount)
		c.access.reset(err)
		if err == nil {
			logger.Info("Started controller", "workers", c.workers)
			defer logger.Info("Stopped controller")
			err = c.runner(ctx, housekeeping.RunOptions{Watching: c.manager.options.Config, Acting: config, Workers: c.workers, CountPodDeletion: func(reason string) {
				c.manager.meters.countPodDeletion(c.Name, reason)
			}})
		}
		if err != nil && ctx.Err() == nil {
			c.access.reset(err)
			logger.Error(err, "Cannot start the controller; will retry")
		}
	}, connectRetry)
}

func (c *Controller) connect(ctx context.Context, broadcaster record.EventBroadcaster) (*reconcile.Runtime, error) {
	config, err := c.configAs(c.ServiceAccount)
	if err != nil {
		return nil, err
	}
	unlimited, throttle, err := apiclient.SplitThrottle(config)
	if err != nil {
		return nil, err
	}
	client, err := apiclient.New(unlimited, c.manager.caches.PodSelections()...)
	if err != nil {
		return nil, err
	}
	// Any request will do, to find out whether the controller's credentials work.
	if _, err := client.ServerMinor(ctx); err != nil {
		return nil, err
	}
	select {
	case <-c.manager.server.known:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Events have a client, and so a rate limit, of their own: they must never delay a pod.
	events, err := typedcorev1.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	clients := &identities{controller: c, own: client, borrowed: map[string]*apiclient.Client{}}
	count := func(write plan.Write, err error) { c.manager.meters.count(c.Name, write, err) }
	runtime := &reconcile.Runtime{
		Client: engineClient{identities: clients, access: &c.access, count: count},
		Events: broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: c.EventSource}),
		Clock:  clock.RealClock{}, RandomString: rand.String, Together: worker.Together, ServerMinor: c.manager.server.Minor,
		Throttle: func(ctx context.Context, verb plan.Verb) error { return throttle.Wait(ctx, methodOf(verb)) },
	}
	runtime.Screen = c.screenFor(clients, throttle)
	if c.Answerer != nil {
		if err := c.connectAnswerer(runtime, config); err != nil {
			return nil, err
		}
	}
	if c.EventSource != "" {
		broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: events.Events(corev1.NamespaceAll)})
	}
	return runtime, nil
}

// screenFor returns a screen that checks plans for fields that our API types would drop. It acts only while the server is newer than those types.
func (c *Controller) screenFor(clients *identities, throttle *apiclient.Throttle) func(context.Context, reconcile.Owner, plan.Plan) (plan.Plan, error) {
	screen := newer.NewScreen(func(ctx context.Context, kind object.Kind, namespace, name string) (json.RawMessage, error) {
		if err := throttle.Wait(ctx, methodOf(plan.Read)); err != nil {
			return nil, err
		}
		client, err := clients.readerOf(kind)
		if err != nil {
			return nil, err
		}
		stored, err := client.ReadWhole(ctx, kind, namespace, name)
		c.access.note(permission{plan.Read, kind}, err)
		return stored, err
	})
	return func(ctx context.Context, owner reconcile.Owner, p plan.Plan) (plan.Plan, error) {
		if !c.manager.server.isNewer() {
			return p, nil
		}
		return screen.Apply(ctx, owner, p)
	}
}

// connectAnswerer gives questions a rate limit of their own, so that polling never delays a write.
func (c *Controller) connectAnswerer(runtime *reconcile.Runtime, config *rest.Config) error {
	unlimited, throttle, err := apiclient.SplitThrottle(config)
	if err != nil {
		return err
	}
	runtime.Questions.Throttle = func(ctx context.Context) error { return throttle.Wait(ctx, methodOf(plan.Read)) }
	runtime.Questions.Answer, err = c.Answerer(unlimited)
	return err
}

func (c *Controller) configAs(serviceAccount string) (*rest.Config, error) {
	options := c.manager.options
	config := options.Config
	if options.ConfigFor != nil {
		var err error
		if config, err = options.ConfigFor(serviceAccount); err != nil {
			return nil, fmt.Errorf("getting the credentials of service account %s: %w", serviceAccount, err)
		}
	}
	config = rest.CopyConfig(config)
	config.UserAgent = UserAgent() + "/" + c.Name
	return config, nil
}
