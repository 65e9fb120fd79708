package explain

import (
	"fmt"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// ofPod explains the workload that a pod belongs to or, if there is none, the pod alone.
func ofPod(p snapshot.Pod, shell words.Shell) *Explanation {
	b := Branch{Kind: string(object.Pod), Name: p.Name, Summary: words.Joined(" on ", p.State, p.Node), Images: p.Images, Created: p.Created}
	own := together(gaps(p.Gaps), podCause(p.Pod, true, shell))
	if p.Workload != nil {
		e, f := workloadFindings(*p.Workload, shell)
		e.From = &b
		return together(own, f).complete(e)
	}
	pods := []podstate.Pod{p.Pod}
	all := together(own, noWorkload(p.Object), restarts(pods, shell), deadNodes(pods, workload.Degraded, shell), claims(p.Claims, shell), cordons(pods, p.Nodes, shell))
	return all.complete(Explanation{Namespace: shell.Namespace, Branch: b, Health: healthOfPod(p.Pod, all.causes)})
}

func noWorkload(pod object.API) findings {
	cause := Cause{Object: words.NameOf(pod), Reason: "NoWorkload", Message: "no controller owns it, so nothing replaces it", rank: aside}
	if ref := object.OwnerOf(pod); ref.UID != "" {
		cause.Message = fmt.Sprintf("it belongs to %s %s (%s), which is not a workload that can be seen here", ref.Kind, ref.Name, ref.APIVersion)
	}
	return found(cause)
}

func healthOfPod(pod podstate.Pod, causes []Cause) workload.Health {
	switch {
	case pod.Restarting != nil:
		return workload.Degraded
	case pod.State == podstate.Ready, pod.State == podstate.Succeeded:
		return workload.Healthy
	case pod.Ended:
		return workload.Failed
	case hasRankUpTo(causes, unexplained):
		return workload.Degraded
	default:
		return workload.Progressing
	}
}
