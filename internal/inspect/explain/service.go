package explain

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

func ofService(svc snapshot.Service, shell words.Shell) *Explanation {
	service := svc.Object.(*corev1.Service)
	e, f := Explanation{Branch: branchOf(svc.Facts, nil)}, leftovers(svc.EndpointLists)
	switch {
	case services.Selects(service):
		e, f = ofMembers(svc, service, shell)
	case service.Spec.Type == corev1.ServiceTypeExternalName:
		e.Summary = "an alias of " + service.Spec.ExternalName + ", selects no pods"
	default:
		e.Summary = "no selector"
	}
	for _, list := range svc.EndpointLists {
		child := branchOf(workload.Of(list.Object), nil)
		child.Summary = words.EndpointCounts(list.Object)
		e.Children = append(e.Children, child)
		// The Warning about a failed write of an Endpoints is on the Endpoints, and not on the Service.
		if warning := list.Warning; warning != nil && len(f.next) > 0 {
			f = together(f, found(Cause{Object: words.NameOf(list.Object), Reason: warning.Reason, Message: warning.Message}))
		}
	}
	e.Namespace = shell.Namespace
	return together(gaps(svc.Gaps), f).complete(e)
}

func ofMembers(svc snapshot.Service, service *corev1.Service, shell words.Shell) (e Explanation, f findings) {
	rule, pods, countIn := membership{service: service, resolver: services.NewResolver(service), hasNode: svc.HasNode}, slices.Clone(svc.Pods), 0
	for i, addresses := range svc.Addresses {
		member, pod := rule.of(addresses), &pods[i]
		if member.In {
			countIn++
		}
		if pod.Message != "" {
			pod.Message = pod.State + ": " + pod.Message
		}
		pod.State, pod.Reason, pod.Fine = member.state(), "", member.state() == in
		e.Members = append(e.Members, member)
	}
	selector := services.Selector(service)
	if len(pods) == 0 {
		f = found(Cause{Object: words.NameOf(service), Reason: "NoPods", Message: fmt.Sprintf("no pod in this namespace has the labels %s", selector)})
	}
	e.Branch = branchOf(svc.Facts, pods)
	e.Summary = fmt.Sprintf("selects %s, %d in, %d out", selector, countIn, len(pods)-countIn)
	return e, together(f, fromPlan(svc.Owner), ofPods(pods, false, shell))
}

// leftovers names the Endpoints and slices that are left from when the Service had a selector.
func leftovers(lists []snapshot.EndpointList) (f findings) {
	for _, list := range lists {
		if list.Generated {
			f.causes = append(f.causes, Cause{Object: words.NameOf(list.Object), Reason: "Frozen",
				Message: "it is left from when the Service selected pods, and no longer follows them; delete it, or keep it up to date yourself"})
		}
	}
	return f
}
