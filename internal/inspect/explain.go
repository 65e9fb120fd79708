package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Explanation says where a workload or a Service stands, and why it goes no further.
type Explanation struct {
	Namespace string `json:"namespace"`
	Branch
	Next       []Change `json:"next"`
	WaitingFor []Wait   `json:"waitingFor"`
	Causes     []Cause  `json:"causes"`
	// Members has every pod that a Service selects.
	Members []Member `json:"members,omitempty"`
}

// Branch is an owner, or one of its revisions, runs or lists of endpoints, with what is under it.
type Branch struct {
	Kind     string     `json:"kind"`
	Name     string     `json:"name"`
	Summary  string     `json:"summary"`
	Children []Branch   `json:"children,omitempty"`
	Pods     []PodGroup `json:"pods,omitempty"`
}

// Wait is what the controller of Object is waiting for.
type Wait struct {
	Object string    `json:"object"`
	What   string    `json:"what"`
	Pods   []string  `json:"pods,omitempty"`
	Nodes  []string  `json:"nodes,omitempty"`
	Until  time.Time `json:"until,omitzero"`
}

// Cause is a problem, quoted from a condition, an event or a pod's status.
type Cause struct {
	Object  string `json:"object"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

type explainer struct {
	*snapshot
	result   *Explanation
	children []object.API
	pods     []podFacts
	warnings []corev1.Event
}

// Explain explains one workload or Service. It reads only that namespace and, for a DaemonSet or a Service, the nodes.
func Explain(ctx context.Context, source Source, kind object.Kind, namespace, name string, now time.Time) (*Explanation, error) {
	s, err := newSnapshot(ctx, source, slices.Concat(catalog.Workloads(), catalog.Additions()), namespace, now)
	if err != nil {
		return nil, err
	}
	var owner object.API
	if err := s.load(ctx, func(obj object.API) {
		if obj.GetName() == name {
			owner = obj
		}
	}, kind); err != nil {
		return nil, err
	}
	if owner == nil {
		return nil, fmt.Errorf("%s %q not found in namespace %q", kind, name, namespace)
	}
	e := &explainer{snapshot: s, result: &Explanation{Namespace: namespace, Next: []Change{}, WaitingFor: []Wait{}, Causes: []Cause{}}}
	if e.warnings, err = source.Warnings(ctx, namespace); apierrors.IsForbidden(err) {
		e.addForbidden("events")
	} else if err != nil {
		return nil, fmt.Errorf("listing events: %w", err)
	}
	if service, isService := owner.(*corev1.Service); isService {
		err = e.explainService(ctx, service)
	} else {
		err = e.explainWorkload(ctx, owner)
	}
	if err != nil {
		return nil, err
	}
	return e.result, nil
}

func (e *explainer) explainWorkload(ctx context.Context, owner object.API) error {
	if err := e.load(ctx, func(obj object.API) { e.keep(owner, obj) }, readsOf(object.KindOf(owner))...); err != nil {
		return err
	}
	e.result.Branch = e.explain(owner)
	slices.SortStableFunc(e.children, newestFirst)
	for _, child := range e.children {
		e.result.Children = append(e.result.Children, e.explainChild(owner, child))
	}
	return e.explainEphemeralClaims(ctx, owner)
}

func (e *explainer) keep(owner, obj object.API) {
	if pod, ok := obj.(*corev1.Pod); ok {
		e.pods = append(e.pods, factsOf(pod))
	} else if object.OwnerOf(obj).UID == owner.GetUID() && object.KindOf(obj) != object.PersistentVolumeClaim {
		e.children = append(e.children, obj)
	}
}

func newestFirst(a, b object.API) int {
	return cmp.Or(cmp.Compare(revisionOf(b), revisionOf(a)), object.OldestFirst(b, a))
}

func revisionOf(obj object.API) int64 {
	if revision, ok := obj.(*appsv1.ControllerRevision); ok {
		return revision.Revision
	}
	number, _ := strconv.ParseInt(obj.GetAnnotations()[revisionAnnotation], 10, 64)
	return number
}

func (e *explainer) explainChild(owner, child object.API) Branch {
	if object.KindOf(child) != object.ControllerRevision {
		return e.explain(child)
	}
	return e.branch(child, func(pod podFacts) bool { return pod.owner == owner.GetUID() && madeFrom(pod, child) })
}

// A StatefulSet's pods carry the revision's name, and a DaemonSet's its hash.
func madeFrom(pod podFacts, revision object.API) bool {
	return pod.revision != "" && (pod.revision == revision.GetName() || pod.revision == revision.GetLabels()[appsv1.ControllerRevisionHashLabelKey])
}

// explain adds what the planner has to say of an owner, and returns its branch without the children.
func (e *explainer) explain(owner object.API) Branch {
	e.addPlan(owner)
	return e.branch(owner, func(pod podFacts) bool {
		return pod.owner == owner.GetUID() && !slices.ContainsFunc(e.children, func(child object.API) bool { return madeFrom(pod, child) })
	})
}

// addPlan adds an owner's next writes, its waits and their causes.
func (e *explainer) addPlan(owner object.API) {
	p := e.planFor(owner)
	e.result.Next = append(e.result.Next, changesIn(p, e.namespace, nameOf(owner))...)
	for _, wait := range p.WaitingFor {
		e.result.WaitingFor = append(e.result.WaitingFor, Wait{Object: nameOf(owner), What: wait.What, Pods: wait.Pods, Nodes: wait.Nodes, Until: wait.Until.UTC()})
	}
	for _, cause := range conditionCauses(owner) {
		e.addCause(cause)
	}
	for _, notice := range p.Notices {
		if notice.Type == corev1.EventTypeWarning {
			e.addCause(Cause{Object: nameOf(owner), Reason: notice.Reason, Message: notice.Message})
		}
	}
	// An event stays for an hour, even if its cause is long gone. So a warning is shown only while the planner still wants a
	// write.
	if warning := e.latestWarning(owner.GetUID()); warning != nil && slices.ContainsFunc(p.Writes, func(w plan.Write) bool { return w.Verb != plan.Read }) {
		e.addCause(Cause{Object: nameOf(owner), Reason: warning.Reason, Message: warning.Message})
	}
}

func (e *explainer) branch(obj object.API, has func(podFacts) bool) Branch {
	b := Branch{Kind: string(object.KindOf(obj)), Name: obj.GetName(), Summary: summaryOf(obj), Pods: grouped(e.pods, has)}
	for _, group := range b.Pods {
		pod := group.first
		why := pod.why
		// A failing probe or mount shows only in events.
		if warning := e.latestWarning(pod.uid); warning != nil && !strings.Contains(why, warning.Message) {
			why = joined("; ", why, warning.Message)
		}
		if why != "" && (!group.fine() || group.State == terminating) {
			e.addCause(Cause{Object: string(object.Pod) + "/" + pod.name, Reason: group.State, Message: why})
		}
	}
	return b
}

func (e *explainer) addForbidden(resource string) {
	e.addCause(Cause{Object: resource, Reason: "Forbidden", Message: "they may not be listed, so a cause may be missing here"})
}

func (e *explainer) addCause(cause Cause) {
	if !slices.ContainsFunc(e.result.Causes, func(known Cause) bool { return known.Object == cause.Object && known.Reason == cause.Reason }) {
		e.result.Causes = append(e.result.Causes, cause)
	}
}

func (e *explainer) latestWarning(about types.UID) (latest *corev1.Event) {
	for i := range e.warnings {
		if event := &e.warnings[i]; event.InvolvedObject.UID == about && (latest == nil || !timeOf(event).Before(timeOf(latest))) {
			latest = event
		}
	}
	return latest
}

func timeOf(event *corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time)
}
