package garbage

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
)

// blind is a collector on a real server whose watches never run: its graph is as stale as a test makes it.
type blind struct {
	*collector
	t *testing.T
}

func newBlind(t *testing.T, config *rest.Config) blind {
	clients, err := housekeeping.Connect(manager.Term{Watching: config, Acting: config})
	must(t, err)
	c := newCollector(clients)
	t.Cleanup(c.queue.ShutDown)
	c.watches.kinds = map[schema.GroupKind]housekeeping.Resource{
		{Kind: "ConfigMap"}: {GroupVersionResource: corev1.SchemeGroupVersion.WithResource("configmaps"), Namespaced: true},
		{Kind: "Withdrawn"}: {GroupVersionResource: corev1.SchemeGroupVersion.WithResource("withdrawns"), Namespaced: true},
		{Group: "withdrawn.example.com", Kind: "Widget"}: {
			GroupVersionResource: schema.GroupVersionResource{Group: "withdrawn.example.com", Version: "v1", Resource: "widgets"}, Namespaced: true,
		},
	}
	return blind{c, t}
}

func (b blind) create(name string, owners ...metav1.OwnerReference) item {
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, OwnerReferences: owners}}
	object, err := b.clients.Core.ConfigMaps(metav1.NamespaceDefault).Create(b.t.Context(), object, metav1.CreateOptions{})
	must(b.t, err)
	return item{&housekeeping.Object{ObjectMeta: object.ObjectMeta}, corev1.SchemeGroupVersion.WithResource("configmaps")}
}

// latest is nil for an object that is gone.
func (b blind) latest(it item) *housekeeping.Object {
	latest, err := b.reread(b.t.Context(), it)
	must(b.t, err)
	return latest
}

// spares has the collector look at an object as given, and fails if that deletes what has its name now.
func (b blind) spares(stale item) {
	b.t.Helper()
	b.graph.put(stale)
	lookErr := b.look(b.t.Context(), stale.UID)
	if _, err := b.at(stale).Get(b.t.Context(), stale.Name, metav1.GetOptions{}); apierrors.IsNotFound(err) || lookErr == nil {
		b.t.Errorf("%s: reading it gave %v and the look %v; want it kept, and another look", stale.Name, err, lookErr)
	}
}

func ownerRef(owner item) metav1.OwnerReference {
	ref := refTo(owner.Name)
	ref.UID = owner.UID
	return ref
}

func TestStaleCachesDestroyNothing(t *testing.T) {
	programs, err := controlplane.FindPrograms(t.Context())
	must(t, err)
	plane, err := controlplane.Start(t.Context(), controlplane.Options{Programs: programs})
	must(t, err)
	defer func() { must(t, plane.Stop()) }()
	b, ctx := newBlind(t, plane.Config), t.Context()

	owner := b.create("owner")
	b.spares(b.create("of-an-unseen-owner", ownerRef(owner)))
	b.spares(b.create("of-a-withdrawn-resource", metav1.OwnerReference{APIVersion: "v1", Kind: "Withdrawn", Name: "a", UID: "a"}))
	b.spares(b.create("of-a-withdrawn-group", metav1.OwnerReference{APIVersion: "withdrawn.example.com/v1", Kind: "Widget", Name: "a", UID: "a"}))

	adopted := b.create("adopted", refTo("gone"))
	must(t, b.patch(ctx, adopted, metadataPatch{OwnerReferences: &[]metav1.OwnerReference{ownerRef(owner)}}))
	b.spares(adopted)

	replaced := b.create("replaced", refTo("gone"))
	must(t, b.collect(ctx, replaced))
	b.create(replaced.Name)
	b.spares(replaced)

	// A reference with the right UID and a wrong name must not count against the owner's real dependents.
	misnamed := ownerRef(owner)
	misnamed.Name = "typo"
	must(t, b.collect(ctx, b.create("misnamed", misnamed)))
	b.spares(b.create("named-rightly", ownerRef(owner)))

	unseen := b.create("unseen", ownerRef(owner))
	must(t, b.at(owner).Delete(ctx, owner.Name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationOrphan)}))
	must(t, b.finishOrphaning(ctx, owner))
	if left, refs := b.latest(owner), b.latest(unseen).OwnerReferences; left != nil || len(refs) > 0 {
		t.Errorf("after orphaning, the owner is %v and an unseen dependent names %v", left, refs)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
