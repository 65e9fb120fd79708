package deployment

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/steps"
)

// judge asks package steps how far the rollout may go. A first pass always does, since that is all that explain and the commands see.
func (r *rollout) judge(p *plan.Plan) steps.Verdict {
	if r.feedback.Continued && !steps.MayConcern(r.deployment.Annotations) && (r.current == nil || !steps.MayConcern(r.current.Annotations)) {
		return steps.Verdict{}
	}
	return steps.Decide(p, r.facts(), r.now)
}

func (r *rollout) facts() *steps.Facts {
	d := r.deployment
	f := &steps.Facts{
		Kind: object.Deployment, Workload: d, Strategy: steps.RollingUpdate, Paused: d.Spec.Paused,
		Wanted: r.replicas, Room: func(*steps.Revision) int64 { return r.roomForUpdated() },
		MinReadySeconds: d.Spec.MinReadySeconds, Complete: r.finished(r.counts()), WatchedSince: r.memory.watchedSince,
		Deployment: &steps.DeploymentFacts{Deadline: progressDeadline(d), Finished: conditions(d.Status.Conditions).progress() == reasonComplete},
		Current:    steps.Revision{Number: r.nextRevision(), Template: func() *corev1.PodTemplateSpec { return &d.Spec.Template }},
	}
	if recreates(d) {
		f.Strategy = steps.Recreate
	}
	for _, set := range r.old {
		f.Old = append(f.Old, set.asRevision())
	}
	if serving, _ := r.lastToServe(); serving != nil {
		f.Deployment.Serving = serving.Name
	}
	if r.current == nil {
		f.Current.Name = r.newReplicaSet().Name
		if failure := r.feedback.Failed(plan.Create, object.ReplicaSet); failure != nil {
			f.Refusal = failure.Err.Error()
		}
		return f
	}
	wanted := f.Current
	f.Current = r.current.asRevision()
	f.Current.Number, f.Current.Template = max(f.Current.Number, wanted.Number), wanted.Template
	f.Pods, f.Refusal = r.updatedPods(), r.current.refusal()
	if f.Deployment.TimedOut = r.failed(); f.Deployment.TimedOut {
		f.Deployment.TimedOutAt = conditions(d.Status.Conditions).get(appsv1.DeploymentProgressing).LastUpdateTime.Time
	}
	return f
}

// roomForUpdated is the most replicas that can be updated while an old one stays. A Deployment of one needs its surge for that.
func (r *rollout) roomForUpdated() int64 {
	if r.replicas == 1 && r.maxSurge > 0 {
		return 1
	}
	return max(0, r.replicas-1)
}

func (r *rollout) updatedPods() (pods []steps.Pod) {
	for _, pod := range r.pods {
		if pod.Owner().UID == r.current.UID && pod.Active() {
			pods = append(pods, steps.Pod{Pod: pod, Serving: pod.Available(r.deployment.Spec.MinReadySeconds, r.now)})
		}
	}
	return pods
}

func (s *replicaSet) asRevision() steps.Revision {
	return steps.Revision{
		Name: s.Name, Number: s.revision(), Annotations: s.Annotations, Exists: true,
		Pods: s.size, Available: s.available(), Served: s.servedBefore() > 0,
		Template: func() *corev1.PodTemplateSpec {
			if s.DeletionTimestamp != nil {
				return nil
			}
			return s.Spec.Template.Decode()
		},
	}
}

// refusal is why the set cannot create or delete a pod, or "".
func (s *replicaSet) refusal() string {
	for _, c := range s.Status.Conditions {
		if c.Type == appsv1.ReplicaSetReplicaFailure {
			return c.Message
		}
	}
	return ""
}

// oldNamed returns the old set of that name, or nil.
func (r *rollout) oldNamed(name string) *replicaSet {
	if at := slices.IndexFunc(r.old, func(set *replicaSet) bool { return set.Name == name }); at >= 0 {
		return r.old[at]
	}
	return nil
}

// target puts a target of package steps in terms of ReplicaSets. So a step, and the way back, keep the strategy's bounds.
func (r *rollout) target(t steps.Target) target {
	old := r.oldNamed(t.Old)
	if t.Aborted {
		return target{set: old, others: without(r.all, old), growsAlone: true, code: rules.Abort}
	}
	all := target{set: r.current, others: r.old, code: rules.Rollout}
	if old != nil {
		// The one pod of a Deployment of one stays, beside the updated one.
		all.split = &split{size: t.Updated, rest: old, restSize: max(r.replicas-t.Updated, min(r.replicas, 1))}
	}
	return all
}
