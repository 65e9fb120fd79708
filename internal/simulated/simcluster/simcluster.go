// Package simcluster runs the controllers, the simulated nodes and their metrics on a bare API server, all in this process.
// Both pkg/testcluster and cmd/testcluster are built on it.
package simcluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/apiservice"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/parts"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/usage"
)

// NodeLabel marks the nodes that a cluster registered, with its Options.ID.
const NodeLabel = object.AnnotationPrefix + "testcluster"

const (
	startTimeout   = time.Minute
	metricsTimeout = 20 * time.Second
	stopTimeout    = 10 * time.Second
	// A server that takes longer than this to say anything counts as gone.
	probeTimeout = 3 * time.Second
)

// ErrMetrics is in the error of a Start that could not serve metrics.
var ErrMetrics = errors.New("cannot serve metrics.k8s.io, which needs an API server on this machine without --enable-aggregator-routing")

// Options shape a Cluster.
type Options struct {
	// ID is the value of NodeLabel. Stop removes the nodes that have it.
	ID          string
	Controllers []catalog.Definition
	Nodes       simnode.Options
	// Metrics serves metrics.k8s.io, unless somebody else does.
	Metrics bool
	// MetricsAt is where they are served. Nil means a port on loopback.
	MetricsAt func() (apiservice.Place, error)
	Parts     parts.Set
	Logger    logr.Logger
}

// Cluster is what serves one API server. Its methods are safe for concurrent use.
type Cluster struct {
	Nodes *simnode.Simulator

	options Options
	// config is a copy of the caller's. Stop does not close its connections, so Explain works afterwards too.
	config  *rest.Config
	client  kubernetes.Interface
	metrics *apiservice.Server
	// isInstalled is false if the start failed before that, as when another cluster serves the server.
	isInstalled bool

	stopWork, disconnect context.CancelFunc
	controllers          sync.WaitGroup
	stopped              sync.Once
}

// Start returns once the nodes take pods. ctx limits only the start: the cluster runs until Stop.
func Start(ctx context.Context, config *rest.Config, options Options) (*Cluster, error) {
	c := &Cluster{options: options, config: rest.CopyConfig(config)}
	connected, disconnect := context.WithCancel(logr.NewContext(context.Background(), options.Logger))
	working, stopWork := context.WithCancel(connected)
	c.stopWork, c.disconnect = stopWork, disconnect

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	keepWorking := context.AfterFunc(ctx, stopWork)
	err := c.start(working, apiclient.CloseConnectionsWith(connected, config))
	if !keepWorking() {
		err = errors.Join(context.Cause(ctx), err)
	}
	if err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, config *rest.Config) error {
	added, err := c.controllersOfParts()
	if err != nil {
		return err
	}
	if config, err = shareTransport(config); err != nil {
		return err
	}
	// The nodes and the controllers share their watches.
	caches := &informer.Caches{}
	pods := informer.Whole[*corev1.Pod](caches)
	c.Nodes = simnode.New(c.options.Logger, caches, c.nodeOptions())
	controllers, err := manager.New(manager.Options{Config: config, Caches: caches, Controllers: slices.Concat(c.options.Controllers, added)})
	if err != nil {
		return err
	}
	if c.client, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	since := time.Now()
	c.controllers.Go(func() { controllers.Watch(ctx) })
	// The nodes start first: if another cluster serves this server, registering them fails before we touch its APIService.
	if err := c.Nodes.Start(ctx, config); err != nil {
		return err
	}
	c.isInstalled = true
	// This is quicker before the garbage collector opens a watch of every resource.
	var installing errgroup.Group
	installing.Go(func() error { return c.serveMetrics(ctx, config) })
	installing.Go(func() error { return parts.Install(ctx, c.client, c.options.Parts) })
	if err := installing.Wait(); err != nil {
		return err
	}
	c.controllers.Go(func() { controllers.Work(ctx, since) })
	if controllers.WaitSynced(ctx) != nil {
		return fmt.Errorf("could not list %s", strings.Join(controllers.Unsynced(), ", "))
	}
	c.awaitParts(ctx, pods, controllers)
	return nil
}

func (c *Cluster) nodeOptions() simnode.Options {
	options := c.options.Nodes
	options.Detailed, options.Nodes = true, slices.Clone(options.Nodes)
	options.EvictForTaints, options.HostNetwork = c.options.Parts.Has(parts.TaintEviction), c.options.Parts.Has(parts.HostNetwork)
	options.NoVolumes = options.NoVolumes || c.options.Parts.Has(parts.PersistentVolumes) // That part binds claims itself.
	for i, node := range options.Nodes {
		options.Nodes[i].Labels = map[string]string{NodeLabel: c.options.ID}
		maps.Copy(options.Nodes[i].Labels, node.Labels)
	}
	return options
}

func (c *Cluster) serveMetrics(ctx context.Context, config *rest.Config) (err error) {
	if !c.options.Metrics {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, metricsTimeout)
	defer cancel()
	c.metrics, err = apiservice.Start(ctx, config, apiservice.Options{
		Name: "testcluster-metrics", Listen: c.options.MetricsAt,
		// Helm quotes this value when it refuses a chart that has the same APIService.
		Annotations: map[string]string{"meta.helm.sh/release-name": "none: testcluster serves this API, unless it is given --without=metrics"},
	}, usage.Handler(c.Nodes), usage.API())
	if apierrors.IsConflict(err) {
		c.options.Logger.Info("Leaving metrics.k8s.io to the APIService that is there")
		return nil
	} else if err != nil {
		return fmt.Errorf("%w: %w", ErrMetrics, err)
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

// Stop ends the cluster's goroutines and connections, and removes its nodes, their system pods and its APIService. Further calls do nothing.
func (c *Cluster) Stop() {
	c.stopped.Do(func() {
		defer c.disconnect()
		c.stopWork()
		serverIsUp := c.client != nil && c.serverAnswers()
		if !serverIsUp {
			c.disconnect() // The controllers would wait for the replies to their last writes.
		}
		c.controllers.Wait()
		if c.Nodes != nil {
			c.Nodes.Stop()
		}
		if serverIsUp {
			c.unregister()
		} else if c.metrics != nil {
			c.metrics.Close()
		}
	})
}

func (c *Cluster) serverAnswers() bool {
	ctx, cancel := context.WithTimeout(logr.NewContext(context.Background(), c.options.Logger), probeTimeout)
	defer cancel()
	// Unlike /version, this needs etcd too.
	err := c.client.CoreV1().RESTClient().Get().Resource("nodes").Param("limit", "1").MaxRetries(0).Do(ctx).Error()
	if err != nil && !apierrors.IsTooManyRequests(err) {
		c.options.Logger.Info("Leaving the simulated nodes registered, as the API server does not answer", "cause", err)
		return false
	}
	return true
}

func (c *Cluster) unregister() {
	ctx, cancel := context.WithTimeout(logr.NewContext(context.Background(), c.options.Logger), stopTimeout)
	defer cancel()
	err := c.client.CoreV1().Nodes().DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: NodeLabel + "=" + c.options.ID})
	if c.options.Parts.Has(parts.SystemPods) && c.isInstalled {
		err = errors.Join(err, parts.RemoveSystemPods(ctx, c.client))
	}
	if c.metrics != nil {
		err = errors.Join(err, c.metrics.Stop(ctx))
	}
	if err != nil {
		c.options.Logger.Error(err, "Cannot remove the simulated nodes or their metrics")
	}
}
