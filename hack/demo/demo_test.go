package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestMakeDemo(t *testing.T) {
	// The cases take turns, as each builds into bin/.
	for manifests, c := range map[string]struct {
		fails bool
		shows []string
	}{
		"": {shows: []string{"Held: ", "Failed: ", "nginx:crashes", "has failed its check", "31.0% of the requests"}},
		"hack/demo/testdata/assuming.yaml": {shows: []string{
			"namespace/shop ", "serviceaccount/clerk ", "priorityclass.scheduling.k8s.io/urgent ", "shelf.shop.example.com/top ",
			"left out MutatingWebhookConfiguration sidecars", "left out ServiceMonitor till", "left out Basket undefined",
			"job.batch/count-", "pod/sandboxed created", "Healthy: 2 workloads",
		}},
		"hack/demo/testdata/stuck.yaml": {fails: true, shows: []string{"Failed: ", "trainer"}},
	} {
		out, err := exec.CommandContext(t.Context(), "make", "-C", "../..", "demo", "MANIFESTS="+manifests, "MANAGER=").CombinedOutput()
		if (err != nil) != c.fails {
			t.Errorf("with MANIFESTS=%s, the error is %v:\n%s", manifests, err, out)
		}
		for _, want := range c.shows {
			if !strings.Contains(string(out), want) {
				t.Errorf("with MANIFESTS=%s, the output lacks %q:\n%s", manifests, want, out)
			}
		}
	}
}
