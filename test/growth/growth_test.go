package growth

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/driver"
)

const (
	small, large = 500, 5000
	// Ten times the size may cost a little over ten times as much, as some steps sort or search by halves.
	maxLinearGrowth, maxFlatGrowth = 17, 1.5
)

// cluster is every controller that has a planner, on stores that hold one namespace.
type cluster struct {
	*namespace
	sinks   map[object.Kind]*informer.Sink
	loops   []*reconcile.Loop
	version int
}

func newCluster(d dimension, size int) *cluster {
	c, caches := &cluster{namespace: newNamespace(), sinks: map[object.Kind]*informer.Sink{}}, &informer.Caches{}
	for i := range size {
		d.add(c.namespace, i)
	}
	for _, definition := range catalog.All() {
		if definition.New != nil {
			c.loops = append(c.loops, definition.New(reconcile.Env{Caches: caches.ForController(), Register: func(...metrics.Registerable) {}})...)
		}
	}
	for _, sink := range caches.Sinks() {
		c.sinks[sink.Kind()] = sink
		sink.Replace(nil, "1")
	}
	c.relabel(c.objects()...)
	return c
}

func (c *cluster) relabel(objects ...object.API) {
	for _, obj := range objects {
		c.version++
		obj = obj.DeepCopyObject().(object.API)
		if obj.GetLabels() == nil {
			obj.SetLabels(map[string]string{})
		}
		obj.GetLabels()["version"] = strconv.Itoa(c.version)
		obj.SetResourceVersion(strconv.Itoa(c.version))
		c.sinks[object.KindOf(obj)].Put(obj)
	}
}

// The work that is measured.
const (
	nothing = "nothing"
	// podAndNodeEvents is a change of the pod, and one of the node.
	podAndNodeEvents = "beside-owners"
	// wholeLife changes every object, plans for it, deletes it and creates it again.
	wholeLife = "whole-life"
)

func (c *cluster) do(work string) {
	switch work {
	case podAndNodeEvents:
		c.relabel(c.pod, c.node)
	case wholeLife:
		c.relabel(c.objects()...)
		for _, loop := range c.loops {
			for _, key := range loop.Keys() {
				loop.Preview(key, plantest.Now(), driver.ServerMinor, func(string, plan.Question) plan.Answer { return plan.Answer{Err: errors.ErrUnsupported} })
			}
		}
		for _, obj := range c.objects() {
			c.sinks[object.KindOf(obj)].Remove(obj)
		}
		c.relabel(c.objects()...)
	}
}

// TestMain does one piece of work in place of the tests, if the arguments name one. TestCostIsLinear counts its statements.
func TestMain(m *testing.M) {
	flag.Parse()
	for _, d := range dimensions() {
		if size, err := strconv.Atoi(flag.Arg(1)); err == nil && d.name == flag.Arg(0) {
			newCluster(d, size).do(flag.Arg(2))
		}
	}
	os.Exit(m.Run())
}

func TestCostIsLinear(t *testing.T) {
	coverageBinary := filepath.Join(t.TempDir(), "counting")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-o", coverageBinary, "-covermode=count",
		"-coverpkg=../../internal/...,../../pkg/...,k8s.io/component-helpers/scheduling/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, d := range dimensions() {
		limits := map[string]float64{wholeLife: maxLinearGrowth}
		if d.onlyOwners {
			limits[podAndNodeEvents] = maxFlatGrowth
		}
		for work, limit := range limits {
			t.Run(d.name+"/"+work, func(t *testing.T) {
				for unit, cost := range map[string]func(size int) float64{
					"bytes": func(size int) float64 { return bytesOf(newCluster(d, size), work) },
					"statements": func(size int) float64 {
						return statementsOf(t, coverageBinary, d, size, work) - statementsOf(t, coverageBinary, d, size, nothing)
					},
				} {
					if before, after := cost(small), cost(large); before <= 0 || after > limit*before {
						t.Errorf("ten times the size takes %.0f %s in place of %.0f", after, unit, before)
					}
				}
			})
		}
	}
}

func bytesOf(c *cluster, work string) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	c.do(work)
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func statementsOf(t *testing.T, coverageBinary string, d dimension, size int, work string) (total float64) {
	path := filepath.Join(t.TempDir(), "profile")
	if out, err := exec.CommandContext(t.Context(), coverageBinary, "-test.run=^$", "-test.coverprofile="+path, d.name, strconv.Itoa(size), work).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	profile, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(profile)) {
		var block string
		var statements, runs float64
		if _, err := fmt.Sscan(line, &block, &statements, &runs); err == nil {
			total += statements * runs
		}
	}
	return total
}

func BenchmarkGrowth(b *testing.B) {
	for _, d := range dimensions() {
		for _, size := range []int{large, 10 * large} {
			b.Run(fmt.Sprintf("%s=%d", d.name, size), func(b *testing.B) {
				c := newCluster(d, size)
				b.ReportAllocs()
				for b.Loop() {
					c.do(wholeLife)
				}
			})
		}
	}
}
