package plan

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Changes is a patch. Zero fields are left alone.
type Changes struct {
	Labels, Annotations map[string]string
	RemoveLabels        []string
	RemoveAnnotations   []string
	AddFinalizers       []string
	RemoveFinalizers    []string
	AddOwner            *metav1.OwnerReference
	RemoveOwner         types.UID

	// Fields, if set, are the changes outside the metadata.
	Fields Fields
}

// Fields are changes to one top-level field of a kind, such as its spec. They are encoded as JSON.
type Fields interface {
	// Key is the name of that field.
	Key() string
	// Summary names each change in a word.
	Summary() []string
}

// Summary names each change in a word. It leaves out annotations, which come with most other changes.
func (c *Changes) Summary() (words []string) {
	add := func(set bool, word string) {
		if set {
			words = append(words, word)
		}
	}
	add(c.AddOwner != nil, "adopt")
	add(c.RemoveOwner != "", "release")
	add(len(c.AddFinalizers) > 0, "+finalizer")
	add(len(c.RemoveFinalizers) > 0, "-finalizer")
	for _, key := range slices.Sorted(maps.Keys(c.Labels)) {
		words = append(words, key+"="+c.Labels[key])
	}
	for _, key := range c.RemoveLabels {
		words = append(words, key+"-")
	}
	if c.Fields != nil {
		words = append(words, c.Fields.Summary()...)
	}
	return words
}

// PatchBody encodes a Patch write as a strategic merge patch. The UID in it makes the server refuse
// the patch for another object of the same name.
func (w Write) PatchBody() ([]byte, error) {
	c := w.Changes
	metadata := metadataPatch{
		UID: w.UID, Labels: mergePatchOf(c.Labels, c.RemoveLabels), Annotations: mergePatchOf(c.Annotations, c.RemoveAnnotations),
		Finalizers: c.AddFinalizers, RemoveFinalizers: c.RemoveFinalizers,
	}
	if w.IfUnchanged {
		metadata.ResourceVersion = w.Version
	}
	if c.AddOwner != nil {
		metadata.Owners = append(metadata.Owners, ownerPatch{OwnerReference: c.AddOwner, UID: c.AddOwner.UID})
	}
	if c.RemoveOwner != "" {
		metadata.Owners = append(metadata.Owners, ownerPatch{Directive: "delete", UID: c.RemoveOwner})
	}
	parts := map[string]json.RawMessage{}
	var metadataErr, fieldsErr error
	parts["metadata"], metadataErr = json.Marshal(metadata)
	if c.Fields != nil {
		parts[c.Fields.Key()], fieldsErr = json.Marshal(c.Fields)
	}
	body, err := json.Marshal(parts)
	return body, cmp.Or(metadataErr, fieldsErr, err)
}

// mergePatchOf returns the patch of a map, in which null removes a key.
func mergePatchOf(set map[string]string, remove []string) map[string]*string {
	patch := map[string]*string{}
	for key, value := range set {
		patch[key] = &value
	}
	for _, key := range remove {
		patch[key] = nil
	}
	return patch
}

type metadataPatch struct {
	UID              types.UID          `json:"uid"`
	ResourceVersion  string             `json:"resourceVersion,omitempty"`
	Labels           map[string]*string `json:"labels,omitempty"`
	Annotations      map[string]*string `json:"annotations,omitempty"`
	Finalizers       []string           `json:"finalizers,omitempty"`
	RemoveFinalizers []string           `json:"$deleteFromPrimitiveList/finalizers,omitempty"`
	Owners           []ownerPatch       `json:"ownerReferences,omitempty"`
}

type ownerPatch struct {
	*metav1.OwnerReference
	Directive string    `json:"$patch,omitempty"`
	UID       types.UID `json:"uid"`
}
