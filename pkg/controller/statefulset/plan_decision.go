package statefulset

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// decision is what a rule wants to be done. Rules return decisions and add up those of the rules that they call.
// No rule needs to know what another has decided, because addTo removes the repeats.
type decision struct {
	// repairs correct the labels of existing pods, and the claims that they should have.
	repairs   []plan.Write
	deletions []deletion
	// creates are missing pods, or the claims that they need first.
	creates []plan.Write
	waits   []plan.Wait
	notices []plan.Event
	// coolingDown is true if the cooldown delays the replacement of a pod that has ended.
	coolingDown bool
}

type deletion struct {
	pod         *slim.Pod
	code        plan.ReasonCode
	detail      string
	ifUnchanged bool
}

func waitFor(what string, pods ...string) decision {
	return decision{waits: []plan.Wait{{What: what, Pods: pods}}}
}

func (d *decision) add(other decision) {
	d.repairs = append(d.repairs, other.repairs...)
	d.deletions = append(d.deletions, other.deletions...)
	d.creates = append(d.creates, other.creates...)
	d.waits = append(d.waits, other.waits...)
	d.notices = append(d.notices, other.notices...)
	d.coolingDown = d.coolingDown || other.coolingDown
}

// addTo puts the decision into p. Each notice is given once, and waits for the same thing become one wait.
func (d *decision) addTo(p *plan.Plan, set *appsv1.StatefulSet, cooldown rules.Cooldown) {
	p.Add(d.repairs...)
	p.Add(deletePods(set, d.deletions)...)
	p.Add(d.creates...)
	for _, wait := range d.waits {
		at := slices.IndexFunc(p.WaitingFor, func(earlier plan.Wait) bool { return earlier.What == wait.What })
		if at < 0 {
			p.Await(wait)
		} else if earlier := &p.WaitingFor[at]; len(earlier.Pods) < plan.MaxNames {
			earlier.Pods = append(earlier.Pods, wait.Pods...)
		}
	}
	for _, notice := range d.notices {
		if len(p.Notices) < plan.MaxListed && !slices.Contains(p.Notices, notice) {
			p.Notice(notice)
		}
	}
	if d.coolingDown {
		cooldown.Explain(p)
	}
}

// deletePods returns the deletes. A pod that two rules want deleted gets the reason of the first.
func deletePods(set *appsv1.StatefulSet, deletions []deletion) (writes []plan.Write) {
	planned := map[types.UID]bool{}
	for _, d := range deletions {
		if planned[d.pod.UID] {
			continue
		}
		planned[d.pod.UID] = true
		write := plan.DeleteObject(d.pod).Because(d.code, d.detail)
		write.IfUnchanged = d.ifUnchanged
		writes = append(writes, withPodEvents(write, set, "Delete"))
	}
	return writes
}

// withPodEvents adds stock's events to a write to a pod. verb is Create, Update or Delete.
func withPodEvents(write plan.Write, set *appsv1.StatefulSet, verb string) plan.Write {
	subject := eventSubject(set, verb, write.Name)
	return write.Announce(plan.Normal("Successful"+verb, "%s successful", subject)).OrWarn("Failed"+verb, subject+" failed error: ")
}

func eventSubject(set *appsv1.StatefulSet, verb, pod string) string {
	return fmt.Sprintf("%s Pod %s in StatefulSet %s", strings.ToLower(verb), pod, set.Name)
}
