package slim

import (
	"reflect"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Pod is what planners know of a pod.
type Pod struct {
	Identity
	Labels  Labels
	origin  unique.Handle[origin]
	trouble unique.Handle[string]

	// Node is where the pod is bound or, failing that, the one node that its affinity pins it to.
	Node  string
	Phase corev1.PodPhase

	Created Time
	// DeleteAsked is when the pod's deletion was asked for, and zero if it was not.
	DeleteAsked Time
	// ReadyChanged is the last transition of the Ready condition, in either direction.
	ReadyChanged Time

	DeletionCost int32
	// Restarts and SidecarRestarts are the highest count of any one container.
	Restarts, SidecarRestarts int32
	// TotalRestarts sums all containers and init containers.
	TotalRestarts int32

	Bound, Ready bool
	// Started is true once a container or init container has run.
	Started bool
	// RestartedWithNode is true if its containers last ended only because their node went down.
	RestartedWithNode bool
	// Tracked is true while the pod has the Job controller's finalizer.
	Tracked bool
	// SentPreemptionPolicy tells a copy of a pod from one that was made from a template.
	SentPreemptionPolicy bool
	// Same ignores Generation, so a change of it alone wakes no owner.
	Generation int32

	// Index is set for a pod with a completion index annotation.
	Index *Index
	// End is set for a pod that is terminal or being deleted.
	End *End
}

// origin is the same for most pods of one owner, so they share it.
type origin struct {
	owner   object.Owner
	creator string
}

// Index has the annotations of an Indexed Job's pod.
type Index struct {
	// Completion is -1 if the annotation is not an index.
	Completion int32
	// Failures and IgnoredFailures count the pod's predecessors. Unreadable values are 0.
	Failures, IgnoredFailures int32
}

// End tells how a pod ended, or is ending.
type End struct {
	// Started is the earliest sign of the pod's life on a node, and zero if it shows none.
	Started Time
	// At is the best evidence of when the pod finished.
	At Time
	// AtByNode is true if At is by the node's clock, as Started is. Otherwise it is by the server's.
	AtByNode bool
	// Ran is true if a container or init container was started. A pod that a kubelet rejects has a start time all the same.
	Ran bool
	// OnlyFinalizersLeft is true if the pod's grace period is over, so that a further delete would change nothing.
	OnlyFinalizersLeft bool
	// The rest is left out for a pod that succeeded.
	Reason, Message string
	// Exits lists the ended containers, then the ended init containers.
	Exits      []Exit
	Conditions []Condition
}

// Exit is the result of one container.
type Exit struct {
	Container string
	Code      int32
	// Reason and Message are set unless Code is 0. Message is the start of the termination message.
	Reason, Message string
}

// Condition is a pod condition, as a podFailurePolicy matches it.
type Condition struct {
	Type   corev1.PodConditionType
	Status corev1.ConditionStatus
}

// Kind implements object.Record.
func (*Pod) Kind() object.Kind { return object.Pod }

// Meta implements object.Record.
func (p *Pod) Meta() object.Meta {
	from := p.from()
	return object.Meta{Labels: p.Labels, Owner: from.owner, Deleting: p.Deleting(), Creator: from.creator}
}

// Owner returns the pod's controller.
func (p *Pod) Owner() object.Owner { return p.from().owner }

func (p *Pod) from() origin {
	if p.origin == (unique.Handle[origin]{}) {
		return origin{}
	}
	return p.origin.Value()
}

// Deleting reports whether the pod has a deletionTimestamp.
func (p *Pod) Deleting() bool { return p.DeleteAsked != 0 }

// Terminal reports whether the pod has succeeded or failed.
func (p *Pod) Terminal() bool { return p.Phase == corev1.PodSucceeded || p.Phase == corev1.PodFailed }

// Active reports whether the pod is neither terminal nor being deleted.
func (p *Pod) Active() bool { return !p.Terminal() && !p.Deleting() }

// Terminating reports whether the pod is being deleted and may still be running.
func (p *Pod) Terminating() bool { return !p.Terminal() && p.Deleting() }

// OnlyFinalizersLeft reports whether the pod's deletion waits for nothing but its finalizers.
func (p *Pod) OnlyFinalizersLeft() bool { return p.End != nil && p.End.OnlyFinalizersLeft }

// Available reports whether the pod has been ready for minReadySeconds.
func (p *Pod) Available(minReadySeconds int32, now time.Time) bool {
	if !p.Ready || minReadySeconds == 0 {
		return p.Ready
	}
	at := p.AvailableAt(minReadySeconds)
	return !at.IsZero() && !now.Before(at)
}

// AvailableAt is when a pod that stays ready becomes available, and zero if that cannot be told.
func (p *Pod) AvailableAt(minReadySeconds int32) time.Time {
	if !p.Ready || p.ReadyChanged == 0 {
		return time.Time{}
	}
	return (p.ReadyChanged + Time(minReadySeconds)).Time()
}

// Same reports whether the two states differ in their version and generation only.
func (p *Pod) Same(other *Pod) bool {
	a, b := *p, *other
	a.Version, a.Generation, a.Index, a.End = "", 0, nil, nil
	b.Version, b.Generation, b.Index, b.End = "", 0, nil, nil
	return a == b && reflect.DeepEqual(p.Index, other.Index) && reflect.DeepEqual(p.End, other.End)
}

// NodeName is where the pod is bound, or "".
func (p *Pod) NodeName() string {
	if !p.Bound {
		return ""
	}
	return p.Node
}
