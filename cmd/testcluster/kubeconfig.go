package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	contextName = "testcluster"
	// userName marks a kubeconfig as ours. A real cluster may well be called testcluster too.
	userName = "workload-controller-manager-testcluster"
)

// writeKubeconfig makes the file appear whole, since a script may be waiting for it.
// It names a namespace, or inside a pod kubectl would take that of the pod.
func writeKubeconfig(path string, config *rest.Config) error {
	whole := unfinished(path)
	err := clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{contextName: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{userName: {ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}},
		Contexts:       map[string]*clientcmdapi.Context{contextName: {Cluster: contextName, AuthInfo: userName, Namespace: metav1.NamespaceDefault}},
		CurrentContext: contextName,
	}, whole)
	if err != nil {
		return err
	}
	return os.Rename(whole, path)
}

// checkKubeconfigOut returns the absolute path of a file that may be overwritten, and later removed: one that
// is missing, empty or an earlier run's. Any other might be the only key to a real cluster.
func checkKubeconfigOut(path string) (string, error) {
	info, err := os.Lstat(path)
	switch {
	case os.IsNotExist(err):
		_, err = os.Stat(filepath.Dir(path))
	case err != nil:
		// It is reported below.
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%s is not a regular file", path)
	case info.Size() > 0:
		if old, loadErr := clientcmd.LoadFromFile(path); loadErr != nil || len(old.Clusters) != 1 || old.AuthInfos[userName] == nil {
			err = fmt.Errorf("%s exists and testcluster did not write it: remove it, or name another file", path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("--kubeconfig-out: %w", err)
	}
	return filepath.Abs(path)
}

// unfinished is where writeKubeconfig writes first.
func unfinished(path string) string { return fmt.Sprintf("%s.%d.tmp", path, os.Getpid()) }

// leadsToOuterCluster reports whether a variable of the environment points clients at the cluster that we run in, which is a real one.
func leadsToOuterCluster(variable string) bool {
	return strings.HasPrefix(variable, "KUBERNETES_SERVICE_")
}
