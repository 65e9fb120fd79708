package snapshot

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Gap is a resource that the user may not list, and what the explanation lacks as a consequence.
type Gap struct{ Resource, Consequence string }

// Gaps are all that an explanation could not see.
type Gaps []Gap

// tolerate turns a Forbidden error into a gap, and returns any other error.
func (gaps *Gaps) tolerate(resource string, err error) error {
	if !apierrors.IsForbidden(err) {
		return err
	}
	*gaps = append(*gaps, Gap{resource, "a cause may be missing here"})
	return nil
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
func (s *Snapshot) notFound(ctx context.Context, kind object.Kind, name string) error {
	if _, err := s.checkNamespace(ctx); err != nil {
		return err
	}
	return NotFoundError{kind: kind, namespace: s.namespace, name: name}
}

// checkNamespace fails if the namespace does not exist, which an empty list does not show. caveat is set if the user may not list namespaces.
func (s *Snapshot) checkNamespace(ctx context.Context) (caveat string, err error) {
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
