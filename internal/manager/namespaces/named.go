package namespaces

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer/feed"
)

// recheckInterval is how often conditions that can change with time alone, such as the life of a lease, are looked at.
const recheckInterval = time.Second

// changes wakes one goroutine when any of several watches has news.
type changes chan struct{}

func newChanges() changes { return make(changes, 1) }

func (c changes) signal() {
	select {
	case c <- struct{}{}:
	default:
	}
}

// await waits for a signal, or for recheckInterval at most. It reports false once ctx has ended.
func (c changes) await(ctx context.Context) bool {
	select {
	case <-c:
	case <-time.After(recheckInterval):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// named is a watch of one object. Our role may read only these names, so each needs a watch of its own.
type named[T informer.WholeItem] struct {
	*feed.Standalone[T]
}

func watchNamed[T informer.WholeItem](ctx context.Context, client rest.Interface, resource, namespace, name string, changes changes) named[T] {
	source := feed.FromListWatch(resource, cache.NewListWatchFromClient(client, resource, namespace, fields.OneTermEqualSelector(metav1.ObjectNameField, name)))
	watch := feed.NewStandalone(klog.FromContext(ctx), source, nil, func(informer.Change[T]) { changes.signal() })
	go watch.Run(ctx)
	return named[T]{watch}
}

// get returns nil if the object does not exist, or has not been listed yet.
func (n named[T]) get() (obj T) {
	if all := n.All(); len(all) > 0 {
		return all[0]
	}
	return obj
}
