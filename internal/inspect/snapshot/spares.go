package snapshot

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Guarded is a Deployment whose pods a budget keeps from being evicted.
type Guarded struct {
	Workload
	Budget *policyv1.PodDisruptionBudget
}

// guardedBy returns the Deployments that have pods under a budget which allows no eviction, or needs all its pods.
// The pods may be of any namespace. Those of one that the user may not look into are left out.
func (s *Snapshot) guardedBy(ctx context.Context, budgets []*policyv1.PodDisruptionBudget, pods []*corev1.Pod) (all []Guarded, err error) {
	snapshots, seen := map[string]*Snapshot{}, sets.New[types.UID]()
	for _, pod := range pods {
		owner := object.OwnerOf(pod)
		at := slices.IndexFunc(budgets, func(budget *policyv1.PodDisruptionBudget) bool { return isTight(budget) && Selects(budget, pod) })
		if at < 0 || !owner.Is(object.ReplicaSet) || seen.Has(owner.UID) {
			continue
		}
		seen.Insert(owner.UID)
		if snapshots[pod.Namespace] == nil {
			if snapshots[pod.Namespace], err = New(ctx, s.source, catalog.Workloads(), pod.Namespace, s.now); err != nil {
				return nil, err
			}
		}
		deployment, err := snapshots[pod.Namespace].deploymentOf(ctx, owner.UID)
		if deployment != nil && !seen.Has(deployment.GetUID()) {
			seen.Insert(deployment.GetUID())
			var w Workload
			if w, err = snapshots[pod.Namespace].Workload(ctx, deployment); err == nil {
				all = append(all, Guarded{w, budgets[at]})
			}
		}
		if _, err = forbidden(err); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func isTight(budget *policyv1.PodDisruptionBudget) bool {
	return budget.Status.DisruptionsAllowed <= 0 || budget.Status.DesiredHealthy >= budget.Status.ExpectedPods
}

// Selects reports whether a budget covers a pod.
func Selects(budget *policyv1.PodDisruptionBudget, pod *corev1.Pod) bool {
	if budget.Namespace != pod.Namespace {
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	return err == nil && selector.Matches(labels.Set(pod.Labels))
}

// deploymentOf returns nil for a ReplicaSet that has no Deployment.
func (s *Snapshot) deploymentOf(ctx context.Context, set types.UID) (object.API, error) {
	if err := s.load(ctx, nil, object.Deployment, object.ReplicaSet); err != nil {
		return nil, err
	}
	for _, deployment := range s.objects[object.Deployment] {
		if slices.ContainsFunc(s.children[deployment.GetUID()], func(child object.API) bool { return child.GetUID() == set }) {
			return deployment, nil
		}
	}
	return nil, nil
}
