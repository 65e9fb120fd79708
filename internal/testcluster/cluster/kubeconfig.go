package cluster

import (
	"bytes"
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
	loopback    = "127.0.0.1"
	contextName = "testcluster"
	// userName marks a kubeconfig as ours. A real cluster may well be called testcluster too.
	userName = "workload-controller-manager-testcluster"
)

// addToKubeconfig puts our entries into a file, which may be missing, and keeps those of others.
// Our context names a namespace, since kubectl inside a pod would otherwise use the pod's.
func addToKubeconfig(path string, config *rest.Config) error {
	file, err := clientcmd.LoadFromFile(path)
	if os.IsNotExist(err) {
		file = clientcmdapi.NewConfig()
	} else if err != nil {
		return err
	}
	file.Clusters[contextName] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
	file.AuthInfos[userName] = &clientcmdapi.AuthInfo{ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}
	file.Contexts[contextName] = &clientcmdapi.Context{Cluster: contextName, AuthInfo: userName, Namespace: metav1.NamespaceDefault}
	file.CurrentContext = contextName
	return writeAtomically(path, file)
}

// removeFromKubeconfig undoes addToKubeconfig, and removes the file if that leaves it empty.
// It removes only what is still ours: a login command may have stored a real cluster's only credentials there, even under our names.
func removeFromKubeconfig(path string, config *rest.Config) error {
	file, err := clientcmd.LoadFromFile(path)
	if os.IsNotExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	if cluster := file.Clusters[contextName]; cluster != nil && cluster.Server == config.Host {
		delete(file.Clusters, contextName)
	}
	if user := file.AuthInfos[userName]; user != nil && bytes.Equal(user.ClientKeyData, config.KeyData) {
		delete(file.AuthInfos, userName)
	}
	if context := file.Contexts[contextName]; context != nil && file.Clusters[context.Cluster] == nil && context.Cluster == contextName {
		delete(file.Contexts, contextName)
	}
	if file.CurrentContext == contextName && file.Contexts[contextName] == nil {
		file.CurrentContext = ""
	}
	if len(file.Clusters)+len(file.AuthInfos)+len(file.Contexts) == 0 && file.CurrentContext == "" {
		return os.Remove(path)
	}
	return writeAtomically(path, file)
}

// writeAtomically never shows a half-written file, since a script may be waiting for it.
func writeAtomically(path string, file *clientcmdapi.Config) error {
	if err := clientcmd.WriteToFile(*file, temporaryPath(path)); err != nil {
		return err
	}
	return os.Rename(temporaryPath(path), path)
}

// checkKubeconfigOut returns the absolute path, if the file is missing or leads to no cluster but an earlier run's.
// With any other file, a script that outlives our cluster could go on against a real one.
func checkKubeconfigOut(path string) (string, error) {
	info, err := os.Lstat(path)
	switch {
	case os.IsNotExist(err):
		_, err = os.Stat(filepath.Dir(path))
	case err != nil:
		// The error is returned below.
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%s is not a regular file", path)
	case info.Size() > 0:
		if old, loadErr := clientcmd.LoadFromFile(path); loadErr != nil || leadsElsewhere(old) {
			err = fmt.Errorf("%s exists and testcluster did not write it, or not all of it: name another file", path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("--kubeconfig-out: %w", err)
	}
	return filepath.Abs(path)
}

// leadsElsewhere reports whether a kubeconfig leads to another cluster, or has somebody's entries that ours would replace.
func leadsElsewhere(file *clientcmdapi.Config) bool {
	cluster, context := file.Clusters[contextName], file.Contexts[contextName]
	ownCluster := cluster != nil && file.AuthInfos[userName] != nil && strings.HasPrefix(cluster.Server, "https://"+loopback+":")
	otherCluster := len(file.Clusters) > 1 || (len(file.Clusters) == 1 && !ownCluster)
	otherContext := context != nil && context.AuthInfo != userName
	return otherCluster || otherContext || (!ownCluster && file.CurrentContext != "")
}

// temporaryPath is the path of writeAtomically's temporary file.
func temporaryPath(path string) string { return fmt.Sprintf("%s.%d.tmp", path, os.Getpid()) }

// leadsToOuterCluster reports whether a variable of the environment points clients at the cluster that we run in, which is a real one.
func leadsToOuterCluster(variable string) bool {
	return strings.HasPrefix(variable, "KUBERNETES_SERVICE_")
}
