package slim

import "github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"

// Stub is an object of which we need to know only that it exists, and that it has changed.
type Stub struct {
	Identity
	Deleting bool
	kind     object.Kind
}

// NewStub returns the stub of obj.
func NewStub(kind object.Kind, obj object.API) *Stub {
	return &Stub{Identity: identityOf(obj), Deleting: obj.GetDeletionTimestamp() != nil, kind: kind}
}

// Kind implements object.Record.
func (s *Stub) Kind() object.Kind { return s.kind }

// Meta implements object.Record.
func (s *Stub) Meta() object.Meta { return object.Meta{Labels: Labels{}, Deleting: s.Deleting} }
