// Package apimodel is an in-memory model of the API server, for the simulation and the transcripts.
// It keeps versions, preconditions, finalizers and graceful deletion. It validates nothing, and collects no garbage.
package apimodel

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

const gracePeriod = 30

// Server models the API server. Stored objects never change.
type Server struct {
	// Version is the resourceVersion of the latest change.
	Version int
	// Objects are in order of namespace and name.
	Objects map[object.Kind][]object.API
	// Log has every change, oldest first.
	Log map[object.Kind][]Event
	// Restores counts the calls of Restore.
	Restores int
	// CPU, by pod, and Metrics, by name, are what the metrics APIs would answer.
	CPU     map[types.UID]resource.Quantity
	Metrics map[string]resource.Quantity

	clock clock.PassiveClock
	// uids never goes back, not even with a restore.
	uids int
}

// Event is one change, as a watch reports it.
type Event struct {
	Object  object.API
	Version int
	Gone    bool
}

// New returns an empty server.
func New(now clock.PassiveClock) *Server {
	return &Server{
		clock: now, Objects: map[object.Kind][]object.API{}, Log: map[object.Kind][]Event{},
		CPU: map[types.UID]resource.Quantity{}, Metrics: map[string]resource.Quantity{},
	}
}

func (s *Server) search(kind object.Kind, namespace, name string) (at int, found bool) {
	return slices.BinarySearchFunc(s.Objects[kind], name, func(obj object.API, name string) int {
		return cmp.Or(strings.Compare(obj.GetNamespace(), namespace), strings.Compare(obj.GetName(), name))
	})
}

// Get returns a stored object, or nil. The namespace does not matter for a kind that has none.
func (s *Server) Get(kind object.Kind, namespace, name string) object.API {
	if !kind.Namespaced() {
		namespace = ""
	}
	if at, found := s.search(kind, namespace, name); found {
		return s.Objects[kind][at]
	}
	return nil
}

// List returns the objects of a kind as their own type.
func List[T object.API](s *Server, kind object.Kind) []T {
	all := make([]T, len(s.Objects[kind]))
	for i, obj := range s.Objects[kind] {
		all[i] = obj.(T)
	}
	return all
}

// Select returns the objects of a kind and a namespace that a label selector matches.
func (s *Server) Select(kind object.Kind, namespace, labelSelector string) ([]object.API, error) {
	selector, err := labels.Parse(labelSelector)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(s.Objects[kind]), func(obj object.API) bool {
		return obj.GetNamespace() != namespace || !selector.Matches(labels.Set(obj.GetLabels()))
	}), nil
}

func (s *Server) logUntil(kind object.Kind, version int) []Event {
	log := s.Log[kind]
	return log[:sort.Search(len(log), func(i int) bool { return log[i].Version > version })]
}

// LogAfter returns the changes to a kind that are newer than version.
func (s *Server) LogAfter(kind object.Kind, version int) []Event {
	return s.Log[kind][len(s.logUntil(kind, version)):]
}

// Restore puts etcd back to an earlier version. Later versions will be given out again.
func (s *Server) Restore(version int) {
	s.Version = version
	s.Restores++
	clear(s.Objects)
	for kind := range s.Log {
		s.Log[kind] = s.logUntil(kind, version)
		for _, e := range s.Log[kind] {
			s.store(kind, e)
		}
	}
}

// Clone returns a deep copy.
func Clone[T object.API](obj T) T { return obj.DeepCopyObject().(T) }

// Now is the time as the server stores it, in whole seconds.
func (s *Server) Now() metav1.Time { return metav1.NewTime(s.clock.Now().Truncate(time.Second)) }

func (s *Server) commit(obj object.API, gone bool) {
	kind := object.KindOf(obj)
	s.Version++
	obj.SetResourceVersion(strconv.Itoa(s.Version))
	e := Event{obj, s.Version, gone}
	s.Log[kind] = append(s.Log[kind], e)
	s.store(kind, e)
}

func (s *Server) store(kind object.Kind, e Event) {
	switch at, found := s.search(kind, e.Object.GetNamespace(), e.Object.GetName()); {
	case e.Gone:
		s.Objects[kind] = slices.Delete(s.Objects[kind], at, at+1)
	case found:
		s.Objects[kind][at] = e.Object
	default:
		s.Objects[kind] = slices.Insert(s.Objects[kind], at, e.Object)
	}
}

// Create stores obj, whose name must be free, and returns it.
func (s *Server) Create(obj object.API) object.API {
	s.uids++
	obj.SetUID(types.UID(fmt.Sprint("uid-", s.uids)))
	obj.SetCreationTimestamp(s.Now())
	obj.SetGeneration(1)
	applyDefaults(obj)
	s.commit(obj, false)
	return obj
}

// applyDefaults does what the server's create strategies do.
func applyDefaults(obj object.API) {
	switch obj := obj.(type) {
	case *corev1.Pod:
		obj.Status.Phase = corev1.PodPending
	case *appsv1.DaemonSet:
		metav1.SetMetaDataAnnotation(&obj.ObjectMeta, appsv1.DeprecatedTemplateGeneration, "1")
	case *batchv1.Job:
		own := map[string]string{batchv1.ControllerUidLabel: string(obj.UID)}
		obj.Spec.Selector, obj.Spec.Template.Labels = &metav1.LabelSelector{MatchLabels: own}, rules.Merged(obj.Spec.Template.Labels, own)
	}
}

// Update stores next, a changed copy of a stored object, and returns the reply.
func (s *Server) Update(next object.API) object.API {
	old := s.Get(object.KindOf(next), next.GetNamespace(), next.GetName())
	if bytes.Equal(encode(old.(message)), encode(next.(message))) {
		return old
	}
	if Field(next, "Spec").IsValid() && !bytes.Equal(encodeSpec(old), encodeSpec(next)) {
		next.SetGeneration(old.GetGeneration() + 1)
		if ds, ok := next.(*appsv1.DaemonSet); ok && !bytes.Equal(encode(&ds.Spec.Template), encode(&old.(*appsv1.DaemonSet).Spec.Template)) {
			ds.Annotations[appsv1.DeprecatedTemplateGeneration] = strconv.FormatInt(ds.Generation, 10)
		}
	}
	isGone := next.GetDeletionTimestamp() != nil && len(next.GetFinalizers()) == 0 && ptr.Deref(next.GetDeletionGracePeriodSeconds(), 0) == 0
	if isGone {
		// As the real server does, reply with the old version, and tell watchers the old state.
		s.commit(Clone(old), true)
		return next
	}
	s.commit(next, false)
	return next
}

// Remove deletes an object, gracefully if it is a pod on a node that has not ended and force is false.
// As on the real server, the reply is nil unless the object is a pod or stays for now.
func (s *Server) Remove(old object.API, force bool) object.API {
	grace := int64(0)
	pod, isPod := old.(*corev1.Pod)
	if isPod && !force && pod.Spec.NodeName != "" && !Terminal(pod) {
		grace = gracePeriod
	}
	if old.GetDeletionTimestamp() != nil && grace >= *old.GetDeletionGracePeriodSeconds() {
		return old
	}
	if _, isService := old.(*corev1.Service); isService && len(old.GetFinalizers()) == 0 {
		// The real server deletes a Service's Endpoints with it.
		if endpoints := s.Get(object.Endpoints, old.GetNamespace(), old.GetName()); endpoints != nil {
			defer s.Remove(endpoints, false)
		}
	}
	next := Clone(old)
	next.SetDeletionTimestamp(new(metav1.NewTime(s.Now().Add(time.Duration(grace) * time.Second))))
	next.SetDeletionGracePeriodSeconds(&grace)
	if reply := s.Update(next); isPod || len(next.GetFinalizers()) > 0 {
		return reply
	}
	return nil
}

// Serve performs one of the manager's writes.
func (s *Server) Serve(namespace string, write plan.Write) (object.API, error) {
	if write.Kind == rules.ScaleKind {
		return s.serveScale(namespace, write)
	}
	resource := schema.GroupResource{Resource: write.Kind.Resource()}
	old := s.Get(write.Kind, namespace, write.Name)
	switch {
	case write.Verb == plan.Create && old != nil:
		return nil, apierrors.NewAlreadyExists(resource, write.Name)
	case write.Verb == plan.Create:
		return s.Create(overTheWire(write.Body)), nil
	case old == nil:
		return nil, apierrors.NewNotFound(resource, write.Name)
	case write.IfUnchanged && write.Version != old.GetResourceVersion():
		return nil, apierrors.NewConflict(resource, write.Name, errors.New("the object has been modified"))
	case write.UID != old.GetUID() && write.Verb == plan.Patch:
		return nil, apierrors.NewInvalid(schema.GroupKind{}, write.Name, nil)
	case write.UID != old.GetUID():
		return nil, apierrors.NewConflict(resource, write.Name, errors.New("precondition failed"))
	case write.Verb == plan.Delete:
		return s.Remove(old, ptr.Deref(write.GracePeriodSeconds, gracePeriod) == 0), nil
	case write.Verb == plan.Update:
		return s.Update(overTheWire(write.Body)), nil
	case write.Verb == plan.UpdateStatus:
		next, body := Clone(old), overTheWire(write.Body)
		Field(next, "Status").Set(Field(body, "Status"))
		next.SetAnnotations(body.GetAnnotations())
		return s.Update(next), nil
	case write.Changes.AddOwner != nil && !slices.Contains([]types.UID{"", write.Changes.AddOwner.UID}, object.OwnerOf(old).UID):
		return nil, apierrors.NewInvalid(schema.GroupKind{}, write.Name, nil) // Two controllers.
	default:
		return s.Update(patched(Clone(old), write.Changes)), nil
	}
}

// Field returns a top-level field such as Spec, or the zero Value if the kind has none.
func Field(obj object.API, name string) reflect.Value {
	return reflect.ValueOf(obj).Elem().FieldByName(name)
}

// message is an API type, or a part of one.
type message interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

func encode(value message) []byte {
	data, err := value.Marshal()
	if err != nil {
		panic(err)
	}
	return data
}

func encodeSpec(obj object.API) []byte {
	return encode(Field(obj, "Spec").Addr().Interface().(message))
}

// overTheWire loses what encoding loses, such as fractions of a second.
func overTheWire(obj object.API) object.API {
	decoded := reflect.New(reflect.TypeOf(obj).Elem()).Interface()
	if err := decoded.(message).Unmarshal(encode(obj.(message))); err != nil {
		panic(err)
	}
	return decoded.(object.API)
}

func patched(obj object.API, c *plan.Changes) object.API {
	obj.SetLabels(rules.Merged(obj.GetLabels(), c.Labels))
	obj.SetAnnotations(rules.Merged(obj.GetAnnotations(), c.Annotations))
	for _, key := range c.RemoveLabels {
		delete(obj.GetLabels(), key)
	}
	for _, key := range c.RemoveAnnotations {
		delete(obj.GetAnnotations(), key)
	}
	replaced := slices.Concat(c.RemoveFinalizers, c.AddFinalizers)
	finalizers := slices.DeleteFunc(obj.GetFinalizers(), func(f string) bool { return slices.Contains(replaced, f) })
	obj.SetFinalizers(append(finalizers, c.AddFinalizers...))
	if c.RemoveOwner != "" && object.OwnerOf(obj).UID == c.RemoveOwner {
		obj.SetOwnerReferences(nil)
	}
	if c.AddOwner != nil {
		obj.SetOwnerReferences([]metav1.OwnerReference{*c.AddOwner})
	}
	switch fields := c.Fields.(type) {
	case rules.ReplicaSetSpec:
		spec := &obj.(*appsv1.ReplicaSet).Spec
		spec.Replicas, spec.MinReadySeconds = new(ptr.Deref(fields.Replicas, *spec.Replicas)), ptr.Deref(fields.MinReadySeconds, spec.MinReadySeconds)
	case rules.RevisionNumber:
		obj.(*appsv1.ControllerRevision).Revision = int64(fields)
	case rules.PodStatus:
		patchStatus(&obj.(*corev1.Pod).Status, &fields)
	}
	return obj
}
