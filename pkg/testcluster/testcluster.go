// Package testcluster gives a bare API server, such as envtest's, working workloads.
//
//	cluster, err := testcluster.Start(ctx, config, testcluster.Options{})
//	if err != nil { ... }
//	defer cluster.Stop()
//
// From then on Deployments, StatefulSets, DaemonSets, Jobs and the rest make pods; pods get a node and a status; claims
// are bound; owned objects go with their owners; and namespaces get a default ServiceAccount and finish deleting.
// It all runs in the calling process. No container does: a pod's status is what its [Fate] calls for.
//
// It refuses a real cluster, such as envtest hands out under USE_EXISTING_CLUSTER=true.
package testcluster

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/parts"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simcluster"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// Options shape a Cluster. The zero value runs the workload and housekeeping controllers on three nodes,
// where Job pods succeed and others turn ready.
type Options struct {
	// Controllers is read as kube-controller-manager reads --controllers: a name turns a controller on,
	// "-name" turns it off, and "*" stands for the rest. Empty means "*". The names are deployment, replicaset,
	// replicationcontroller, daemonset, statefulset, job, cronjob, ttl-after-finished, garbagecollector,
	// namespace, serviceaccount and pvc-protection. More run only if named, as "*" leaves them out:
	// endpointslice, endpoint, ephemeral-volume, horizontalpodautoscaling, disruption and podgc. "all" is "*" with those.
	Controllers []string
	// Nodes are registered by Start and removed by Stop. Nil means node-1, node-2 and node-3; an empty slice means none.
	// Any Node object that the test creates takes pods too.
	Nodes []Node
	// Fate decides what becomes of each pod. It is called from several goroutines, at every change
	// of a pod, and must not modify the pod. Nil gives each pod the zero Fate.
	Fate func(*corev1.Pod) Fate
	// Logger takes the logs of the controllers and nodes. The zero Logger discards them.
	Logger logr.Logger
	// Metrics registers an APIService for metrics.k8s.io, which serves what Fate.WithUsage sets. It is implied
	// by the controller horizontalpodautoscaling. The API server must run on this machine.
	Metrics bool
	// Parts adds what every real cluster has: roles, quotas, root-ca, tokens, storage-class, persistent-volumes, taint-eviction,
	// system-pods, api-endpoints and host-network. "all" stands for those, and "-name" leaves one out. Empty means none.
	Parts []string
	// NoKubelets leaves it to the test to write the status of pods, and to finish deleting those that have a node.
	NoKubelets bool
	// NoScheduler gives no pod a node.
	NoScheduler bool
	// NoVolumes leaves claims Pending.
	NoVolumes bool
}

// Cluster is the controllers and simulated nodes that serve one API server. Its methods are safe for concurrent use.
type Cluster struct {
	cluster *simcluster.Cluster
	fate    atomic.Pointer[func(*corev1.Pod) Fate]
}

// Start starts a cluster on the API server that config, an administrator's, points to. It returns once the nodes take pods.
//
// ctx limits only the start: the cluster runs until Stop. A process may run many clusters, but a server only one at a time.
func Start(ctx context.Context, config *rest.Config, options Options) (*Cluster, error) {
	if config == nil {
		return nil, errors.New("testcluster: the rest.Config is nil")
	}
	controllers, err := simcluster.SelectControllers(options.Controllers)
	if err != nil {
		return nil, fmt.Errorf("testcluster: %w", err)
	}
	chosen, err := parts.Select(options.Parts)
	if err != nil {
		return nil, fmt.Errorf("testcluster: %w", err)
	}
	if err := simcluster.CheckNotReal(ctx, config); err != nil {
		return nil, fmt.Errorf("testcluster: not starting on %s: %w", config.Host, err)
	}
	c := &Cluster{}
	c.fate.Store(&options.Fate)
	c.cluster, err = simcluster.Start(ctx, config, simcluster.Options{
		ID: rand.String(10), Controllers: controllers, Parts: chosen, Logger: options.Logger,
		Metrics: options.Metrics || simcluster.Includes(controllers, simcluster.Autoscaler),
		Nodes: simnode.Options{
			Nodes: simulatedNodes(options.Nodes), Fate: c.fateOf,
			NoKubelets: options.NoKubelets, NoScheduler: options.NoScheduler, NoVolumes: options.NoVolumes,
		},
	})
	if err != nil {
		return nil, fmt.Errorf("testcluster: %w", err)
	}
	return c, nil
}

// SetFate replaces Options.Fate, for future pods and for those that have not succeeded or failed yet.
func (c *Cluster) SetFate(fate func(*corev1.Pod) Fate) {
	c.fate.Store(&fate)
	c.cluster.Nodes.Reconsider(metav1.NamespaceAll)
}

func (c *Cluster) fateOf(pod *corev1.Pod) simnode.Fate {
	if choose := *c.fate.Load(); choose != nil {
		return choose(pod).simulated
	}
	return simnode.Fate{}
}

// Explain says why each unhealthy workload of a namespace is stuck; "" means all namespaces. It is for the message of a timeout,
// so it works with a ctx that has ended already, and returns a failure of its own as text too.
func (c *Cluster) Explain(ctx context.Context, namespace string) string {
	return c.cluster.Explain(ctx, namespace)
}

// Stop ends the cluster's goroutines and connections, and removes the nodes, the system pods and the APIService that Start registered.
// All other objects stay, and another cluster may then start on that server. Further calls do nothing.
//
// Call it before the server is stopped, as open watches hold that up. It does not wait for a server that is gone.
func (c *Cluster) Stop() { c.cluster.Stop() }
