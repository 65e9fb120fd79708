package main

import (
	"context"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// A shell runs scripts against a cluster of "up", in a namespace of its own.
type shell struct {
	t *testing.T
	// exports are the lines that "up" has printed.
	exports string
}

// up starts a cluster that lasts until the test and its subtests have ended.
func up(t *testing.T, args ...string) (*running, shell) {
	t.Helper()
	p := launch(t, append([]string{"up"}, args...)...)
	p.awaitReady()
	return p, shell{t: t, exports: p.stderr() + "export KUBECACHEDIR=" + t.TempDir() + "\n"}
}

// run runs a test beside the others.
func (s shell) run(name string, test func(shell)) {
	s.t.Run(name, func(t *testing.T) {
		t.Parallel()
		own, namespace := shell{t: t, exports: s.exports}, strings.ReplaceAll(strings.ToLower(name), " ", "-")
		kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
		own.must(`kubectl create namespace ` + namespace + `; cp "$KUBECONFIG" ` + kubeconfig)
		own.exports += "export KUBECONFIG=" + kubeconfig + " NAMESPACE=" + namespace + "\n"
		own.must(`kubectl config set-context --current --namespace=$NAMESPACE`)
		own.await(`kubectl get serviceaccounts`, "default")
		test(own)
	})
}

func (s shell) try(script string) (string, error) {
	printed, err := exec.CommandContext(s.t.Context(), "sh", "-ec", s.exports+script).CombinedOutput()
	return strings.TrimSpace(string(printed)), err
}

func (s shell) must(script string) string {
	s.t.Helper()
	printed, err := s.try(script)
	if err != nil {
		s.t.Fatalf("%s\n%v: %s", script, err, printed)
	}
	return printed
}

// apply takes YAML.
func (s shell) apply(manifests string) {
	s.t.Helper()
	s.must("kubectl apply -f - <<'END'\n---\n" + strings.ReplaceAll(manifests, "\t", " ") + "\nEND")
}

// expect runs a script once, which may fail. What it prints must match a regular expression.
func (s shell) expect(script, want string) {
	s.t.Helper()
	if printed, _ := s.try(script); !regexp.MustCompile(want).MatchString(printed) {
		s.t.Errorf("%s\nprinted %q, want %q", script, printed, want)
	}
}

// await is expect until it holds.
func (s shell) await(script, want string) {
	s.t.Helper()
	var printed string
	err := wait.PollUntilContextTimeout(s.t.Context(), 100*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		printed, _ = s.try(script)
		return regexp.MatchString(want, printed)
	})
	if err != nil {
		s.t.Fatalf("%s\nprints %q, want %q: %v", script, printed, want, err)
	}
}

// awaitField waits until a JSONPath of an object has just that value.
func (s shell) awaitField(object, path, want string) {
	s.t.Helper()
	s.await("kubectl get "+object+" --output=jsonpath='"+path+"'", "^"+regexp.QuoteMeta(want)+"$")
}
