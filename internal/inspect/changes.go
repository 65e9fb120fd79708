package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Change is one write that the controllers would make.
type Change struct {
	Namespace string `json:"namespace"`
	// Owner is the object whose pass makes the write, as Kind/name.
	Owner string `json:"owner"`
	Verb  string `json:"verb"`
	Kind  string `json:"kind"`
	// Name ends in * where it is yet to be generated.
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
	// Reason is the planner's word for the write, as in the log, and Why what it was in this case.
	Reason string `json:"reason,omitempty"`
	Why    string `json:"why,omitempty"`
}

// Changes is what would be written if we took over now, any status but a budget's aside. What depends on those writes is not in it.
type Changes struct {
	Scope
	Changes []Change `json:"changes"`
	// Unfinished lists the owners, as namespace/Kind/name, that may want more creates than one pass makes.
	Unfinished []string `json:"unfinished,omitempty"`
}

// Plan returns the changes that some controllers would make in one namespace, or with "" in all. It lists only what they read.
// given are the manager's own flags.
func Plan(ctx context.Context, source Source, controllers []catalog.Definition, given catalog.FlagValues, namespace string, now time.Time) (*Changes, error) {
	s, scope, err := snapshotToPlan(ctx, source, controllers, namespace, now)
	if err != nil {
		return nil, err
	}
	for _, controller := range controllers {
		note, err := s.inheritFlags(ctx, controller, given)
		if err != nil {
			return nil, err
		}
		scope.note(note)
	}
	result := &Changes{Scope: scope, Changes: []Change{}}
	for _, loop := range s.loops() {
		for _, key := range loop.Keys() {
			p, _ := loop.Preview(key, now, s.serverMinor, s.answer)
			owner := string(loop.Kind) + "/" + key.Name
			result.Changes = append(result.Changes, changesIn(p, key.Namespace, owner)...)
			result.Changes = append(result.Changes, s.budgetChanges(p, key.Namespace, owner)...)
			if countCreates(p) >= plan.MaxWrites {
				result.Unfinished = append(result.Unfinished, key.Namespace+"/"+owner)
			}
		}
	}
	if s.deniedRead != nil {
		return nil, s.deniedRead // Without that answer, a write may be missing.
	}
	slices.SortStableFunc(result.Changes, func(a, b Change) int { return cmp.Compare(a.Namespace, b.Namespace) })
	return result, nil
}

func countCreates(p plan.Plan) (n int) {
	for _, write := range p.Writes {
		if write.Verb == plan.Create {
			n++
		}
	}
	return n
}

// snapshotToPlan loads all that the controllers read, and nothing else.
func snapshotToPlan(ctx context.Context, source Source, controllers []catalog.Definition, namespace string, now time.Time) (*snapshot, Scope, error) {
	for _, definition := range controllers {
		if definition.OptIn {
			return nil, Scope{}, fmt.Errorf("cannot tell what %s would do: plan does not cover the housekeeping controllers", definition.Name)
		}
	}
	s, err := newSnapshot(ctx, source, controllers, namespace, now)
	if err != nil {
		return nil, Scope{}, err
	}
	kinds := slices.DeleteFunc([]object.Kind{
		object.HorizontalPodAutoscaler, object.PodDisruptionBudget, object.CronJob, object.Deployment, object.DaemonSet, object.StatefulSet, object.ReplicationController,
		object.Job, object.ReplicaSet, object.ControllerRevision, object.Service, object.Pod, object.PersistentVolumeClaim,
		object.EndpointSlice, object.Endpoints, object.PodDisruptionBudget, object.Node,
	}, func(kind object.Kind) bool { return s.sinkFor(kind) == nil })
	for _, kind := range kinds {
		err := s.load(ctx, nil, kind)
		needless := kind == object.Node && !slices.ContainsFunc(s.controllers, func(c controller) bool { return c.needsNodes() && c.hasOwners() })
		if err != nil && (!apierrors.IsForbidden(err) || !needless) {
			return nil, Scope{}, err
		}
	}
	scope, err := s.scopeOf(ctx, s.plannedWorkloads())
	for _, kind := range []object.Kind{object.Service, object.HorizontalPodAutoscaler, object.PodDisruptionBudget} {
		if others := len(s.objects[kind]); others > 0 {
			scope.note("Also checked " + counted(others, string(kind)) + ".")
		}
	}
	return s, scope, err
}

// plannedWorkloads leaves out those that a controller only reads, as the TTL controller does CronJobs.
func (s *snapshot) plannedWorkloads() []object.API {
	loops := s.loops()
	return slices.DeleteFunc(s.workloads(), func(workload object.API) bool {
		return !slices.ContainsFunc(loops, func(loop *reconcile.Loop) bool { return loop.Kind == object.KindOf(workload) })
	})
}

func changesIn(p plan.Plan, namespace, owner string) (changes []Change) {
	for _, write := range p.Writes {
		change := Change{
			Namespace: namespace, Owner: owner, Verb: string(write.Verb), Kind: string(write.Kind), Name: write.Name, Detail: detail(write),
			Reason: string(write.Reason.Code), Why: write.Reason.Detail,
		}
		if write.Generated() {
			change.Name = write.Body.GetGenerateName() + "*"
		}
		if write.Verb != plan.Read {
			changes = append(changes, change)
		}
	}
	return changes
}

func detail(write plan.Write) string {
	if write.Kind == plan.ScaleKind {
		return fmt.Sprintf("of the %s from %d to %d", write.Resize.Kind, write.Resize.From, write.Resize.To)
	}
	if set, ok := write.Body.(*appsv1.ReplicaSet); ok {
		return fmt.Sprint("replicas=", *set.Spec.Replicas)
	}
	if summary := listSummary(write.Body); summary != "" {
		return "(" + summary + ")"
	}
	if write.Slot != "" {
		return "for " + write.Slot
	}
	if write.Changes == nil {
		return ""
	}
	c, words := write.Changes, write.Changes.Summary()
	if keys := append(slices.Sorted(maps.Keys(c.Annotations)), c.RemoveAnnotations...); len(words) == 0 {
		return "annotations " + strings.Join(keys, ", ")
	}
	return strings.Join(words, " ")
}
