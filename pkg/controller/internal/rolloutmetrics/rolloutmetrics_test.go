package rolloutmetrics

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

// scrape returns each series as its name and the values of its labels, which are sorted by their names.
func scrape(t *testing.T, registry metrics.KubeRegistry) string {
	t.Helper()
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, family := range families {
		name := strings.TrimPrefix(family.GetName(), namespace+"_")
		for _, series := range family.GetMetric() {
			var labels []string
			for _, label := range series.GetLabel() {
				labels = append(labels, label.GetValue())
			}
			// The counts by kind stay at zero, but the series of a workload must go.
			if value := series.GetGauge().GetValue(); value != 0 || len(labels) > 1 {
				all = append(all, fmt.Sprintf("%s%v=%v", name, labels, value))
			}
		}
	}
	return strings.Join(all, ", ")
}

func TestAWorkloadHasASeriesOnlyForItsPresentPhase(t *testing.T) {
	registry := metrics.NewKubeRegistry()
	meters := New(reconcile.Env{Register: registry.MustRegister}, object.StatefulSet)
	db := object.Key{Namespace: "shop", Name: "db"}
	for _, step := range []struct {
		phase progress.Phase
		want  string
	}{
		{progress.Progressing, ""},
		{progress.Held, "rollout_phase[StatefulSet db shop Held]=1"},
		{progress.Held, "rollout_phase[StatefulSet db shop Held]=1"},
		{progress.Blocked, "rollout_phase[StatefulSet db shop Blocked]=1"},
		{progress.Failed, "failed_rollouts[StatefulSet]=1, rollout_phase[StatefulSet db shop Failed]=1"},
		{progress.Complete, ""},
		{progress.Aborted, "aborted_rollouts[StatefulSet]=1, rollout_phase[StatefulSet db shop Aborted]=1"},
	} {
		meters.Show(db, &progress.Report{Phase: step.phase})
		if got := scrape(t, registry); got != step.want {
			t.Errorf("%s: got %q, want %q", step.phase, got, step.want)
		}
	}
	meters.Show(object.Key{Namespace: "blog", Name: "db"}, &progress.Report{Phase: progress.Held})
	meters.Forget(db)
	if got, want := scrape(t, registry), "rollout_phase[StatefulSet db blog Held]=1"; got != want {
		t.Errorf("after a deletion: got %q, want %q", got, want)
	}
}
