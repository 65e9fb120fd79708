package namespaces

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer/feed"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
)

const (
	// settleTime lets a new label reach the admission of every API server, and lets the writes that stock got in before it be stored.
	settleTime = 2 * time.Second
	probeRetry = 200 * time.Millisecond
)

// Follower knows which namespaces have opted in and, on the leader, runs them.
type Follower struct {
	client kubernetes.Interface
	guard  *stock.Guard
	// watch is manager.Manager.WatchNamespace.
	watch    func(ctx context.Context, namespace string)
	labelled *feed.Standalone[*corev1.Namespace]
	logger   klog.Logger
	count    *metrics.Gauge
	changes  changes

	mu sync.Mutex
	// optedIn has a number for each namespace that has opted in. A label that is removed and set again gets a new one.
	optedIn map[string]int
	optIns  int
	// stockOutSince has, for each namespace that we run, the time by the server's clock from which stock can have written nothing there.
	stockOutSince map[string]time.Time
}

// NewFollower returns a follower that has not contacted the server yet. watch must run a namespace until its context ends.
func NewFollower(logger klog.Logger, client kubernetes.Interface, guard *stock.Guard, watch func(context.Context, string), register func(...metrics.Registerable)) *Follower {
	f := &Follower{
		client: client, guard: guard, watch: watch, logger: logger, changes: newChanges(), optedIn: map[string]int{}, stockOutSince: map[string]time.Time{},
		count: metrics.NewGauge(&metrics.GaugeOpts{
			Subsystem: object.MetricsPrefix, Name: "opted_in_namespaces", Help: "Namespaces whose label gives their workloads to us.",
		}),
	}
	register(f.count)
	withLabel := func(options *metav1.ListOptions) { options.LabelSelector = Label }
	source := feed.FromListWatch("namespaces", cache.NewFilteredListWatchFromClient(client.CoreV1().RESTClient(), "namespaces", metav1.NamespaceAll, withLabel))
	f.labelled = feed.NewStandalone(logger, source, nil, f.sawNamespace)
	return f
}

// Watch follows the labels until ctx ends.
func (f *Follower) Watch(ctx context.Context) { f.labelled.Run(ctx) }

// Unlisted says why the labelled namespaces are not known yet, or is nil.
func (f *Follower) Unlisted() error { return f.labelled.Unlisted() }

func (f *Follower) sawNamespace(change informer.Change[*corev1.Namespace]) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name, now := change.States()[0].Name, change.New
	switch {
	case now == nil || !OptedIn(now):
		delete(f.optedIn, name)
	case f.optedIn[name] == 0:
		f.optIns++
		f.optedIn[name] = f.optIns
	}
	if now != nil && Mistake(now) != "" && (change.Old == nil || Mistake(change.Old) == "") {
		f.logger.Info("Warning: " + Mistake(now))
	}
	f.count.Set(float64(len(f.optedIn)))
	f.changes.signal()
}

// running is one namespace that is being run.
type running struct {
	optIn int
	// stop returns once the namespace has been dropped from the caches.
	stop func()
}

// Lead runs each namespace for as long as it has the label, until ctx ends. A standby watches no namespace: a new leader's
// first list of each shows all that the last one wrote, and a namespace that cannot be listed then holds up no other.
func (f *Follower) Lead(ctx context.Context) {
	runs := map[string]running{}
	for again := true; again; again = f.changes.await(ctx) {
		f.mu.Lock()
		wanted := maps.Clone(f.optedIn)
		f.mu.Unlock()
		for name, run := range runs {
			if wanted[name] != run.optIn {
				run.stop()
				delete(runs, name)
				f.logger.Info("Left namespace", "namespace", name)
			}
		}
		for name, optIn := range wanted {
			if _, started := runs[name]; !started {
				runs[name] = running{optIn: optIn, stop: f.start(ctx, name)}
			}
		}
	}
	for _, run := range runs {
		run.stop()
	}
}

func (f *Follower) start(ctx context.Context, namespace string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var run sync.WaitGroup
	run.Go(func() { f.run(ctx, namespace) })
	return func() {
		cancel()
		run.Wait()
	}
}

func (f *Follower) run(ctx context.Context, namespace string) {
	admitted := f.awaitAdmission(ctx, namespace)
	select {
	case <-time.After(settleTime):
	case <-ctx.Done():
		return
	}
	f.mu.Lock()
	f.stockOutSince[namespace] = admitted.Add(settleTime)
	f.mu.Unlock()

	f.logger.Info("Running namespace", "namespace", namespace)
	f.watch(ctx, namespace)

	f.mu.Lock()
	delete(f.stockOutSince, namespace)
	f.mu.Unlock()
	// We can see stock's first writes before we see that the label is gone. They must not hold us back if it is set again.
	f.guard.ForgetWrites(namespace)
}

// awaitAdmission returns once the server's admission has seen the label, which may be after our watch has. The result is that
// time by the server's clock. If something else refuses the probe, such as a quota, our own clock has to do.
func (f *Follower) awaitAdmission(ctx context.Context, namespace string) time.Time {
	for {
		serverTime, err := probe(ctx, f.client, namespace)
		if !refusedByOurPolicy(err) {
			return cmp.Or(serverTime, time.Now())
		}
		select {
		case <-time.After(probeRetry):
		case <-ctx.Done():
		}
	}
}

// SawChange passes a change on to the guard, unless stock may have made it before the label took effect. Either state may be nil.
func (f *Follower) SawChange(old, next object.Object) {
	if next == nil {
		return
	}
	f.mu.Lock()
	since, running := f.stockOutSince[next.GetNamespace()]
	f.mu.Unlock()
	if running && !stock.TimeOfWrite(old, next).Before(since) {
		f.guard.SawChange(old, next)
	}
}
