// Package simnode stands in for the scheduler, the kubelets and a volume
// provisioner on an API server that has none. No container runs: each pod is
// bound to a node and given the status that its Fate calls for.
//
// Every Node object is served, whoever created it. Scheduling honours node
// selectors, required node affinity, taints, cordons and scheduling gates, and
// ignores resources, ports, volumes and affinity between pods. Nothing evicts
// or collects the pods of a node that is tainted or deleted later.
package simnode

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	corev1listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/connection"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer/feed"
)

const (
	podWorkers  = 16
	nodeWorkers = 4
	nodeIndex   = "node"
)

// Options configure a Simulator.
type Options struct {
	// Nodes are registered at the start.
	Nodes []Node
	// Fate decides what becomes of a pod; nil gives each the zero Fate. It is
	// called concurrently, at every change of a pod, and must not modify it.
	Fate func(*corev1.Pod) Fate
}

type queue = workqueue.TypedRateLimitingInterface[cache.ObjectName]

// Simulator is a running set of simulated nodes.
type Simulator struct {
	client    corev1client.CoreV1Interface
	fate      func(*corev1.Pod) Fate
	scheduler *scheduler

	pods        queue
	podIndexer  cache.Indexer
	podLister   corev1listers.PodLister
	nodeLister  corev1listers.NodeLister
	claimLister corev1listers.PersistentVolumeClaimLister

	cancel  context.CancelFunc
	running sync.WaitGroup
}

// Start starts the simulation and returns once opts.Nodes take pods. It runs
// until ctx ends or Stop is called, and logs failed requests to ctx's logger.
func Start(ctx context.Context, config *rest.Config, opts Options) (*Simulator, error) {
	s := &Simulator{fate: opts.Fate, scheduler: newScheduler(klog.FromContext(ctx))}
	if s.fate == nil {
		s.fate = func(*corev1.Pod) Fate { return Fate{} }
	}
	ctx, s.cancel = context.WithCancel(ctx)
	err := s.connect(ctx, config)
	if err == nil {
		err = s.startLoops(ctx)
	}
	if err == nil {
		err = s.AddNodes(ctx, opts.Nodes...)
	}
	if err != nil {
		s.Stop()
		return nil, fmt.Errorf("simulated nodes: %w", err)
	}
	return s, nil
}

// Stop ends the simulation and waits for its goroutines. Nodes and pods stay as they are.
func (s *Simulator) Stop() {
	s.cancel()
	s.running.Wait()
}

// Reconsider asks again for the fate of every pod in a namespace, or in all. Call it when
// Options.Fate would answer differently although the pods have not changed.
func (s *Simulator) Reconsider(namespace string) {
	namespaces := []string{namespace}
	if namespace == metav1.NamespaceAll {
		namespaces = s.podIndexer.ListIndexFuncValues(cache.NamespaceIndex)
	}
	for _, namespace := range namespaces {
		s.requeuePods(cache.NamespaceIndex, namespace)
	}
}

func (s *Simulator) connect(ctx context.Context, config *rest.Config) (err error) {
	config = connection.CloseWith(ctx, config)
	config.UserAgent, config.ContentType = "simnode", runtime.ContentTypeProtobuf
	config.QPS, config.RateLimiter = -1, nil
	if s.client, err = corev1client.NewForConfig(config); err != nil {
		return err
	}
	// An informer would retry a wrong address or a missing permission for ever.
	_, err = s.client.Nodes().List(ctx, metav1.ListOptions{Limit: 1})
	return err
}

func (s *Simulator) startLoops(ctx context.Context) error {
	pods := s.informer("pods", &corev1.Pod{})
	nodes := s.informer("nodes", &corev1.Node{})
	claims := s.informer("persistentvolumeclaims", &corev1.PersistentVolumeClaim{})
	s.podIndexer = pods.GetIndexer()
	s.podLister = corev1listers.NewPodLister(s.podIndexer)
	s.nodeLister = corev1listers.NewNodeLister(nodes.GetIndexer())
	s.claimLister = corev1listers.NewPersistentVolumeClaimLister(claims.GetIndexer())
	s.pods = newQueue()

	_, err := pods.AddEventHandler(cache.ResourceEventHandlerFuncs{DeleteFunc: s.podGone})
	err = errors.Join(err,
		pods.AddIndexers(cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc, nodeIndex: indexByNode}),
		s.startLoop(ctx, pods, s.pods, podWorkers, s.syncPod),
		s.startLoop(ctx, nodes, newQueue(), nodeWorkers, s.syncNode),
		s.startLoop(ctx, claims, newQueue(), 1, s.syncClaim))
	if err != nil {
		return err
	}
	if !cache.WaitForCacheSync(ctx.Done(), pods.HasSynced, nodes.HasSynced, claims.HasSynced) {
		return context.Cause(ctx)
	}
	return nil
}

func (s *Simulator) informer(resource string, example runtime.Object) cache.SharedIndexInformer {
	source := cache.NewListWatchFromClient(s.client.RESTClient(), resource, metav1.NamespaceAll, fields.Everything())
	return cache.NewSharedIndexInformer(feed.ListAgainAfterRestore(source), example, 0, cache.Indexers{})
}

func newQueue() queue {
	return workqueue.NewTypedRateLimitingQueue(
		workqueue.NewTypedItemExponentialFailureRateLimiter[cache.ObjectName](20*time.Millisecond, 2*time.Second))
}

type syncFunc func(context.Context, cache.ObjectName) error

// startLoop calls syncOne for each object that the informer sees change.
func (s *Simulator) startLoop(ctx context.Context, informer cache.SharedIndexInformer, q queue, workers int, syncOne syncFunc) error {
	enqueue := func(object any) {
		if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
			q.Add(name)
		}
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: enqueue, UpdateFunc: func(_, object any) { enqueue(object) }, DeleteFunc: enqueue,
	})
	err = errors.Join(err, informer.SetTransform(dropManagedFields))
	s.running.Go(func() {
		defer q.ShutDown()
		informer.RunWithContext(ctx)
	})
	for range workers {
		s.running.Go(func() { work(ctx, q, syncOne) })
	}
	return err
}

func work(ctx context.Context, q queue, syncOne syncFunc) {
	for {
		name, shutDown := q.Get()
		if shutDown || ctx.Err() != nil {
			return
		}
		// A conflict means that the object has changed, and that event will bring it back.
		if err := syncOne(ctx, name); err == nil || apierrors.IsNotFound(err) || apierrors.IsConflict(err) || ctx.Err() != nil {
			q.Forget(name)
		} else {
			klog.FromContext(ctx).Error(err, "Simulated node will retry", "object", name)
			q.AddRateLimited(name)
		}
		q.Done(name)
	}
}

func (s *Simulator) podGone(object any) {
	if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	if pod, ok := object.(*corev1.Pod); ok {
		s.scheduler.release(pod.UID)
	}
}

func (s *Simulator) requeuePods(index, value string) {
	keys, _ := s.podIndexer.IndexKeys(index, value) // It fails only for an unknown index.
	for _, key := range keys {
		if name, err := cache.ParseObjectName(key); err == nil {
			s.pods.Add(name)
		}
	}
}

func indexByNode(object any) ([]string, error) {
	return []string{object.(*corev1.Pod).Spec.NodeName}, nil
}

// dropManagedFields shrinks the cache. The server keeps them when an update has none.
func dropManagedFields(object any) (any, error) {
	if meta, ok := object.(metav1.Object); ok {
		meta.SetManagedFields(nil)
	}
	return object, nil
}
