package main

import (
	"context"
	"errors"
	"hash/crc32"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/restmapper"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// A cluster is a control plane, simulated nodes and a controller manager.
type cluster struct {
	*controlplane.ControlPlane

	programs controlplane.Programs
	dynamic  dynamic.Interface
	mapper   *restmapper.DeferredDiscoveryRESTMapper
	nodes    *simnode.Simulator
	manager  *controlplane.Manager
}

func startCluster(ctx context.Context, opts options, out *screen) (*cluster, error) {
	out.heading("Starting a local cluster")
	programs, err := controlplane.FindPrograms(ctx)
	if err != nil {
		return nil, err
	}
	binary, err := programs.Manager(ctx, opts.manager)
	if err != nil {
		return nil, err
	}
	plane, err := controlplane.Start(ctx, controlplane.Options{Programs: programs})
	if err != nil {
		return nil, err
	}
	c := &cluster{ControlPlane: plane, programs: programs}
	if err := c.populate(ctx, opts.nodes, binary, out); err != nil {
		return nil, errors.Join(err, c.stop())
	}
	return c, nil
}

func (c *cluster) populate(ctx context.Context, nodes int, binary controlplane.Binary, out *screen) error {
	version, err := c.Client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	out.note("etcd and kube-apiserver %s at %s", version, c.Config.Host)
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.Client.Discovery()))
	if c.dynamic, err = dynamic.NewForConfig(c.Config); err != nil {
		return err
	}
	if c.nodes, err = simnode.Start(ctx, c.Config, simnode.Options{Nodes: simnode.Nodes(nodes), Fate: leisurely}); err != nil {
		return err
	}
	out.note("%d simulated nodes: pods get a status, and no container runs", nodes)
	if c.manager, err = c.StartManager(binary, everyController()); err != nil {
		return err
	}
	out.note("%s, as the user %s", filepath.Base(binary.Path), controlplane.ManagerUser)
	return nil
}

// everyController adds the housekeeping. It names each controller, because stock's "*" stands for many more.
func everyController() string {
	var names []string
	for _, controller := range catalog.All() {
		names = append(names, controller.Alias)
	}
	return "--controllers=" + strings.Join(names, ",")
}

// leisurely gives each pod about a second, so that there is something to watch.
func leisurely(pod *corev1.Pod) simnode.Fate {
	return simnode.Fate{}.After(time.Duration(500+crc32.ChecksumIEEE([]byte(pod.UID))%1000) * time.Millisecond)
}

// keep serves until ctx ends, which is the way to stop it and no error.
func (c *cluster) keep(ctx context.Context, out *screen) error {
	out.heading("The cluster runs until you press Ctrl-C. In another terminal:")
	out.note("export KUBECONFIG=%q PATH=%q", c.Kubeconfig, string(c.programs)+":$PATH")
	out.note("kubectl get all --all-namespaces")
	out.note("tail -f %q", c.manager.LogPath)
	select {
	case <-ctx.Done():
		return nil
	case <-c.manager.Exited():
		return c.manager.Err()
	}
}

func (c *cluster) stop() error {
	if c.nodes != nil {
		c.nodes.Stop()
	}
	return c.Stop()
}
