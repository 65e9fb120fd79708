package snapshot

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

// Loss is something that the last good revision of a rollout needs, and no longer has. An abort brings back a template,
// but not the ConfigMaps, Secrets and claims that the template names.
type Loss struct {
	Reference
	Revision string
	// Deleting is true of a claim that is being deleted. The old pods keep it from going, but no new pod may use it.
	Deleting bool
}

// lookup is the outcome of looking for the object that a Reference names.
type lookup struct {
	gone, deleting bool
	err            error
}

// lossesOf costs requests only during a rollout with our annotations.
func (s *Snapshot) lossesOf(ctx context.Context, f Family, gaps *Gaps) (losses []Loss, err error) {
	report := progress.In(f.Plan)
	if report == nil || report.Phase == progress.Complete {
		return nil, nil
	}
	if !report.Notable() && len(OurAnnotations(f.Object)) == 0 {
		return nil, nil
	}
	at := slices.IndexFunc(f.Children, func(child Owner) bool { return child.Object.GetName() == report.LastGood })
	if at < 0 || f.Children[at].PodSpec == nil {
		return nil, nil
	}
	for _, ref := range requiredBy(f.Object.GetNamespace(), withoutTemplatedClaims(f.Object, *f.Children[at].PodSpec)) {
		switch found := s.lookUp(ctx, ref); {
		case apierrors.IsForbidden(found.err):
			*gaps = append(*gaps, Gap{ref.resource(), "there is no telling whether the last good revision still has those that it needs"})
		case found.err != nil:
			return nil, fmt.Errorf("looking for %s %s: %w", ref.Kind, ref.Name, found.err)
		case found.gone || found.deleting:
			losses = append(losses, Loss{Reference: ref, Revision: report.LastGood, Deleting: found.deleting})
		}
	}
	return losses, nil
}

// withoutTemplatedClaims leaves out each volume whose place a StatefulSet's claim template takes. The controller creates those claims anew.
func withoutTemplatedClaims(owner object.API, spec corev1.PodSpec) *corev1.PodSpec {
	if set, isSet := owner.(*appsv1.StatefulSet); isSet {
		spec.Volumes = slices.DeleteFunc(slices.Clone(spec.Volumes), func(volume corev1.Volume) bool {
			return slices.ContainsFunc(set.Spec.VolumeClaimTemplates, func(claim corev1.PersistentVolumeClaim) bool { return claim.Name == volume.Name })
		})
	}
	return &spec
}

// lookUp asks for each ConfigMap and Secret by name, since a namespace's Secrets can be many and large, as Helm's are.
func (s *Snapshot) lookUp(ctx context.Context, ref Reference) lookup {
	if ref.Kind == object.PersistentVolumeClaim {
		err := s.load(ctx, nil, object.PersistentVolumeClaim)
		claim, exists := s.caches.Claims().Lookup(ref.Namespace, ref.Name)
		return lookup{gone: !exists, deleting: exists && claim.DeletionTimestamp != nil, err: err}
	}
	if _, known := s.lookups[ref]; !known {
		exists, err := s.source.Exists(ctx, ref)
		s.lookups[ref] = lookup{gone: !exists, err: err}
	}
	return s.lookups[ref]
}
