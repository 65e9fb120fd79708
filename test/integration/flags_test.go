package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// bothBinaries returns the paths of our manager and of stock's.
func bothBinaries(t *testing.T) (ours, stock string) {
	programs, err := controlplane.FindPrograms(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, choice := range []string{"", "stock"} {
		binary, err := programs.Manager(t.Context(), choice)
		if err != nil {
			t.Fatal(err)
		}
		paths = append(paths, binary.Path)
	}
	return paths[0], paths[1]
}

func output(t *testing.T, path string, args ...string) (text string, code int) {
	command := exec.CommandContext(t.Context(), path, args...)
	command.Env = []string{}
	printed, _ := command.CombinedOutput()
	return string(printed), command.ProcessState.ExitCode()
}

func TestBadFlagsEndTheProcessWithOneLine(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	t.Parallel()
	ours, _ := bothBinaries(t)
	garbage := filepath.Join(t.TempDir(), "garbage")
	if err := os.WriteFile(garbage, []byte("clusters: [\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for args, cause := range map[string]string{
		"":                                                       "--kubeconfig",
		"--concurrent-deploymnet-syncs=1":                        "unknown flag: --concurrent-deploymnet-syncs",
		"--concurrent_rc_syncs=0":                                "--concurrent-rc-syncs must be at least 1",
		"--kube-api-qps=fast":                                    "--kube-api-qps",
		"--controllers=*,-jbo":                                   `unknown controller "-jbo"`,
		"--min-compatibility-versions=1.34":                      "unknown flag: --min-compatibility-versions",
		"--controllers=*,podgroup-protection":                    `unknown controller "podgroup-protection"`,
		"--controllers=nodeipam":                                 "none of our controllers",
		"--kubeconfig=/no/such/file":                             "/no/such/file",
		"--kubeconfig=" + garbage:                                garbage,
		"--kubeconfig=" + os.DevNull:                             "empty",
		"--opt-in-namespaces --controllers=job":                  "--controllers cannot go with --opt-in-namespaces",
		"--opt-in-namespaces --use-service-account-credentials":  "--use-service-account-credentials cannot go with",
		"--opt-in-namespaces --leader-elect-resource-name=other": "--leader-elect-resource-name cannot go with",
		"--opt-in-namespaces --leader-elect-resource-namespace=kube-system": "--leader-elect-resource-namespace cannot go with",
		"--logging-format=xml":                                           "xml",
		"--leader-elect-resource-name=kube-controller-manager":           "garbage collection",
		"--master=https://127.0.0.1:1 --leader-elect-renew-deadline=20s": "leaseDuration must be greater",
		"--master=https://127.0.0.1:1 --secure-port=70000":               "--secure-port",
	} {
		text, code := output(t, ours, strings.Fields(args)...)
		if code != 1 || strings.Count(text, "\n") != 1 || !strings.Contains(text, cause) {
			t.Errorf("%s: exit code %d and %q; want 1 and one line with %q", args, code, text, cause)
		}
	}
}

func TestEveryFlagAndControllerOfStockIsAccepted(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	t.Parallel()
	ours, stock := bothBinaries(t)
	help, _ := output(t, stock, "--help")
	flags := regexp.MustCompile(`(?m)^ {2,6}(?:-., )?(--[a-z0-9-]+)`).FindAllStringSubmatch(help, -1)
	if len(flags) < 100 {
		t.Fatalf("found only %d flags in stock's help", len(flags))
	}
	ourHelp, _ := output(t, ours, "--help")
	args := []string{"--version"}
	for _, flag := range flags {
		if flag[1] != "--help" && flag[1] != "--version" && !strings.Contains(ourHelp, " "+flag[1]+" ") {
			args = append(args, flag[1]+"=1")
		}
	}
	if text, code := output(t, ours, args...); code != 0 {
		t.Error(text)
	}
	controllers := regexp.MustCompile(`All controllers: (.*)`).FindStringSubmatch(help)[1]
	if text, _ := output(t, ours, "--controllers="+strings.ReplaceAll(controllers, " ", "")); !strings.Contains(text, "no cluster to run on") {
		t.Error(text)
	}
}

func TestFlagsAndControllersOfLaterStockAreAccepted(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	t.Parallel()
	ours, _ := bothBinaries(t)
	text, _ := output(t, ours, "--min-compatibility-version=1.34",
		"--concurrent-device-taint-eviction-syncs=8", "--concurrent-resourceclaim-syncs=50", "--controller-shutdown-timeout=10s",
		"--controllers=*,podgroup-protection-controller,-resourcepoolstatusrequest-controller")
	if !strings.Contains(text, "no cluster to run on") {
		t.Error(text)
	}
}
