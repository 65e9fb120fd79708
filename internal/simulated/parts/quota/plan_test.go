package quota

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// amounts reads "name=amount ...".
func amounts(text string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for entry := range strings.FieldsSeq(text) {
		name, amount, _ := strings.Cut(entry, "=")
		list[corev1.ResourceName(name)] = resource.MustParse(amount)
	}
	return list
}

func quotaOf(hard, used string) *corev1.ResourceQuota {
	return &corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Hard: amounts(hard)}, Status: corev1.ResourceQuotaStatus{Hard: amounts(hard), Used: amounts(used)}}
}

func pod(options ...func(*corev1.Pod)) *corev1.Pod {
	resources := corev1.ResourceRequirements{Requests: amounts("cpu=100m example.com/gpu=1"), Limits: amounts("memory=1Gi")}
	return plantest.With(&corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Resources: resources}}}}, options...)
}

func expectUsed(t *testing.T, what string, in input, p plan.Plan, want string) {
	t.Helper()
	got := in.quota.Status.Used
	if p.Status != nil {
		got = p.Status.Body.(*corev1.ResourceQuota).Status.Used
	}
	if !same(got, amounts(want)) {
		t.Errorf("%s: it has %v in use, want %s", what, got, want)
	}
}

func TestUsage(t *testing.T) {
	in := input{
		now: plantest.Now(), numbers: map[corev1.ResourceName]int{corev1.ResourceSecrets: 3},
		pods: []*corev1.Pod{
			pod(), pod(func(p *corev1.Pod) { p.Spec.PriorityClassName, p.Spec.ActiveDeadlineSeconds = "high", new(int64(1)) }),
			pod(func(p *corev1.Pod) { p.Status.Phase = corev1.PodSucceeded }), pod(func(p *corev1.Pod) { p.DeletionTimestamp = new(plantest.Ago(time.Second)) }),
		},
		services: []*corev1.Service{{}, {Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer, Ports: []corev1.ServicePort{{NodePort: 30000}, {}}}}},
		claims: []*corev1.PersistentVolumeClaim{{Spec: corev1.PersistentVolumeClaimSpec{
			StorageClassName: new("fast"), Resources: corev1.VolumeResourceRequirements{Requests: amounts("storage=2Gi")},
		}}},
	}
	ofClass := func(operator corev1.ScopeSelectorOperator) *corev1.ScopeSelector {
		return &corev1.ScopeSelector{MatchExpressions: []corev1.ScopedResourceSelectorRequirement{
			{ScopeName: corev1.ResourceQuotaScopePriorityClass, Operator: operator, Values: []string{"high"}},
		}}
	}
	for want, spec := range map[string]corev1.ResourceQuotaSpec{
		"pods=2 count/pods=4 cpu=200m requests.cpu=200m limits.cpu=0 limits.memory=2Gi requests.example.com/gpu=2": {},
		"secrets=3 count/secrets=3 services=2 services.loadbalancers=1 services.nodeports=1":                       {},
		"persistentvolumeclaims=1 requests.storage=2Gi fast.storageclass.storage.k8s.io/requests.storage=2Gi":      {},
		"pods=1":       {Scopes: []corev1.ResourceQuotaScope{corev1.ResourceQuotaScopeTerminating}},
		"pods=0":       {Scopes: []corev1.ResourceQuotaScope{corev1.ResourceQuotaScopeBestEffort}},
		"count/pods=1": {ScopeSelector: ofClass(corev1.ScopeSelectorOpIn)},
		"count/pods=3 count/persistentvolumeclaims=0": {ScopeSelector: ofClass(corev1.ScopeSelectorOpNotIn)},
	} {
		spec.Hard = amounts(want)
		in.quota = &corev1.ResourceQuota{Spec: spec}
		p, _ := decide(in, memory{})
		expectUsed(t, want, in, p, want)
	}
}

func TestWhatAdmissionHasBookedStaysUntilItHasSettled(t *testing.T) {
	var remembered memory
	for _, step := range []struct {
		what         string
		at           time.Duration
		pods         int
		booked, want string
	}{
		{"at rest", 0, 2, "pods=2", "pods=2"},
		{"a third is admitted, and not stored yet", time.Minute, 2, "pods=3", "pods=3"},
		{"one is deleted meanwhile", time.Minute + time.Second, 1, "pods=3", "pods=2"},
		{"another is admitted and stored", time.Minute + settleTime - 1, 2, "pods=3", "pods=3"},
		{"and deleted, and the third has never come", time.Minute + settleTime, 1, "pods=3", "pods=2"},
		{"nor does any other", time.Minute + 2*settleTime, 1, "pods=2", "pods=1"},
		{"one is admitted that never comes", 2 * time.Minute, 1, "pods=2", "pods=2"},
		{"and a second", 2*time.Minute + time.Second, 1, "pods=3", "pods=3"},
		{"the first has had its time", 2*time.Minute + settleTime, 1, "pods=3", "pods=2"},
	} {
		in := input{quota: quotaOf("pods=3", step.booked), pods: slices.Repeat([]*corev1.Pod{pod()}, step.pods), now: plantest.Now().Add(step.at)}
		var p plan.Plan
		p, remembered = decide(in, remembered)
		expectUsed(t, step.what, in, p, step.want)
		in.quota = quotaOf("pods=3", step.want) // The engine plans again on the reply to the write.
		p, remembered = decide(in, remembered)
		if isAbove := step.want != fmt.Sprint("pods=", step.pods); isAbove == p.WakeAt.IsZero() {
			t.Errorf("%s: it wakes at %v", step.what, p.WakeAt)
		}
	}
}

func TestOtherObjectsAreListed(t *testing.T) {
	in := input{quota: quotaOf("pods=1 resourcequotas=5 count/shelves.example.com=5", ""), now: plantest.Now()}
	in.quota.Status.Hard = nil
	p, remembered := decide(in, memory{})
	if p.Status != nil || fmt.Sprint(p.Questions) != "[a list of shelves.example.com a list of resourcequotas]" {
		t.Fatalf("before any answer it plans %+v", p)
	}
	first := p.Questions
	in.feedback.Answers = map[plan.Question]plan.Answer{
		first[0]: {Err: errors.New("no such resource")}, first[1]: {Value: &metav1.PartialObjectMetadataList{Items: make([]metav1.PartialObjectMetadata, 2)}},
	}
	p, remembered = decide(in, remembered)
	expectUsed(t, "with the answers", in, p, "pods=0 resourcequotas=2")
	in.now, in.quota = p.WakeAt, p.Status.Body.(*corev1.ResourceQuota)
	in.pods = []*corev1.Pod{pod()}
	p, _ = decide(in, remembered)
	expectUsed(t, "during the next lists", in, p, "pods=1 resourcequotas=2")
	if slices.Equal(p.Questions, first) {
		t.Error("it does not list again")
	}
}
