package main

import (
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/testcluster"
)

func startCluster(t *testing.T) *rest.Config {
	t.Helper()
	programs, err := controlplane.FindPrograms(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	plane, err := controlplane.Start(t.Context(), controlplane.Options{Programs: programs})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := plane.Stop(); err != nil {
			t.Error(err)
		}
	})
	cluster, err := testcluster.Start(t.Context(), plane.Config, testcluster.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	return plane.Config
}

func TestDemoSuppliesWhatManifestsAssume(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	err := run(t.Context(), startCluster(t), options{manifests: "testdata/assuming.yaml", timeout: 2 * time.Minute}, newScreen(&out))
	if err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, want := range []string{
		"added the missing Namespace shop", "added the missing ServiceAccount clerk", "added the missing PriorityClass urgent",
		"left out MutatingWebhookConfiguration sidecars", "left out ServiceMonitor till", "✓ Deployment  shop/till",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the output lacks %q:\n%s", want, &out)
		}
	}
	if strings.Contains(out.String(), "left out Shelf") {
		t.Errorf("a kind that the manifests define was left out:\n%s", &out)
	}
}

func TestDemoFailsWhenAWorkloadFails(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	err := run(t.Context(), startCluster(t), options{manifests: "testdata/stuck.yaml", timeout: 2 * time.Minute}, newScreen(&out))
	if err == nil || !strings.Contains(err.Error(), "Deployment trainer failed") {
		t.Errorf("got the error %v, want the Deployment's failure\n%s", err, &out)
	}
}
