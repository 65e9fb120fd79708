package simcluster

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/parts"
)

const (
	// partsTimeout ends the wait on a server whose webhooks or policies refuse what a part writes.
	partsTimeout = 5 * time.Second
	partsPoll    = 10 * time.Millisecond
)

func (c *Cluster) controllersOfParts() ([]catalog.Definition, error) {
	config, chosen := rest.CopyConfig(c.config), c.options.Parts.Clone()
	if c.options.Nodes.NoVolumes {
		chosen.Delete(parts.PersistentVolumes)
	}
	err := rest.LoadTLSFiles(config)
	return parts.Controllers(chosen, config.CAData), err
}

// awaitParts waits until what a suite may read at once is there: the roles' rules, the certificate authority and a system pod.
func (c *Cluster) awaitParts(ctx context.Context, pods *informer.Store[*corev1.Pod], controllers *manager.Manager) {
	nodes := c.options.Nodes
	runsSystemPods := c.options.Parts.Has(parts.SystemPods) && Includes(c.options.Controllers, "daemonset") && len(nodes.Nodes) > 0 && !nodes.NoKubelets && !nodes.NoScheduler
	isBusy := func(controller *manager.Controller) bool {
		return (controller.Called(string(parts.Roles)) || controller.Called(string(parts.RootCA))) && controller.HasWrites()
	}
	isRunning := func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning }
	_ = wait.PollUntilContextTimeout(ctx, partsPoll, partsTimeout, true, func(context.Context) (bool, error) { // The cluster works without them.
		hasPod := !runsSystemPods || slices.ContainsFunc(pods.InNamespace(metav1.NamespaceSystem), isRunning)
		return hasPod && !slices.ContainsFunc(controllers.Controllers(), isBusy), nil
	})
}
