package snapshot

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Drain is what kubectl drain would meet on a node.
type Drain struct {
	Name string
	// Node is nil if nodes may not be listed.
	Node    *corev1.Node
	Pods    []*corev1.Pod
	Budgets []*policyv1.PodDisruptionBudget
	// BudgetsHidden is true if the user may not list budgets.
	BudgetsHidden bool
	Guarded       []Guarded
	Gaps          Gaps
	Now           time.Time
}

// Drain loads a node, its pods and the budgets. A user who may not list the pods of all namespaces gets those of the snapshot's.
func (s *Snapshot) Drain(ctx context.Context, name string) (Drain, error) {
	d := Drain{Name: name, Now: s.now}
	switch found, err := s.find(ctx, object.Node, name); {
	case apierrors.IsForbidden(err):
		d.Gaps = append(d.Gaps, Gap{object.Node.Resource(), "this one may not exist"})
	case err != nil:
		return d, err
	case found == nil:
		return d, NotFoundError{kind: object.Node, name: name}
	default:
		d.Node = found.(*corev1.Node)
	}
	namespace := metav1.NamespaceAll
	listPods := func() error {
		return s.source.List(ctx, object.Pod, namespace, withField("spec.nodeName", name), func(pod object.API) { d.Pods = append(d.Pods, pod.(*corev1.Pod)) })
	}
	err := listPods()
	if apierrors.IsForbidden(err) {
		namespace, d.Gaps = s.namespace, append(d.Gaps, Gap{"pods of other namespaces", "only those of " + s.namespace + " are counted"})
		err = listPods()
	}
	if err != nil {
		return d, listingError(object.Pod, err)
	}
	err = s.source.List(ctx, object.PodDisruptionBudget, namespace, metav1.ListOptions{}, func(budget object.API) {
		d.Budgets = append(d.Budgets, budget.(*policyv1.PodDisruptionBudget))
	})
	if d.BudgetsHidden = err != nil; d.BudgetsHidden {
		err = d.Gaps.tolerate(object.PodDisruptionBudget.Resource(), listingError(object.PodDisruptionBudget, err))
	}
	if err == nil {
		d.Guarded, err = s.guardedBy(ctx, d.Budgets, d.Pods)
	}
	return d, err
}
