package growth

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// namespace has one object of each kind that looks at a pod or a node. The pod has no owner, and all select it.
type namespace struct {
	pod        *corev1.Pod
	node       *corev1.Node
	replicaSet *appsv1.ReplicaSet
	daemonSet  *appsv1.DaemonSet
	budget     *policyv1.PodDisruptionBudget
	service    *corev1.Service
}

func newNamespace() *namespace {
	selector, template := plantest.Selector(), plantest.Template("v1")
	ns := &namespace{
		pod: &corev1.Pod{ObjectMeta: plantest.Meta("pod"), Spec: corev1.PodSpec{NodeName: "node"}, Status: corev1.PodStatus{
			Phase: corev1.PodRunning, PodIPs: []corev1.PodIP{{IP: "10.0.0.1"}},
		}},
		node:       &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node", UID: "node", Labels: map[string]string{}}},
		replicaSet: &appsv1.ReplicaSet{ObjectMeta: plantest.Meta("replicas"), Spec: appsv1.ReplicaSetSpec{Selector: selector, Template: template}},
		daemonSet:  &appsv1.DaemonSet{ObjectMeta: plantest.Meta("daemons"), Spec: appsv1.DaemonSetSpec{Selector: selector, Template: template}},
		budget:     &policyv1.PodDisruptionBudget{ObjectMeta: plantest.Meta("budget"), Spec: policyv1.PodDisruptionBudgetSpec{Selector: selector}},
		service: &corev1.Service{ObjectMeta: plantest.Meta("service"), Spec: corev1.ServiceSpec{
			Selector: selector.MatchLabels, IPFamilies: []corev1.IPFamily{corev1.IPv4Protocol},
		}},
	}
	ns.pod.Labels, ns.pod.Annotations, ns.daemonSet.Annotations = plantest.Selector().MatchLabels, map[string]string{}, map[string]string{}
	return ns
}

func (ns *namespace) objects() []object.API {
	return []object.API{ns.node, ns.replicaSet, ns.daemonSet, ns.budget, ns.service, ns.pod}
}

func (ns *namespace) selector() *metav1.LabelSelector { return ns.budget.Spec.Selector }

// A dimension is something of which one object may have thousands. Each call of add adds one.
type dimension struct {
	name string
	add  func(ns *namespace, i int)
	// onlyOwners is true if only owners grow. The events of the pod and the node must then cost no more than before.
	onlyOwners bool
}

func dimensions() []dimension {
	name := func(i int) string { return fmt.Sprint("n", i) }
	label := func(ns *namespace, i int) { ns.pod.Labels[name(i)] = "on" }
	term := func(operator metav1.LabelSelectorOperator, values ...string) func(*namespace, int) {
		return func(ns *namespace, i int) {
			ns.selector().MatchExpressions = append(ns.selector().MatchExpressions, metav1.LabelSelectorRequirement{Key: name(i), Operator: operator, Values: values})
		}
	}
	value := func(operator metav1.LabelSelectorOperator) func(*namespace, int) {
		return func(ns *namespace, i int) {
			if i == 0 {
				term(operator)(ns, i)
			}
			ns.selector().MatchExpressions[0].Values = append(ns.selector().MatchExpressions[0].Values, name(i))
		}
	}
	return []dimension{
		{name: "labels", add: label},
		{name: "labels-that-are-selected", add: func(ns *namespace, i int) {
			label(ns, i)
			ns.selector().MatchLabels[name(i)] = "on"
		}},
		{name: "labels-and-terms", add: func(ns *namespace, i int) {
			label(ns, i)
			term(metav1.LabelSelectorOpIn, "on")(ns, i)
		}},
		{name: "annotations", add: func(ns *namespace, i int) {
			ns.pod.Annotations[name(i)], ns.daemonSet.Annotations[object.AnnotationPrefix+name(i)] = "on", "on"
		}},
		{name: "selector-terms", add: term(metav1.LabelSelectorOpDoesNotExist), onlyOwners: true},
		{name: "values-of-NotIn", add: value(metav1.LabelSelectorOpNotIn), onlyOwners: true},
		{name: "values-of-In", add: value(metav1.LabelSelectorOpIn), onlyOwners: true},
		{name: "containers", add: func(ns *namespace, i int) {
			container := corev1.Container{Name: name(i), Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}}}
			status, spec := corev1.ContainerStatus{Name: name(i), RestartCount: 1}, &ns.pod.Spec
			spec.Containers, spec.InitContainers = append(spec.Containers, container), append(spec.InitContainers, container)
			ns.pod.Status.ContainerStatuses = append(ns.pod.Status.ContainerStatuses, status)
			ns.pod.Status.InitContainerStatuses = append(ns.pod.Status.InitContainerStatuses, status)
		}},
		{name: "ports", add: func(ns *namespace, i int) {
			if i == 0 {
				ns.pod.Spec.Containers = make([]corev1.Container, 1)
			}
			container, port := &ns.pod.Spec.Containers[0], int32(i+1)
			container.Ports = append(container.Ports, corev1.ContainerPort{Name: name(i), ContainerPort: port})
			ns.service.Spec.Ports = append(ns.service.Spec.Ports, corev1.ServicePort{Name: name(i), Port: port, TargetPort: intstr.FromString(name(i))})
		}},
		{name: "volumes", add: func(ns *namespace, i int) {
			ns.pod.Spec.Volumes = append(ns.pod.Spec.Volumes, corev1.Volume{Name: name(i), VolumeSource: corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{}}})
		}},
		{name: "owners", add: func(ns *namespace, i int) {
			ns.pod.OwnerReferences = append(ns.pod.OwnerReferences, metav1.OwnerReference{APIVersion: "v1", Kind: "ConfigMap", Name: name(i), UID: types.UID(name(i))})
		}},
		{name: "tolerations", onlyOwners: true, add: func(ns *namespace, i int) {
			ns.node.Spec.Taints = []corev1.Taint{{Key: "untolerated", Effect: corev1.TaintEffectNoSchedule}}
			spec := &ns.daemonSet.Spec.Template.Spec
			spec.Tolerations = append(spec.Tolerations, corev1.Toleration{Key: name(i), Operator: corev1.TolerationOpExists})
		}},
		{name: "affinity-terms", onlyOwners: true, add: func(ns *namespace, i int) {
			spec := &ns.daemonSet.Spec.Template.Spec
			if i == 0 {
				spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{}}}
			}
			required := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
			required.NodeSelectorTerms = append(required.NodeSelectorTerms, corev1.NodeSelectorTerm{
				MatchExpressions: []corev1.NodeSelectorRequirement{{Key: name(i), Operator: corev1.NodeSelectorOpExists}},
			})
		}},
		{name: "node-selector", onlyOwners: true, add: func(ns *namespace, i int) {
			if i == 0 {
				ns.daemonSet.Spec.Template.Spec.NodeSelector = map[string]string{}
			}
			ns.daemonSet.Spec.Template.Spec.NodeSelector[name(i)] = "on"
		}},
		{name: "taints", add: func(ns *namespace, i int) {
			ns.node.Spec.Taints = append(ns.node.Spec.Taints, corev1.Taint{Key: name(i), Effect: corev1.TaintEffectNoSchedule})
		}},
	}
}
