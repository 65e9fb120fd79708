package testcluster_test

import (
	"context"
	"testing"

	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/testcluster"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestServicesGetEndpointsOnlyIfTheControllerIsNamed(t *testing.T) {
	byDefault := start(t, config, testcluster.Options{})
	c, namespace := inNewNamespace(t, config)
	web := harness.Deployment("web", 2)
	must(t, c.Create(t.Context(), harness.Service("web")))
	must(t, c.Create(t.Context(), web))
	must(t, await(c, web, func() bool { return web.Status.ReadyReplicas == 2 }))
	byDefault.Stop()
	var list discoveryv1.EndpointSliceList
	must(t, c.List(t.Context(), &list))
	harness.Equal(t, "slices with the zero Options", len(list.Items), 0)

	start(t, config, testcluster.Options{Controllers: []string{"*", "endpointslice"}})
	must(t, poll(func(ctx context.Context) (bool, error) {
		err := c.List(ctx, &list)
		return len(list.Items) == 1 && len(list.Items[0].Endpoints) == 2, err
	}))
	must(t, k8s.Delete(t.Context(), namespace))
	must(t, awaitGone(k8s, namespace))
}
