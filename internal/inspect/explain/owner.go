package explain

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/newer"
)

// fromPlan returns an owner's next writes, its waits, and what its conditions, planner and events say is wrong.
func fromPlan(owner snapshot.Owner) findings {
	p, name := owner.Plan, words.NameOf(owner.Object)
	f := findings{planned: owner.Planned, next: preview.Changes(p.Writes, owner.Object.GetNamespace(), name), waits: preview.Waits(p.WaitingFor, name)}
	for _, condition := range owner.Troubles {
		f.causes = append(f.causes, Cause{Object: name, Reason: condition.Reason, Message: condition.Message})
	}
	ranks := map[plan.Severity]rank{plan.Advisory: aside, plan.Blocking: trouble, plan.Final: underlying}
	for _, notice := range p.Notices {
		if notice.Type == corev1.EventTypeWarning {
			f.causes = append(f.causes, Cause{Object: name, Reason: notice.Reason, Message: notice.Message, rank: ranks[notice.Severity]})
		}
	}
	if warning := owner.Warning; warning != nil && stillApplies(warning, p) {
		f.causes = append(f.causes, Cause{Object: name, Reason: warning.Reason, Message: warning.Message})
	}
	return f
}

// stillApplies reports whether a Warning tells why a planned write is not made. An event stays for an hour, even if its cause is long gone.
func stillApplies(warning *corev1.Event, p plan.Plan) bool {
	if warning.Reason == newer.Reason {
		return len(p.Writes) > 0 || p.Status != nil
	}
	return slices.ContainsFunc(p.Writes, func(write plan.Write) bool { return write.Verb != plan.Read && write.FailureReason() == warning.Reason })
}

// withoutNotice drops the planner's notices of one reason, which the explanation gives in another place.
func withoutNotice(owner snapshot.Owner, reason string) snapshot.Owner {
	owner.Plan.Notices = slices.DeleteFunc(slices.Clone(owner.Plan.Notices), func(notice plan.Event) bool { return notice.Reason == reason })
	return owner
}

// statusLag says how the stored status of an owner differs from the one in its plan, or returns "".
func statusLag(owner snapshot.Owner) string {
	name := words.NameOf(owner.Object)
	if owner.Unobserved {
		return fmt.Sprintf("no controller has acted on generation %d of %s", owner.Object.GetGeneration(), name)
	}
	if status := owner.Plan.Status; status != nil {
		if due := workload.Of(status.Body).Summary; due != owner.Summary {
			return fmt.Sprintf("%s should say %s", name, due)
		}
	}
	return ""
}

func deletion(obj object.API) findings {
	finalizers := obj.GetFinalizers()
	if obj.GetDeletionTimestamp() == nil || len(finalizers) == 0 {
		return findings{}
	}
	message := "it is being deleted, and stays until these finalizers are removed: " + strings.Join(finalizers, ", ")
	if slices.Contains(finalizers, metav1.FinalizerDeleteDependents) {
		message += "; the garbage collector removes " + metav1.FinalizerDeleteDependents + " once the pods are gone"
	}
	return found(Cause{Object: words.NameOf(obj), Reason: "Finalizers", Message: message, rank: underlying})
}

func pauseOrSuspension(owner workload.Facts, shell words.Shell) findings {
	const why = "let it go on"
	switch name, typed := words.NameOf(owner.Object), words.KubectlName(owner.Object); {
	case owner.Strategy != nil && owner.Strategy.Paused:
		return found(Cause{Object: name, Reason: "Paused", Message: "no rollout starts or goes on", rank: intended}, shell.Kubectl(why, "rollout", "resume", typed))
	case owner.Suspended:
		return found(Cause{Object: name, Reason: "Suspended", Message: "it starts nothing", rank: intended}, shell.Kubectl(why, "patch", typed, `-p '{"spec":{"suspend":false}}'`))
	default:
		return findings{}
	}
}
