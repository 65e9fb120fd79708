package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// This file loads for the commands that look at many objects.

// Scope is how much a command has looked at.
type Scope struct {
	// Namespace is empty for all.
	Namespace string `json:"namespace,omitempty"`
	// Checked counts a Deployment with its ReplicaSets, and a CronJob with its Jobs, as one.
	Checked int `json:"workloadsChecked"`
	// Notes say what could not be seen, or what concerns all workloads.
	Notes []string `json:"notes,omitempty"`
}

// Note adds each note, unless it is empty or is there already.
func (s *Scope) Note(notes ...string) {
	for _, text := range notes {
		if text != "" && !slices.Contains(s.Notes, text) {
			s.Notes = append(s.Notes, text)
		}
	}
}

// scopeOf fails if there is nothing to check because the namespace does not exist.
func (s *Snapshot) scopeOf(ctx context.Context, workloads []object.API) (Scope, error) {
	scope := Scope{Namespace: s.namespace, Checked: len(workloads)}
	if len(workloads) > 0 {
		return scope, nil
	}
	caveat, err := s.checkNamespace(ctx)
	scope.Note(caveat)
	return scope, err
}

// Select loads the workloads that match selector, which may be nil. If only is set, it returns just the workloads of that kind.
// A kind that the user may not list is an error only if that leaves nothing to check.
func (s *Snapshot) Select(ctx context.Context, only object.Kind, selector labels.Selector) (selected []object.API, scope Scope, err error) {
	var forbidden []string
	for _, kind := range workload.Kinds() {
		if err := s.load(ctx, nil, kind); err != nil {
			forbidden = append(forbidden, kind.Resource())
			if !apierrors.IsForbidden(err) || kind == only || len(forbidden) == len(workload.Kinds()) {
				return nil, scope, err
			}
		}
	}
	if selected = s.topWorkloads(); only != "" {
		selected = slices.Clone(s.objects[only]) // Whoever asks about Jobs means those of CronJobs too.
	}
	selected = slices.DeleteFunc(selected, func(obj object.API) bool { return selector != nil && !selector.Matches(labels.Set(obj.GetLabels())) })
	if scope, err = s.scopeOf(ctx, selected); len(forbidden) > 0 {
		scope.Note("These may not be listed, and were not checked: " + strings.Join(forbidden, ", ") + ".")
	}
	return selected, scope, err
}

// topWorkloads returns the loaded workloads, without those that belong to another, such as a Deployment's ReplicaSets or the Job of a check.
func (s *Snapshot) topWorkloads() (top []object.API) {
	owners := map[types.UID]bool{}
	for _, obj := range slices.Concat(s.objects[object.Deployment], s.objects[object.CronJob]) {
		owners[obj.GetUID()] = true
	}
	for _, kind := range workload.Kinds() {
		canBeChild := kind == object.ReplicaSet || kind == object.Job
		for _, obj := range s.objects[kind] {
			owner := object.OwnerOf(obj)
			isCheck := kind == object.Job && (owner.Is(object.ReplicaSet) || owner.Is(object.ControllerRevision))
			if isChild := canBeChild && owners[owner.UID]; !isChild && !isCheck {
				top = append(top, obj)
			}
		}
	}
	slices.SortStableFunc(top, func(a, b object.API) int { return strings.Compare(a.GetNamespace(), b.GetNamespace()) })
	return top
}

// LoadAll returns a snapshot with every kind that the controllers read, and no other. workloads are the ones that they act on.
func LoadAll(ctx context.Context, source Source, controllers []catalog.Definition, namespace string, now time.Time) (s *Snapshot, workloads []object.API, scope Scope, err error) {
	if at := slices.IndexFunc(controllers, func(d catalog.Definition) bool { return d.Group == catalog.HousekeepingGroup }); at >= 0 {
		return nil, nil, scope, fmt.Errorf("cannot tell what %s would do: plan does not cover the housekeeping controllers", controllers[at].Name)
	}
	if s, err = New(ctx, source, controllers, namespace, now); err != nil {
		return nil, nil, scope, err
	}
	for _, kind := range []object.Kind{
		object.HorizontalPodAutoscaler, object.PodDisruptionBudget, object.CronJob, object.Deployment, object.DaemonSet, object.StatefulSet, object.ReplicationController,
		object.Job, object.ReplicaSet, object.ControllerRevision, object.Service, object.Pod, object.PersistentVolumeClaim, object.EndpointSlice, object.Endpoints, object.Node,
	} {
		if s.sinkFor(kind) == nil {
			continue
		}
		err := s.load(ctx, nil, kind)
		isOptional := slices.Contains([]object.Kind{object.Node, object.Job, object.CronJob, object.Deployment, object.PodDisruptionBudget}, kind)
		needless := isOptional && !slices.ContainsFunc(s.controllers, func(c controller) bool { return c.needs(kind) && (kind != object.Node || c.hasOwners()) })
		if tolerated := needless && apierrors.IsForbidden(err); err != nil && !tolerated {
			return nil, nil, scope, err
		}
	}
	// The TTL controller reads CronJobs, and does nothing to them.
	workloads = slices.DeleteFunc(s.topWorkloads(), func(obj object.API) bool {
		return !slices.ContainsFunc(s.controllers, func(c controller) bool { return c.actsOn(object.KindOf(obj)) })
	})
	scope, err = s.scopeOf(ctx, workloads)
	for _, kind := range []object.Kind{object.Service, object.HorizontalPodAutoscaler, object.PodDisruptionBudget} {
		isChecked := slices.ContainsFunc(s.controllers, func(c controller) bool { return c.needs(kind) })
		if others := len(s.objects[kind]); others > 0 && isChecked {
			scope.Note("Also checked " + words.Counted(others, string(kind)) + ".")
		}
	}
	return s, workloads, scope, err
}

// Planned is what one pass over an owner would do.
type Planned struct {
	Kind object.Kind
	Key  object.Key
	Plan plan.Plan
	// Budget is the stored PodDisruptionBudget, if the plan would change its status.
	Budget *policyv1.PodDisruptionBudget
}

// PlanAll passes the plan of every owner to each. given are the manager's own flags, and the notes say which others it takes from stock.
func (s *Snapshot) PlanAll(ctx context.Context, given catalog.FlagValues, each func(Planned)) (notes []string, err error) {
	for _, c := range s.controllers {
		note, err := s.inheritFlags(ctx, c.Definition, given)
		if err != nil {
			return nil, err
		}
		notes = append(notes, note)
		for _, loop := range c.loops {
			for _, key := range loop.Keys() {
				planned := Planned{Kind: loop.Kind, Key: key, Plan: s.preview(ctx, loop, key)}
				if loop.Kind == object.PodDisruptionBudget && planned.Plan.Status != nil {
					planned.Budget, _ = informer.Whole[*policyv1.PodDisruptionBudget](s.caches).Lookup(key.Namespace, key.Name)
				}
				each(planned)
			}
		}
	}
	return notes, s.deniedRead // A planner whose question was denied may have left out a write.
}
