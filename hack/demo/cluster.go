package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// A cluster has the clients for the one that testcluster has started.
type cluster struct {
	client  kubernetes.Interface
	dynamic dynamic.Interface
	mapper  *restmapper.DeferredDiscoveryRESTMapper
	source  snapshot.Source
}

// testclusterConfig refuses any other cluster, which the demo would fill with its workloads.
func testclusterConfig() (*rest.Config, error) {
	file, err := clientcmd.LoadFromFile(os.Getenv("KUBECONFIG"))
	if err != nil || len(file.Clusters) != 1 || file.AuthInfos["workload-controller-manager-testcluster"] == nil {
		return nil, errors.New("run it under testcluster run, as make demo does")
	}
	return clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
}

func connect(config *rest.Config) (c *cluster, err error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	c = &cluster{}
	if c.client, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	if c.source, err = snapshot.Connect(config); err != nil {
		return nil, err
	}
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.client.Discovery()))
	c.dynamic, err = dynamic.NewForConfig(config)
	return c, err
}

// startManager runs a controller manager in place of testcluster's controllers, and calls ended when it ends. testcluster kills it.
func startManager(program string, out *screen, ended func(error)) error {
	if program == "stock" {
		program = filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kube-controller-manager")
	}
	var names []string // Stock's "*" stands for many more.
	for _, controller := range catalog.All() {
		names = append(names, controller.Alias)
	}
	kubeconfig := os.Getenv("KUBECONFIG")
	log, err := os.Create(filepath.Join(filepath.Dir(kubeconfig), "manager.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	manager := exec.Command(program, "--kubeconfig="+kubeconfig, "--controllers="+strings.Join(names, ","),
		"--use-service-account-credentials=true", "--leader-elect=false", "--secure-port=0")
	manager.Stdout, manager.Stderr = log, log
	if err := manager.Start(); err != nil {
		return fmt.Errorf(`the manager must be "stock" or the path of a program: %w`, err)
	}
	out.note("%s runs the controllers, and logs to %s", filepath.Base(program), log.Name())
	go func() {
		_ = manager.Wait() // ProcessState tells how.
		output, _ := os.ReadFile(log.Name())
		ended(fmt.Errorf("the manager has ended (%s); its last output:\n%s", manager.ProcessState, output[max(0, len(output)-2000):]))
	}()
	return nil
}

// keep waits until ctx ends.
func keep(ctx context.Context, out *screen) {
	out.heading("The cluster runs until you press Ctrl-C. In another terminal:")
	out.note("export KUBECONFIG=%q PATH=%q", os.Getenv("KUBECONFIG"), filepath.SplitList(os.Getenv("PATH"))[0]+":$PATH")
	out.note("kubectl get all --all-namespaces")
	<-ctx.Done()
}
