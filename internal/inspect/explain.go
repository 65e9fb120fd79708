package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Query is what the user asks about.
type Query struct {
	Namespace string
	// Kind and Name are the object to explain. An overview takes no name, and is narrowed by Kind and Selector if they are set.
	Kind     object.Kind
	Name     string
	Selector labels.Selector
	// KubectlFlags end each suggested command, so that it reaches the same cluster. They are quoted for a shell.
	KubectlFlags []string
	// Program begins each suggested command that is ours. It defaults to the kubectl plugin.
	Program string
}

// explainer builds one Explanation.
type explainer struct {
	*snapshot
	query  Query
	result *Explanation
}

// Explain explains the object that query names.
func Explain(ctx context.Context, source Source, query Query, now time.Time) (*Explanation, error) {
	kinds := explainedKinds()
	at := slices.IndexFunc(kinds, func(k explainedKind) bool { return k.kind == query.Kind })
	if at < 0 {
		return nil, unknownKind(string(query.Kind))
	}
	s, err := newSnapshot(ctx, source, slices.Concat(catalog.Workloads(), catalog.Additions()), query.Namespace, now)
	if err != nil {
		return nil, err
	}
	e := s.newExplainer(query)
	if err := kinds[at].explain(e, ctx); err != nil {
		return nil, err
	}
	return e.finish(), nil
}

func (s *snapshot) newExplainer(query Query) *explainer {
	return &explainer{snapshot: s, query: query, result: &Explanation{Namespace: query.Namespace, Next: []Change{}, WaitingFor: []Wait{}, Causes: []Cause{}}}
}

func (e *explainer) finish() *Explanation {
	slices.SortStableFunc(e.result.Causes, func(a, b Cause) int { return cmp.Compare(a.rank, b.rank) })
	return e.result
}

// loadIfAllowed is load for kinds that an explanation can do without. It notes those that the user may not list.
func (e *explainer) loadIfAllowed(ctx context.Context, kinds ...object.Kind) error {
	for _, kind := range kinds {
		if err := e.tolerateForbidden(kind.Resource(), e.load(ctx, nil, kind)); err != nil {
			return err
		}
	}
	return nil
}

// loadWarnings must come before addPlan and branch, which quote them.
func (e *explainer) loadWarnings(ctx context.Context) error {
	return e.tolerateForbidden("events", e.loadEvents(ctx, &e.warnings, "type", corev1.EventTypeWarning))
}

func (e *explainer) tolerateForbidden(resource string, err error) error {
	if !apierrors.IsForbidden(err) {
		return err
	}
	e.addForbidden(resource, "a cause may be missing here")
	return nil
}

const reasonForbidden = "Forbidden"

func (e *explainer) addForbidden(resource, consequence string) {
	e.addCause(Cause{Object: resource, Reason: reasonForbidden, Message: "they may not be listed, so " + consequence, rank: aside})
}

// addPlan adds an owner's next writes, its waits and their causes, and returns its plan.
func (e *explainer) addPlan(owner object.API) plan.Plan {
	p, planned := e.planFor(owner)
	e.result.planned = e.result.planned || planned
	e.result.Next = append(e.result.Next, changesIn(p, owner.GetNamespace(), nameOf(owner))...)
	e.result.WaitingFor = append(e.result.WaitingFor, waitsIn(p, owner)...)
	for _, cause := range conditionCauses(owner) {
		e.addCause(cause)
	}
	for _, notice := range p.Notices {
		if notice.Type == corev1.EventTypeWarning {
			e.addCause(Cause{Object: nameOf(owner), Reason: notice.Reason, Message: notice.Message, rank: rankOfWarning(notice.Reason)})
		}
	}
	// An event stays for an hour, even if its cause is long gone. So a warning is shown only while the planner still wants a
	// write, and only if it tells of one that failed.
	wantsWrite := slices.ContainsFunc(p.Writes, func(w plan.Write) bool { return w.Verb != plan.Read })
	if warning := e.latestWarning(owner.GetUID()); warning != nil && wantsWrite && tellsOfFailedWrite(warning.Reason) {
		e.addCause(Cause{Object: nameOf(owner), Reason: warning.Reason, Message: warning.Message})
	}
	return p
}

func waitsIn(p plan.Plan, owner object.API) (waits []Wait) {
	for _, wait := range p.WaitingFor {
		waits = append(waits, Wait{Object: nameOf(owner), What: wait.What, Pods: wait.Pods, Nodes: wait.Nodes, Until: wait.Until.UTC()})
	}
	return waits
}

func tellsOfFailedWrite(reason string) bool {
	return strings.HasPrefix(reason, "Fail") || strings.HasSuffix(reason, "Error")
}

// rankOfWarning tells a planner's warnings that hold a workload up from those that only advise, as on a bad annotation.
func rankOfWarning(reason string) rank {
	switch {
	case reason == "RolloutAborted", reason == "RolloutFailed":
		return underlying
	case tellsOfFailedWrite(reason), slices.Contains([]string{
		"RolloutNotAborted", "SelectingAll", "UnknownStrategy", "UnknownCompletionMode", "MissSchedule", "UnparseableSchedule", "UnknownTimeZone", "InvalidSchedule",
	}, reason):
		return trouble
	default:
		return aside
	}
}

// branch returns the branch of obj without its children, and adds the causes that its pods show.
func (e *explainer) branch(obj object.API, pods []podFacts) Branch {
	b := branchOf(obj)
	b.Pods = grouped(pods)
	// A pod that has ended is the news only of a Job that has nothing else to show.
	endsMatter := unsuccessfulJob(obj) && !slices.ContainsFunc(pods, func(pod podFacts) bool { return pod.state == ready })
	for _, group := range b.Pods {
		e.addPodCause(group.first, endsMatter)
	}
	return b
}

func branchOf(obj object.API) Branch {
	return Branch{Kind: string(object.KindOf(obj)), Name: obj.GetName(), Summary: summaryOf(obj), Images: imagesOf(obj), Created: obj.GetCreationTimestamp().UTC()}
}

func (e *explainer) addPodCause(pod podFacts, endsMatter bool) {
	cause := Cause{Object: string(object.Pod) + "/" + pod.Name, Reason: pod.state, Message: e.troubleOf(pod), rank: inPod}
	young := e.now.Sub(pod.Created) < startUp
	if cause.Message == "" && !young && slices.Contains([]string{notScheduled, pending, "ContainerCreating", notReady}, pod.state) {
		cause.Message, cause.rank = "it is over a minute old, and its status does not say why", unexplained
	}
	if cause.Message == "" {
		return
	}
	if pod.ended && !endsMatter || pod.deleting && !pod.overdue || young && pod.state == notReady {
		cause.rank = aside
	}
	e.addCause(cause)
	if cause.rank != aside && pod.logs != "" {
		e.suggest("see what it printed", "logs", pod.Name, pod.logs)
	}
}

// troubleOf returns what a pod's status and events say is wrong with it, or "".
func (e *explainer) troubleOf(pod podFacts) string {
	if pod.fine && !pod.deleting {
		return ""
	}
	// A failing probe or mount shows only in events.
	if warning := e.latestWarning(pod.uid); warning != nil && !strings.Contains(pod.Message, warning.Message) {
		return joined("; ", pod.Message, warning.Message)
	}
	return pod.Message
}

func (e *explainer) addCause(cause Cause) {
	if !slices.ContainsFunc(e.result.Causes, func(known Cause) bool { return known.Object == cause.Object && known.Reason == cause.Reason }) {
		e.result.Causes = append(e.result.Causes, cause)
	}
}

// suggest adds a kubectl command in the namespace of the query.
func (e *explainer) suggest(why string, words ...string) {
	if suggestion := e.query.suggestion(why, words...); !slices.Contains(e.result.Try, suggestion) {
		e.result.Try = append(e.result.Try, suggestion)
	}
}

func (q Query) suggestion(why string, words ...string) Suggestion {
	if q.Namespace != "" {
		words = append(words, "-n", q.Namespace)
	}
	return Suggestion{Command: "kubectl " + strings.Join(slices.Concat(words, q.KubectlFlags), " "), Why: why}
}

// kubectlName is how a command names obj.
func kubectlName(obj object.API) string { return strings.ToLower(nameOf(obj)) }
