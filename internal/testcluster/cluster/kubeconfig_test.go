package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhichKubeconfigsUpMayWriteTo(t *testing.T) {
	const earlierRun = `
clusters: [{name: testcluster, cluster: {server: "https://127.0.0.1:1"}}]
users: [{name: workload-controller-manager-testcluster}]
contexts: [{name: testcluster, context: {cluster: testcluster, user: workload-controller-manager-testcluster}}]
current-context: testcluster`
	for content, want := range map[string]bool{
		earlierRun:                        true,
		"users: [{name: me}]":             true,
		"current-context: staging":        false,
		"contexts: [{name: testcluster}]": false,
		"clusters: [{name: production}]":  false,
		"this is no kubeconfig":           false,
		strings.Replace(earlierRun, "127.0.0.1:1", "production.invalid", 1):                         false,
		strings.Replace(earlierRun, "user: workload-controller-manager-testcluster", "user: me", 1): false,
	} {
		path := filepath.Join(t.TempDir(), "kubeconfig")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := checkKubeconfigOut(path); (err == nil) != want {
			t.Errorf("got %v for:\n%s", err, content)
		}
	}
}
