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
)

const (
	// Discovery lags behind a new definition, so it is repeated at growing intervals after one.
	firstRediscovery = 100 * time.Millisecond
	lastRediscovery  = 30 * time.Second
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
	stop context.CancelFunc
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
	return watch{Watcher: watcher, stop: stop}
}

// resourceOf returns where to ask for an owner: in the version that the reference names. The server denies no object
// in a version that it has retired, so such a reference keeps its dependent, as with stock.
func (w *watches) resourceOf(ref metav1.OwnerReference) (housekeeping.Resource, bool) {
	version, err := schema.ParseGroupVersion(ref.APIVersion)
	w.mu.RLock()
	defer w.mu.RUnlock()
	resource, known := w.kinds[version.WithKind(ref.Kind).GroupKind()]
	resource.Version = version.Version
	return resource, known && err == nil
}
