// Package simnode stands in for the scheduler, the kubelets and a volume
// provisioner on an API server that has none. Each pod is bound to a node, and
// given the status that its Fate calls for. No container runs, unless there is a Runtime.
//
// Every Node object is served, whoever created it. Scheduling honours node
// selectors, required node affinity, taints, cordons and scheduling gates, and
// ignores resources, ports, volumes and affinity between pods.
package simnode

import (
	"context"
	"fmt"
	"net/netip"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/worker"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer/feed"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

const (
	podWorkers   = 16
	nodeWorkers  = 4
	longestRetry = 2 * time.Second
	pollInterval = 5 * time.Millisecond
)

// Options configure a Simulator.
type Options struct {
	// Nodes are registered at the start.
	Nodes []Node
	// Fate decides what becomes of a pod; nil gives each the zero Fate. It is
	// called concurrently, at every change of a pod, and must not modify it.
	// A pod's FateAnnotation is laid over its answer.
	Fate func(*corev1.Pod) Fate
	// ActOutCommands lets a command such as "sleep 5" decide about a container whose fate names no outcome, and a Helm hook succeed.
	ActOutCommands bool
	// EvictForTaints evicts pods for any NoExecute taint. Otherwise only a node that was made to fail evicts.
	EvictForTaints bool
	// HostNetwork gives a pod with hostNetwork its node's address.
	HostNetwork bool
	// NewRuntime must be set if a fate is to run. It may ask the caches for stores.
	NewRuntime func(*Simulator, *informer.Caches) Runtime
	// OnInvalidFate, if set, is told once of each pod or node with a fate that is ignored. It is called concurrently.
	OnInvalidFate func(about object.API, problem error)
	// Detailed adds what no controller reads, and what would only load the server in a scenario or a benchmark:
	// events, host IPs, container IDs, and the nodes' addresses and nodeInfo.
	Detailed bool
	// NoKubelets writes no status of a pod that has a node, finishes no deletion, and brings up only the nodes that we register.
	NoKubelets bool
	// NoScheduler gives no pod a node.
	NoScheduler bool
	// NoVolumes binds no claim.
	NoVolumes bool
}

type queue = worker.RetryQueue[types.NamespacedName]

// Simulator is a set of simulated nodes.
type Simulator struct {
	options   Options
	client    corev1client.CoreV1Interface
	scheduler *scheduler
	runtime   Runtime
	events    events
	nodeIPs   addressPool
	assumed   assumptions
	// serverVersion is known only with Options.Detailed.
	serverVersion string
	registered    sync.Map // The names of the nodes from AddNodes.
	warned        sync.Map // From an object's UID to the last problem with its fate.

	caches     *informer.Caches
	pods       *informer.Store[*corev1.Pod]
	podsByNode *informer.Index[string, *corev1.Pod]
	nodes      *informer.Store[*corev1.Node]
	claims     *informer.Store[*corev1.PersistentVolumeClaim]

	podQueue, nodeQueue, claimQueue *queue

	cancel  context.CancelFunc
	running sync.WaitGroup
}

// Start starts a simulation with watches of its own, and returns once opts.Nodes take pods.
// It runs until ctx ends or Stop is called, and logs failed requests to ctx's logger.
func Start(ctx context.Context, config *rest.Config, opts Options) (*Simulator, error) {
	s := New(klog.FromContext(ctx), &informer.Caches{}, opts)
	if err := s.start(ctx, config, s.startFeeds); err != nil {
		return nil, err
	}
	return s, nil
}

// New returns a simulation that reads caches, which somebody else feeds. It keeps pods whole, so they
// are then decoded whole for all who share those caches. The caller must Stop it, even if it was never started.
func New(logger klog.Logger, caches *informer.Caches, opts Options) *Simulator {
	if opts.Fate == nil {
		opts.Fate = func(*corev1.Pod) Fate { return Fate{} }
	}
	caches = caches.ForController()
	s := &Simulator{
		options: opts, scheduler: newScheduler(logger), cancel: func() {}, caches: caches,
		assumed: assumptions{byImage: map[string]sets.Set[types.UID]{}},
		// The range is set aside for tests, so no real host has such an address.
		nodeIPs: addressPool{network: netip.MustParsePrefix("198.18.0.0/15")},
		pods:    informer.Whole[*corev1.Pod](caches), nodes: informer.Whole[*corev1.Node](caches), claims: caches.Claims(),
	}
	if s.runtime = (noRuntime{}); opts.NewRuntime != nil {
		s.runtime = opts.NewRuntime(s, caches)
	}
	s.podsByNode = informer.IndexOf(s.pods, "node", func(pod *corev1.Pod) []string { return []string{pod.Spec.NodeName} })
	s.pods.OnChange(func(change informer.Change[*corev1.Pod]) {
		if change.New == nil {
			s.forget(change.Old.UID)
		}
	})
	s.nodes.OnChange(func(change informer.Change[*corev1.Node]) {
		if change.New == nil {
			s.warned.Delete(change.Old.UID)
		}
	})
	s.podQueue, s.nodeQueue, s.claimQueue = queueChangesOf(s.pods), queueChangesOf(s.nodes), queueChangesOf(s.claims)
	return s
}

func queueChangesOf[T informer.Item](store *informer.Store[T]) *queue {
	q := worker.NewRetryQueue[types.NamespacedName]("", longestRetry)
	store.OnListAndChange(func(change informer.Change[T]) { q.Add(object.NameOf(change.States()[0])) })
	return q
}

// Start starts a simulation from New, and returns once its nodes take pods. The caller must be feeding the caches.
func (s *Simulator) Start(ctx context.Context, config *rest.Config) error {
	return s.start(ctx, config, func(context.Context, *rest.Config) error { return nil })
}

func (s *Simulator) start(ctx context.Context, config *rest.Config, startFeeds func(context.Context, *rest.Config) error) error {
	ctx, s.cancel = context.WithCancel(ctx)
	config = apiclient.CloseConnectionsWith(ctx, config)
	config.UserAgent, config.ContentType = "simnode", runtime.ContentTypeProtobuf
	config.QPS, config.RateLimiter = -1, nil
	err := s.connect(ctx, config)
	if err == nil {
		err = startFeeds(ctx, config)
	}
	if err == nil {
		err = s.startWorkers(ctx)
	}
	if err == nil {
		err = s.AddNodes(ctx, s.options.Nodes...)
	}
	if err != nil {
		s.Stop()
		return fmt.Errorf("simulated nodes: %w", err)
	}
	return nil
}

// Stop ends the simulation and waits for its goroutines. Nodes and pods stay as they are.
func (s *Simulator) Stop() {
	s.cancel()
	s.running.Wait()
	if s.events.broadcaster != nil {
		s.events.broadcaster.Shutdown()
	}
	for _, q := range []*queue{s.podQueue, s.nodeQueue, s.claimQueue} {
		q.ShutDown() // Its workers have done this, unless they never started.
	}
}

// Reconsider asks again for the fate of every pod in a namespace, or in all. Call it when
// Options.Fate would answer differently although the pods have not changed.
func (s *Simulator) Reconsider(namespace string) { s.requeue(s.podsIn(namespace)) }

func (s *Simulator) podsIn(namespace string) []*corev1.Pod {
	if namespace == metav1.NamespaceAll {
		return s.pods.All()
	}
	return s.pods.InNamespace(namespace)
}

func (s *Simulator) requeue(pods []*corev1.Pod) {
	for _, pod := range pods {
		s.podQueue.Add(object.NameOf(pod))
	}
}

func (s *Simulator) connect(ctx context.Context, config *rest.Config) (err error) {
	if s.client, err = corev1client.NewForConfig(config); err != nil {
		return err
	}
	// A feed would retry a wrong address or a missing permission for ever.
	if _, err = s.client.Nodes().List(ctx, metav1.ListOptions{Limit: 1}); err != nil || !s.options.Detailed {
		return err
	}
	version, err := discovery.NewDiscoveryClient(s.client.RESTClient()).ServerVersionWithContext(ctx)
	if err != nil {
		return err
	}
	s.serverVersion = version.GitVersion
	s.events.broadcaster = record.NewBroadcaster(record.WithContext(ctx))
	s.events.broadcaster.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: s.client.Events(metav1.NamespaceAll)})
	return nil
}

func (s *Simulator) startFeeds(ctx context.Context, config *rest.Config) error {
	client, err := apiclient.New(config)
	if err != nil {
		return err
	}
	for _, sink := range s.caches.Sinks() {
		f := feed.New(feed.FromKind(client, sink.Kind(), metav1.NamespaceAll), sink, func() {})
		s.running.Go(func() { f.Run(ctx) })
	}
	return nil
}

// startWorkers waits for the first lists. It fails only when ctx ends.
func (s *Simulator) startWorkers(ctx context.Context) error {
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(context.Context) (bool, error) { return !s.caches.Stale(metav1.NamespaceAll), nil })
	if err != nil {
		return err
	}
	for _, pod := range s.pods.All() {
		s.scheduler.podIPs.skipPast(pod.Status.PodIP)
	}
	for _, node := range s.nodes.All() {
		s.nodeIPs.skipPast(internalIP(node))
		if hasFailed(node) {
			s.scheduler.setNode(node) // Otherwise a pod's sync could come before the node's, and finish a deletion on a failed node.
		}
	}
	s.running.Go(func() { s.nodeQueue.Run(ctx, nodeWorkers, ignoringOutdated(s.syncNode)) })
	s.running.Go(func() { s.podQueue.Run(ctx, podWorkers, ignoringOutdated(s.syncPod)) })
	s.running.Go(func() { s.claimQueue.Run(ctx, 1, ignoringOutdated(s.syncClaim)) })
	return nil
}

type syncFunc func(context.Context, types.NamespacedName) error

// ignoringOutdated does not retry a write to an object that has changed or gone, since the watch event queues the object again.
func ignoringOutdated(syncOne syncFunc) syncFunc {
	return func(ctx context.Context, name types.NamespacedName) error {
		err := syncOne(ctx, name)
		if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
			return nil
		}
		return err
	}
}

// editableCopy copies a cached object for an update. The cache has only a part of the managedFields,
// which would replace the server's. If an update has none, the server keeps its own.
func editableCopy[T object.API](cached T) T {
	editable := cached.DeepCopyObject().(T)
	editable.SetManagedFields(nil)
	return editable
}
