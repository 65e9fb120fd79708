package simulation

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
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

const gracePeriod = 30

// server models the API server. Stored objects never change.
type server struct {
	clock   clock.PassiveClock
	version int
	// objects are in order of namespace and name.
	objects map[object.Kind][]object.API
	log     map[object.Kind][]event
	// uids and restores never go back.
	uids, restores int
}

type event struct {
	obj     object.API
	version int
	gone    bool
}

func (s *server) search(kind object.Kind, namespace, name string) (at int, found bool) {
	return slices.BinarySearchFunc(s.objects[kind], name, func(obj object.API, name string) int {
		return cmp.Or(strings.Compare(obj.GetNamespace(), namespace), strings.Compare(obj.GetName(), name))
	})
}

func (s *server) get(kind object.Kind, namespace, name string) object.API {
	if at, found := s.search(kind, namespace, name); found {
		return s.objects[kind][at]
	}
	return nil
}

func list[T object.API](s *server, kind object.Kind) []T {
	all := make([]T, len(s.objects[kind]))
	for i, obj := range s.objects[kind] {
		all[i] = obj.(T)
	}
	return all
}

// logUntil and logAfter divide the log of a kind at a version.
func (s *server) logUntil(kind object.Kind, version int) []event {
	log := s.log[kind]
	return log[:sort.Search(len(log), func(i int) bool { return log[i].version > version })]
}

func (s *server) logAfter(kind object.Kind, version int) []event {
	return s.log[kind][len(s.logUntil(kind, version)):]
}

// restore puts etcd back to an earlier version. The later ones will be given out again.
func (s *server) restore(version int) {
	s.version = version
	s.restores++
	clear(s.objects)
	for kind := range s.log {
		s.log[kind] = s.logUntil(kind, version)
		for _, e := range s.log[kind] {
			s.store(kind, e)
		}
	}
}

func clone[T object.API](obj T) T { return obj.DeepCopyObject().(T) }

func (s *server) now() metav1.Time { return metav1.NewTime(s.clock.Now().Truncate(time.Second)) }

func (s *server) commit(obj object.API, gone bool) {
	kind := object.Kind(reflect.TypeOf(obj).Elem().Name()) // object.KindOf knows no ResourceQuota.
	s.version++
	obj.SetResourceVersion(strconv.Itoa(s.version))
	e := event{obj, s.version, gone}
	s.log[kind] = append(s.log[kind], e)
	s.store(kind, e)
}

func (s *server) store(kind object.Kind, e event) {
	switch at, found := s.search(kind, e.obj.GetNamespace(), e.obj.GetName()); {
	case e.gone:
		s.objects[kind] = slices.Delete(s.objects[kind], at, at+1)
	case found:
		s.objects[kind][at] = e.obj
	default:
		s.objects[kind] = slices.Insert(s.objects[kind], at, e.obj)
	}
}

func (s *server) create(obj object.API) object.API {
	s.uids++
	obj.SetUID(types.UID(fmt.Sprint("uid-", s.uids)))
	obj.SetCreationTimestamp(s.now())
	obj.SetGeneration(1)
	applyDefaults(obj)
	s.commit(obj, false)
	return obj
}

// update stores next, a changed copy of a stored object, and returns the reply.
func (s *server) update(next object.API) object.API {
	old := s.get(object.KindOf(next), next.GetNamespace(), next.GetName())
	if bytes.Equal(encode(old.(message)), encode(next.(message))) {
		return old
	}
	if field(next, "Spec").IsValid() && !bytes.Equal(encodeSpec(old), encodeSpec(next)) {
		next.SetGeneration(old.GetGeneration() + 1)
		if ds, ok := next.(*appsv1.DaemonSet); ok && !bytes.Equal(encode(&ds.Spec.Template), encode(&old.(*appsv1.DaemonSet).Spec.Template)) {
			ds.Annotations[appsv1.DeprecatedTemplateGeneration] = strconv.FormatInt(ds.Generation, 10)
		}
	}
	if next.GetDeletionTimestamp() != nil && len(next.GetFinalizers()) == 0 && ptr.Deref(next.GetDeletionGracePeriodSeconds(), 0) == 0 {
		// As the real server does, reply with the old version, and tell watchers the old state.
		s.commit(clone(old), true)
		return next
	}
	s.commit(next, false)
	return next
}

// remove returns the reply, which only a pod, or an object that stays for now, is part of.
func (s *server) remove(old object.API, force bool) object.API {
	grace := int64(0)
	pod, isPod := old.(*corev1.Pod)
	if isPod && !force && pod.Spec.NodeName != "" && !terminal(pod) {
		grace = gracePeriod
	}
	if old.GetDeletionTimestamp() != nil && grace >= *old.GetDeletionGracePeriodSeconds() {
		return old
	}
	next := clone(old)
	next.SetDeletionTimestamp(new(metav1.NewTime(s.now().Add(time.Duration(grace) * time.Second))))
	next.SetDeletionGracePeriodSeconds(&grace)
	if reply := s.update(next); isPod || len(next.GetFinalizers()) > 0 {
		return reply
	}
	return nil
}

// serve performs one of the manager's writes.
func (s *server) serve(namespace string, write plan.Write) (object.API, error) {
	resource := schema.GroupResource{Resource: write.Kind.Resource()}
	old := s.get(write.Kind, namespace, write.Name)
	switch {
	case write.Verb == plan.Create && old != nil:
		return nil, apierrors.NewAlreadyExists(resource, write.Name)
	case write.Verb == plan.Create:
		return s.create(overTheWire(write.Body)), nil
	case old == nil:
		return nil, apierrors.NewNotFound(resource, write.Name)
	case write.IfUnchanged && write.Version != old.GetResourceVersion():
		return nil, apierrors.NewConflict(resource, write.Name, errors.New("the object has been modified"))
	case write.UID != old.GetUID() && write.Verb == plan.Patch:
		return nil, apierrors.NewInvalid(schema.GroupKind{}, write.Name, nil)
	case write.UID != old.GetUID():
		return nil, apierrors.NewConflict(resource, write.Name, errors.New("precondition failed"))
	case write.Verb == plan.Delete:
		return s.remove(old, false), nil
	case write.Verb == plan.Update:
		return s.update(overTheWire(write.Body)), nil
	case write.Verb == plan.UpdateStatus:
		next, body := clone(old), overTheWire(write.Body)
		field(next, "Status").Set(field(body, "Status"))
		next.SetAnnotations(body.GetAnnotations())
		return s.update(next), nil
	case write.Changes.AddOwner != nil && !slices.Contains([]types.UID{"", write.Changes.AddOwner.UID}, object.OwnerOf(old).UID):
		return nil, apierrors.NewInvalid(schema.GroupKind{}, write.Name, nil) // Two controllers.
	default:
		return s.update(patched(clone(old), write.Changes)), nil
	}
}

func field(obj object.API, name string) reflect.Value {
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
	return encode(field(obj, "Spec").Addr().Interface().(message))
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
	switch obj := obj.(type) {
	case *appsv1.ReplicaSet:
		obj.Spec.Replicas = new(ptr.Deref(c.Replicas, *obj.Spec.Replicas))
		obj.Spec.MinReadySeconds = ptr.Deref(c.MinReadySeconds, obj.Spec.MinReadySeconds)
	case *appsv1.ControllerRevision:
		obj.Revision = ptr.Deref(c.Revision, obj.Revision)
	}
	return obj
}
