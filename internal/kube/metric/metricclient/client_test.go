package metricclient

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// read asks a server that has those bodies, by path.
func read(t *testing.T, query metric.Query, bodies map[string]string) (*metric.Samples, error) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, found := bodies[r.URL.Path]; found {
			_, _ = io.WriteString(w, body)
		} else {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	client, err := apiclient.New(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return Read(t.Context(), apiclient.NewDiscovery(client), "shop", query)
}

func TestExternalValues(t *testing.T) {
	for _, c := range []struct {
		items string
		total slim.Milli
		err   string
	}{
		{items: `{"value":"1500m"},{"value":2},{"value":"1Ki"}`, total: 1_027_500},
		{items: `{"value":"1n"}`, total: 1},
		{items: `{"value":"0"}`},
		{items: `{"value":"1e30"}`, total: slim.MaxMilli},
		{items: `{"value":"9e15"},{"value":"9e15"}`, total: slim.MaxMilli},
		{items: `{"value":"1e-999999999"}`, err: "is not a number"},
		{items: `{"value":"` + strings.Repeat("9", 1<<20) + `"}`, err: "is not a number"},
		{items: `{"value":"+Inf"}`, err: "is not a number"},
		{items: `{"value":"m"}`, err: "is not a number"},
		{items: `{"value":""}`, err: "is not a number"},
		{items: `{"value":"3xy"}`, err: "is not a number"},
		{items: `{"value":{}}`, err: "is not a number"},
		{items: `{"value":NaN}`, err: "cannot be decoded"},
		{items: `{"value":"21"},{"value":"-1"},{"value":"20"}`, total: 40_000},
		{items: `{"value":"-9e15"},{"value":"-9e15"}`, total: -slim.MaxMilli},
		{items: `{"value":"1"},{"value":"-9223372036854775808m"}`, err: "stands for NaN"},
		{items: `{"value":"-9223372036854775808"}`, err: "stands for NaN"},
		{items: `{"value":null}`, err: "has no value"},
		{items: `{"value":"1"},{}`, err: "has no value"},
		{items: `null`, err: "has no value"},
		{items: "", err: "no metrics"},
		{items: strings.Repeat(" ", 33<<20), err: "larger than 32 MiB"},
	} {
		samples, err := read(t, metric.Query{Source: autoscalingv2.ExternalMetricSourceType, Name: "queue"},
			map[string]string{"/apis/external.metrics.k8s.io/v1beta1/namespaces/shop/queue": `{"items":[` + c.items + "]}"})
		if c.err == "" && (err != nil || samples.Total != c.total) || c.err != "" && (err == nil || !strings.Contains(err.Error(), c.err)) {
			t.Errorf("%.60s gives %v, %v; want %d, %q", c.items, samples, err, c.total, c.err)
		}
	}
}

func TestANameLeadsToNoOtherPath(t *testing.T) {
	_, err := read(t, metric.Query{Source: autoscalingv2.ExternalMetricSourceType, Name: "../other/queue"},
		map[string]string{"/apis/external.metrics.k8s.io/v1beta1/namespaces/other/queue": `{"items":[{"value":"1"}]}`})
	if err == nil || !strings.Contains(err.Error(), "may not contain") {
		t.Errorf("got %v", err)
	}
}

func TestTheVersionThatTheServerHasIsUsed(t *testing.T) {
	bodies := map[string]string{
		"/apis/metrics.k8s.io":                                            `{"preferredVersion":{"version":"v1"}}`,
		"/apis/metrics.k8s.io/v1/namespaces/shop/pods":                    `{"items":[{"metadata":{"name":"a"},"containers":[{"name":"c","usage":{"cpu":"7m"}}]}]}`,
		"/apis/custom.metrics.k8s.io":                                     `{"preferredVersion":{"version":"v1beta1"}}`,
		"/apis/custom.metrics.k8s.io/v1beta1/namespaces/shop/pods/*/hits": `{"items":[{"describedObject":{"name":"a"},"value":"3"}]}`,
	}
	if samples, err := read(t, metric.Query{Source: autoscalingv2.ResourceMetricSourceType}, bodies); err != nil || samples.Pods["a"].Containers["c"]["cpu"] != 7 {
		t.Errorf("usage: %v, %v", samples, err)
	}
	if samples, err := read(t, metric.Query{Source: autoscalingv2.PodsMetricSourceType, Name: "hits"}, bodies); err != nil || samples.Pods["a"].Value != 3000 {
		t.Errorf("a Pods metric: %v, %v", samples, err)
	}
	if _, err := read(t, metric.Query{Source: autoscalingv2.ResourceMetricSourceType}, nil); err == nil || !strings.Contains(err.Error(), "does not have the API group metrics.k8s.io") {
		t.Errorf("with no metrics server: %v", err)
	}
}
