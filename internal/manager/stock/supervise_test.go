package stock

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// controller records what a guard lets it do.
type controller struct {
	t     *testing.T
	guard *Guard

	mu      sync.Mutex
	working bool
	paused  sets.Set[string]
}

func supervised(t *testing.T) *controller {
	c := &controller{t: t, paused: sets.New[string](), guard: NewGuard(klog.Logger{}, []catalog.Definition{deployments()}, nil, func(...metrics.Registerable) {})}
	c.guard.note(func(s *sightings) { s.podsListed = true })
	go c.guard.Supervise(t.Context(), deployments().Name, c, time.Now(), func(ctx context.Context, _ time.Time) bool {
		c.locked(func() { c.working = true })
		<-ctx.Done()
		c.locked(func() { c.working = false })
		return false
	})
	return c
}

func (c *controller) locked(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

func (c *controller) Pause(namespace string) { c.locked(func() { c.paused.Insert(namespace) }) }

func (c *controller) Resume(_ context.Context, namespace string) {
	c.locked(func() { c.paused.Delete(namespace) })
}

func (c *controller) ResumeAll() { c.locked(func() { c.paused.Clear() }) }

func (c *controller) stockWritesIn(namespace string) {
	c.guard.SawChange(nil, cachedSet(namespace, 0, entry(object.StockManager, "", createdAt)))
}

// expectHeld takes "all", or the paused namespaces.
func (c *controller) expectHeld(when, want string) {
	c.t.Helper()
	synctest.Wait()
	got := "all"
	c.locked(func() {
		if c.working {
			got = strings.Join(sets.List(c.paused), ",")
		}
	})
	if got != want {
		c.t.Errorf("%s: held back in %q, want %q", when, got, want)
	}
}

func stocksLease(renewed time.Time) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: LeaseName},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("a_1"), RenewTime: new(metav1.NewMicroTime(renewed))},
	}
}

func stocksPod(controllers string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "stock-a"},
		Spec:       corev1.PodSpec{NodeName: "a", Containers: []corev1.Container{{Args: []string{"--controllers=" + controllers}}}},
	}
}

func TestHowFarAHoldReaches(t *testing.T) {
	live := func(g *Guard) { g.sawLease(stocksLease(time.Now()), false) }
	longAgo := func(g *Guard) { g.sawLease(stocksLease(time.Now().Add(-time.Hour)), false) }
	justStored := func(g *Guard) {
		lease := stocksLease(time.Now().Add(-time.Hour))
		lease.ManagedFields = []metav1.ManagedFieldsEntry{{Time: new(metav1.Now())}}
		g.sawLease(lease, false)
	}
	tick := func(*Guard) { time.Sleep(time.Second) }
	dead := func(g *Guard) { g.note(func(s *sightings) { s.confirmedUnrenewedAt = time.Now().Add(time.Hour) }) }
	pod := func(controllers string) func(*Guard) {
		return func(g *Guard) { g.sawPod(stocksPod(controllers), false) }
	}
	for name, tc := range map[string]struct {
		seen []func(*Guard)
		want string
	}{
		"no other sign":                     {want: "shop"},
		"a live lease and no pod":           {seen: []func(*Guard){live}, want: "all"},
		"a lease that was left long ago":    {seen: []func(*Guard){longAgo}, want: "shop"},
		"a holder whose clock is behind":    {seen: []func(*Guard){longAgo, tick, longAgo}, want: "all"},
		"which the server has just stored":  {seen: []func(*Guard){justStored}, want: "all"},
		"a dead holder":                     {seen: []func(*Guard){live, dead}, want: "shop"},
		"a pod that shows it off":           {seen: []func(*Guard){live, pod("-deployment,*")}},
		"a dead pod that shows it off":      {seen: []func(*Guard){live, dead, pod("-deployment,*")}},
		"a dead pod that shows it on":       {seen: []func(*Guard){live, dead, pod("*")}, want: "shop"},
		"a dead pod whose flags are hidden": {seen: []func(*Guard){live, dead, pod("$(LIST)")}, want: "shop"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := supervised(t)
				for _, show := range tc.seen {
					show(c.guard)
				}
				c.stockWritesIn("shop")
				time.Sleep(StandDown - time.Second)
				c.expectHeld("after the write", tc.want)
				time.Sleep(time.Second)
				if tc.want != "all" {
					tc.want = ""
				}
				c.expectHeld("after the stand-down", tc.want)
			})
		})
	}
}

func TestEachNamespaceStandsDownForItsOwnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := supervised(t)
		c.stockWritesIn("shop")
		c.stockWritesIn("bank")
		if cause := c.guard.Hold(deployments().Name).Cause; !strings.Contains(cause, "ReplicaSet bank/web-1") || !strings.Contains(cause, "bank, shop") {
			t.Errorf("the cause does not name an object and the namespaces: %s", cause)
		}
		time.Sleep(StandDown / 2)
		c.stockWritesIn("shop")
		c.expectHeld("at first", "bank,shop")
		time.Sleep(StandDown / 2)
		c.expectHeld("when the first writes are old", "shop")
		c.guard.sawLease(stocksLease(time.Now()), false)
		c.expectHeld("with a live lease", "all")
		c.guard.sawLease(stocksLease(time.Now()), true)
		c.expectHeld("without it", "shop")
		c.guard.sawPod(stocksPod("-deployment"), false)
		c.expectHeld("once a pod shows the controller off", "")
	})
}

// server lists one lease and one pod. Its watches stay silent until it restarts.
type server struct {
	mu      sync.Mutex
	version int
	pod     *corev1.Pod
	watches []io.Closer
}

func (s *server) restartWith(version int, pod *corev1.Pod) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.version, s.pod = version, pod
	for _, watch := range s.watches {
		_ = watch.Close()
	}
}

func (s *server) RoundTrip(request *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	answer := httptest.NewRecorder()
	answer.Header().Set("Content-Type", "application/json")
	list := metav1.ListMeta{ResourceVersion: fmt.Sprint(s.version)}
	pods, leases := metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"}, metav1.TypeMeta{APIVersion: "coordination.k8s.io/v1", Kind: "LeaseList"}
	lease := stocksLease(time.Now())
	lease.ResourceVersion = time.Now().Format("150405")
	var err error
	switch query := request.URL.Query(); {
	case query.Has("sendInitialEvents"):
		answer.WriteHeader(http.StatusBadRequest)
	case query.Has("watch"):
		reader, writer := io.Pipe()
		s.watches = append(s.watches, writer)
		return &http.Response{StatusCode: http.StatusOK, Header: answer.Header(), Body: reader}, nil
	case path.Base(request.URL.Path) == "pods":
		err = json.NewEncoder(answer).Encode(corev1.PodList{TypeMeta: pods, ListMeta: list, Items: []corev1.Pod{*s.pod}})
	case path.Base(request.URL.Path) == "leases":
		err = json.NewEncoder(answer).Encode(coordinationv1.LeaseList{TypeMeta: leases, ListMeta: list, Items: []coordinationv1.Lease{*lease}})
	default:
		err = json.NewEncoder(answer).Encode(lease)
	}
	return answer.Result(), err
}

func TestGuardSeesThePodThatARestoreOfEtcdBringsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{version: 2000, pod: stocksPod("*,-deployment")}
		c := supervised(t)
		if err := c.guard.Watch(t.Context(), kubernetes.NewForConfigOrDie(&rest.Config{Host: "http://127.0.0.1", Transport: s})); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Minute)
		c.expectHeld("before the restore", "")
		s.restartWith(500, stocksPod("*"))
		time.Sleep(time.Minute)
		c.expectHeld("after it", "all")
	})
}
