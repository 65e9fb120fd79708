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
// Never start it on a real cluster: it would overwrite the status of every pod.
package testcluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

const (
	startTimeout = time.Minute
	stopTimeout  = 10 * time.Second
)

// Options shape a Cluster. The zero value runs the workload and housekeeping controllers on three nodes,
// where Job pods succeed and others turn ready.
type Options struct {
	// Controllers is read as kube-controller-manager reads --controllers: a name turns a controller on,
	// "-name" turns it off, and "*" stands for the rest. Empty means "*". The names are deployment, replicaset,
	// replicationcontroller, daemonset, statefulset, job, cronjob, ttl-after-finished, garbagecollector,
	// namespace, serviceaccount and pvc-protection. Three more run only if named, as "*" leaves them out:
	// endpointslice, endpoint and ephemeral-volume.
	Controllers []string
	// Nodes are registered by Start and removed by Stop. Nil means node-1, node-2 and node-3; an empty slice means none.
	// Any Node object that the test creates takes pods too.
	Nodes []Node
	// Fate decides what becomes of each pod. It is called from several goroutines, at every change
	// of a pod, and must not modify the pod. Nil gives each pod the zero Fate.
	Fate func(*corev1.Pod) Fate
	// Logger takes the logs of the controllers and nodes. The zero Logger discards them.
	Logger logr.Logger
}

// Cluster is the controllers and simulated nodes that serve one API server. Its methods are safe for concurrent use.
type Cluster struct {
	// id marks the nodes that this cluster registered.
	id     string
	logger logr.Logger
	fate   atomic.Pointer[func(*corev1.Pod) Fate]
	core   corev1client.CoreV1Interface
	nodes  *simnode.Simulator

	stopWork, disconnect context.CancelFunc
	controllers          sync.WaitGroup
	stopped              sync.Once
}

// Start starts a cluster on the API server that config, an administrator's, points to. It returns once the nodes take pods.
//
// ctx limits only the start: the cluster runs until Stop. A process may run many clusters, but a server only one at a time.
func Start(ctx context.Context, config *rest.Config, options Options) (*Cluster, error) {
	if config == nil {
		return nil, errors.New("testcluster: the rest.Config is nil")
	}
	c := &Cluster{id: rand.String(10), logger: options.Logger}
	c.fate.Store(&options.Fate)
	connected, disconnect := context.WithCancel(logr.NewContext(context.Background(), options.Logger))
	working, stopWork := context.WithCancel(connected)
	c.stopWork, c.disconnect = stopWork, disconnect

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	keepWorking := context.AfterFunc(ctx, stopWork)
	err := c.start(working, apiclient.CloseConnectionsWith(connected, config), options)
	if !keepWorking() {
		err = errors.Join(context.Cause(ctx), err)
	}
	if err != nil {
		c.Stop()
		return nil, fmt.Errorf("testcluster: %w", err)
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, config *rest.Config, options Options) error {
	definitions, err := catalog.SelectLikeStock(options.Controllers)
	if err != nil {
		return err
	}
	if config, err = shareTransport(config); err != nil {
		return err
	}
	// The nodes and the controllers share their watches.
	caches := &informer.Caches{}
	c.nodes = simnode.New(c.logger, caches, simnode.Options{Nodes: c.describe(options.Nodes), Fate: c.fateOf})
	controllers, err := manager.New(manager.Options{Config: config, Caches: caches, Controllers: definitions})
	if err != nil {
		return err
	}
	if c.core, err = corev1client.NewForConfig(config); err != nil {
		return err
	}
	since := time.Now()
	c.controllers.Go(func() { controllers.Watch(ctx) })
	if err := c.nodes.Start(ctx, config); err != nil {
		return err
	}
	c.controllers.Go(func() { controllers.Work(ctx, since) })
	if controllers.WaitSynced(ctx) != nil {
		return fmt.Errorf("could not list %s", strings.Join(controllers.Unsynced(), ", "))
	}
	return nil
}

// shareTransport spares each of some thirty clients a TLS handshake of its own.
func shareTransport(config *rest.Config) (*rest.Config, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	return &rest.Config{Host: server.String(), Transport: transport, QPS: -1, WarningHandlerWithContext: rest.NoWarnings{}}, nil
}

// SetFate replaces Options.Fate, for future pods and for those that have not succeeded or failed yet.
func (c *Cluster) SetFate(fate func(*corev1.Pod) Fate) {
	c.fate.Store(&fate)
	c.nodes.Reconsider(metav1.NamespaceAll)
}

func (c *Cluster) fateOf(pod *corev1.Pod) simnode.Fate {
	if choose := *c.fate.Load(); choose != nil {
		return choose(pod).simulated
	}
	return simnode.Fate{}
}

// Stop ends the cluster's goroutines and connections, and removes the nodes that Start registered.
// All other objects stay, and another cluster may then start on that server. Further calls do nothing.
func (c *Cluster) Stop() {
	c.stopped.Do(func() {
		defer c.disconnect()
		c.stopWork()
		c.controllers.Wait()
		if c.nodes != nil {
			c.nodes.Stop()
		}
		if c.core == nil {
			return
		}
		ctx, cancel := context.WithTimeout(logr.NewContext(context.Background(), c.logger), stopTimeout)
		defer cancel()
		if err := c.core.Nodes().DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: clusterLabel + "=" + c.id}); err != nil {
			c.logger.Error(err, "Cannot remove the simulated nodes")
		}
	})
}
