package worker_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/tools/record"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/worker"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

const workers = 5

// cluster runs a pool over owners that each want one pod, and is its API server. Use it in a synctest bubble, where time is virtual.
type cluster struct {
	reconcile.Client
	caches informer.Caches
	// A store must be asked for before anything runs.
	sets   *informer.Store[*appsv1.ReplicaSet]
	quotas *informer.Store[*slim.Stub]
	// admit answers a create in a namespace.
	admit func(namespace string) error

	mu                              sync.Mutex
	version, refused, busy, busiest int
	created                         map[string]int
}

func startCluster(t *testing.T, admit func(namespace string) error) *cluster {
	c := &cluster{admit: admit, created: map[string]int{}, version: 1}
	sets, pods := informer.Whole[*appsv1.ReplicaSet](&c.caches), c.caches.Pods()
	loop := reconcile.NewLoop(reconcile.Env{Caches: &c.caches}, reconcile.Spec[*appsv1.ReplicaSet, reconcile.NoMemory]{
		Owners: sets,
		Plan: func(pass reconcile.Pass, set *appsv1.ReplicaSet, none reconcile.NoMemory) (p plan.Plan, _ reconcile.NoMemory) {
			if len(pods.Children(pass.View, set.UID)) == 0 {
				p.Add(rules.CreatePod(rules.NewPod(set, &set.Spec.Template), ""))
			}
			return p, none
		},
	})
	reconcile.WakeOnAdmission(loop)
	c.sets, c.quotas = sets, c.caches.Optional().Stubs(object.ResourceQuota)
	for _, sink := range c.caches.Sinks() {
		sink.Replace(nil, "1")
	}
	runtime := &reconcile.Runtime{
		Client: c, Events: &record.FakeRecorder{}, Clock: clock.RealClock{},
		RandomString: rand.String, Together: worker.Together, ServerMinor: func() int { return 34 },
	}
	var running sync.WaitGroup
	running.Go(func() {
		worker.Pool{Loop: loop, Runtime: runtime, Workers: workers}.Run(klog.NewContext(t.Context(), klog.Logger{}))
	})
	t.Cleanup(running.Wait)
	synctest.Wait()
	return c
}

// locked runs do under the lock, and returns a new version.
func (c *cluster) locked(do func()) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
	c.version++
	return strconv.Itoa(c.version)
}

func (c *cluster) Send(_ context.Context, namespace string, write plan.Write) (object.API, error) {
	c.locked(func() { c.busy++; c.busiest = max(c.busiest, c.busy) })
	err := c.admit(namespace)
	write.Body.SetResourceVersion(c.locked(func() {
		c.busy--
		if err != nil {
			c.refused++
		} else {
			c.created[namespace]++
		}
	}))
	return write.Body, err
}

func (c *cluster) addOwners(namespace string, n int) {
	for range n {
		version := c.locked(func() {})
		c.sets.Put(&appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: "set" + version, UID: types.UID(version), ResourceVersion: version,
		}})
	}
}

func (c *cluster) changeQuota(namespace string) {
	c.quotas.Put(&corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "small", ResourceVersion: c.locked(func() {})},
	})
}

// expectPods lets time pass, and checks the pods of a namespace.
func (c *cluster) expectPods(t *testing.T, within time.Duration, namespace string, want int) {
	t.Helper()
	time.Sleep(within)
	c.locked(func() {
		if got := c.created[namespace]; got != want {
			t.Errorf("%d pods in %s after %s, want %d", got, namespace, within, want)
		}
	})
}

func TestHangingWebhookDelaysOtherNamespacesLittle(t *testing.T) {
	for _, sick := range []struct{ namespaces, owners int }{{namespaces: 1, owners: 20}, {namespaces: 1, owners: 500}, {namespaces: 20, owners: 1}} {
		t.Run(fmt.Sprint(sick), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := startCluster(t, func(namespace string) error {
					if namespace == "healthy" {
						return nil
					}
					time.Sleep(10 * time.Second)
					return apierrors.NewInternalError(errors.New("failed calling webhook"))
				})
				for i := range sick.namespaces {
					c.addOwners(fmt.Sprint("sick", i), sick.owners)
				}
				for round := 1; round <= 20; round++ {
					c.addOwners("healthy", 1)
					c.expectPods(t, 4900*time.Millisecond, "healthy", round)
				}
			})
		})
	}
}

func TestWorkersBoundTheWorkOnAServerThatAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := startCluster(t, func(string) error {
			time.Sleep(900 * time.Millisecond)
			return nil
		})
		c.addOwners("ns", 50)
		c.expectPods(t, time.Minute, "ns", 50)
		if c.busiest != workers {
			t.Errorf("%d requests at once, want %d", c.busiest, workers)
		}
	})
}

func TestOwnersBehindAQuotaTakeTurns(t *testing.T) {
	// With each pause, a pod ends and leaves room for one more.
	for _, pause := range []time.Duration{100 * time.Millisecond, time.Second, 10 * time.Second} {
		t.Run(pause.String(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				room := make(chan struct{}, 1000)
				c := startCluster(t, func(string) error {
					time.Sleep(time.Millisecond)
					select {
					case <-room:
						return nil
					default:
						return apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New("exceeded quota: small"))
					}
				})
				makeRoom := func(n int) {
					for _, token := range slices.Repeat([]struct{}{{}}, n) {
						room <- token
					}
					c.changeQuota("ns")
				}
				c.addOwners("ns", 300)
				for range 30 * time.Second / pause {
					time.Sleep(pause)
					makeRoom(1)
				}
				makeRoom(300)
				c.expectPods(t, time.Second, "ns", 300)
				if t.Log(c.refused, "refusals"); c.refused > 900 {
					t.Errorf("%d refusals in 30 s, want at most 900", c.refused)
				}
			})
		})
	}
}
