package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// What a drain does with a pod that does not block it.
const (
	evictable  = "can be evicted"
	leftDaemon = "left, of a DaemonSet"
	leftMirror = "left, static"
)

// drain works out what kubectl drain would meet, from the rules of that command and of the eviction API.
type drain struct {
	*explainer
	// evictions counts the pods that each budget would be charged for.
	evictions map[*policyv1.PodDisruptionBudget]int
	// flags are those that kubectl drain needs, and losses what they cost.
	flags, losses []string
}

func (e *explainer) explainNode(ctx context.Context) error {
	// A node's pods are in any namespace, and the commands about it in none.
	usersNamespace := e.namespace
	e.namespace, e.query.Namespace, e.result.Namespace = metav1.NamespaceAll, "", ""
	state, err := e.describeNode(ctx)
	if err != nil {
		return err
	}
	pods, err := e.podsOnNode(ctx)
	if apierrors.IsForbidden(err) {
		e.namespace = usersNamespace
		e.addForbidden("pods of other namespaces", "only those of "+usersNamespace+" are counted")
		pods, err = e.podsOnNode(ctx)
	}
	if err != nil {
		return err
	}
	if err := e.loadIfAllowed(ctx, object.PodDisruptionBudget); err != nil {
		return err
	}
	d := &drain{explainer: e, evictions: map[*policyv1.PodDisruptionBudget]int{}}
	var facts []podFacts
	for _, pod := range pods {
		facts = append(facts, d.judge(pod))
	}
	blocking := len(matching(facts, func(pod podFacts) bool { return !pod.fine }))
	e.result.Pods = grouped(facts)
	e.result.Summary = joined(", ", state, counted(len(pods), "pod"), fmt.Sprintf("%d blocking a drain", blocking))
	why := "nothing that can be seen here stands in its way"
	if blocking > 0 {
		why = joined("; ", append([]string{"once the rest is mended"}, d.losses...)...)
	}
	e.suggest(why, append([]string{"drain", ShellWord(e.query.Name)}, d.flags...)...)
	return nil
}

// describeNode starts the result, and returns the node's state in a few words.
func (e *explainer) describeNode(ctx context.Context) (state string, err error) {
	found, err := e.find(ctx, object.Node, e.query.Name)
	switch {
	case apierrors.IsForbidden(err):
		e.result.Branch = Branch{Kind: string(object.Node), Name: e.query.Name}
		e.addForbidden(object.Node.Resource(), "this one may not exist")
		return "", nil
	case err != nil:
		return "", err
	case found == nil:
		return "", NotFoundError{kind: object.Node, name: e.query.Name}
	}
	node := found.(*corev1.Node)
	e.result.Branch = branchOf(node)
	for _, c := range node.Status.Conditions {
		if c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue {
			state = notReady
			e.addCause(Cause{Object: nameOf(node), Reason: "NotReady", Message: joined("; ", "an evicted pod stays until the kubelet confirms that it has stopped", c.Message)})
		}
	}
	if node.Spec.Unschedulable {
		state = joined(", ", state, "cordoned")
	}
	return state, nil
}

func (e *explainer) podsOnNode(ctx context.Context) (pods []*corev1.Pod, err error) {
	err = e.source.List(ctx, object.Pod, e.namespace, withField("spec.nodeName", e.query.Name), func(pod object.API) { pods = append(pods, pod.(*corev1.Pod)) })
	if err != nil {
		return nil, listingError(object.Pod, err)
	}
	return pods, nil
}

// judge returns a pod's facts, with what a drain makes of it as its state.
func (d *drain) judge(pod *corev1.Pod) podFacts {
	facts := factsOf(pod, d.now)
	facts.Name, facts.fine = pod.Namespace+"/"+pod.Name, true
	switch {
	case metav1.HasAnnotation(pod.ObjectMeta, corev1.MirrorPodAnnotationKey):
		facts.state = leftMirror
	case object.OwnerOf(pod).Is(object.DaemonSet) && !facts.ended:
		facts.state = leftDaemon
		d.needs("--ignore-daemonsets", "")
	default:
		if obstacles := d.obstacles(pod, facts); len(obstacles) > 0 {
			facts.state, facts.fine = "blocked by "+strings.Join(obstacles, " and "), false
		} else if facts.state != terminating {
			facts.state = evictable
			if d.listed[object.PodDisruptionBudget] != nil {
				facts.state += " unless a budget forbids it"
			}
		}
	}
	return facts
}

// obstacles names each thing that keeps a drain from being done with a pod, and adds it as a cause.
func (d *drain) obstacles(pod *corev1.Pod, facts podFacts) (names []string) {
	add := func(name, reason, message string) {
		names = append(names, name)
		d.addCause(Cause{Object: qualifiedNameOf(pod), Reason: reason, Message: message})
	}
	// The eviction API asks no budget about a pod that serves nobody anyway.
	if !facts.ended && !facts.deleting && !facts.pending {
		switch budgets := d.budgetsOf(pod); {
		case len(budgets) > 1:
			var all []string
			for _, budget := range budgets {
				all = append(all, budget.Name)
			}
			add("several budgets", "SeveralBudgets", "a pod with more than one budget cannot be evicted: "+strings.Join(all, ", "))
		case len(budgets) == 1 && !d.allows(budgets[0], facts.state == ready):
			names = append(names, "a budget")
		}
	}
	if !facts.ended && object.OwnerOf(pod).UID == "" {
		add("having no controller", "NoController", "nothing would replace it, so a drain needs --force")
		d.needs("--force", "--force deletes pods for good")
	}
	if !facts.ended && slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.EmptyDir != nil }) {
		add("an emptyDir", "EmptyDir", "its data would be lost, so a drain needs --delete-emptydir-data")
		d.needs("--delete-emptydir-data", "what is in emptyDir volumes is lost")
	}
	// The Job controller removes its own as soon as the pod has stopped.
	finalizers := slices.DeleteFunc(slices.Clone(pod.Finalizers), func(name string) bool { return name == batchv1.JobTrackingFinalizer })
	if facts.overdue {
		add("not terminating", "Terminating", facts.Message)
	} else if len(finalizers) > 0 {
		add("a finalizer", "Finalizers", "once it is evicted, a drain waits until these are removed: "+strings.Join(finalizers, ", "))
	}
	return names
}

func (d *drain) needs(flag, loss string) {
	if !slices.Contains(d.flags, flag) {
		d.flags, d.losses = append(d.flags, flag), append(d.losses, loss)
	}
}

func (d *drain) budgetsOf(pod *corev1.Pod) (budgets []*policyv1.PodDisruptionBudget) {
	for _, obj := range d.objects[object.PodDisruptionBudget] {
		if budget := obj.(*policyv1.PodDisruptionBudget); budget.Namespace == pod.Namespace {
			if selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector); err == nil && selector.Matches(labels.Set(pod.Labels)) {
				budgets = append(budgets, budget)
			}
		}
	}
	return budgets
}

// allows reports whether a budget lets a pod go, now or once others have been replaced. If not, it adds the cause.
func (d *drain) allows(budget *policyv1.PodDisruptionBudget, podIsReady bool) bool {
	status, cause := budget.Status, Cause{Object: qualifiedNameOf(budget), rank: underlying}
	intact := status.DesiredHealthy > 0 && status.CurrentHealthy >= status.DesiredHealthy
	switch {
	case !podIsReady && (intact || ptr.Deref(budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow):
		return true
	case status.ObservedGeneration < budget.Generation:
		cause.Reason, cause.Message = "StatusBehind", "it allows no eviction until a controller has acted on its spec"
	case status.DisruptionsAllowed <= 0:
		cause.Reason = "NoDisruptionAllowed"
		cause.Message = fmt.Sprintf("%d of %s are healthy, and %d must stay so", status.CurrentHealthy, counted(int(status.ExpectedPods), "pod"), status.DesiredHealthy)
	default:
		d.evictions[budget]++
		if d.evictions[budget] > int(status.DisruptionsAllowed) {
			d.addCause(Cause{Object: cause.Object, Reason: "InTurns", rank: intended,
				Message: fmt.Sprintf("it allows %s at a time, so the drain waits for replacements to be ready", counted(int(status.DisruptionsAllowed), "eviction"))})
		}
		return true
	}
	d.addCause(cause)
	d.suggest("see which pods it counts", "describe", ShellWord("pdb/"+budget.Name), "-n", budget.Namespace)
	return false
}
