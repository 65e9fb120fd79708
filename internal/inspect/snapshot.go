// Package inspect answers questions about a cluster by running the controllers' own planners on one listing of it.
// It only reads, so it also works on a cluster that stock runs.
package inspect

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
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
	loops       []*reconcile.Loop
}

func newSnapshot(ctx context.Context, source Source, namespace string, now time.Time) (*snapshot, error) {
	s := &snapshot{source: source, namespace: namespace, now: now, caches: &informer.Caches{}}
	for _, controller := range catalog.Workloads() {
		s.loops = append(s.loops, controller.New(reconcile.Env{Caches: s.caches, Register: func(...metrics.Registerable) {}})...)
	}
	var err error
	if s.serverMinor, err = source.ServerMinor(ctx); err != nil {
		return nil, fmt.Errorf("cannot reach the API server: %w", err)
	}
	return s, nil
}

// load fills the caches of some kinds. also, if set, sees each whole object first.
func (s *snapshot) load(ctx context.Context, also func(object.API), kinds ...object.Kind) error {
	sinks := s.caches.Sinks()
	for _, kind := range kinds {
		sink := sinks[slices.IndexFunc(sinks, func(sink *informer.Sink) bool { return sink.Kind() == kind })]
		var shrunk []object.Object
		err := s.source.List(ctx, kind, s.namespace, func(obj object.API) {
			if also != nil {
				also(obj)
			}
			shrunk = append(shrunk, sink.Shrink(obj))
		})
		if err != nil {
			return fmt.Errorf("listing %s: %w", kind.Resource(), err)
		}
		sink.Replace(shrunk, "1")
	}
	return nil
}

// planFor returns all that the controllers would do for obj. More than one may act on it, as the Job and TTL controllers do
// on a Job.
func (s *snapshot) planFor(obj object.Object) (all plan.Plan) {
	for _, loop := range s.loops {
		if loop.Kind == object.KindOf(obj) {
			p, _ := loop.Preview(object.KeyOf(obj), s.now, s.serverMinor)
			all.Add(p.Writes...)
			all.Notices, all.WaitingFor = append(all.Notices, p.Notices...), append(all.WaitingFor, p.WaitingFor...)
		}
	}
	return all
}
