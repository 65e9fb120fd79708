package namespace

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/worker"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
)

// remains is what a sweep left in a namespace, or could not see.
type remains struct {
	brokenGroups []string
	failures     []string
	// objects counts by resource, and finalizers by name.
	objects, finalizers map[string]int
}

func (r *remains) add(resource schema.GroupResource, stayed []*housekeeping.Object, err error) {
	if err != nil {
		r.failures = append(r.failures, fmt.Sprintf("%s: %v", resource, err))
		slices.Sort(r.failures)
	}
	for _, obj := range stayed {
		r.objects[resource.String()]++
		for _, finalizer := range obj.Finalizers {
			r.finalizers[finalizer]++
		}
	}
}

// obstacle is nil only if the namespace is known to be empty.
func (r *remains) obstacle() error {
	switch {
	case len(r.failures) > 0:
		return errors.New(strings.Join(r.failures, "; "))
	case len(r.brokenGroups) > 0:
		return fmt.Errorf("these API groups do not answer, and may have objects in the namespace: %s", strings.Join(r.brokenGroups, ", "))
	case len(r.objects) > 0:
		return fmt.Errorf("%w for %s", worker.ErrWaiting, strings.Join(counted(r.objects), ", "))
	}
	return nil
}

// conditions returns current with our findings laid over it. The types and reasons are stock's.
func (r *remains) conditions(current []corev1.NamespaceCondition, now metav1.Time) []corev1.NamespaceCondition {
	conditions := slices.Clone(current)
	set := func(kind corev1.NamespaceConditionType, good, bad, heading string, problems []string) {
		next := corev1.NamespaceCondition{Type: kind, Status: corev1.ConditionFalse, Reason: good, LastTransitionTime: now}
		if len(problems) > 0 {
			next.Status, next.Reason, next.Message = corev1.ConditionTrue, bad, heading+": "+strings.Join(problems, ", ")
		}
		i := slices.IndexFunc(conditions, func(c corev1.NamespaceCondition) bool { return c.Type == kind })
		if i < 0 {
			conditions = append(conditions, next)
			return
		}
		if conditions[i].Status == next.Status {
			next.LastTransitionTime = conditions[i].LastTransitionTime
		}
		conditions[i] = next
	}
	set(corev1.NamespaceDeletionDiscoveryFailure, "ResourcesDiscovered", "DiscoveryFailed", "API groups that do not answer", r.brokenGroups)
	set(corev1.NamespaceDeletionContentFailure, "ContentDeleted", "ContentDeletionFailed", "Requests that failed", r.failures)
	set(corev1.NamespaceContentRemaining, "ContentRemoved", "SomeResourcesRemain", "Objects that remain", counted(r.objects))
	set(corev1.NamespaceFinalizersRemaining, "ContentHasNoFinalizers", "SomeFinalizersRemain", "Finalizers that remain", counted(r.finalizers))
	return conditions
}

func counted(counts map[string]int) (parts []string) {
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s (%d)", name, counts[name]))
	}
	return parts
}
