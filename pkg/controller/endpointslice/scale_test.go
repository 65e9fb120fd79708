package endpointslice

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/component-base/metrics"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/setting"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
	st "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services/servicestest"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

const many = 10000

func TestOnlyCreatesForManyPodsAreBounded(t *testing.T) {
	pods := st.Pods(0, many-1)
	node := &slim.NodeTopology{}
	for _, size := range []int{1, 2, 77, 78, 79, 100, 1000} {
		o := observed{service: st.Service(), pods: pods, maxPerSlice: size, node: func(string) *slim.NodeTopology { return node }}
		check := func(what string, want int) {
			p, _ := decide(o)
			if len(p.Writes) != want {
				t.Errorf("%s, in slices of %d: %d writes, want %d", what, size, len(p.Writes), want)
			}
		}
		needed := (many + size - 1) / size
		check("a new Service", min(needed, plan.MaxListed))

		// No single plan creates all the slices, so each slice is planned alone.
		for first := 0; first < many; first += size {
			part, w := o, &world{names: many + first}
			part.pods, part.slices = pods[first:min(first+size, many)], nil
			p, _ := decide(part)
			w.store(p.Writes[0])
			o.slices = append(o.slices, w.slices...)
		}
		check("no change", 0)
		o.service = st.Service(st.Targeting("90"))
		check("other ports", needed)
		o.service.Spec.IPFamilies = []corev1.IPFamily{corev1.IPv6Protocol}
		check("another family", needed+1)
		o.service, o.pods = st.Service(), nil
		check("no pods", needed)
	}
}

// BenchmarkPodEvent measures from a change of one pod's readiness until the controller is at rest again.
func BenchmarkPodEvent(b *testing.B) {
	for _, size := range []struct{ services, podsEach int }{
		{services: 10, podsEach: 1}, {services: many, podsEach: 1}, {services: 1, podsEach: many},
	} {
		b.Run(fmt.Sprintf("services=%d/pods=%d", size.services, size.podsEach), func(b *testing.B) {
			c := newCluster(b, size.services, size.podsEach)
			pod := c.server.Objects[object.Pod][0].(*corev1.Pod)
			c.passes, c.writes = 0, 0
			for b.Loop() {
				pod = apimodel.Clone(pod)
				if ready := &pod.Status.Conditions[0].Status; *ready == corev1.ConditionTrue {
					*ready = corev1.ConditionFalse
				} else {
					*ready = corev1.ConditionTrue
				}
				c.server.Update(pod)
				c.settle()
			}
			if c.writes != b.N {
				b.Errorf("%d events caused %d writes", b.N, c.writes)
			}
			b.ReportMetric(float64(c.passes)/float64(b.N), "passes/op")
		})
	}
}

// BenchmarkPassOverManyPods measures one pass that finds nothing to write.
func BenchmarkPassOverManyPods(b *testing.B) {
	c := newCluster(b, 1, many)
	for b.Loop() {
		c.pass(object.KeyOf(c.server.Objects[object.Service][0]))
	}
}

// cluster runs the controller on one namespace of the model of the server.
type cluster struct {
	// Client is nil, as no write fails and so nothing is read.
	reconcile.Client
	b      *testing.B
	server *apimodel.Server
	sinks  []*informer.Sink
	loop   *reconcile.Loop
	woken  map[object.Key]bool

	delivered, names, passes, writes int
}

// newCluster returns a cluster at rest. All of its Services have one label of their selectors in common.
func newCluster(b *testing.B, serviceCount, podsEach int) *cluster {
	b.ReportAllocs()
	caches := &informer.Caches{}
	c := &cluster{b: b, server: apimodel.New(clock.RealClock{}), woken: map[object.Key]bool{}}
	c.loop = New(reconcile.Env{Caches: caches.ForController(), Register: func(...metrics.Registerable) {}}, setting.Of(services.DefaultSettings()))[0]
	c.sinks = caches.Sinks()
	for _, sink := range c.sinks {
		sink.Replace(nil, "0")
	}
	c.loop.Attach(func(key object.Key) { c.woken[key] = true })
	c.server.Create(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "a"}})
	for i := range serviceCount {
		service := st.Service()
		service.Name = fmt.Sprintf("s%04d", i)
		service.Spec.Selector = map[string]string{"tier": "web", "app": service.Name}
		c.server.Create(service)
		for n := i * podsEach; n < (i+1)*podsEach; n++ {
			pod := &corev1.Pod{ObjectMeta: plantest.Meta(fmt.Sprintf("p%04d", n)), Spec: corev1.PodSpec{NodeName: "a"}}
			pod.Labels = service.Spec.Selector
			st.At(fmt.Sprintf("10.0.%d.%d", n/256, n%256))(pod)
			plantest.ReadyFor(time.Hour)(pod)
			c.server.Create(pod)
		}
	}
	c.settle()
	return c
}

func (c *cluster) settle() {
	for c.deliver(); len(c.woken) > 0; c.deliver() {
		woken := c.woken
		c.woken = map[object.Key]bool{}
		for key := range woken {
			c.pass(key)
		}
	}
}

func (c *cluster) deliver() {
	for _, sink := range c.sinks {
		for _, event := range c.server.LogAfter(sink.Kind(), c.delivered) {
			sink.Put(event.Object)
		}
	}
	c.delivered = c.server.Version
}

func (c *cluster) pass(key object.Key) {
	c.passes++
	next := c.loop.Pass(klog.NewContext(context.Background(), klog.Logger{}), &reconcile.Runtime{
		Client: c, Events: &record.FakeRecorder{}, Clock: clock.RealClock{}, ServerMinor: func() int { return 34 },
		RandomString: func(int) string {
			c.names++
			return strconv.Itoa(c.names)
		},
		Together: func(n int, do func(int)) {
			for i := range n {
				do(i)
			}
		},
	}, key)
	if next.Err != nil {
		c.b.Fatal(next.Err)
	}
	if next.AtOnce {
		c.woken[key] = true
	}
}

func (c *cluster) Send(_ context.Context, namespace string, write plan.Write) (object.API, error) {
	c.writes++
	return c.server.Serve(namespace, write)
}
