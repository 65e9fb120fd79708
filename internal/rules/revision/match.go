package revision

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// match says how a revision compares with the owner's present template.
type match int

const (
	different match = iota
	equal
	// altered means that the revision was made for the template, but admission changed it.
	altered
	// namedByStatus means that the revision differs, but the status says that the template has not changed. A server
	// upgrade does that: it adds its new defaults to the template, and not to the revision.
	namedByStatus
)

// Memory keeps how each revision compares with the template, so that a pass need not decode them all again.
// That is safe because a revision's data never changes. The zero Memory is empty.
type Memory struct {
	template *corev1.PodTemplateSpec
	matches  map[types.UID]match
}

// after returns the memory for these revisions. Earlier comparisons are reused unless the template has changed.
func (m Memory) after(owner Owner, revisions []*slim.Revision) Memory {
	if m.template != owner.template && !equality.Semantic.DeepEqual(m.template, owner.template) {
		m.matches = nil
	}
	next := Memory{template: owner.template, matches: make(map[types.UID]match, len(revisions))}
	for _, revision := range revisions {
		known, found := m.matches[revision.UID]
		if !found {
			known = owner.match(revision)
		}
		next.matches[revision.UID] = known
	}
	return next
}

// match compares the templates themselves. Hashes are of no use, because stock's differ from one of its releases to the next.
func (o Owner) match(revision *slim.Revision) match {
	if !o.usable(revision) {
		return different
	}
	if stored, err := Decode(revision.Data.Raw()); err == nil && equality.Semantic.DeepEqual(stored, o.template) {
		return equal
	}
	if digest, marked := revision.Annotations[digestKey]; marked && digest == o.digest() {
		return altered
	}
	return different
}

// stillMatches is the plan.Check for a new revision.
func (o Owner) stillMatches(_, stored object.API) error {
	if o.match(slim.NewRevision(stored.(*appsv1.ControllerRevision))) == different {
		return fmt.Errorf("has lost both its template and the annotation %s", digestKey)
	}
	return nil
}
