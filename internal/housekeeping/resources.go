package housekeeping

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/pager"
)

// Resource is an API resource that the server offers, in its preferred version.
type Resource struct {
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
	Verbs      []string
}

// Supports reports whether the resource has all the verbs.
func (r Resource) Supports(verbs ...string) bool {
	return !slices.ContainsFunc(verbs, func(verb string) bool { return !slices.Contains(r.Verbs, verb) })
}

// Offer is the result of discovery.
type Offer struct {
	Resources []Resource
	// Broken has the sorted names of the API groups that did not answer. Their resources may be missing.
	Broken []string
}

// Discover asks the server what it offers now. A broken group is no error.
func (c Clients) Discover(ctx context.Context) (Offer, error) {
	lists, err := c.Discovery.ServerPreferredResourcesWithContext(ctx)
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return Offer{}, fmt.Errorf("discovering the server's resources: %w", err)
	}
	var offer Offer
	for version := range failed {
		offer.Broken = append(offer.Broken, version.Group)
	}
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			offer.Broken = append(offer.Broken, list.GroupVersion)
			continue
		}
		for _, r := range list.APIResources {
			offer.Resources = append(offer.Resources, Resource{version.WithResource(r.Name), r.Kind, r.Namespaced, r.Verbs})
		}
	}
	slices.Sort(offer.Broken)
	offer.Broken = slices.Compact(offer.Broken)
	return offer, nil
}

// Each calls visit for every object that the server has now of a resource, in a namespace or in all.
func (c Clients) Each(ctx context.Context, resource schema.GroupVersionResource, namespace string, visit func(*Object)) error {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return c.Metadata.Resource(resource).Namespace(namespace).List(ctx, options)
	})
	return pages.EachListItemWithAlloc(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		visit(item.(*Object))
		return nil
	})
}
