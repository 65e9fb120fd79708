package disruption

import (
	"fmt"
	"slices"
	"strings"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

type budgetOption = func(*policyv1.PodDisruptionBudget)

func budget(options ...budgetOption) *policyv1.PodDisruptionBudget {
	return pt.With(&policyv1.PodDisruptionBudget{ObjectMeta: pt.Meta("web"), Spec: policyv1.PodDisruptionBudgetSpec{Selector: pt.Selector()}}, options...)
}

func minAvailable(value string) budgetOption {
	return func(b *policyv1.PodDisruptionBudget) { b.Spec.MinAvailable = new(intstr.Parse(value)) }
}

func maxUnavailable(value string) budgetOption {
	return func(b *policyv1.PodDisruptionBudget) { b.Spec.MaxUnavailable = new(intstr.Parse(value)) }
}

type counts struct{ healthy, desired, expected int32 }

// storing gives the budget the status that these counts call for.
func storing(c counts) budgetOption {
	return func(b *policyv1.PodDisruptionBudget) {
		b.Status = statusOf(b, demand{expected: c.expected, desired: c.desired}, c.healthy, pt.Now().Add(-time.Hour))
	}
}

// evicting does what the server does when it grants an eviction.
func evicting(pod string, ago time.Duration) budgetOption {
	return func(b *policyv1.PodDisruptionBudget) {
		b.Status.DisruptedPods = map[string]metav1.Time{pod: pt.Ago(ago)}
		b.Status.DisruptionsAllowed = max(b.Status.DisruptionsAllowed-1, 0)
		setAllowedCondition(&b.Status, pt.Now())
	}
}

func deployment(name string, replicas int32) *slim.Deployment {
	return &slim.Deployment{ObjectMeta: pt.Meta(name), Spec: slim.DeploymentSpec{Replicas: &replicas}}
}

func replicaSet(name string, replicas int32, owners ...metav1.OwnerReference) *slim.ReplicaSet {
	set := &slim.ReplicaSet{ObjectMeta: pt.Meta(name), Spec: slim.ReplicaSetSpec{Replicas: &replicas}}
	set.OwnerReferences = owners
	return set
}

func customOwner(name string) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: "example.com/v1", Kind: "App", Name: name, UID: types.UID("uid-" + name), Controller: new(true)}
}

func ownedBy(ref metav1.OwnerReference) pt.PodOption {
	return func(pod *corev1.Pod) { pod.OwnerReferences = []metav1.OwnerReference{ref} }
}

// pods returns a pod for each word in names.
func pods(owner metav1.Object, names string, options ...pt.PodOption) (all []*slim.Pod) {
	for name := range strings.FieldsSeq(names) {
		all = append(all, pt.Pod(owner, name, options...))
	}
	return all
}

func observe(b *policyv1.PodDisruptionBudget, selected []*slim.Pod, cached ...metav1.Object) observed {
	return observed{
		budget: b, now: pt.Now(),
		pods:      slices.SortedFunc(slices.Values(selected), func(a, b *slim.Pod) int { return strings.Compare(a.Name, b.Name) }),
		budgetsOf: func(*slim.Pod) []string { return []string{b.Name} },
		cached: func(owner object.Owner) (workload, bool) {
			at := slices.IndexFunc(cached, func(obj metav1.Object) bool { return owner.Is(object.KindOf(obj)) && obj.GetUID() == owner.UID })
			if at < 0 {
				return workload{}, false
			}
			return workloadOf(cached[at]), true
		},
	}
}

func scaleOf(name string, replicas int32) plan.Answer {
	return plan.Answer{Value: &object.Scale{Scale: autoscalingv1.Scale{ObjectMeta: pt.Meta(name), Spec: autoscalingv1.ScaleSpec{Replicas: replicas}}}}
}

// planned returns the budget as it is after p.
func planned(p plan.Plan, before *policyv1.PodDisruptionBudget) *policyv1.PodDisruptionBudget {
	if p.Status == nil {
		return before
	}
	return p.Status.Body.(*policyv1.PodDisruptionBudget)
}

// describe puts a plan into words: its status as "healthy/desired/expected allows n", then reads, questions and events.
func describe(p plan.Plan) string {
	var words []string
	events := p.Notices
	if p.Status != nil {
		status := planned(p, nil).Status
		words = append(words, fmt.Sprintf("%d/%d/%d allows %d", status.CurrentHealthy, status.DesiredHealthy, status.ExpectedPods, status.DisruptionsAllowed))
		if len(status.Conditions) > 0 && status.Conditions[0].Reason == policyv1.SyncFailedReason {
			words = append(words, "SyncFailed")
		}
		for name := range status.DisruptedPods {
			words = append(words, "lists "+name)
		}
		if p.Urgency != plan.Urgent {
			words = append(words, "later")
		}
		events = slices.Concat(events, p.Status.Success)
	}
	words = append(words, pt.Writes(p)...)
	for _, question := range p.Questions {
		words = append(words, "asks "+question.(rules.ScaleOf).Name)
	}
	for _, event := range events {
		words = append(words, strings.TrimSpace(event.Reason+" "+event.About.Name))
	}
	return strings.Join(words, ", ")
}
