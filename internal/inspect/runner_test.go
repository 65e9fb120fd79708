package inspect_test

import (
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestWhoRunsAWorkload(t *testing.T) {
	const us, stock = object.OurManager, object.StockManager
	type option func(*cluster)
	leads := func(manager string, since time.Duration) option {
		return func(c *cluster) { c.leases = append(c.leases, lease(manager, since, 0)) }
	}
	led := func(manager string) option {
		return func(c *cluster) { c.leases = append(c.leases, lease(manager, time.Hour, time.Minute)) }
	}
	entry := func(manager, subresource string, ago time.Duration) option {
		return func(c *cluster) {
			c.objects[0].SetManagedFields(append(c.objects[0].GetManagedFields(), metav1.ManagedFieldsEntry{
				Manager: manager, Subresource: subresource, Time: new(pt.Ago(ago)), FieldsV1: metav1.NewFieldsV1(`{"f:spec":{}}`),
			}))
		}
	}
	wrote := func(manager string, ago time.Duration) option { return entry(manager, "status", ago) }
	edited := func(ago time.Duration) option {
		return func(c *cluster) {
			c.objects[0].SetGeneration(2)
			entry("kubectl", "", ago)(c)
		}
	}
	stockPod := func(flag string) option {
		return func(c *cluster) {
			c.add(&corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: stock, Labels: map[string]string{"component": stock}},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Command: []string{stock, flag}}}},
			})
		}
	}
	confined := func(c *cluster) { c.confine() }
	const early, late = 40 * time.Minute, 10 * time.Minute
	for name, tc := range map[string]struct {
		options []option
		want    string
	}{
		"before a migration":                       {[]option{leads(stock, time.Hour), wrote(stock, early)}, stock},
		"held back by stock's pod":                 {[]option{leads(stock, late), leads(us, late), wrote(us, early), stockPod("--v=2")}, stock},
		"held back by stock's process":             {[]option{leads(stock, time.Hour), leads(us, late), wrote(stock, early)}, stock},
		"at rest since a migration":                {[]option{leads(stock, 2*late), leads(us, late), wrote(stock, early)}, us},
		"held back through a restart of stock":     {[]option{leads(stock, late), leads(us, time.Hour), wrote(stock, early)}, stock},
		"migrated, by the flags":                   {[]option{leads(stock, time.Hour), leads(us, late), wrote(stock, early), stockPod("--controllers=*,-deployment")}, us},
		"at rest since a hand-back":                {[]option{leads(stock, late), led(us), wrote(us, early)}, stock},
		"we have died":                             {[]option{leads(stock, time.Hour), led(us), wrote(us, late)}, snapshot.Nobody},
		"we are gone, and stock has it off":        {[]option{leads(stock, late), wrote(stock, early), stockPod("--controllers=*,-deployment")}, snapshot.Nobody},
		"stock has died":                           {[]option{led(stock), wrote(stock, late)}, snapshot.Nobody},
		"we run without an election":               {[]option{wrote(stock, early), wrote(us, late)}, us},
		"no election, and an old lease is left":    {[]option{led(us), wrote(us, time.Second)}, us},
		"no election, beside stock":                {[]option{leads(stock, time.Hour), wrote(us, late)}, us},
		"stock runs without an election":           {[]option{leads(us, time.Hour), wrote(us, early), wrote(stock, late)}, stock},
		"its pod runs without an election":         {[]option{leads(us, time.Hour), wrote(us, late), stockPod("--leader-elect=false")}, stock},
		"its pod hides its flags":                  {[]option{leads(stock, time.Hour), leads(us, time.Hour), wrote(us, late), stockPod("$(FLAGS)")}, stock},
		"its pod has lost the lease for good":      {[]option{led(stock), leads(us, time.Hour), wrote(us, late), stockPod("--v=2")}, us},
		"no sign at all":                           {nil, "unknown"},
		"no sign, and work to do":                  {[]option{edited(0)}, snapshot.Nobody},
		"an edit a moment ago":                     {[]option{leads(us, time.Hour), wrote(us, late), edited(time.Second)}, us},
		"an edit that is ignored":                  {[]option{leads(us, time.Hour), wrote(us, early), edited(late)}, snapshot.Nobody},
		"an edit whose writes are refused":         {[]option{leads(us, time.Hour), edited(early), wrote(us, late)}, us},
		"leases are hidden":                        {[]option{confined, wrote(us, early), wrote(stock, late)}, stock},
		"leases are hidden, and edits are ignored": {[]option{confined, wrote(us, early), edited(late)}, snapshot.Nobody},
	} {
		c := healthyDeployment("web", 1)
		c.leases = []coordinationv1.Lease{}
		for _, apply := range tc.options {
			apply(c)
		}
		if got := c.explain(t, queryFor(c.objects[0])).RunBy; got.Manager != tc.want {
			t.Errorf("%s: got %s, want %s", name, got.Evidence, tc.want)
		}
	}
}
