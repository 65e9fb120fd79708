// Package inspect answers questions about a cluster by running the controllers' own planners on one listing of it.
// It only reads, so it also works on a cluster that stock runs.
package inspect

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Source is a cluster. An empty namespace means all.
type Source interface {
	List(ctx context.Context, kind object.Kind, namespace string, each func(object.API)) error
	Warnings(ctx context.Context, namespace string) ([]corev1.Event, error)
	ServerMinor(ctx context.Context) (int, error)
}

// snapshot is the controllers, with caches that are listed once.
type snapshot struct {
	source      Source
	namespace   string
	now         time.Time
	serverMinor int
	caches      *informer.Caches
	controllers []controller
	// podsWithTemplates are the pods with ephemeral volumes, whole. A planner asks about no others.
	podsWithTemplates map[types.NamespacedName]*corev1.Pod
}

type controller struct {
	caches *informer.Caches
	loops  []*reconcile.Loop
}

func (c controller) needsNodes() bool {
	return slices.ContainsFunc(c.caches.Needed(), func(sink *informer.Sink) bool { return sink.Kind() == object.Node })
}

func (c controller) hasOwners() bool {
	return slices.ContainsFunc(c.loops, func(loop *reconcile.Loop) bool { return len(loop.Keys()) > 0 })
}

func newSnapshot(ctx context.Context, source Source, definitions []catalog.Definition, namespace string, now time.Time) (*snapshot, error) {
	s := &snapshot{source: source, namespace: namespace, now: now, caches: &informer.Caches{}, podsWithTemplates: map[types.NamespacedName]*corev1.Pod{}}
	for _, definition := range definitions {
		caches := s.caches.ForController()
		s.controllers = append(s.controllers, controller{caches, definition.New(reconcile.Env{Caches: caches, Register: func(...metrics.Registerable) {}})})
	}
	var err error
	if s.serverMinor, err = source.ServerMinor(ctx); err != nil {
		return nil, fmt.Errorf("cannot reach the API server: %w", err)
	}
	return s, nil
}

// load fills the caches of some kinds, and skips those that no controller reads. also, if set, sees each whole object first.
func (s *snapshot) load(ctx context.Context, also func(object.API), kinds ...object.Kind) error {
	sinks := s.caches.Sinks()
	for _, kind := range kinds {
		at := slices.IndexFunc(sinks, func(sink *informer.Sink) bool { return sink.Kind() == kind })
		if at < 0 {
			continue
		}
		sink := sinks[at]
		var shrunk []object.Object
		err := s.source.List(ctx, kind, s.namespace, func(obj object.API) {
			if also != nil {
				also(obj)
			}
			s.keepIfAskedAbout(obj)
			shrunk = append(shrunk, sink.Shrink(obj))
		})
		if err != nil {
			return fmt.Errorf("listing %s: %w", kind.Resource(), err)
		}
		sink.Replace(shrunk, "1")
	}
	return nil
}

func (s *snapshot) keepIfAskedAbout(obj object.API) {
	if pod, isPod := obj.(*corev1.Pod); isPod {
		if volumes := slim.VolumesOf(pod); volumes != nil && len(volumes.Ephemeral) > 0 {
			s.podsWithTemplates[object.NameOf(pod)] = pod
		}
	}
}

// answer goes by the listing, so that it needs no further request or permission.
func (s *snapshot) answer(namespace string, question plan.Question) plan.Answer {
	wanted, known := question.(plan.WholePod)
	if !known {
		return plan.Answer{Err: fmt.Errorf("a listing cannot answer a %T", question)}
	}
	if pod := s.podsWithTemplates[types.NamespacedName{Namespace: namespace, Name: wanted.Name}]; pod != nil {
		return plan.Answer{Value: pod}
	}
	return plan.Answer{Err: apierrors.NewNotFound(corev1.Resource(object.Pod.Resource()), wanted.Name)}
}

func (s *snapshot) loops() (loops []*reconcile.Loop) {
	for _, c := range s.controllers {
		loops = append(loops, c.loops...)
	}
	return loops
}

// planFor returns all that the controllers would do for obj. More than one may act on it, as the Job and TTL controllers do
// on a Job.
func (s *snapshot) planFor(obj object.Object) (all plan.Plan) {
	for _, loop := range s.loops() {
		if loop.Kind == object.KindOf(obj) {
			p, _ := loop.Preview(object.KeyOf(obj), s.now, s.serverMinor, s.answer)
			all.Add(p.Writes...)
			all.Notices, all.WaitingFor = append(all.Notices, p.Notices...), append(all.WaitingFor, p.WaitingFor...)
		}
	}
	return all
}
