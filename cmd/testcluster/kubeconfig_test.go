package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func TestUpRemovesFromItsKubeconfigOnlyWhatItWrote(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	read := func() *clientcmdapi.Config {
		t.Helper()
		file, err := clientcmd.LoadFromFile(path)
		must(t, err)
		return file
	}
	// upUntil lets a login command edit the file, and then ends the cluster.
	upUntil := func(signal syscall.Signal, logIn func(*clientcmdapi.Config)) {
		t.Helper()
		p := launch(t, "up", "--nodes=0", "--kubeconfig-out", path)
		p.awaitReady()
		if logIn != nil {
			file := read()
			logIn(file)
			must(t, clientcmd.WriteToFile(*file, path))
		}
		must(t, p.Process.Signal(signal))
		_ = p.Wait() // It fails after a kill.
		eventually(t, "the janitor is done", func() bool { return len(p.filesLeft()) == 0 })
	}

	upUntil(syscall.SIGKILL, nil)
	if _, err := os.Stat(path); !os.IsNotExist(err) {
		t.Errorf("an unchanged file was left after a kill: %v", err)
	}

	upUntil(syscall.SIGKILL, func(file *clientcmdapi.Config) { file.AuthInfos["me"] = &clientcmdapi.AuthInfo{Token: "secret"} })
	upUntil(syscall.SIGTERM, func(file *clientcmdapi.Config) {
		file.Clusters["production"] = &clientcmdapi.Cluster{Server: "https://production.invalid"}
		file.Contexts["production"], file.CurrentContext = &clientcmdapi.Context{Cluster: "production", AuthInfo: "me"}, "production"
	})
	left := read()
	got := slices.Concat(slices.Sorted(maps.Keys(left.Clusters)), slices.Sorted(maps.Keys(left.AuthInfos)), slices.Sorted(maps.Keys(left.Contexts)), []string{left.CurrentContext})
	if want := []string{"production", "me", "production", "production"}; !slices.Equal(got, want) {
		t.Errorf("the clusters, users, contexts and current context are %q, want %q", got, want)
	}
}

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
		must(t, os.WriteFile(path, []byte(content), 0o600))
		if _, err := checkKubeconfigOut(path); (err == nil) != want {
			t.Errorf("got %v for:\n%s", err, content)
		}
	}
}
