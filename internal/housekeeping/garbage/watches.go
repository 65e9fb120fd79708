package garbage

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer/feed"
)

const (
	// Discovery lags behind a new CRD or APIService, so it is repeated at growing intervals after one.
	firstRediscovery   = 100 * time.Millisecond
	longestRediscovery = 30 * time.Second
)

// watches keeps a watch on each resource that the server offers.
type watches struct {
	clients housekeeping.Clients
	// changed gets an item with a nil Object as old for a creation, and as next for a deletion.
	changed    func(old, next item)
	rediscover chan struct{}

	mu     sync.RWMutex
	kinds  map[schema.GroupKind]housekeeping.Resource
	active map[schema.GroupVersionResource]context.CancelFunc
}

// run follows discovery until ctx ends, and returns when the watches have stopped.
func (w *watches) run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	var broken []string
	for pause := firstRediscovery; ctx.Err() == nil; pause = min(2*pause, longestRediscovery) {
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
		case <-w.rediscover:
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
			// client-go's RESTMapper knows each kind in lower case too, so stock follows such a reference.
			w.kinds[schema.GroupKind{Group: resource.Group, Kind: strings.ToLower(resource.Kind)}] = resource
		}
		if name := resource.GroupVersionResource; collectable(resource) {
			wanted[name] = true
			if _, started := w.active[name]; !started {
				w.active[name] = w.start(ctx, name, running)
			}
		}
	}
	for name, stop := range w.active {
		if !wanted[name] && !slices.Contains(offer.Broken, name.Group) {
			stop()
			delete(w.active, name)
		}
	}
}

// collectable leaves out events, as stock does: they are many, and expire by themselves.
func collectable(r housekeeping.Resource) bool {
	isEvent := r.Resource == "events" && (r.Group == "" || r.Group == "events.k8s.io")
	return !isEvent && r.Supports("list", "watch", "delete")
}

// start watches the metadata of one resource, and returns what stops that.
func (w *watches) start(ctx context.Context, resource schema.GroupVersionResource, running *sync.WaitGroup) context.CancelFunc {
	client := w.clients.Watching.Resource(resource)
	source := feed.FromListWatch(resource.GroupResource().String(), &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, options)
		},
		WatchFuncWithContext: client.Watch,
	})
	definesResources := resource.Group == "apiextensions.k8s.io" || resource.Group == "apiregistration.k8s.io"
	objects := feed.NewStandalone(klog.FromContext(ctx), source, trim, func(change informer.Change[*housekeeping.Object]) {
		w.changed(item{change.Old, resource}, item{change.New, resource})
		if definesResources {
			w.rediscoverSoon()
		}
	})
	watching, stop := context.WithCancel(ctx)
	running.Go(func() {
		objects.Run(watching)
		if ctx.Err() != nil {
			return
		}
		// The server no longer offers the resource, so its objects are gone.
		for _, obj := range objects.All() {
			w.changed(item{obj, resource}, item{nil, resource})
		}
	})
	return stop
}

func (w *watches) rediscoverSoon() {
	select {
	case w.rediscover <- struct{}{}:
	default: // It has been asked for already.
	}
}

// trim drops the large parts of metadata, which the collector does not read.
func trim(obj *housekeeping.Object) { obj.Labels, obj.Annotations, obj.ManagedFields = nil, nil, nil }

// resourceOf returns the resource in which to look an owner up, in the version that the reference names. For a retired version
// the server never says that the object is gone, so such a reference keeps its dependent, as with stock.
func (w *watches) resourceOf(ref metav1.OwnerReference) (housekeeping.Resource, bool) {
	version, err := schema.ParseGroupVersion(ref.APIVersion)
	w.mu.RLock()
	defer w.mu.RUnlock()
	resource, known := w.kinds[version.WithKind(ref.Kind).GroupKind()]
	resource.Version = version.Version
	return resource, known && err == nil
}
