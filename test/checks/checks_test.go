//go:build prometheus

// Package checks runs the scripts of examples/checks, with curl and against a real Prometheus. Run it with make test-checks.
package checks

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/manifests"
)

// runExample runs the container of an example's CronJob as a local process. overrides are NAME=value.
func runExample(t *testing.T, file string, overrides ...string) (exitCode int, output string) {
	t.Helper()
	all, err := manifests.Load(filepath.Join("../../examples/checks", file))
	if err != nil {
		t.Fatal(err)
	}
	var cronJob batchv1.CronJob
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(all[len(all)-1].Object, &cronJob); err != nil {
		t.Fatal(err)
	}
	container := cronJob.Spec.JobTemplate.Spec.Template.Spec.Containers[0]
	command := exec.CommandContext(t.Context(), container.Command[0], container.Command[1:]...)
	command.Env = []string{"PATH=" + os.Getenv("PATH")}
	for _, variable := range container.Env {
		command.Env = append(command.Env, variable.Name+"="+variable.Value)
	}
	command.Env = append(command.Env, overrides...)
	printed, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return command.ProcessState.ExitCode(), string(printed)
}

// freeAddress returns an address on loopback at which nothing listens.
func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func TestSmokeTest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/broken" {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	defer server.Close()
	for url, want := range map[string]int{server.URL: 0, server.URL + "/broken": 1, "http://" + freeAddress(t): 75} {
		if code, output := runExample(t, "smoke-test.yaml", "URL="+url); code != want {
			t.Errorf("%s: exit code %d, want %d: %s", url, code, want, output)
		}
	}
}

// startPrometheus scrapes pods of the Deployment web, whose revisions are named for how they do. It returns Prometheus's URL.
func startPrometheus(t *testing.T) string {
	var scrapes atomic.Int64
	pods := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		n := scrapes.Add(1)
		for series, perScrape := range map[[2]string]int64{
			{"perfect", "200"}: 1000, {"good", "200"}: 995, {"good", "500"}: 5, {"bad", "200"}: 700, {"bad", "503"}: 300, {"idle", "200"}: 0,
		} {
			fmt.Fprintf(w, "http_requests_total{namespace=\"shop\",pod=\"web-%s-x\",code=%q} %d\n", series[0], series[1], n*perScrape)
		}
	}))
	t.Cleanup(pods.Close)

	dir, address := t.TempDir(), freeAddress(t)
	config := fmt.Sprintf("scrape_configs: [{job_name: pods, scrape_interval: 200ms, static_configs: [{targets: [%q]}]}]", pods.Listener.Addr())
	if err := os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	prometheus := exec.CommandContext(t.Context(), os.Getenv("PROMETHEUS"),
		"--config.file="+filepath.Join(dir, "config.yaml"), "--storage.tsdb.path="+filepath.Join(dir, "data"), "--web.listen-address="+address)
	if err := prometheus.Start(); err != nil {
		t.Fatalf("PROMETHEUS must name the program: %v", err)
	}
	t.Cleanup(func() { _ = prometheus.Wait() }) // The end of the test's context has killed it.

	// A rate needs two samples, and the third scrape begins only once those are stored.
	if err := wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) { return scrapes.Load() > 2, nil }); err != nil {
		t.Fatalf("Prometheus does not scrape: %v", err)
	}
	return "http://" + address
}

func TestErrorRate(t *testing.T) {
	prometheus := startPrometheus(t)
	for _, test := range []struct {
		hash, url string
		code      int
		says      string
	}{
		{"perfect", prometheus, 0, "0.0% of the requests"},
		{"good", prometheus, 0, "0.5% of the requests"},
		{"bad", prometheus, 1, "30.0% of the requests"},
		{"idle", prometheus, 75, "no request"},
		{"unknown", prometheus, 75, "no request"},
		{"bad", "http://" + freeAddress(t), 75, "curl: (7)"},
	} {
		code, output := runExample(t, "error-rate.yaml", "PROMETHEUS="+test.url, "NAMESPACE=shop", "ROLLOUT_WORKLOAD=web", "ROLLOUT_NEW="+test.hash, "ROLLOUT_WAIT_SECONDS=0")
		if code != test.code || !strings.Contains(output, test.says) {
			t.Errorf("%s at %s: exit code %d and %q, want %d and %q", test.hash, test.url, code, output, test.code, test.says)
		}
	}
}
