package job

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

type counts = map[string]float64

// measure returns the counters that are above 0 after use, each as its name and its label values.
func measure(t *testing.T, use func(*meters)) counts {
	registry := metrics.NewKubeRegistry()
	use(newMeters(reconcile.Env{Register: registry.MustRegister}))
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	got := counts{}
	for _, family := range families {
		for _, series := range family.GetMetric() {
			key := strings.TrimPrefix(family.GetName(), "job_controller_")
			for _, label := range series.GetLabel() {
				key += fmt.Sprintf(" %s=%s", label.GetName(), label.GetValue())
			}
			got[key] = series.GetCounter().GetValue()
		}
	}
	maps.DeleteFunc(got, func(_ string, value float64) bool { return value == 0 })
	return got
}

func TestMetricsOfPass(t *testing.T) {
	for name, c := range map[string]struct {
		pass planCase
		err  error
		want counts
	}{
		"a Job finishes": {pass: planCase{job: newJob(listedSuccess("a"), listedFailure("b"))}, want: counts{
			"job_syncs_total action=tracking completion_mode=NonIndexed result=success":                 1,
			"job_pods_finished_total completion_mode=NonIndexed result=succeeded":                       1,
			"job_pods_finished_total completion_mode=NonIndexed result=failed":                          1,
			"jobs_finished_total completion_mode=NonIndexed reason=CompletionsReached result=succeeded": 1,
		}},
		"failed writes are no progress": {pass: planCase{job: newJob(completions(2), listedSuccess("a"))}, err: errors.New("refused"), want: counts{
			"job_syncs_total action=pods_created completion_mode=NonIndexed result=error": 1,
			"job_pods_creation_total reason=new status=failed":                            1,
		}},
		"indexes are decided": {
			pass: planCase{job: newJob(completions(3), parallelism(0), perIndex(0)), pods: podList{pod("a", atIndex("0"), succeeded), pod("b", atIndex("1"), failed)}},
			want: counts{
				"job_syncs_total action=tracking completion_mode=Indexed result=success": 1,
				"job_pods_finished_total completion_mode=Indexed result=succeeded":       1,
				"job_finished_indexes_total backoffLimit=perIndex status=succeeded":      1,
				"job_finished_indexes_total backoffLimit=perIndex status=failed":         1,
			},
		},
		"a rule handles a failure": {pass: planCase{job: newJob(parallelism(0), onExit(batchv1.PodFailurePolicyActionIgnore, 1)), pods: podList{pod("a", failed)}}, want: counts{
			"job_syncs_total action=tracking completion_mode=NonIndexed result=success": 1,
			"pod_failures_handled_by_failure_policy_total action=Ignore":                1,
		}},
		"another controller's Job": {pass: planCase{job: newJob(managedByOther)}, want: counts{
			"jobs_by_external_controller_total controller_name=example.com/queue": 1,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p, remembered := c.pass.decide()
			var report reconcile.Report
			if p.Status != nil {
				p.Add(*p.Status)
			}
			for _, write := range p.Writes {
				report.Results = append(report.Results, reconcile.Result{Write: write, Err: c.err})
			}
			got := measure(t, func(m *meters) { m.countPass(c.pass.job, remembered, report) })
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestMetricsOfFinalizer(t *testing.T) {
	got := measure(t, func(m *meters) {
		life := podList{nil, pod("a"), pod("a", failed), pod("a", failed, atIndex("0")), pod("a", failed, noFinalizer), nil}
		for i := range life[1:] {
			m.countFinalizer(informer.Change[*slim.Pod]{Old: life[i], New: life[i+1]})
		}
	})
	want := counts{"terminated_pods_tracking_finalizer_total event=add": 1, "terminated_pods_tracking_finalizer_total event=delete": 1}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
