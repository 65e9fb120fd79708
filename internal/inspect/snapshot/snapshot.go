// Package snapshot loads what a command needs to know of a cluster, and runs the controllers' own planners on it.
// Each subject of an explanation has a method that returns all its facts as one value.
package snapshot

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Snapshot holds the controllers and their caches. It lists each kind at most once, however many workloads are explained from it.
type Snapshot struct {
	source      Source
	namespace   string
	now         time.Time
	serverMinor int
	caches      *informer.Caches
	controllers []controller

	// listed has the outcome of each kind's listing.
	listed map[object.Kind]error
	// objects has every listed object except pods and nodes, which are too many to keep whole.
	objects map[object.Kind][]object.API
	// children has the revisions and runs of each owner, and pods its pods.
	children map[types.UID][]object.API
	pods     map[types.UID][]podstate.Pod
	// podsWithEphemeralVolumes are kept whole, since a planner asks for their claim templates. It asks about no other pods.
	podsWithEphemeralVolumes map[types.NamespacedName]*corev1.Pod
	nodes                    []Node
	// nodeIsDead has an entry for every node, so it also tells which nodes exist.
	nodeIsDead map[string]bool
	// lookups remembers which ConfigMaps and Secrets exist.
	lookups map[Reference]lookup
	// deniedRead is the last Forbidden error that a planner's question met.
	deniedRead error

	warnings, claimEvents latestEvents
	managers              managers
}

// Node is what decides whether a node takes a pod, and runs it.
type Node struct {
	*slim.Node
	Cordoned bool
}

// New returns a snapshot of a namespace, or with "" of all, for these controllers. It has listed nothing yet.
func New(ctx context.Context, source Source, definitions []catalog.Definition, namespace string, now time.Time) (*Snapshot, error) {
	s := &Snapshot{
		source: source, namespace: namespace, now: now, caches: &informer.Caches{},
		listed: map[object.Kind]error{}, objects: map[object.Kind][]object.API{}, children: map[types.UID][]object.API{},
		pods: map[types.UID][]podstate.Pod{}, podsWithEphemeralVolumes: map[types.NamespacedName]*corev1.Pod{}, nodeIsDead: map[string]bool{},
		lookups:  map[Reference]lookup{},
		managers: managers{statusWrites: map[kindAndManager]time.Time{}, ignoredSince: map[types.UID]time.Time{}, stockWrote: map[types.UID]time.Time{}},
	}
	for _, definition := range definitions {
		caches := s.caches.ForController()
		s.controllers = append(s.controllers, controller{definition, caches, definition.New(reconcile.Env{Caches: caches, Register: func(...metrics.Registerable) {}})})
	}
	var err error
	if s.serverMinor, err = source.ServerMinor(ctx); err != nil {
		return nil, fmt.Errorf("cannot reach the API server: %w", err)
	}
	return s, nil
}

// loadIfAllowed is load for kinds that an explanation can do without.
func (s *Snapshot) loadIfAllowed(ctx context.Context, gaps *Gaps, kinds ...object.Kind) error {
	for _, kind := range kinds {
		if err := gaps.tolerate(kind.Resource(), s.load(ctx, nil, kind)); err != nil {
			return err
		}
	}
	return nil
}

// sinkFor returns nil for a kind that none of the controllers reads.
func (s *Snapshot) sinkFor(kind object.Kind) *informer.Sink {
	for _, sink := range s.caches.Sinks() {
		if sink.Kind() == kind {
			return sink
		}
	}
	return nil
}

// load lists each kind that has not been listed yet. visit, if set, sees every object of those lists whole.
//
// Name owners before their children. The cluster changes between the listings, and in the other order a new owner would
// seem to lack children that it already has.
func (s *Snapshot) load(ctx context.Context, visit func(object.API), kinds ...object.Kind) error {
	for _, kind := range kinds {
		if _, done := s.listed[kind]; !done {
			s.listed[kind] = s.list(ctx, visit, kind)
		}
		if err := s.listed[kind]; err != nil {
			return err
		}
	}
	return nil
}

func (s *Snapshot) list(ctx context.Context, visit func(object.API), kind object.Kind) error {
	sink := s.sinkFor(kind)
	var shrunk []object.Object
	err := s.source.List(ctx, kind, s.namespace, metav1.ListOptions{}, func(obj object.API) {
		if visit != nil {
			visit(obj)
		}
		s.keep(kind, obj)
		if sink != nil {
			shrunk = append(shrunk, sink.Shrink(obj))
		}
	})
	if err != nil {
		return listingError(kind, err)
	}
	if sink != nil {
		sink.Replace(shrunk, "1")
	}
	return nil
}

func listingError(kind object.Kind, err error) error {
	return fmt.Errorf("listing %s: %w", kind.Resource(), err)
}

func (s *Snapshot) keep(kind object.Kind, obj object.API) {
	owner := object.OwnerOf(obj).UID
	if pod, isPod := obj.(*corev1.Pod); isPod {
		s.pods[owner] = append(s.pods[owner], podstate.Of(pod, s.now))
		if volumes := slim.VolumesOf(pod); volumes != nil && len(volumes.Ephemeral) > 0 {
			s.podsWithEphemeralVolumes[object.NameOf(pod)] = pod
		}
		return
	}
	if node, isNode := obj.(*corev1.Node); isNode {
		s.nodes, s.nodeIsDead[node.Name] = append(s.nodes, Node{slim.NewNode(node), node.Spec.Unschedulable}), slim.NewNodeHealth(node).NotReady
		return
	}
	s.objects[kind] = append(s.objects[kind], obj)
	if workload.Is(kind) {
		s.managers.noteWrites(obj)
	}
	if kind == object.ReplicaSet || kind == object.ControllerRevision || kind == object.Job {
		s.children[owner] = append(s.children[owner], obj)
	}
}

// find reads one object without loading its kind. It returns nil if there is none.
func (s *Snapshot) find(ctx context.Context, kind object.Kind, name string) (found object.API, err error) {
	err = s.source.List(ctx, kind, s.namespace, withField(metav1.ObjectNameField, name), func(obj object.API) { found = obj })
	if err != nil {
		return nil, listingError(kind, err)
	}
	return found, nil
}

// Named loads a kind, and returns the object that the user has named.
func (s *Snapshot) Named(ctx context.Context, kind object.Kind, name string) (object.API, error) {
	if err := s.load(ctx, nil, kind); err != nil {
		return nil, err
	}
	for _, obj := range s.objects[kind] {
		if obj.GetName() == name {
			return obj, nil
		}
	}
	return nil, s.notFound(ctx, kind, name)
}
