// Package object is the vocabulary for API objects and for the small records that stand in for some of them.
package object

import (
	"cmp"
	"iter"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// Object is an API object or a Record.
type Object interface {
	GetNamespace() string
	GetName() string
	GetUID() types.UID
	GetResourceVersion() string
}

// API is an object as it travels to and from the server. A pod from the server may be a podwire.Pod.
type API interface {
	metav1.Object
	runtime.Object
}

// Record is the part of an API object that planners read. It cannot be sent to the server.
type Record interface {
	Object
	Kind() Kind
	Meta() Meta
}

// Key identifies one incarnation of an object: one made again under the same name has another Key.
type Key struct {
	Namespace, Name string
	UID             types.UID
}

// KeyOf returns the key of obj.
func KeyOf(obj Object) Key {
	return Key{Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID()}
}

// NameOf returns the namespace and name of obj.
func NameOf(obj Object) types.NamespacedName {
	return types.NamespacedName{Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func (k Key) String() string { return k.Namespace + "/" + k.Name }

// Owner is a controller reference. The zero Owner means that nothing controls the object.
type Owner struct {
	APIVersion string
	Kind       Kind
	Name       string
	UID        types.UID
}

// OwnerOf returns the controller of obj.
func OwnerOf(obj metav1.Object) Owner {
	ref := metav1.GetControllerOfNoCopy(obj)
	if ref == nil {
		return Owner{}
	}
	return OwnerIn(*ref)
}

// OwnerIn returns the owner that ref names, whether or not that is a controller.
func OwnerIn(ref metav1.OwnerReference) Owner {
	return Owner{APIVersion: ref.APIVersion, Kind: Kind(ref.Kind), Name: ref.Name, UID: ref.UID}
}

// Is reports whether the owner is of our kind, and not a custom resource that shares its name.
// Any version will do: nothing rewrites a reference when the API that it was written in is retired.
func (o Owner) Is(kind Kind) bool {
	if o.Kind != kind || !kind.Known() {
		return false
	}
	version, err := schema.ParseGroupVersion(o.APIVersion)
	beganInExtensions := kind == ReplicaSet || kind == Deployment || kind == DaemonSet || kind == Job
	return err == nil && (version.Group == kind.GroupVersion().Group || version.Group == "extensions" && beganInExtensions)
}

// Key returns the key of the owner of a child in namespace.
func (o Owner) Key(namespace string) Key {
	return Key{Namespace: namespace, Name: o.Name, UID: o.UID}
}

// ControllerRef returns the reference that makes owner the controller of a child.
func ControllerRef(owner metav1.Object) metav1.OwnerReference {
	kind := KindOf(owner)
	return *metav1.NewControllerRef(owner, kind.GroupVersion().WithKind(string(kind)))
}

// Labels can be matched by a selector, and listed.
type Labels interface {
	labels.Labels
	All() iter.Seq2[string, string]
}

// Meta is the metadata that decides who owns an object.
type Meta struct {
	Labels   Labels
	Owner    Owner
	Deleting bool
	// Creator is the field manager that created the object, or "" if that does not show.
	Creator string
}

// MetaOf returns the metadata of a Record or an API object.
func MetaOf(obj Object) Meta {
	if record, ok := obj.(Record); ok {
		return record.Meta()
	}
	whole := obj.(metav1.Object)
	return Meta{
		Labels:   labelSet{whole.GetLabels()},
		Owner:    OwnerOf(whole),
		Deleting: whole.GetDeletionTimestamp() != nil,
		Creator:  Creator(whole),
	}
}

type labelSet struct{ labels.Set }

func (s labelSet) All() iter.Seq2[string, string] { return maps.All(s.Set) }

// OldestFirst orders objects by creation time, and equal times by name.
func OldestFirst[T metav1.Object](a, b T) int {
	return cmp.Or(
		time.Time.Compare(a.GetCreationTimestamp().Time, b.GetCreationTimestamp().Time),
		cmp.Compare(a.GetName(), b.GetName()),
	)
}
