package worker_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/testutil"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"
	"k8s.io/utils/clock"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/worker"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
)

func TestPanicIsLoggedCountedAndHarmsNoOtherOwner(t *testing.T) {
	panics := metrics.NewCounterVec(&metrics.CounterOpts{Name: "panics_total"}, []string{"name"})
	metrics.NewKubeRegistry().MustRegister(panics)
	var log strings.Builder
	var passes []string
	caches := &informer.Caches{}
	for _, name := range []string{"broken", "healthy"} {
		informer.Whole[*appsv1.ReplicaSet](caches).Put(&appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name, UID: types.UID(name), ResourceVersion: "1"}})
	}
	loop := reconcile.NewLoop(reconcile.Env{Caches: caches}, reconcile.Spec[*appsv1.ReplicaSet, reconcile.NoMemory]{
		Queue: "sets", Owners: informer.Whole[*appsv1.ReplicaSet](caches),
		Plan: func(_ reconcile.Pass, set *appsv1.ReplicaSet, none reconcile.NoMemory) (plan.Plan, reconcile.NoMemory) {
			if passes = append(passes, set.Name); set.Name == "broken" {
				panic("out of range")
			}
			return plan.Plan{}, none
		},
	})

	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(klog.NewContext(t.Context(), textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(&log)))), 45*time.Second)
		defer cancel()
		worker.Pool{Loop: loop, Runtime: &reconcile.Runtime{Clock: clock.RealClock{}, Together: worker.Together, ServerMinor: func() int { return 34 }}, Workers: 1, Panics: panics}.Run(ctx)
	})

	if got := strings.Join(passes, " "); got != "broken healthy broken" {
		t.Errorf("passes: %s; want the healthy owner's, and one retry of the broken one", got)
	}
	if count, err := testutil.GetCounterMetricValue(panics.WithLabelValues("sets")); count != 2 {
		t.Errorf("counted %v panics (%v), want 2", count, err)
	}
	for _, text := range []string{"A pass panicked", "ns/broken", "out of range", "worker_test.go"} {
		if !strings.Contains(log.String(), text) {
			t.Errorf("the log lacks %q:\n%s", text, &log)
		}
	}
}
