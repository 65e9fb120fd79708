package explain

import (
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// This file works out what kubectl drain would meet, from the rules of that command and of the eviction API.

// obstacle is something that keeps a drain from removing a pod.
type obstacle struct {
	// name follows the words "blocked by" in the pod's state.
	name string
	findings
	// flag, if set, gets kubectl drain past the obstacle, and cost says what is lost by that.
	flag, cost string
}

// eviction is what a drain does with one pod.
type eviction struct {
	// pod has the outcome as its state.
	pod       podstate.Pod
	obstacles []obstacle
	// charged is the budget that the eviction would use up, or nil.
	charged *policyv1.PodDisruptionBudget
}

func ofDrain(d snapshot.Drain, shell words.Shell) *Explanation {
	b, f := nodeBranch(d)
	var pods []podstate.Pod
	var flags, costs []string
	charges := map[*policyv1.PodDisruptionBudget]int32{}
	for _, whole := range d.Pods {
		e := evictionOf(d, whole, shell)
		pods = append(pods, e.pod)
		if budget := e.charged; budget != nil {
			charges[budget]++
			f = together(f, inTurns(budget, charges[budget]))
		}
		for _, o := range e.obstacles {
			if f = together(f, o.findings); o.flag != "" && !slices.Contains(flags, o.flag) {
				flags, costs = append(flags, o.flag), append(costs, o.cost)
			}
		}
	}
	f = together(f, ofGuarded(d.Guarded, shell))
	blocking := len(podstate.Matching(pods, func(pod podstate.Pod) bool { return !pod.Fine }))
	b.Pods, b.Summary = grouped(pods), words.Joined(", ", b.Summary, words.Counted(len(pods), "pod"), fmt.Sprintf("%d blocking a drain", blocking))
	why := "nothing that can be seen here stands in its way"
	if blocking > 0 {
		why = words.Joined("; ", append([]string{"once the rest is mended"}, costs...)...)
	}
	f.try = append(f.try, shell.Kubectl(why, append([]string{"drain", words.Quote(d.Name)}, flags...)...))
	return together(gaps(d.Gaps), f).complete(Explanation{Branch: b})
}

func nodeBranch(d snapshot.Drain) (b Branch, f findings) {
	if d.Node == nil {
		return Branch{Kind: string(object.Node), Name: d.Name}, f
	}
	b = branchOf(workload.Of(d.Node), nil)
	for _, c := range d.Node.Status.Conditions {
		if c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue {
			message := words.Joined("; ", "an evicted pod stays until the kubelet confirms that it has stopped", c.Message)
			b.Summary, f = podstate.NotReady, found(Cause{Object: words.NameOf(d.Node), Reason: "NotReady", Message: message})
		}
	}
	if d.Node.Spec.Unschedulable {
		b.Summary = words.Joined(", ", b.Summary, "cordoned")
	}
	return b, f
}

func evictionOf(d snapshot.Drain, whole *corev1.Pod, shell words.Shell) eviction {
	pod := podstate.Of(whole, d.Now)
	e := eviction{pod: pod}
	e.pod.Name, e.pod.Fine = whole.Namespace+"/"+whole.Name, true
	switch {
	case metav1.HasAnnotation(whole.ObjectMeta, corev1.MirrorPodAnnotationKey):
		e.pod.State = "left, static"
		return e
	case object.OwnerOf(whole).Is(object.DaemonSet) && !pod.Ended:
		e.pod.State, e.obstacles = "left, of a DaemonSet", []obstacle{{flag: "--ignore-daemonsets"}}
		return e
	}
	// The eviction API asks no budget about a pod that serves nobody anyway.
	if !pod.Ended && !pod.Deleting && !pod.Pending {
		e.obstacles, e.charged = budgetObstacles(whole, pod.IsReady(), budgetsOf(whole, d.Budgets), shell)
	}
	e.obstacles = append(e.obstacles, ownObstacles(whole, pod)...)
	var names []string
	for _, o := range e.obstacles {
		names = append(names, o.name)
	}
	switch {
	case len(names) > 0:
		e.pod.State, e.pod.Fine = "blocked by "+strings.Join(names, " and "), false
	case pod.State == podstate.Terminating:
	case d.BudgetsHidden:
		e.pod.State = "can be evicted unless a budget forbids it"
	default:
		e.pod.State = "can be evicted"
	}
	return e
}

func causeAbout(obj object.Object, reason, message string) Cause {
	return Cause{Object: obj.GetNamespace() + "/" + words.NameOf(obj), Reason: reason, Message: message}
}

// ownObstacles are those that lie in the pod itself.
func ownObstacles(whole *corev1.Pod, pod podstate.Pod) (all []obstacle) {
	if !pod.Ended && pod.Owner == "" {
		all = append(all, obstacle{name: "having no controller", flag: "--force", cost: "--force deletes pods for good",
			findings: found(causeAbout(whole, "NoController", "nothing would replace it, so a drain needs --force"))})
	}
	if !pod.Ended && slices.ContainsFunc(whole.Spec.Volumes, func(volume corev1.Volume) bool { return volume.EmptyDir != nil }) {
		all = append(all, obstacle{name: "an emptyDir", flag: "--delete-emptydir-data", cost: "what is in emptyDir volumes is lost",
			findings: found(causeAbout(whole, "EmptyDir", "its data would be lost, so a drain needs --delete-emptydir-data"))})
	}
	// The Job controller removes its finalizer as soon as the pod has stopped.
	finalizers := slices.DeleteFunc(slices.Clone(whole.Finalizers), func(name string) bool { return name == batchv1.JobTrackingFinalizer })
	if pod.Overdue {
		all = append(all, obstacle{name: "not terminating", findings: found(causeAbout(whole, "Terminating", pod.Message))})
	} else if len(finalizers) > 0 {
		all = append(all, obstacle{name: "a finalizer",
			findings: found(causeAbout(whole, "Finalizers", "once it is evicted, a drain waits until these are removed: "+strings.Join(finalizers, ", ")))})
	}
	return all
}

func budgetsOf(pod *corev1.Pod, all []*policyv1.PodDisruptionBudget) []*policyv1.PodDisruptionBudget {
	return slices.DeleteFunc(slices.Clone(all), func(budget *policyv1.PodDisruptionBudget) bool { return !snapshot.Selects(budget, pod) })
}

// budgetObstacles returns no obstacle if the budgets allow the eviction, now or once other pods have been replaced.
func budgetObstacles(pod *corev1.Pod, isReady bool, budgets []*policyv1.PodDisruptionBudget, shell words.Shell) (_ []obstacle, charged *policyv1.PodDisruptionBudget) {
	if len(budgets) == 0 {
		return nil, nil
	}
	if len(budgets) > 1 {
		var names []string
		for _, budget := range budgets {
			names = append(names, budget.Name)
		}
		cause := causeAbout(pod, "SeveralBudgets", "a pod with more than one budget cannot be evicted: "+strings.Join(names, ", "))
		return []obstacle{{name: "several budgets", findings: found(cause)}}, nil
	}
	var cause Cause
	budget, status := budgets[0], budgets[0].Status
	switch intact := status.DesiredHealthy > 0 && status.CurrentHealthy >= status.DesiredHealthy; {
	case !isReady && (intact || ptr.Deref(budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow):
		return nil, nil
	case status.ObservedGeneration < budget.Generation:
		cause = causeAbout(budget, "StatusBehind", "it allows no eviction until a controller has acted on its spec")
	case status.DisruptionsAllowed <= 0:
		cause = causeAbout(budget, "NoDisruptionAllowed",
			fmt.Sprintf("%d of %s are healthy, and %d must stay so", status.CurrentHealthy, words.Counted(status.ExpectedPods, "pod"), status.DesiredHealthy))
	default:
		return nil, budget
	}
	cause.rank = underlying
	return []obstacle{{name: "a budget", findings: found(cause, shell.In(budget.Namespace).Kubectl("see which pods it counts", "describe", words.Quote("pdb/"+budget.Name)))}}, nil
}

// inTurns notes that the drain needs more evictions than the budget allows at once, if it does.
func inTurns(budget *policyv1.PodDisruptionBudget, charges int32) findings {
	allowed := budget.Status.DisruptionsAllowed
	if charges <= allowed {
		return findings{}
	}
	cause := causeAbout(budget, "InTurns", fmt.Sprintf("it allows %s at a time, so the drain waits for replacements to be ready", words.Counted(allowed, "eviction")))
	cause.rank = intended
	return found(cause)
}
