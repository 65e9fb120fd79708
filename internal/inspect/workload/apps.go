package workload

import (
	"encoding/json"
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// counts are a workload's numbers of pods. outdated pods have yet to be updated.
type counts struct {
	wanted, existing, updated, available, outdated int32
	// waitsForPerson is true if no pod is updated until somebody acts.
	waitsForPerson bool
}

func (c counts) standing() Health {
	switch {
	case c.outdated <= 0 && c.existing == c.wanted && c.available >= c.wanted:
		return Healthy
	case c.waitsForPerson && c.outdated > 0:
		return Held
	default:
		return Progressing
	}
}

func (c counts) ofRollout() Facts {
	return Facts{Summary: fmt.Sprintf("%d wanted, %d updated, %d available", c.wanted, c.updated, c.available), Standing: c.standing(), Strategy: &Strategy{}}
}

func (c counts) ofReplicas() Facts {
	return Facts{Summary: fmt.Sprintf("%d wanted, %d available", c.wanted, c.available), Standing: c.standing()}
}

func ofDeployment(d *appsv1.Deployment) Facts {
	spec, status, wanted := &d.Spec, &d.Status, ptr.Deref(d.Spec.Replicas, 1)
	f := counts{
		wanted: wanted, existing: status.Replicas, updated: status.UpdatedReplicas, available: status.AvailableReplicas,
		outdated: max(wanted, status.Replicas) - status.UpdatedReplicas, waitsForPerson: spec.Paused,
	}.ofRollout()
	f.PodSpec, f.MinReadySeconds, f.Unobserved = &spec.Template.Spec, spec.MinReadySeconds, status.ObservedGeneration < d.Generation
	f.Strategy = &Strategy{Paused: spec.Paused, Recreates: spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType, Available: int64(status.AvailableReplicas)}
	if rolling := spec.Strategy.RollingUpdate; rolling != nil {
		f.Strategy.MaxUnavailable = rules.Budget(rolling.MaxUnavailable, int64(wanted), rules.RoundDown)
	}
	for _, c := range status.Conditions {
		if c.Type == appsv1.DeploymentProgressing && c.Status == corev1.ConditionFalse {
			f.Troubles = append(f.Troubles, Trouble{c.Reason, c.Message})
		}
		if c.Type == appsv1.DeploymentProgressing && c.Reason == "ProgressDeadlineExceeded" {
			f.Standing, f.TimedOut = Failed, true
		}
	}
	return f
}

func ofStatefulSet(set *appsv1.StatefulSet) Facts {
	spec, status := &set.Spec, &set.Status
	f := counts{
		wanted: ptr.Deref(spec.Replicas, 1), existing: status.Replicas, updated: status.UpdatedReplicas, available: status.AvailableReplicas,
		outdated: status.Replicas - status.UpdatedReplicas - Partition(set), waitsForPerson: spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType,
	}.ofRollout()
	f.PodSpec, f.MinReadySeconds, f.Unobserved = &spec.Template.Spec, spec.MinReadySeconds, status.ObservedGeneration < set.Generation
	return f
}

// Partition is how many of a StatefulSet's lowest ordinals are not updated.
func Partition(set *appsv1.StatefulSet) int32 {
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		return ptr.Deref(rolling.Partition, 0)
	}
	return 0
}

func ofDaemonSet(set *appsv1.DaemonSet) Facts {
	spec, status := &set.Spec, &set.Status
	f := counts{
		wanted: status.DesiredNumberScheduled, existing: status.CurrentNumberScheduled, updated: status.UpdatedNumberScheduled, available: status.NumberAvailable,
		outdated: status.CurrentNumberScheduled - status.UpdatedNumberScheduled, waitsForPerson: spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType,
	}.ofRollout()
	f.PodSpec, f.MinReadySeconds, f.Unobserved = &spec.Template.Spec, spec.MinReadySeconds, status.ObservedGeneration < set.Generation
	return f
}

func ofReplicaSet(set *appsv1.ReplicaSet) Facts {
	spec, status := &set.Spec, &set.Status
	f := counts{wanted: ptr.Deref(spec.Replicas, 1), existing: status.Replicas, available: status.AvailableReplicas}.ofReplicas()
	f.PodSpec, f.MinReadySeconds, f.Unobserved = &spec.Template.Spec, spec.MinReadySeconds, status.ObservedGeneration < set.Generation
	if revision := set.Annotations[rules.RevisionKey]; revision != "" {
		f.Summary = "revision " + revision + ", " + f.Summary
		f.Revision, _ = strconv.ParseInt(revision, 10, 64) // A revision that is not a number counts as the oldest.
	}
	for _, c := range status.Conditions {
		if c.Type == appsv1.ReplicaSetReplicaFailure {
			f.Troubles = append(f.Troubles, Trouble{c.Reason, c.Message})
		}
	}
	return f
}

func ofReplicationController(rc *corev1.ReplicationController) Facts {
	spec, status := &rc.Spec, &rc.Status
	f := counts{wanted: ptr.Deref(spec.Replicas, 1), existing: status.Replicas, available: status.AvailableReplicas}.ofReplicas()
	f.MinReadySeconds, f.Unobserved = spec.MinReadySeconds, status.ObservedGeneration < rc.Generation
	if spec.Template != nil {
		f.PodSpec = &spec.Template.Spec
	}
	for _, c := range status.Conditions {
		if c.Type == corev1.ReplicationControllerReplicaFailure {
			f.Troubles = append(f.Troubles, Trouble{c.Reason, c.Message})
		}
	}
	return f
}

func ofControllerRevision(revision *appsv1.ControllerRevision) Facts {
	f := Facts{Summary: fmt.Sprint("revision ", revision.Revision), Revision: revision.Revision}
	// The data is a patch of the owner, and both kinds of owner have their template in the same place.
	var patch appsv1.DaemonSet
	if json.Unmarshal(revision.Data.Raw, &patch) == nil {
		f.PodSpec = &patch.Spec.Template.Spec
	}
	return f
}
