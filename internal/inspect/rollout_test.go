package inspect_test

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// steppedDeployment has one of its four pods updated, and the record that the controller stores for that.
func steppedDeployment(name string, annotations map[string]string) *cluster {
	c, d := newDeployment(name, "v2", 4)
	d.Annotations = annotations
	d.Status = appsv1.DeploymentStatus{Replicas: 4, UpdatedReplicas: 1, ReadyReplicas: 4, AvailableReplicas: 4}
	sets := []*appsv1.ReplicaSet{c.addSet(d, "v1", "1", replicas{wanted: 3, available: 3}), c.addSet(d, "v2", "2", replicas{wanted: 1, available: 1})}
	c.addPods(sets[0], 3, readyStatus())
	c.addPods(sets[1], 1, readyStatus())
	return c.recorded().settled()
}

func TestRolloutsWithSteps(t *testing.T) {
	manual, timed := steppedDeployment("manual", map[string]string{optin.Steps: "1:manual"}), steppedDeployment("timed", map[string]string{optin.Steps: "1:10m,50%:1h"})
	typo := steppedDeployment("typo", map[string]string{optin.Steps: "1:10"})
	for c, health := range map[*cluster]workload.Health{manual: workload.Held, timed: workload.Progressing, typo: workload.Held} {
		e := c.explain(t, queryFor(c.objects[0]))
		checkGolden(t, "causes/steps-"+e.Name+".txt", e.Text(pt.Now().Add(time.Minute), false))
		if e.Health != health {
			t.Errorf("the health of %s is %s, want %s", e.Name, e.Health, health)
		}
	}
	handback, err := planHandback(t.Context(), merged(manual, timed, typo), catalog.Workloads(), in(""), pt.Now())
	if err != nil {
		t.Fatal(err)
	}
	checkGolden(t, "handback/steps.txt", handback.Text(pt.Now(), false))
}
