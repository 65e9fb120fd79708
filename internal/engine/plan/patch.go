package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Changes is everything that a controller ever patches. Zero fields are left alone.
type Changes struct {
	Labels, Annotations map[string]string
	RemoveAnnotations   []string
	AddFinalizers       []string
	RemoveFinalizers    []string
	AddOwner            *metav1.OwnerReference
	RemoveOwner         types.UID

	// Replicas and MinReadySeconds are a ReplicaSet's.
	Replicas, MinReadySeconds *int32
	// Revision is a ControllerRevision's.
	Revision *int64
	// Status is a pod's, for a write to that subresource.
	Status *PodStatus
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
	if c.Replicas != nil {
		words = append(words, fmt.Sprint("replicas=", *c.Replicas))
	}
	if c.MinReadySeconds != nil {
		words = append(words, fmt.Sprint("minReadySeconds=", *c.MinReadySeconds))
	}
	if c.Revision != nil {
		words = append(words, fmt.Sprint("revision=", *c.Revision))
	}
	if c.Status != nil {
		add(c.Status.Phase != "", "phase="+string(c.Status.Phase))
		for _, condition := range c.Status.Conditions {
			words = append(words, fmt.Sprint(condition.Type, "=", condition.Status))
		}
	}
	return words
}

// PatchBody encodes a Patch write as a strategic merge patch. The UID in it makes the server refuse
// the patch for another object of the same name.
func (w Write) PatchBody() ([]byte, error) {
	c := w.Changes
	body := patchBody{Revision: c.Revision, Status: c.Status, Metadata: metadataPatch{
		UID: w.UID, Labels: c.Labels, Annotations: map[string]*string{},
		Finalizers: c.AddFinalizers, RemoveFinalizers: c.RemoveFinalizers,
	}}
	if w.IfUnchanged {
		body.Metadata.ResourceVersion = w.Version
	}
	for key, value := range c.Annotations {
		body.Metadata.Annotations[key] = &value
	}
	for _, key := range c.RemoveAnnotations {
		body.Metadata.Annotations[key] = nil
	}
	if c.AddOwner != nil {
		body.Metadata.Owners = append(body.Metadata.Owners, ownerPatch{OwnerReference: c.AddOwner, UID: c.AddOwner.UID})
	}
	if c.RemoveOwner != "" {
		body.Metadata.Owners = append(body.Metadata.Owners, ownerPatch{Directive: "delete", UID: c.RemoveOwner})
	}
	body.Spec = specPatch{Replicas: c.Replicas, MinReadySeconds: c.MinReadySeconds}
	return json.Marshal(body)
}

type patchBody struct {
	Metadata metadataPatch `json:"metadata"`
	Spec     specPatch     `json:"spec,omitzero"`
	Revision *int64        `json:"revision,omitempty"`
	Status   *PodStatus    `json:"status,omitempty"`
}

type metadataPatch struct {
	UID              types.UID          `json:"uid"`
	ResourceVersion  string             `json:"resourceVersion,omitempty"`
	Labels           map[string]string  `json:"labels,omitempty"`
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

type specPatch struct {
	Replicas        *int32 `json:"replicas,omitempty"`
	MinReadySeconds *int32 `json:"minReadySeconds,omitempty"`
}
