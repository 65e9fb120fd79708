package deployment

import (
	"cmp"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/spares"
)

// askRollout asks package rollout how far the rollout may go. A preview asks even without our annotations, for explain and the commands.
func (r *snapshot) askRollout(p *plan.Plan) rollout.Verdict {
	mayBeOurs := rollout.MayConcern(r.deployment.Annotations) || !r.stored.Empty()
	if !r.preview && !mayBeOurs {
		return rollout.Verdict{}
	}
	return rollout.Decide(p, r.facts(), r.now)
}

func (r *snapshot) facts() rollout.Facts {
	d := r.deployment
	f := rollout.Facts{
		Kind: object.Deployment, Workload: d, Selector: d.Spec.Selector, Strategy: rollout.RollingUpdate, Paused: d.Spec.Paused,
		Deadline: progressDeadline(d), MinReadySeconds: d.Spec.MinReadySeconds,
		Wanted: r.replicas, Room: func(*corev1.PodTemplateSpec) int64 { return r.roomForUpdated() }, Interchangeable: true,
		Nodes: r.nodes, Checks: r.checks, Stored: r.stored, Memory: r.memory.rollout,
	}
	if recreates(d) {
		f.Strategy = rollout.Recreate
	}
	for _, set := range r.old {
		f.Old = append(f.Old, r.asRevision(set))
	}
	if r.current == nil {
		f.Current = rollout.Revision{Name: r.newReplicaSet().Name, Untried: true}
		if failure := r.feedback.Failed(plan.Create, object.ReplicaSet); failure != nil {
			f.Refusal = failure.Err.Error()
		}
	} else {
		f.Current, f.Refusal = r.asRevision(r.current), r.current.refusal()
		f.Current.Untried = r.renumbering()
		if spares.IsOn(d.Annotations) {
			f.Current, f.Crowded = withoutUnreadySpares(f.Current), slices.ContainsFunc(f.Old, func(old rollout.Revision) bool { return len(beyondSize(old)) > 0 })
		}
		progress := conditions(d.Status.Conditions).get(appsv1.DeploymentProgressing)
		f.TimedOut = progress != nil && progress.Reason == reasonTimedOut && r.messageNamesRollout(progress)
	}
	f.Current.Number = max(f.Current.Number, r.nextRevision())
	f.Current.Template = func() *corev1.PodTemplateSpec { return &d.Spec.Template }
	return f
}

// beyondSize returns the pods of a revision that are taken for its spares: those that have not started, and then the youngest.
func beyondSize(revision rollout.Revision) []rollout.Pod {
	active := slices.DeleteFunc(slices.Clone(revision.Pods), func(pod rollout.Pod) bool { return !pod.Active() })
	slices.SortStableFunc(active, func(a, b rollout.Pod) int {
		return cmp.Or(rules.FalseFirst(a.Started, b.Started), cmp.Compare(b.Created, a.Created), rules.FalseFirst(a.Ready, b.Ready))
	})
	return active[:max(0, len(active)-int(revision.Size))]
}

// withoutUnreadySpares keeps a spare that finds no room or no good node, as is likely during a drain, from holding a step or failing the rollout.
// One that crashes still counts against its revision.
func withoutUnreadySpares(revision rollout.Revision) rollout.Revision {
	revision.Surplus = slices.DeleteFunc(beyondSize(revision), func(pod rollout.Pod) bool { return pod.Ready || pod.TotalRestarts > 0 })
	revision.Pods = slices.DeleteFunc(slices.Clone(revision.Pods), func(pod rollout.Pod) bool { return slices.Contains(revision.Surplus, pod) })
	return revision
}

// roomForUpdated is the most replicas that can be updated while an old one stays. A Deployment of one needs its surge for that.
func (r *snapshot) roomForUpdated() int64 {
	if r.replicas == 1 && r.maxSurge > 0 {
		return 1
	}
	return max(0, r.replicas-1)
}

func (r *snapshot) asRevision(set *replicaSet) rollout.Revision {
	revision := rollout.Revision{
		Name: set.Name, UID: set.UID, Hash: set.Labels[appsv1.DefaultDeploymentUniqueLabelKey], Number: set.revision(), Exists: true, Size: set.size,
		Template: sync.OnceValue(func() *corev1.PodTemplateSpec {
			if set.DeletionTimestamp != nil {
				return nil
			}
			return set.Spec.Template.Decode()
		}),
	}
	for _, pod := range r.pods {
		if pod.Owner().UID == set.UID {
			revision.Pods = append(revision.Pods, rollout.Pod{Pod: pod})
		}
	}
	// An old set that was scaled to zero counts as one replica until none of its pods is active.
	emptiedOld := set.size == 0 && set != r.current
	if emptiedOld && slices.ContainsFunc(revision.Pods, rollout.Pod.Active) {
		revision.Size = 1
	}
	return revision
}

// refusal is why the set cannot create a pod, or "".
func (s *replicaSet) refusal() string {
	for _, c := range s.Status.Conditions {
		if c.Type == appsv1.ReplicaSetReplicaFailure && c.Reason == "FailedCreate" {
			return c.Message
		}
	}
	return ""
}

func (r *snapshot) named(name string) *replicaSet {
	if at := slices.IndexFunc(r.all, func(set *replicaSet) bool { return set.Name == name }); at >= 0 {
		return r.all[at]
	}
	return nil
}

// target restates a rollout.Target in terms of ReplicaSets. The strategy then moves toward it, so steps and aborts keep within its budgets.
func (r *snapshot) target(t rollout.Target) target {
	set, base := r.current, r.named(t.Base)
	if t.Revision != "" {
		set = r.named(t.Revision)
	}
	all := target{set: set, others: without(r.all, set), code: rules.Rollout}
	switch {
	case t.Course == rollout.Free:
		return all
	case t.Limited() && base == nil:
		// The base is gone, so the revision being rolled out gets the replicas that the other sets lack.
		all.split = &split{size: max(t.Updated, r.replicas-sum(all.others, sizeOf))}
		all.split.rest, all.split.restSize = largest(all.others), r.replicas-all.split.size
		if all.split.rest == nil || !all.split.rest.live() {
			all.split = nil
		}
	case t.Course == rollout.Back:
		return target{set: base, others: without(r.all, base), givenUp: without(r.all, base), ourRollout: true, code: rules.Abort}
	case t.Course == rollout.Split && recreates(r.deployment):
		return target{set: base, others: without(r.all, base), givenUp: without(r.all, base), ourRollout: true, code: rules.Rollout}
	case t.Course == rollout.Split:
		all.split = &split{size: t.Updated, rest: base, restSize: t.Rest}
	default:
		all.givenUp, all.ourRollout = without(all.others, base), true
	}
	return all
}

func largest(sets []*replicaSet) (found *replicaSet) {
	for _, set := range sets {
		if found == nil || set.size > found.size {
			found = set
		}
	}
	return found
}

// withCurrentSet creates an empty ReplicaSet for the Deployment's template while the target is another set.
// Our commands and "kubectl rollout undo" need that ReplicaSet, as it holds the revision's number.
func (r *snapshot) withCurrentSet(s sizing, t target) sizing {
	if r.current == nil && t.set != nil && !r.deployment.Spec.Paused {
		s.create = r.setToCreate()
	}
	return s
}
