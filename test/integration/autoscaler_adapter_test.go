package integration

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	external "k8s.io/metrics/pkg/apis/external_metrics/v1beta1"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestAutoscalerNamesWhatIsWrongWithAnAnswer(t *testing.T) {
	s := harness.New(t)
	if harness.NotForStock(t, "stock scales on NaN, and reads a list of any size") {
		return
	}
	autoscaledDeployment(s, 2)
	autoscaler := harness.Autoscaler("web")
	s.Create(autoscaler)
	list := func(items ...string) string { return `{"items":[` + strings.Join(items, ",") + "]}" }
	for _, c := range []struct{ body, want string }{
		{"<html>", "cannot be decoded"},
		{list(`{"value":"NaN"}`), `"NaN" is not a number`},
		{list(`{"value":"-9223372036854775808m"}`), "stands for NaN"},
		{list(), "no metrics were returned"},
		{list(strings.Repeat(`{"value":"1"},`, 10_000) + `{"value":"1"}`), "too many items"},
	} {
		s.ServeMetric(external.SchemeGroupVersion, "web", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, c.body) })
		s.Eventually("the condition to say "+c.want, func() bool {
			return strings.Contains(awaitAutoscalerReason(s, autoscaler, "FailedGetExternalMetric"), c.want)
		})
	}
	s.AwaitEvent(autoscaler, "FailedComputeMetricsReplicas", "")
	harness.Equal(t, "rescales", scaleWrites(s), 0)
}

func TestAutoscalersWhoseAdapterHangsDelayNoOther(t *testing.T) {
	s := harness.New(t)
	if harness.NotForStock(t, "each of stock's workers waits for its adapter") {
		return
	}
	const hanging = 10
	var open, readsMeanwhile atomic.Int32
	for i := range hanging {
		name := fmt.Sprint("hanging-", i)
		s.ServeMetric(external.SchemeGroupVersion, name, func(_ http.ResponseWriter, r *http.Request) {
			open.Add(1)
			<-r.Context().Done()
			open.Add(-1)
		})
		set, autoscaler := harness.Deployment(name, 1), harness.Autoscaler(name)
		set.Spec.Paused = true // It needs no pods.
		s.Create(set, autoscaler)
	}
	s.ServeMetric(external.SchemeGroupVersion, "web", func(w http.ResponseWriter, r *http.Request) {
		if open.Load() == hanging {
			readsMeanwhile.Add(1)
		}
		harness.ExternalMetric("30")(w, r)
	})
	deployment := harness.Deployment("web", 1)
	s.Create(deployment, harness.Autoscaler("web"))
	s.Eventually("five syncs of the healthy one while all others hang", func() bool { return readsMeanwhile.Load() >= 5 })
	awaitSpecReplicas(s, deployment, 3)

	first := harness.Autoscaler("hanging-0")
	if message := awaitAutoscalerReason(s, first, "FailedGetExternalMetric"); !strings.Contains(message, "no answer within 30s") {
		t.Errorf("the condition says %q", message)
	}
}
