package main

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/commands"
)

func TestNoManagerIsLinked(t *testing.T) {
	const ours = "github.com/workloadcontrollermanager/workload-controller-manager/"
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	linked := strings.Fields(string(out))
	if !slices.Contains(linked, ours+"internal/inspect/explain") {
		t.Fatalf("these are not the plugin's packages: %v", linked)
	}
	unwanted := []string{
		ours + "internal/manager/election", ours + "internal/manager/serving", ours + "internal/simulated",
		"k8s.io/client-go/tools/leaderelection", "k8s.io/apiserver", "k8s.io/controller-manager", "sigs.k8s.io/controller-runtime",
	}
	for _, path := range linked {
		if path == ours+"internal/manager" || slices.ContainsFunc(unwanted, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
			t.Errorf("the plugin links %s", path)
		}
	}
}

func TestThePluginTalksAsKubectl(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "missing"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for args, want := range map[string][]string{
		"":               {"kubectl workloads [command]", "explain", "plan"},
		"explain --help": {"kubectl workloads explain -A", "--as ", "--server ", "--request-timeout "},
		"exploin":        {`for "kubectl workloads"; did you mean explain?`},
		// A flag may come first, as with kubectl.
		"-n shop explain deploy/": {"name one object"},
	} {
		var out bytes.Buffer
		root := newCommand()
		root.SetOut(&out)
		root.SetErr(&out)
		commands.Execute(t.Context(), root, append([]string{}, strings.Fields(args)...))
		for _, words := range want {
			if !strings.Contains(out.String(), words) {
				t.Errorf("%q does not print %q:\n%s", args, words, &out)
			}
		}
	}
}
