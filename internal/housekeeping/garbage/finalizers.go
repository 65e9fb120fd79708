package garbage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/util/retry"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/worker"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// finishForeground removes an owner's foreground finalizer once no dependent blocks it. Each dependent's deletion queues the owner again.
func (c *collector) finishForeground(ctx context.Context, owner item) error {
	unseen, answered := c.census.dependents(owner)
	if !answered || c.graph.blocked(owner) {
		return nil
	}
	for _, dependent := range unseen {
		if !blocks(dependent.Object, owner.Object) || c.graph.showsBlocking(dependent.UID, owner) {
			continue
		}
		latest, err := c.reread(ctx, dependent)
		if err != nil {
			return err
		}
		if latest != nil && blocks(latest, owner.Object) {
			return fmt.Errorf("%w for a watch to show its dependent %s", worker.ErrWaiting, dependent.Name)
		}
	}
	// A watch may have shown one of the unseen dependents while they were being read.
	if c.graph.blocked(owner) {
		return nil
	}
	return c.dropFinalizer(ctx, owner, metav1.FinalizerDeleteDependents)
}

// finishOrphaning takes an owner out of its dependents' references, and then removes its orphan finalizer. It waits for a census:
// a dependent that the watches have not shown yet would keep its reference, and be collected although it was meant to stay.
func (c *collector) finishOrphaning(ctx context.Context, owner item) error {
	dependents, answered := c.census.dependents(owner)
	if !answered {
		// The census wakes the owner. Returning nil here would reset the back-off of an owner that keeps failing.
		return fmt.Errorf("%w for the server to list its dependents", worker.ErrWaiting)
	}
	for _, dependent := range c.graph.dependents(owner.UID) {
		dependents[dependent.UID] = dependent
	}
	err := c.orphan(ctx, owner, dependents)
	if err != nil {
		// The owner may have new dependents by the next try.
		c.census.forget(owner.UID)
	}
	return err
}

func (c *collector) orphan(ctx context.Context, owner item, dependents map[types.UID]item) error {
	latest, err := c.reread(ctx, owner)
	if latest == nil || !orphaning(latest) {
		return err
	}
	for _, dependent := range dependents {
		err = errors.Join(err, c.edit(ctx, dependent, func(latest *housekeeping.Object) (metadataPatch, bool) {
			others := slices.DeleteFunc(slices.Clone(latest.OwnerReferences), func(ref metav1.OwnerReference) bool { return ref.UID == owner.UID })
			return metadataPatch{OwnerReferences: &others}, refersTo(latest, owner.Object)
		}))
	}
	if err != nil {
		return err
	}
	return c.dropFinalizer(ctx, item{latest, owner.resource}, metav1.FinalizerOrphanDependents)
}

func (c *collector) dropFinalizer(ctx context.Context, owner item, finalizer string) error {
	return c.edit(ctx, owner, func(latest *housekeeping.Object) (metadataPatch, bool) {
		others := slices.DeleteFunc(slices.Clone(latest.Finalizers), func(f string) bool { return f == finalizer })
		return metadataPatch{Finalizers: &others}, len(others) < len(latest.Finalizers)
	})
}

// edit patches an object, if it still exists and change asks for it. It reads the object only if the given state proves stale.
func (c *collector) edit(ctx context.Context, it item, change func(latest *housekeeping.Object) (_ metadataPatch, needed bool)) error {
	latest, stale := it.Object, false
	return retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		if stale {
			if latest, err = c.reread(ctx, it); latest == nil {
				return err
			}
		}
		stale = true
		if patch, needed := change(latest); needed {
			err = c.patch(ctx, item{latest, it.resource}, patch)
		}
		if isObjectNotFound(err, it.Name) {
			return nil
		}
		return err
	})
}

// reread returns nil, and no error, for an object that is gone.
func (c *collector) reread(ctx context.Context, it item) (*housekeeping.Object, error) {
	latest, err := c.clientFor(it).Get(ctx, it.Name, metav1.GetOptions{})
	if isObjectNotFound(err, it.Name) || (err == nil && latest.UID != it.UID) {
		return nil, nil
	}
	return latest, err
}

// metadataPatch is a merge patch. Each list that is set replaces the stored one.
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
		_, err = c.clientFor(it).Patch(ctx, it.Name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: object.OurManager})
	}
	return err
}

func (c *collector) clientFor(it item) metadata.ResourceInterface {
	return c.clients.Metadata.Resource(it.resource).Namespace(it.Namespace)
}
