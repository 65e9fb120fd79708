// Package inspect answers questions about a cluster by running the controllers' own planners on one listing of it.
// It only reads, so it also works on a cluster that stock runs.
package inspect

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// snapshot is the controllers, with caches that are listed once. However many workloads are explained from it, no list is repeated.
type snapshot struct {
	source      Source
	namespace   string
	now         time.Time
	serverMinor int
	caches      *informer.Caches
	controllers []controller

	// listed has the outcome of each kind's listing.
	listed map[object.Kind]error
	// objects has all that were listed, but for pods and nodes, which are too many to keep whole.
	objects map[object.Kind][]object.API
	// children has the revisions and runs of each owner, and pods its pods.
	children map[types.UID][]object.API
	pods     map[types.UID][]podFacts
	// podsWithTemplates are the pods with ephemeral volumes, whole. A planner asks about no others.
	podsWithTemplates map[types.NamespacedName]*corev1.Pod

	// ask puts a question to the server. deniedRead is the error of one that the user has no right to.
	ask        func(namespace string, question plan.Question) plan.Answer
	deniedRead error

	// lookedUp has the outcome of each look-up of a ConfigMap or Secret.
	lookedUp map[Reference]lookup

	warnings, claimEvents latestEvents
	managers              managers
}

type controller struct {
	catalog.Definition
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
	s := &snapshot{
		source: source, namespace: namespace, now: now, caches: &informer.Caches{},
		listed: map[object.Kind]error{}, objects: map[object.Kind][]object.API{},
		children: map[types.UID][]object.API{}, pods: map[types.UID][]podFacts{},
		podsWithTemplates: map[types.NamespacedName]*corev1.Pod{}, lookedUp: map[Reference]lookup{}, managers: newManagers(),
	}
	s.ask = func(namespace string, question plan.Question) (answer plan.Answer) {
		if answer.Value, answer.Err = source.Answer(ctx, namespace, question); apierrors.IsForbidden(answer.Err) {
			s.deniedRead = answer.Err
		}
		return answer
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

// sinkFor returns nil for a kind that none of the controllers reads.
func (s *snapshot) sinkFor(kind object.Kind) *informer.Sink {
	for _, sink := range s.caches.Sinks() {
		if sink.Kind() == kind {
			return sink
		}
	}
	return nil
}

// load lists those of kinds that have not been listed. also, if set, sees each of their objects whole.
//
// Name owners before their children. The cluster changes between the listings, and in the other order a new owner would
// seem to lack children that it already has.
func (s *snapshot) load(ctx context.Context, also func(object.API), kinds ...object.Kind) error {
	for _, kind := range kinds {
		if _, done := s.listed[kind]; !done {
			s.listed[kind] = s.list(ctx, also, kind)
		}
		if err := s.listed[kind]; err != nil {
			return err
		}
	}
	return nil
}

func (s *snapshot) list(ctx context.Context, also func(object.API), kind object.Kind) error {
	sink := s.sinkFor(kind)
	var shrunk []object.Object
	err := s.source.List(ctx, kind, s.namespace, metav1.ListOptions{}, func(obj object.API) {
		if also != nil {
			also(obj)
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

func (s *snapshot) keep(kind object.Kind, obj object.API) {
	owner := object.OwnerOf(obj).UID
	if pod, isPod := obj.(*corev1.Pod); isPod {
		s.pods[owner] = append(s.pods[owner], factsOf(pod, s.now))
		if volumes := slim.VolumesOf(pod); volumes != nil && len(volumes.Ephemeral) > 0 {
			s.podsWithTemplates[object.NameOf(pod)] = pod
		}
		return
	}
	if kind != object.Node {
		s.objects[kind] = append(s.objects[kind], obj)
	}
	if isWorkload(kind) {
		s.managers.noteWrites(obj)
	}
	if kind == object.ReplicaSet || kind == object.ControllerRevision || kind == object.Job {
		s.children[owner] = append(s.children[owner], obj)
	}
}

// find reads one object without loading its kind. It returns nil if there is none.
func (s *snapshot) find(ctx context.Context, kind object.Kind, name string) (found object.API, err error) {
	err = s.source.List(ctx, kind, s.namespace, withField(metav1.ObjectNameField, name), func(obj object.API) { found = obj })
	if err != nil {
		return nil, listingError(kind, err)
	}
	return found, nil
}

// loadNamed loads a kind, and returns the object that the user has named.
func (s *snapshot) loadNamed(ctx context.Context, kind object.Kind, name string) (object.API, error) {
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

// NotFoundError says that what the user has named does not exist.
type NotFoundError struct {
	kind            object.Kind
	namespace, name string
}

func (e NotFoundError) Error() string {
	if !e.kind.Namespaced() {
		return fmt.Sprintf("%s %q not found", strings.ToLower(string(e.kind)), e.name)
	}
	return fmt.Sprintf("%s %q not found in namespace %q", e.kind, e.name, e.namespace)
}

// notFound blames the namespace if that is what is missing.
func (s *snapshot) notFound(ctx context.Context, kind object.Kind, name string) error {
	if _, err := s.checkNamespace(ctx); err != nil {
		return err
	}
	return NotFoundError{kind: kind, namespace: s.namespace, name: name}
}

// checkNamespace is for a listing that came back empty, as it does in a mistyped namespace. doubt is set if there is no telling.
func (s *snapshot) checkNamespace(ctx context.Context) (doubt string, err error) {
	if s.namespace == metav1.NamespaceAll {
		return "", nil
	}
	namespace, err := s.find(ctx, object.Namespace, s.namespace)
	switch {
	case apierrors.IsForbidden(err):
		return "Namespaces may not be listed, so this one may not exist.", nil
	case err == nil && namespace == nil:
		return "", NotFoundError{kind: object.Namespace, name: s.namespace}
	}
	return "", err
}

// workloads returns those that were loaded, without the ones that belong to another, such as a Deployment's ReplicaSets.
func (s *snapshot) workloads() (top []object.API) {
	owners := map[types.UID]bool{}
	for _, obj := range slices.Concat(s.objects[object.Deployment], s.objects[object.CronJob]) {
		owners[obj.GetUID()] = true
	}
	for _, kind := range workloadKinds() {
		for _, obj := range s.objects[kind] {
			if owned := owners[object.OwnerOf(obj).UID]; !owned || kind != object.ReplicaSet && kind != object.Job {
				top = append(top, obj)
			}
		}
	}
	slices.SortStableFunc(top, func(a, b object.API) int { return strings.Compare(a.GetNamespace(), b.GetNamespace()) })
	return top
}

// family returns a workload, and then its revisions or runs from the newest.
func (s *snapshot) family(workload object.API) []object.API {
	return append([]object.API{workload}, slices.SortedStableFunc(slices.Values(s.children[workload.GetUID()]), newestFirst)...)
}

// hideOurAnnotations makes the planners see a workload as stock does from now on. It returns the keys that it has hidden.
func (s *snapshot) hideOurAnnotations(workload object.API) (hidden []string) {
	for _, obj := range s.family(workload) {
		if keys := ourAnnotations(obj); len(keys) > 0 {
			bare := obj.DeepCopyObject().(object.API)
			maps.DeleteFunc(bare.GetAnnotations(), func(key, _ string) bool { return slices.Contains(keys, key) })
			s.sinkFor(object.KindOf(obj)).Put(bare)
			hidden = append(hidden, keys...)
		}
	}
	slices.Sort(hidden)
	return slices.Compact(hidden)
}

func ourAnnotations(obj object.API) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(obj.GetAnnotations())), func(key string) bool { return !strings.HasPrefix(key, object.AnnotationPrefix) })
}

// answer goes by the listing where it can, so that it needs no further request or permission.
func (s *snapshot) answer(namespace string, question plan.Question) plan.Answer {
	wanted, known := question.(plan.WholePod)
	if !known {
		return s.ask(namespace, question)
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
// on a Job. One that needs a kind which has not been loaded is not asked, as it would take that to be empty.
// planned is false if none was asked.
func (s *snapshot) planFor(obj object.Object) (all plan.Plan, planned bool) {
	for _, c := range s.controllers {
		for _, loop := range c.loops {
			if loop.Kind != object.KindOf(obj) || c.caches.Stale() {
				continue
			}
			p, _ := loop.Preview(object.KeyOf(obj), s.now, s.serverMinor, s.answer)
			all.Add(p.Writes...)
			all.Notices, all.WaitingFor = append(all.Notices, p.Notices...), append(all.WaitingFor, p.WaitingFor...)
			all.Findings = append(all.Findings, p.Findings...)
			if p.Status != nil {
				all.Status = p.Status
			}
			if p.Rollout != nil {
				all.Rollout = p.Rollout
			}
			planned = true
		}
	}
	return all, planned
}
