package disruption

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

const (
	// No watch tells us when an owner of an uncached kind is scaled, so its scale is read this often.
	pollPeriod = 10 * time.Second

	firstRetry   = time.Second
	longestRetry = 30 * time.Second
)

// workload is what a budget needs of an owner whose kind is cached.
type workload struct {
	replicas int32
	owner    object.Owner
}

func workloadOf(obj metav1.Object) workload {
	var replicas *int32
	switch obj := obj.(type) {
	case *slim.Deployment:
		replicas = obj.Spec.Replicas
	case *slim.ReplicaSet:
		replicas = obj.Spec.Replicas
	case *appsv1.StatefulSet:
		replicas = obj.Spec.Replicas
	case *corev1.ReplicationController:
		replicas = obj.Spec.Replicas
	}
	return workload{replicas: ptr.Deref(replicas, 1), owner: object.OwnerOf(obj)}
}

// scales are the last readings of the owners that no cache has.
type scales map[object.Owner]reading

// reading is the last answer about an owner's scale. It stays in force while the next read is under way.
type reading struct {
	replicas int32
	err      error
	// answers counts all answers so far, and failures the latest ones that failed in a row.
	answers, failures int
	nextAt            time.Time
}

// ownersTotal is the sum of the replicas of the pods' owners.
type ownersTotal struct {
	replicas int64
	// incomplete is true while the first reading of some owner is awaited.
	incomplete bool
	// unmanaged is true if some pod has no controller.
	unmanaged bool
	err       error
}

// sumOwners counts each owner of the pods once, and asks in p for the scales that it needs.
func sumOwners(p *plan.Plan, o observed, last scales) (total ownersTotal, next scales) {
	var uncached []object.Owner
	seen, sizes := map[object.Owner]bool{}, map[types.UID]int32{}
	for _, pod := range o.pods {
		owner := pod.Owner()
		if seen[owner] {
			continue
		}
		seen[owner] = true
		if owner.UID == "" {
			total.unmanaged = true
		} else if uid, replicas, cached := o.sizeOf(owner); cached {
			sizes[uid] = replicas
		} else {
			uncached = append(uncached, owner)
		}
	}
	next = readScales(p, o, uncached, last)
	for _, owner := range uncached {
		read := next[owner]
		sizes[owner.UID] = read.replicas
		total.incomplete, total.err = total.incomplete || read.answers == 0, cmp.Or(total.err, read.err)
	}
	for _, replicas := range sizes {
		total.replicas += int64(replicas)
	}
	return total, next
}

// sizeOf takes a Deployment in place of its ReplicaSets, whose sum is too high while a rollout surges.
func (o observed) sizeOf(owner object.Owner) (uid types.UID, replicas int32, cached bool) {
	found, cached := o.cached(owner)
	if cached && owner.Is(object.ReplicaSet) && found.owner.Is(object.Deployment) {
		if deployment, exists := o.cached(found.owner); exists {
			return found.owner.UID, deployment.replicas, true
		}
	}
	return owner.UID, found.replicas, cached
}

// readScales brings the readings up to date. It stops at the first owner whose read fails: the budget allows nothing until
// that read succeeds, and the pods of a thousand Jobs would have a thousand owners without a scale.
func readScales(p *plan.Plan, o observed, owners []object.Owner, last scales) scales {
	next := scales{}
	for _, owner := range owners {
		if next[owner] = last[owner].refresh(p, o, owner); next[owner].err != nil {
			break
		}
	}
	return next
}

func (r reading) refresh(p *plan.Plan, o observed, owner object.Owner) reading {
	if o.now.Before(r.nextAt) {
		p.Wake(r.nextAt)
		return r
	}
	api, _ := schema.ParseGroupVersion(owner.APIVersion) // The server accepts no reference that does not parse.
	if owner.Is(owner.Kind) {
		api = owner.Kind.GroupVersion() // The reference may name a group that is no longer served.
	}
	question := rules.ScaleOf{Group: api.Group, Kind: string(owner.Kind), Name: owner.Name, Attempt: r.answers}
	answer, answered := o.feedback.Answers[question]
	if !answered {
		if len(p.Questions) < plan.MaxListed {
			p.Ask(o.feedback, question)
		}
		return r
	}
	next := reading{answers: r.answers + 1, nextAt: o.now.Add(pollPeriod)}
	if next.replicas, next.err = replicasIn(answer, owner); next.err != nil {
		next.err = fmt.Errorf("cannot tell how many pods %s %s wants: %w", owner.Kind, owner.Name, next.err)
		next.failures = r.failures + 1
		next.nextAt = o.now.Add(plan.Doubling(firstRetry, longestRetry, next.failures))
	}
	p.Wake(next.nextAt)
	return next
}

func replicasIn(answer plan.Answer, owner object.Owner) (int32, error) {
	if answer.Err != nil {
		return 0, answer.Err
	}
	switch scale := answer.Value.(*object.Scale); {
	case scale.UID != owner.UID:
		return 0, errors.New("it is gone, and another has its name")
	case scale.Spec.Replicas < 0:
		return 0, fmt.Errorf("its scale has %d replicas", scale.Spec.Replicas)
	default:
		return scale.Spec.Replicas, nil
	}
}
