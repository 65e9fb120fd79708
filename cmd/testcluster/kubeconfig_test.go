package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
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
		eventually(t, "the reaper is done", func() bool { return len(p.filesLeft()) == 0 })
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
