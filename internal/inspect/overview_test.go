package inspect_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/render"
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
		query explain.Query
	}{
		"all":       {clusterWithEveryTrouble(), explain.Query{}},
		"namespace": {clusterWithEveryTrouble(), explain.Query{Shell: in("other")}},
		"selector":  {clusterWithEveryTrouble(), explain.Query{Selector: labels.SelectorFromSet(labels.Set{"team": "shop"})}},
		"kind":      {clusterWithEveryTrouble(), explain.Query{Kind: object.Job}},
		"confined":  {merged(daemonThatFitsNoNode(), restartingJob()).confine().forbid(object.CronJob, object.StatefulSet), explain.Query{Shell: in("test")}},
		"empty":     {new(cluster).confine(), explain.Query{Shell: in("test")}},
		"abandoned": {abandoned, explain.Query{}},
	} {
		overview, err := unhealthy(t.Context(), tc.cluster, tc.query, pt.Now())
		if err != nil {
			t.Fatal(name, err)
		}
		checkGolden(t, "overview/"+name+".txt", overview.Text(pt.Now(), false))
		if name == "selector" {
			data, _ := render.JSON(overview)
			checkGolden(t, "overview/"+name+".json", data)
		}
	}
}

func TestALookInTheWrongPlaceIsAnError(t *testing.T) {
	for want, c := range map[string]*cluster{`namespace "tset" not found`: healthyDeployment("web", 1), "is forbidden": healthyDeployment("web", 1).confine()} {
		_, overviewErr := unhealthy(t.Context(), c, explain.Query{Shell: in("tset")}, pt.Now())
		_, planErr := takeover(t.Context(), c, catalog.Workloads(), "tset", pt.Now())
		_, handbackErr := planHandback(t.Context(), c, catalog.Workloads(), in("tset"), pt.Now())
		for _, err := range []error{overviewErr, planErr, handbackErr} {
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
		set := c.addSet(d, "v1", "1", replicas{wanted: 10, available: 9})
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
		overview, err := unhealthy(t.Context(), c, explain.Query{}, pt.Now())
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
		if _, err := unhealthy(b.Context(), c, explain.Query{}, pt.Now()); err != nil {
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
		handback, err := planHandback(t.Context(), c, catalog.Workloads(), in(""), pt.Now())
		if err != nil {
			t.Fatal(err)
		}
		data, _ := render.JSON(handback)
		checkGolden(t, "handback/"+name+".txt", handback.Text(pt.Now(), false))
		checkGolden(t, "handback/"+name+".json", data)
	}
}
