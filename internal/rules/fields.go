package rules

import "fmt"

// ReplicaSetSpec is what a Deployment changes in the spec of a ReplicaSet. Nil fields are left alone.
type ReplicaSetSpec struct {
	Replicas        *int32 `json:"replicas,omitempty"`
	MinReadySeconds *int32 `json:"minReadySeconds,omitempty"`
}

// Key implements plan.Fields.
func (ReplicaSetSpec) Key() string { return "spec" }

// Summary implements plan.Fields.
func (s ReplicaSetSpec) Summary() (words []string) {
	if s.Replicas != nil {
		words = append(words, fmt.Sprint("replicas=", *s.Replicas))
	}
	if s.MinReadySeconds != nil {
		words = append(words, fmt.Sprint("minReadySeconds=", *s.MinReadySeconds))
	}
	return words
}

// RevisionNumber renumbers a ControllerRevision.
type RevisionNumber int64

// Key implements plan.Fields.
func (RevisionNumber) Key() string { return "revision" }

// Summary implements plan.Fields.
func (n RevisionNumber) Summary() []string { return []string{fmt.Sprint("revision=", int64(n))} }
