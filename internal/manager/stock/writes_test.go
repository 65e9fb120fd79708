package stock

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// createdAt is when every object here was created, in Unix seconds.
const createdAt = 1000

func entry(manager, subresource string, at int64) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{Manager: manager, Subresource: subresource, Time: new(metav1.Unix(at, 0)), FieldsV1: metav1.NewFieldsV1(`{"f:spec":{}}`)}
}

// cachedSet returns a Deployment's ReplicaSet as our cache holds it.
func cachedSet(namespace string, ready int32, entries ...metav1.ManagedFieldsEntry) object.Object {
	set := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: "web-1", CreationTimestamp: metav1.Unix(createdAt, 0), ManagedFields: entries,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "Deployment", Name: "web", UID: "1", Controller: new(true)}},
		},
		Status: appsv1.ReplicaSetStatus{ReadyReplicas: ready},
	}
	object.TrimManagedFields(set)
	return slim.NewReplicaSet(set)
}

func stocksWriteIn(old, next object.Object) write {
	if w, found := writeIn(old, next); found && w.manager == object.StockManager {
		return w
	}
	return write{}
}

func TestWhichChangesAreStocksWrites(t *testing.T) {
	const stock, now = object.StockManager, createdAt
	set := func(ready int32, entries ...metav1.ManagedFieldsEntry) object.Object {
		return cachedSet("shop", ready, entries...)
	}
	for name, tc := range map[string]struct {
		old, next object.Object
		want      object.Kind
	}{
		"a child":                              {next: set(0, entry(stock, "", now)), want: object.Deployment},
		"a child behind a slow webhook":        {next: set(0, entry(stock, "", now-20)), want: object.Deployment},
		"our child":                            {next: set(0, entry(object.OurManager, "", now))},
		"a create that carries managedFields":  {next: set(0, entry(stock, "", now), entry("velero", "", now))},
		"a restored child, first seen in full": {next: set(1, entry(stock, "", 1), entry(stock, "status", 1))},
		"a first status":                       {old: set(0), next: set(1, entry(stock, "status", now)), want: object.ReplicaSet},
		"a later status":                       {old: set(0, entry(stock, "status", now)), next: set(1, entry(stock, "status", now+1)), want: object.ReplicaSet},
		"our status beside stock's old entry":  {old: set(0, entry(stock, "status", now)), next: set(1, entry(stock, "status", now), entry(object.OurManager, "status", now+1))},
		"the autoscaler":                       {old: set(0), next: set(1, entry(stock, "scale", now))},
		"old managedFields patched back":       {old: set(0), next: set(0, entry(stock, "", 1), entry(stock, "status", 1))},
		"fresh managedFields patched back":     {old: set(0), next: set(0, entry(stock, "", now), entry(stock, "status", now))},
		"managedFields and status seen as one": {old: set(0), next: set(1, entry(stock, "status", now-1))},
	} {
		if got := stocksWriteIn(tc.old, tc.next); got.kind != tc.want {
			t.Errorf("%s: a write by the controller of %q (%s), want %q", name, got.kind, got, tc.want)
		}
	}
}
