package inspect

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func merged(clusters ...*cluster) *cluster {
	all := &cluster{}
	for _, c := range clusters {
		all.objects, all.events = append(all.objects, c.objects...), append(all.events, c.events...)
	}
	return all
}

func (c *cluster) in(namespace string) *cluster {
	for _, obj := range c.objects {
		obj.SetNamespace(namespace)
	}
	return c
}

func clusterWithEveryTrouble() *cluster {
	labelled := deploymentWithAGatedPod()
	labelled.objects[0].SetLabels(map[string]string{"team": "shop"})
	return merged(healthyDeployment("fine", 2), runningJob(), partitionedStatefulSet(), cronJobAfter("recovered", batchv1.JobFailed, batchv1.JobComplete),
		thousandPodRollout().settled(), pausedDeployment(), deploymentWithinMinReady(), deploymentWithAFinalizer().in("other"), labelled, deploymentWithAStaleStatus(),
		abortedDeployment("aborted", appsv1.RecreateDeploymentStrategyType), revertedStatefulSet(nil), daemonThatFitsNoNode(), restartingJob(),
		statefulSetWithAnUnboundClaim("Warning", "ProvisioningFailed", "no such class"), cronJobAfter("yearly", batchv1.JobFailed))
}

func TestOverview(t *testing.T) {
	abandoned := healthyDeployment("fine", 1)
	abandoned.leases = append(abandoned.leases, lease(object.OurManager, time.Hour, time.Minute))
	for name, tc := range map[string]struct {
		*cluster
		query Query
	}{
		"all":       {clusterWithEveryTrouble(), Query{}},
		"namespace": {clusterWithEveryTrouble(), Query{Namespace: "other"}},
		"selector":  {clusterWithEveryTrouble(), Query{Selector: labels.SelectorFromSet(labels.Set{"team": "shop"})}},
		"kind":      {clusterWithEveryTrouble(), Query{Kind: object.Job}},
		"confined":  {merged(daemonThatFitsNoNode(), restartingJob()).confine().forbid(object.CronJob, object.StatefulSet), Query{Namespace: "test"}},
		"empty":     {new(cluster).confine(), Query{Namespace: "test"}},
		"abandoned": {abandoned, Query{}},
	} {
		overview, err := Survey(t.Context(), tc.cluster, tc.query, pt.Now())
		if err != nil {
			t.Fatal(name, err)
		}
		checkGolden(t, "overview/"+name+".txt", overview.Text(pt.Now(), false))
		if name == "selector" {
			data, _ := JSON(overview)
			checkGolden(t, "overview/"+name+".json", data)
		}
	}
}

func TestALookInTheWrongPlaceIsAnError(t *testing.T) {
	for want, c := range map[string]*cluster{`namespace "tset" not found`: healthyDeployment("web", 1), "is forbidden": healthyDeployment("web", 1).confine()} {
		_, surveyErr := Survey(t.Context(), c, Query{Namespace: "tset"}, pt.Now())
		_, planErr := Plan(t.Context(), c, catalog.Workloads(), nil, "tset", pt.Now())
		_, handbackErr := PlanHandback(t.Context(), c, catalog.Workloads(), Query{Namespace: "tset"}, pt.Now())
		for _, err := range []error{surveyErr, planErr, handbackErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}

// fleet has Deployments of ten pods, each with one that waits for its claim.
func fleet(deployments int) *cluster {
	var all []*cluster
	for i := range deployments {
		c, d := newDeployment(fmt.Sprint("web-", i), "v1", 10)
		set := c.addSet(d, "v1", "1", 10, 9)
		c.addPods(set, 9, readyStatus())
		c.addPods(set, 1, unschedulable("unbound claim")).Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"},
		}}}
		all = append(all, c)
	}
	return merged(all...)
}

func TestMoreWorkloadsTakeNoMoreRequests(t *testing.T) {
	requests := func(deployments int) int {
		c := fleet(deployments)
		overview, err := Survey(t.Context(), c, Query{}, pt.Now())
		if err != nil || len(overview.Unhealthy) != deployments {
			t.Fatalf("got %v and %v", overview, err)
		}
		return c.requests
	}
	if few, many := requests(1), requests(50); few != many {
		t.Errorf("one Deployment takes %d requests, and 50 take %d", few, many)
	}
}

func BenchmarkOverviewOf10000Pods(b *testing.B) {
	c := fleet(1000)
	for b.Loop() {
		if _, err := Survey(b.Context(), c, Query{}, pt.Now()); err != nil {
			b.Fatal(err)
		}
	}
}

func TestHandback(t *testing.T) {
	annotated := healthyDeployment("annotated", 2)
	annotated.objects[0].SetAnnotations(map[string]string{optin.AbortOnFailure: "true", optin.BalanceScaleDown: "zone"})
	scaled := deploymentThatNobodyRuns()
	scaled.objects[0].SetAnnotations(map[string]string{optin.AbortOnFailure: "true"})
	// Stock would do to these what we would, or less.
	safe := merged(annotated, scaled, thousandPodRollout(), revertedStatefulSet(map[string]string{optin.ReplaceStuckPods: "true"}))
	aborted := merged(safe, abortedDeployment("recreated", appsv1.RecreateDeploymentStrategyType), abortedDeployment("rolled", appsv1.RollingUpdateDeploymentStrategyType))
	for name, c := range map[string]*cluster{"safe": safe, "aborted": aborted} {
		handback, err := PlanHandback(t.Context(), c, catalog.Workloads(), Query{}, pt.Now())
		if err != nil {
			t.Fatal(err)
		}
		data, _ := JSON(handback)
		checkGolden(t, "handback/"+name+".txt", handback.Text(pt.Now(), false))
		checkGolden(t, "handback/"+name+".json", data)
	}
}
