package garbage

import (
	"context"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
)

const (
	// Discovery lags behind a new definition, so it is repeated at growing intervals after one.
	firstRediscovery = 100 * time.Millisecond
	lastRediscovery  = 30 * time.Second
	// patience is how long a resource that cannot be listed holds up the owners that may have dependents in it.
	patience = 30 * time.Second
)

// watches keeps a watch on each resource that the server offers.
type watches struct {
	clients housekeeping.Clients
	// changed is given a nil Object for a state that does not exist.
	changed   func(old, next item)
	redefined chan struct{}

	mu     sync.RWMutex
	kinds  map[schema.GroupKind]housekeeping.Resource
	active map[schema.GroupVersionResource]watch
}

type watch struct {
	*housekeeping.Watcher
	since time.Time
	stop  context.CancelFunc
}

// run follows discovery until ctx ends, and returns when the watches have stopped.
func (w *watches) run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	var broken []string
	for pause := firstRediscovery; ctx.Err() == nil; pause = min(2*pause, lastRediscovery) {
		if offer, err := w.clients.Discover(ctx); err == nil {
			if len(offer.Broken) > 0 && !slices.Equal(offer.Broken, broken) {
				klog.FromContext(ctx).Info("Some API groups do not answer; what their objects own is kept", "groups", offer.Broken)
			}
			broken = offer.Broken
			w.follow(ctx, offer, &running)
		} else if ctx.Err() == nil {
			klog.FromContext(ctx).Error(err, "Will retry")
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		case <-w.redefined:
			pause = firstRediscovery / 2
		}
	}
}

func (w *watches) follow(ctx context.Context, offer housekeeping.Offer, running *sync.WaitGroup) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.kinds = map[schema.GroupKind]housekeeping.Resource{}
	wanted := map[schema.GroupVersionResource]bool{}
	for _, resource := range offer.Resources {
		if resource.Supports("get") {
			w.kinds[schema.GroupKind{Group: resource.Group, Kind: resource.Kind}] = resource
		}
		if name := resource.GroupVersionResource; collectable(resource) {
			wanted[name] = true
			if _, started := w.active[name]; !started {
				w.active[name] = w.start(ctx, name, running)
			}
		}
	}
	for name, old := range w.active {
		if !wanted[name] && !slices.Contains(offer.Broken, name.Group) {
			old.stop()
			delete(w.active, name)
		}
	}
}

// collectable leaves out events, as stock does: they are many, and expire by themselves.
func collectable(r housekeeping.Resource) bool {
	isEvent := r.Resource == "events" && (r.Group == "" || r.Group == "events.k8s.io")
	return !isEvent && r.Supports("list", "watch", "delete")
}

func (w *watches) start(ctx context.Context, resource schema.GroupVersionResource, running *sync.WaitGroup) watch {
	defines := resource.Group == "apiextensions.k8s.io" || resource.Group == "apiregistration.k8s.io"
	watcher := housekeeping.NewWatcher(klog.FromContext(ctx), w.clients.Watching, resource, func(old, next *housekeeping.Object) {
		w.changed(item{old, resource}, item{next, resource})
		if defines {
			select {
			case w.redefined <- struct{}{}:
			default:
			}
		}
	})
	watching, stop := context.WithCancel(ctx)
	running.Go(func() {
		watcher.RunWithContext(watching)
		if ctx.Err() == nil {
			watcher.ReportAllGone()
		}
	})
	return watch{Watcher: watcher, since: time.Now(), stop: stop}
}

// resourceOf finds an owner's kind in any version: a reference outlives the version that it was written in.
func (w *watches) resourceOf(ref metav1.OwnerReference) (housekeeping.Resource, bool) {
	version, err := schema.ParseGroupVersion(ref.APIVersion)
	if kind := object.Kind(ref.Kind); object.OwnerIn(ref).Is(kind) {
		version = kind.GroupVersion() // Some workloads have changed their group too.
	}
	w.mu.RLock()
	defer w.mu.RUnlock()
	resource, known := w.kinds[version.WithKind(ref.Kind).GroupKind()]
	return resource, known && err == nil
}

// settled reports whether every resource has been listed, or has had its time.
func (w *watches) settled() bool {
	w.mu.RLock()
	defer w.mu.RUnlock()
	for _, active := range w.active {
		if !active.HasSynced() && time.Since(active.since) < patience {
			return false
		}
	}
	return true
}
