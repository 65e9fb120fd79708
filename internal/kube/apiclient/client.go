// Package apiclient speaks to the API server about objects of any kind that we handle.
package apiclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/podwire"
)

// RequestTimeout is how long the server may work on a request.
const RequestTimeout = 30 * time.Second

// Client sends all its requests as one user, under one rate limit.
type Client struct {
	rest *rest.RESTClient
	// podSelections is empty if pods are decoded whole.
	podSelections []podwire.Selection
}

// New returns a client that uses protobuf, unless config names another content type.
// With podSelections, the pods that it gets as protobuf are podwire.Pods.
func New(config *rest.Config, podSelections ...podwire.Selection) (*Client, error) {
	config = rest.CopyConfig(config)
	config.GroupVersion = new(corev1.SchemeGroupVersion)
	config.NegotiatedSerializer = podwire.Codecs(podSelections...)
	if config.ContentType == "" {
		config.ContentType = runtime.ContentTypeProtobuf
	}
	client, err := rest.RESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("making an API client: %w", err)
	}
	if config.ContentType != runtime.ContentTypeProtobuf {
		podSelections = nil
	}
	return &Client{rest: client, podSelections: podSelections}, nil
}

// Find returns the object of that name as it is now, or nil if there is none.
func (c *Client) Find(ctx context.Context, kind object.Kind, namespace, name string) (object.API, error) {
	if kind == object.Pod {
		// Most of the built-in roles may list pods, but not get one.
		var found object.API
		byName := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()}
		_, err := c.List(ctx, kind, namespace, byName, func(pod object.API) { found = pod })
		return found, err
	}
	reply, err := at(c.rest.Get(), kind, namespace).Name(name).Timeout(RequestTimeout).Do(ctx).Get()
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	obj, _ := reply.(object.API)
	return obj, err
}

// List calls each for every object that the selectors in options match now, and returns the list's version.
// It reads page by page. An empty namespace means all.
func (c *Client) List(ctx context.Context, kind object.Kind, namespace string, options metav1.ListOptions, each func(object.API)) (string, error) {
	return ListPages(ctx, options, each, func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return c.page(ctx, kind, namespace, options)
	})
}

// ListPages calls each for every object of a list, and returns the list's version. It keeps no page for longer than that takes.
func ListPages(ctx context.Context, options metav1.ListOptions, each func(object.API), readPage pager.ListPageFunc) (string, error) {
	var version string
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page, err := readPage(ctx, options)
		if err == nil {
			version, err = meta.NewAccessor().ResourceVersion(page)
		}
		return page, err
	})
	pages.PageBufferSize = 0
	err := pages.EachListItemWithAlloc(ctx, options, func(item runtime.Object) error {
		each(item.(object.API))
		return nil
	})
	if err != nil {
		return "", err
	}
	return version, nil
}

// CanStreamPods reports whether StreamPods works: the client has selections, and uses protobuf.
func (c *Client) CanStreamPods() bool { return len(c.podSelections) > 0 }

// StreamPods is List for pods, in one reply that is decoded as it arrives. The server answers that from its cache,
// whereas before 1.34 it reads pages from etcd, which takes it longer.
func (c *Client) StreamPods(ctx context.Context, namespace string, each func(object.API)) (string, error) {
	if !c.CanStreamPods() {
		return "", errors.ErrUnsupported
	}
	ctx, cancel := context.WithTimeout(ctx, 2*RequestTimeout)
	defer cancel()
	reply, err := at(c.rest.Get(), object.Pod, namespace).Stream(ctx)
	if err != nil {
		return "", err
	}
	defer reply.Close()
	return podwire.ReadList(reply, c.podSelections, func(pod *podwire.Pod) { each(pod) })
}

// Version returns a resourceVersion that is no older than any write to kind that has been answered.
func (c *Client) Version(ctx context.Context, kind object.Kind, namespace string) (string, error) {
	page, err := c.page(ctx, kind, namespace, metav1.ListOptions{Limit: 1})
	if err != nil {
		return "", err
	}
	return meta.NewAccessor().ResourceVersion(page)
}

func (c *Client) page(ctx context.Context, kind object.Kind, namespace string, options metav1.ListOptions) (runtime.Object, error) {
	request := at(c.rest.Get(), kind, namespace).VersionedParams(&options, scheme.ParameterCodec)
	return request.Timeout(2 * RequestTimeout).Do(ctx).Get()
}

// Watch watches kind in one namespace, or with "" in all.
func (c *Client) Watch(ctx context.Context, kind object.Kind, namespace string, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	return at(c.rest.Get(), kind, namespace).VersionedParams(&options, scheme.ParameterCodec).Watch(ctx)
}

// ServerMinor returns the N of the server's version 1.N.
func (c *Client) ServerMinor(ctx context.Context) (int, error) {
	body, err := c.rest.Get().AbsPath("/version").SetHeader("Accept", runtime.ContentTypeJSON).Timeout(RequestTimeout).Do(ctx).Raw()
	if err != nil {
		return 0, err
	}
	var info version.Info
	if err := json.Unmarshal(body, &info); err != nil {
		return 0, fmt.Errorf("reading the server's version: %w", err)
	}
	parsed, err := utilversion.ParseGeneric(info.GitVersion)
	if err != nil || parsed.Major() == 0 {
		// A server that was built without a valid gitVersion states its version only in this field.
		return strconv.Atoi(strings.TrimSuffix(info.Minor, "+"))
	}
	return int(parsed.Minor()), nil
}

func at(request *rest.Request, kind object.Kind, namespace string) *rest.Request {
	return request.AbsPath(rootOf(kind.GroupVersion())).
		NamespaceIfScoped(namespace, kind.Namespaced() && namespace != metav1.NamespaceAll).
		Resource(kind.Resource())
}

func rootOf(api schema.GroupVersion) string {
	if api.Group == corev1.GroupName {
		return path.Join("/api", api.Version)
	}
	return path.Join("/apis", api.Group, api.Version)
}
