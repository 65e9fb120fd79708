package explain

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/spares"
)

// leavingPods names a ReplicaSet's pods on draining nodes, and says how far its spares are.
func leavingPods(owner snapshot.Owner) findings {
	r := spares.In(owner.Plan)
	if r == nil || len(r.Leaving) == 0 {
		return findings{}
	}
	var names []string
	for _, pod := range r.Leaving {
		names = append(names, pod.Name+" on "+pod.Node)
	}
	ready := max(0, len(podstate.Matching(owner.Pods, podstate.Pod.IsReady))-int(ptr.Deref(owner.Object.(*appsv1.ReplicaSet).Spec.Replicas, 1)))
	message := fmt.Sprintf("%d of %s ready for the pods on draining nodes: %s", min(ready, r.Wanted), words.Counted(r.Wanted, "spare"), words.Clipped(strings.Join(names, ", ")))
	return found(Cause{Object: words.NameOf(owner.Object), Reason: string(rules.DrainSurge), Message: message, rank: intended})
}

// getsSpares reports whether a drain makes spares for the Deployment.
func getsSpares(g snapshot.Guarded) bool {
	return spares.IsOn(g.Object.GetAnnotations()) && couldGetSpares(g)
}

// couldGetSpares reports whether the Deployment would get spares if it had the annotation.
func couldGetSpares(g snapshot.Guarded) bool {
	spec := &g.Object.(*appsv1.Deployment).Spec
	return spares.Limit(spec.Strategy, spec.Replicas) > 0 && !g.RunBy.IsStock()
}

// needsMoreThanReplicas reports whether a budget would stay closed although its Deployments had a spare.
func needsMoreThanReplicas(budget *policyv1.PodDisruptionBudget, all []snapshot.Guarded) bool {
	var replicas int64
	for _, g := range all {
		if g.Budget == budget {
			replicas += int64(ptr.Deref(g.Object.(*appsv1.Deployment).Spec.Replicas, 1))
		}
	}
	return rules.Budget(budget.Spec.MinAvailable, replicas, rules.RoundUp) > replicas
}

// ofGuarded says, for each Deployment that a budget holds back, why its spares are not ready. If it has none, it suggests them where they would help.
func ofGuarded(all []snapshot.Guarded, shell words.Shell) (f findings) {
	for _, g := range all {
		d, shell := g.Object.(*appsv1.Deployment), shell.In(g.Object.GetNamespace())
		spareWouldHelp := spares.AllowsNoLoss(g.Budget, ptr.Deref(d.Spec.Replicas, 1)) && !needsMoreThanReplicas(g.Budget, all)
		switch {
		case spares.IsOn(d.Annotations):
			f = together(f, ignoredAnnotations(g.Workload))
			for _, set := range g.Children {
				f = together(f, findings{causes: together(leavingPods(set), fromPlan(set), ofPods(set.Pods, false, shell)).causes})
			}
			f = together(f, claims(g.Claims, shell))
		case spareWouldHelp && couldGetSpares(g):
			f.try = append(f.try, shell.Kubectl("run a spare pod during a drain, so that the budget lets it through",
				"annotate", "--overwrite", words.KubectlName(d), optin.SurgeOnDrain+"=true"))
		}
	}
	return f
}
