package feed

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Before this minor version, the server builds a whole list in its memory before it sends any of it.
const encodesListsByItemSince = 33

// Source is where a Feed gets its objects: one resource, or a part of one.
type Source interface {
	// Resource names the source in logs and errors.
	Resource() string
	// List returns what keep makes of each object that the server has now, and the list's version.
	List(ctx context.Context, keep func(object.API) runtime.Object) (items []runtime.Object, version string, err error)
	// Version returns a resourceVersion that is no older than any write to the resource that has been answered.
	Version(ctx context.Context) (string, error)
	// Watch opens a watch. It may refuse to send initial events, and List is then used.
	Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
}

// FromKind returns the source of the objects of a kind in one namespace, or with "" in all.
func FromKind(client *apiclient.Client, kind object.Kind, namespace string) Source {
	return kindSource{client, kind, namespace}
}

type kindSource struct {
	client    *apiclient.Client
	kind      object.Kind
	namespace string
}

func (s kindSource) Resource() string { return s.kind.Resource() }

func (s kindSource) List(ctx context.Context, keep func(object.API) runtime.Object) (items []runtime.Object, version string, err error) {
	add := func(obj object.API) { items = append(items, keep(obj)) }
	if s.kind == object.Pod {
		if version, err = s.client.StreamPods(ctx, s.namespace, add); err == nil {
			return items, version, nil
		}
		// All pods in one reply may take longer than the server allows a request.
		klog.FromContext(ctx).V(2).Info("Cannot list all pods at once; will read pages", "err", err)
		items = nil
	}
	version, err = s.client.List(ctx, s.kind, s.namespace, metav1.ListOptions{}, add)
	return items, version, err
}

func (s kindSource) Version(ctx context.Context) (string, error) {
	return s.client.Version(ctx, s.kind, s.namespace)
}

func (s kindSource) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if options.SendInitialEvents != nil && s.prefersOneReply(ctx) {
		return nil, errors.ErrUnsupported
	}
	return s.client.Watch(ctx, s.kind, s.namespace, options)
}

// prefersOneReply reports whether List is the cheaper way to start. client-go copies each pod of a watch twice
// before we can shrink it, which costs a quarter of the start on a large cluster.
func (s kindSource) prefersOneReply(ctx context.Context) bool {
	if s.kind != object.Pod || !s.client.CanStreamPods() {
		return false
	}
	minor, err := s.client.ServerMinor(ctx)
	return err == nil && minor >= encodesListsByItemSince
}

// FromListWatch returns the source of whatever client-go can list and watch, such as the metadata
// of a custom resource, or the objects that a selector matches in one namespace.
func FromListWatch(resource string, client toolscache.ListerWatcherWithContext) Source {
	return listWatchSource{resource, client}
}

type listWatchSource struct {
	resource string
	client   toolscache.ListerWatcherWithContext
}

func (s listWatchSource) Resource() string { return s.resource }

func (s listWatchSource) List(ctx context.Context, keep func(object.API) runtime.Object) (items []runtime.Object, version string, err error) {
	add := func(obj object.API) { items = append(items, keep(obj)) }
	version, err = apiclient.ListPages(ctx, metav1.ListOptions{}, add, s.client.ListWithContext)
	return items, version, err
}

func (s listWatchSource) Version(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, apiclient.RequestTimeout)
	defer cancel()
	page, err := s.client.ListWithContext(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return "", err
	}
	return meta.NewAccessor().ResourceVersion(page)
}

// Watch never streams a list. An aggregated API server may ignore the request for one, and the list would then never end.
func (s listWatchSource) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if options.SendInitialEvents != nil {
		return nil, errors.ErrUnsupported
	}
	return s.client.WatchWithContext(ctx, options)
}
