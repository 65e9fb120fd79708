package replicaset

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

const create = "create Pod web-*"

func web(replicas int32, options ...func(*appsv1.ReplicaSet)) *appsv1.ReplicaSet {
	return pt.With(&appsv1.ReplicaSet{
		ObjectMeta: pt.Meta("web"),
		Spec:       appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: pt.Selector(), Template: pt.Template("v1")},
	}, options...)
}

func deleting(set *appsv1.ReplicaSet) { set.DeletionTimestamp = new(pt.Ago(0)) }

func minReady(seconds int32) func(*appsv1.ReplicaSet) {
	return func(set *appsv1.ReplicaSet) { set.Spec.MinReadySeconds = seconds }
}

func pod(name string, options ...pt.PodOption) *slim.Pod { return pt.Pod(web(0), name, options...) }

func seeing(set *appsv1.ReplicaSet, pods ...*slim.Pod) observed {
	selector := rules.OrNothing(metav1.LabelSelectorAsSelector(set.Spec.Selector))
	return observed{owner: set, set: set, selector: selector, pods: pods, relatedPods: pods, feedback: plan.Feedback{Continued: true}}
}

func planFor(o observed) plan.Plan {
	p, _ := decide(o, pt.Now())
	return p
}

func statusOf(p plan.Plan) appsv1.ReplicaSetStatus { return p.Status.Body.(*appsv1.ReplicaSet).Status }

func restarted(n int32) pt.PodOption {
	return func(p *corev1.Pod) { p.Status.ContainerStatuses = []corev1.ContainerStatus{{RestartCount: n}} }
}
