package garbage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
)

// finishForeground lets an owner go once no dependent blocks it. The going of each one wakes it.
func (c *collector) finishForeground(ctx context.Context, owner item) error {
	if !c.watches.settled() {
		return fmt.Errorf("%w for the first list of every resource", housekeeping.ErrWaiting)
	}
	if c.graph.blocked(owner) {
		return nil
	}
	return c.dropFinalizer(ctx, owner, metav1.FinalizerDeleteDependents)
}

// finishOrphaning takes an owner out of its dependents' references, and then lets it go.
func (c *collector) finishOrphaning(ctx context.Context, owner item) error {
	if latest, err := c.reread(ctx, owner); err != nil || latest == nil || !orphaning(latest) {
		return err
	}
	dependents, err := c.search(ctx, owner)
	if err != nil {
		return err
	}
	for _, dependent := range dependents {
		err = errors.Join(err, c.edit(ctx, dependent, func(latest *housekeeping.Object) (metadataPatch, bool) {
			others := slices.DeleteFunc(slices.Clone(latest.OwnerReferences), func(ref metav1.OwnerReference) bool { return ref.UID == owner.UID })
			return metadataPatch{OwnerReferences: &others}, names(latest, owner.Object)
		}))
	}
	if err != nil {
		return err
	}
	return c.dropFinalizer(ctx, owner, metav1.FinalizerOrphanDependents)
}

// search asks the server for an owner's dependents. One that the watches had not shown yet would keep
// its reference, and be collected although it was meant to stay.
func (c *collector) search(ctx context.Context, owner item) (map[types.UID]item, error) {
	offer, err := c.clients.Discover(ctx)
	if err != nil {
		return nil, err
	}
	found := map[types.UID]item{}
	for _, dependent := range c.graph.dependents(owner.UID) {
		found[dependent.UID] = dependent
	}
	for _, resource := range offer.Resources {
		if collectable(resource) && (resource.Namespaced || owner.Namespace == "") {
			err = errors.Join(err, c.clients.Each(ctx, resource.GroupVersionResource, owner.Namespace, func(obj *housekeeping.Object) {
				if names(obj, owner.Object) {
					found[obj.UID] = item{obj, resource.GroupVersionResource}
				}
			}))
		}
	}
	if err == nil {
		return found, nil
	}
	since, failedBefore := c.failingSince.Get(owner.UID)
	if !failedBefore {
		c.failingSince.Add(owner.UID, time.Now())
	}
	if !failedBefore || time.Since(since.(time.Time)) < patience {
		return nil, fmt.Errorf("searching for its dependents: %w", err)
	}
	klog.FromContext(ctx).Error(err, "Orphaning only the dependents that can be found", "owner", klog.KObj(owner))
	return found, nil
}

func (c *collector) dropFinalizer(ctx context.Context, owner item, finalizer string) error {
	return c.edit(ctx, owner, func(latest *housekeeping.Object) (metadataPatch, bool) {
		others := slices.DeleteFunc(slices.Clone(latest.Finalizers), func(f string) bool { return f == finalizer })
		return metadataPatch{Finalizers: &others}, len(others) < len(latest.Finalizers)
	})
}

// edit patches an object from its latest state, if it still exists and change asks for it.
func (c *collector) edit(ctx context.Context, it item, change func(latest *housekeeping.Object) (_ metadataPatch, needed bool)) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		latest, err := c.reread(ctx, it)
		if latest == nil {
			return err
		}
		if patch, needed := change(latest); needed {
			err = c.patch(ctx, item{latest, it.resource}, patch)
		}
		if deniesObject(err, it.Name) {
			return nil
		}
		return err
	})
}

// reread returns nil, and no error, for an object that is gone.
func (c *collector) reread(ctx context.Context, it item) (*housekeeping.Object, error) {
	latest, err := c.at(it).Get(ctx, it.Name, metav1.GetOptions{})
	if deniesObject(err, it.Name) || err == nil && latest.UID != it.UID {
		return nil, nil
	}
	return latest, err
}

// metadataPatch replaces the lists that it has.
type metadataPatch struct {
	UID             types.UID                `json:"uid"`
	ResourceVersion string                   `json:"resourceVersion"`
	OwnerReferences *[]metav1.OwnerReference `json:"ownerReferences,omitempty"`
	Finalizers      *[]string                `json:"finalizers,omitempty"`
}

// patch fails if the object has changed since it was read.
func (c *collector) patch(ctx context.Context, it item, patch metadataPatch) error {
	patch.UID, patch.ResourceVersion = it.UID, it.ResourceVersion
	body, err := json.Marshal(map[string]metadataPatch{"metadata": patch})
	if err == nil {
		_, err = c.at(it).Patch(ctx, it.Name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: object.OurManager})
	}
	return err
}

func (c *collector) at(it item) metadata.ResourceInterface {
	return c.clients.Metadata.Resource(it.resource).Namespace(it.Namespace)
}
