package garbage

import (
	"errors"
	"fmt"
	"net/http"
	"path"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/worker"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

// blind is a collector on a real server whose watches never run: its graph is as stale as a test makes it.
type blind struct {
	*collector
	t *testing.T
}

func newBlind(t *testing.T, config *rest.Config) blind {
	clients, err := housekeeping.Connect(housekeeping.RunOptions{Watching: config, Acting: config})
	must(t, err)
	c := newCollector(clients)
	t.Cleanup(c.queue.ShutDown)
	t.Cleanup(c.census.due.ShutDown)
	c.watches.kinds = map[schema.GroupKind]housekeeping.Resource{
		{Kind: "ConfigMap"}:                 {GroupVersionResource: corev1.SchemeGroupVersion.WithResource("configmaps"), Namespaced: true},
		{Group: "apps", Kind: "ReplicaSet"}: {GroupVersionResource: appsv1.SchemeGroupVersion.WithResource("replicasets"), Namespaced: true},
		{Kind: "Withdrawn"}:                 {GroupVersionResource: corev1.SchemeGroupVersion.WithResource("withdrawns"), Namespaced: true},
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

// spares syncs a stale state of an object, and expects a retry and that the object which now has its name is kept.
func (b blind) spares(stale item) {
	b.t.Helper()
	b.graph.put(stale)
	syncErr := b.sync(b.t.Context(), stale.UID)
	if _, err := b.clientFor(stale).Get(b.t.Context(), stale.Name, metav1.GetOptions{}); apierrors.IsNotFound(err) || syncErr == nil {
		b.t.Errorf("%s: reading it gave %v and the sync %v; want it kept, and a retry", stale.Name, err, syncErr)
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

	// That an owner is gone in a served API version must not count for a reference in a retired version.
	absent := metav1.OwnerReference{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "absent", UID: "absent"}
	must(t, b.collect(ctx, b.create("of-a-served-version", absent)))
	for i, retired := range []string{"apps/v1beta2", "extensions/v1beta1"} {
		absent.APIVersion = retired
		b.spares(b.create(fmt.Sprint("of-a-retired-version-", i), absent))
	}

	b.orphansUnseenDependents()
	b.waitsForUnseenDependents()
	waitsOnceForABrokenResource(t, plane.Config)
}

// deleteAndSync deletes an owner, shows that to the collector, and has it sync before any census.
func (b blind) deleteAndSync(owner item, policy metav1.DeletionPropagation) item {
	b.t.Helper()
	must(b.t, b.clientFor(owner).Delete(b.t.Context(), owner.Name, metav1.DeleteOptions{PropagationPolicy: &policy}))
	owner.Object = b.latest(owner)
	b.graph.put(owner)
	b.keepsWaiting(owner)
	return owner
}

func (b blind) keepsWaiting(owner item) {
	b.t.Helper()
	if err := b.sync(b.t.Context(), owner.UID); (err != nil && !errors.Is(err, worker.ErrWaiting)) || b.latest(owner) == nil {
		b.t.Fatalf("%s should be waiting; the sync gave %v", owner.Name, err)
	}
}

func (b blind) releases(owner item) {
	b.t.Helper()
	if err := b.sync(b.t.Context(), owner.UID); err != nil || b.latest(owner) != nil {
		b.t.Fatalf("%s should be gone; the sync gave %v", owner.Name, err)
	}
}

func (b blind) orphansUnseenDependents() {
	// The census for the first owner is too old for the second.
	for _, name := range []string{"early", "late"} {
		owner := b.create(name)
		unseen := b.create("of-"+name, ownerRef(owner))
		owner = b.deleteAndSync(owner, metav1.DeletePropagationOrphan)
		must(b.t, b.census.take(b.t.Context()))
		b.releases(owner)
		if refs := b.latest(unseen).OwnerReferences; len(refs) > 0 {
			b.t.Errorf("after orphaning, an unseen dependent names %v", refs)
		}
	}
}

func (b blind) waitsForUnseenDependents() {
	owner := b.create("blocked")
	unseen := b.create("blocker", ownerRef(owner))
	owner = b.deleteAndSync(owner, metav1.DeletePropagationForeground)
	must(b.t, b.census.take(b.t.Context()))
	b.keepsWaiting(owner)
	must(b.t, b.clientFor(unseen).Delete(b.t.Context(), unseen.Name, metav1.DeleteOptions{}))
	b.releases(owner)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func waitsOnceForABrokenResource(t *testing.T, config *rest.Config) {
	var failures, toFail atomic.Int32
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if path.Base(r.URL.Path) == "secrets" && toFail.Add(-1) >= 0 {
				failures.Add(1)
				return nil, errors.New("broken")
			}
			return next.RoundTrip(r)
		})
	})
	b, secrets := newBlind(t, config), corev1.SchemeGroupVersion.WithResource("secrets")
	orphanAfter := func(name string, wantFailures int32) {
		t.Helper()
		owner := b.deleteAndSync(b.create(name), metav1.DeletePropagationOrphan)
		must(t, b.census.take(t.Context()))
		b.releases(owner)
		if got := failures.Swap(0); got != wantFailures {
			t.Errorf("%s went after %d failed lists, want %d", name, got, wantFailures)
		}
	}
	toFail.Store(2)
	orphanAfter("through-a-blip", 2)

	toFail.Store(100)
	b.census.failingSince[secrets] = time.Now().Add(-giveUpAfter)
	orphanAfter("past-a-lasting-failure", 1)

	toFail.Store(0)
	must(t, b.census.take(t.Context()))
	if b.census.givenUp(secrets) {
		t.Error("a resource that has recovered is still given up on")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
