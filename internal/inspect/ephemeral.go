package inspect

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// explainEphemeralClaims adds what keeps the pods of owner and of its children from having their ephemeral claims. It lists
// claims only if one of them needs any.
func (e *explainer) explainEphemeralClaims(ctx context.Context, owner object.API) error {
	owners := append([]object.API{owner}, e.children...)
	pods := slices.DeleteFunc(slices.SortedFunc(maps.Values(e.podsWithTemplates), object.OldestFirst), func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(owners, func(owner object.API) bool { return owner.GetUID() == object.OwnerOf(pod).UID })
	})
	if len(pods) == 0 {
		return nil
	}
	if !slices.Contains(readsOf(object.KindOf(owner)), object.PersistentVolumeClaim) {
		if err := e.load(ctx, nil, object.PersistentVolumeClaim); apierrors.IsForbidden(err) {
			e.addForbidden(object.PersistentVolumeClaim.Resource())
			return nil
		} else if err != nil {
			return err
		}
	}
	for _, pod := range pods {
		e.addPlan(pod)
	}
	return nil
}
