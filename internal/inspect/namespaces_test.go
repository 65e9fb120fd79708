package inspect_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/namespaces"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// withLabel gives the namespace test our label, on a cluster that stock runs and that has the shipped policies.
func (c *cluster) withLabel(value string) *cluster {
	c.objects = append(c.objects, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "test", Labels: map[string]string{namespaces.Label: value}}})
	return c.withOptInInstalled()
}

func (c *cluster) withOptInInstalled() *cluster {
	c.policies, c.optInLeases = namespaces.Shipped(), []coordinationv1.Lease{lease(object.OurManager, time.Hour, 0)}
	for _, controller := range catalog.ForOptInNamespaces() {
		c.objects = append(c.objects, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: controller.ServiceAccount}})
	}
	return c.underStock()
}

func (c *cluster) with(change func(*cluster)) *cluster {
	change(c)
	return c
}

func leaseExpired(c *cluster) { c.optInLeases[0] = lease(object.OurManager, time.Hour, time.Minute) }
func stockUnbound(c *cluster) { delete(c.policies.Bindings, namespaces.KeepStockOut) }
func asTenant(c *cluster)     { c.confined = true }

// database has been acted on, so that nothing but the leases can tell that nobody runs it.
func database() *cluster {
	c := crashingDatabase()
	set := c.objects[0].(*appsv1.StatefulSet)
	set.Status.ObservedGeneration = set.Generation
	return c
}

// stoppedStaticPod leaves its old lease behind. We have written a status since, while the namespace had the label.
func stoppedStaticPod(c *cluster) {
	c.leases = append(c.leases, lease(object.OurManager, 2*time.Hour, time.Hour))
	c.objects[0].SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: object.OurManager, Subresource: "status", Time: new(pt.Ago(time.Minute))}})
}

func TestExplainSaysWhoRunsALabelledNamespace(t *testing.T) {
	for name, test := range map[string]struct {
		cluster       *cluster
		runBy, reason string
	}{
		"opted in":               {database().withLabel("true"), object.OurManager, ""},
		"as a tenant":            {database().withLabel("True").with(asTenant), object.OurManager, ""},
		"while we are down":      {database().withLabel("true").with(leaseExpired), snapshot.Nobody, "NoController"},
		"no label":               {database().withOptInInstalled(), object.StockManager, ""},
		"after a static pod":     {database().withOptInInstalled().with(stoppedStaticPod), object.StockManager, ""},
		"a mistyped value":       {database().withLabel("yes"), object.StockManager, "LabelIgnored"},
		"stock is not kept out":  {database().withLabel("true").with(stockUnbound), object.StockManager, "LabelIgnored"},
		"a kind that stock runs": {cronJobBehindAFailingRun().withLabel("true").with(leaseExpired), object.StockManager, ""},
	} {
		subject := test.cluster.objects[0]
		e, err := explain.Explain(t.Context(), test.cluster, explain.Query{Shell: words.Shell{Namespace: "test"}, Kind: object.KindOf(subject), Name: subject.GetName()}, pt.Now())
		if err != nil {
			t.Fatal(err)
		}
		var reason string
		for _, cause := range e.Causes {
			if cause.Reason == "NoController" || cause.Reason == "LabelIgnored" {
				reason += cause.Reason
			}
		}
		suggested := slices.ContainsFunc(e.Try, func(s words.Suggestion) bool { return s.Command == "kubectl workloads hand-back -n test" })
		if e.RunBy.Manager != test.runBy || reason != test.reason || suggested != (test.runBy == snapshot.Nobody) {
			t.Errorf("%s: run by %+v, with the cause %q and the suggestions %v", name, e.RunBy, reason, e.Try)
		}
	}
}

func TestPlanSaysWhetherANamespaceCanOptIn(t *testing.T) {
	stockPod := func(flags ...string) func(*cluster) {
		return func(c *cluster) {
			c.objects = append(c.objects, &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "stock", Labels: map[string]string{"component": object.StockManager}},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Command: append([]string{object.StockManager}, flags...)}}},
			})
		}
	}
	installed := func() *cluster { return (&cluster{}).withOptInInstalled() }
	for name, test := range map[string]struct {
		cluster   *cluster
		note      string
		obstacles int
	}{
		"all is well":              {installed(), "test can opt in", 0},
		"the flag is on":           {installed().with(stockPod("--use-service-account-credentials")), "test can opt in", 0},
		"the flag is a variable":   {installed().with(stockPod("$FLAGS")), "test can opt in", 0},
		"the flag is off":          {installed().with(stockPod("--use_service_account_credentials=False")), "pod stock runs it without", 1},
		"the flag is missing":      {installed().with(stockPod()), "pod stock runs it without", 1},
		"an account is missing":    {installed().with(func(c *cluster) { c.objects = c.objects[1:] }), "no service account deployment-controller", 1},
		"a binding is missing":     {installed().with(stockUnbound), "keep-stock-out does not exist", 1},
		"we are down":              {installed().with(leaseExpired), "holds no live lease", 1},
		"a static pod leads too":   {installed().with(func(c *cluster) { c.leases = nil }), "already runs the whole cluster", 1},
		"nothing is installed":     {(&cluster{}).underStock(), "keep-stock-out does not exist", 0},
		"only a static pod is":     {&cluster{}, "", 0},
		"the user may see nothing": {installed().with(asTenant), "Not checked: the admission policies, our lease, the identity of", 0},
	} {
		optIn, optInErr := snapshot.LoadOptInNamespaces(t.Context(), test.cluster, "test", pt.Now())
		identity, err := snapshot.LoadStockIdentity(t.Context(), test.cluster, pt.Now())
		if err := errors.Join(optInErr, err); err != nil {
			t.Fatal(err)
		}
		takeover := &preview.Takeover{Scope: snapshot.Scope{Namespace: "test"}}
		takeover.CheckOptIn(optIn, identity)
		notes := strings.Join(takeover.Notes, "\n")
		if !strings.Contains(notes, test.note) || (notes == "") != (test.note == "") || len(takeover.Obstacles) != test.obstacles {
			t.Errorf("%s: %d obstacles, and the notes %q", name, len(takeover.Obstacles), notes)
		}
	}
}

func TestPlanOfTheClusterStopsWhileANamespaceHasOptedIn(t *testing.T) {
	for value, want := range map[string]int{"true": 1, "false": 0} {
		optIn, err := snapshot.LoadOptInNamespaces(t.Context(), (&cluster{}).withLabel(value), metav1.NamespaceAll, pt.Now())
		takeover := &preview.Takeover{}
		if takeover.CheckStaticPod(optIn); err != nil || len(takeover.Obstacles) != want {
			t.Errorf("with the value %s: %q, %v", value, takeover.Obstacles, err)
		}
	}
}
