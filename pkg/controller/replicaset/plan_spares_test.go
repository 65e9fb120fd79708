package replicaset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// duringDrain observes a set with a pod for each word of pods. The pods are named by their place: 0, 1 and so on.
func duringDrain(size int32, maxSurge, pods string) observed {
	traits := map[string]pt.PodOption{
		"staying": pt.On("other"), "leaving": pt.On("drained"), "unready": pt.Unready, "evicted": pt.Deleting, "cheap": pt.Annotated(corev1.PodDeletionCost, "-1"),
	}
	var all []*slim.Pod
	for i, word := range strings.Fields(pods) {
		var options []pt.PodOption
		for trait := range strings.SplitSeq(word, ",") {
			options = append(options, traits[trait])
		}
		all = append(all, pod(fmt.Sprint(i), options...))
	}
	d := &slim.Deployment{ObjectMeta: pt.Meta("web"), Spec: slim.DeploymentSpec{Replicas: &size}}
	d.Annotations, d.Spec.Strategy.RollingUpdate = map[string]string{optin.SurgeOnDrain: "true"}, &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.Parse(maxSurge))}
	o := seeing(web(size), all...)
	o.drain = &drainFacts{deployment: d, isDraining: func(node string) bool { return node == "drained" }}
	return o
}

func TestSpares(t *testing.T) {
	nodesUnknown := func(o observed) observed { o.drain.isDraining = nil; return o }
	for name, tc := range map[string]struct {
		observed observed
		want     []string
		replicas int32
	}{
		"one for a leaving pod":             {duringDrain(1, "25%", "leaving"), []string{create}, 1},
		"even an unready one":               {duringDrain(1, "1", "leaving,unready"), []string{create}, 1},
		"no more than maxSurge":             {duringDrain(3, "2", "leaving leaving leaving"), []string{create, create}, 3},
		"nor than the size":                 {duringDrain(1, "5", "leaving leaving"), nil, 1},
		"none without a surge":              {duringDrain(1, "0", "leaving"), nil, 1},
		"the leaving pod is not deleted":    {duringDrain(1, "1", "leaving staying"), nil, 1},
		"nor replaced once it is evicted":   {duringDrain(1, "1", "leaving,evicted staying"), nil, 1},
		"a scale-down takes it before cost": {duringDrain(1, "1", "staying,cheap leaving staying"), []string{"delete Pod 1"}, 2},
		"but after an unready pod":          {duringDrain(1, "1", "staying,unready leaving staying"), []string{"delete Pod 0"}, 2},
		"a set of size 0 has none":          {duringDrain(0, "1", "leaving"), []string{"delete Pod 0"}, 1},
		"unknown nodes add none":            {nodesUnknown(duringDrain(1, "1", "leaving")), nil, 1},
		"and take none away":                {nodesUnknown(duringDrain(1, "1", "leaving staying")), nil, 1},
		"and the set still keeps its size":  {nodesUnknown(duringDrain(2, "1", "leaving")), []string{create}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := planFor(tc.observed)
			if diff := cmp.Diff(tc.want, pt.Writes(p)); diff != "" {
				t.Error(diff)
			}
			if status := statusOf(p); status.Replicas != tc.replicas || max(status.ReadyReplicas, status.AvailableReplicas, status.FullyLabeledReplicas) > status.Replicas {
				t.Errorf("status %+v, want %d replicas and no count above that", status, tc.replicas)
			}
		})
	}
}
