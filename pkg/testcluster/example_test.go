package testcluster_test

import (
	"context"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/testcluster"
)

// In these examples, config is what envtest.Environment.Start returned.
func Example() {
	cluster, err := testcluster.Start(context.Background(), config, testcluster.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Stop()

	web := newDeployment("web", 3)
	createAndAwait(web, func() bool { return web.Status.AvailableReplicas == 3 })
	fmt.Println(web.Status.Conditions[0].Type, web.Status.Conditions[0].Status)
	// Output: Available True
}

func ExampleFate() {
	cluster, err := testcluster.Start(context.Background(), config, testcluster.Options{
		Fate: func(pod *corev1.Pod) testcluster.Fate {
			if pod.Labels["app"] == "typo" {
				return testcluster.ImagePullFailure()
			}
			return testcluster.Fate{}
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Stop()

	typo := newDeployment("typo", 1)
	typo.Spec.ProgressDeadlineSeconds = new(int32(1))
	createAndAwait(typo, func() bool {
		for _, condition := range typo.Status.Conditions {
			if condition.Type == "Progressing" && condition.Status == corev1.ConditionFalse {
				fmt.Println(condition.Reason)
				return true
			}
		}
		return false
	})
	// Output: ProgressDeadlineExceeded
}

func ExampleNode() {
	cluster, err := testcluster.Start(context.Background(), config, testcluster.Options{Nodes: []testcluster.Node{
		{Name: "east", Labels: map[string]string{"pool": "workers"}},
		{Name: "west", Labels: map[string]string{"pool": "workers"}},
		{Name: "gpu", Labels: map[string]string{"pool": "workers"}, Taints: []corev1.Taint{{Key: "gpu", Effect: "NoSchedule"}}},
		{Name: "edge"},
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Stop()

	agent := newDaemonSet("agent")
	agent.Spec.Template.Spec.NodeSelector = map[string]string{"pool": "workers"}
	createAndAwait(agent, func() bool { return agent.Status.NumberReady >= 2 })
	fmt.Println("nodes that suit it:", agent.Status.DesiredNumberScheduled)
	// Output: nodes that suit it: 2
}
