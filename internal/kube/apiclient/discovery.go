package apiclient

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/restmapper"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// discoveryLifetime is how long it takes us to follow an API that moves to another version.
const discoveryLifetime = 30 * time.Second

// Discovery finds out how the server serves a group or a kind. It asks about one group at a time, under the caller's
// context, whereas client-go's discovery reads all groups under a lock. So an API that hangs delays only its own users.
type Discovery struct {
	Client *Client
	// Only successes are kept, so that a new API is found at the first try.
	versions, resources *cache.Expiring
}

// NewDiscovery returns a Discovery that knows nothing yet.
func NewDiscovery(client *Client) *Discovery {
	return &Discovery{Client: client, versions: cache.NewExpiring(), resources: cache.NewExpiring()}
}

// Versions returns those of a group, with the preferred one first.
func (d *Discovery) Versions(ctx context.Context, group string) ([]schema.GroupVersion, error) {
	if group == corev1.GroupName {
		return []schema.GroupVersion{corev1.SchemeGroupVersion}, nil
	}
	if known, found := d.versions.Get(group); found {
		return known.([]schema.GroupVersion), nil
	}
	described, err := GetJSON[metav1.APIGroup](ctx, d.Client, schema.GroupVersion{Group: group}, nil)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("the server does not have the API group %s", group)
	}
	if err != nil {
		return nil, fmt.Errorf("looking up the API group %s: %w", group, err)
	}
	versions := []schema.GroupVersion{{Group: group, Version: described.PreferredVersion.Version}}
	for _, other := range described.Versions {
		if other.Version != described.PreferredVersion.Version {
			versions = append(versions, schema.GroupVersion{Group: group, Version: other.Version})
		}
	}
	d.versions.Set(group, versions, discoveryLifetime)
	return versions, nil
}

// ResourceOf returns the resource of a kind, in the most preferred version that has it and answers. The kind is matched
// by client-go's RESTMapper, so that whatever stock accepts, such as "deployment", is accepted here.
func (d *Discovery) ResourceOf(ctx context.Context, kind schema.GroupKind) (schema.GroupVersionResource, error) {
	if builtIn := object.Kind(kind.Kind); builtIn.Known() && builtIn.GroupVersion().Group == kind.Group {
		return builtIn.GroupVersion().WithResource(builtIn.Resource()), nil
	}
	if known, found := d.resources.Get(kind); found {
		return known.(schema.GroupVersionResource), nil
	}
	versions, err := d.Versions(ctx, kind.Group)
	if err != nil {
		return schema.GroupVersionResource{}, err
	}
	var unanswered error
	for _, version := range versions {
		list, err := GetJSON[metav1.APIResourceList](ctx, d.Client, version, nil)
		if err != nil {
			unanswered = cmp.Or(unanswered, fmt.Errorf("looking up the resources of %s: %w", version, err))
			continue
		}
		if mapping, err := mapperOf(version, list).RESTMapping(kind, version.Version); err == nil {
			d.resources.Set(kind, mapping.Resource, discoveryLifetime)
			return mapping.Resource, nil
		}
	}
	return schema.GroupVersionResource{}, cmp.Or(unanswered, fmt.Errorf("the server has no kind %q in the API group %q", kind.Kind, kind.Group))
}

func mapperOf(version schema.GroupVersion, list *metav1.APIResourceList) meta.RESTMapper {
	return restmapper.NewDiscoveryRESTMapper([]*restmapper.APIGroupResources{{
		Group:              metav1.APIGroup{Name: version.Group, Versions: []metav1.GroupVersionForDiscovery{{Version: version.Version}}},
		VersionedResources: map[string][]metav1.APIResource{version.Version: list.APIResources},
	}})
}
