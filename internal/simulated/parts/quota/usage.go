package quota

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	podresources "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

// usageOf adds up what the stores have within the quota's scopes, under every name that a quota may give them.
func usageOf(p *plan.Plan, in input) corev1.ResourceList {
	usage, scopes := corev1.ResourceList{}, scopesOf(in.quota)
	add := func(more corev1.ResourceList) {
		for name, amount := range more {
			sum := usage[name]
			sum.Add(amount)
			usage[name] = sum
		}
	}
	for _, pod := range in.pods {
		if isWithin(scopes, podScopes(pod)) {
			add(podUsage(p, pod, in.now))
		}
	}
	for _, claim := range in.claims {
		if isWithin(scopes, claimScopes(claim)) {
			add(claimUsage(claim))
		}
	}
	for _, service := range in.services {
		if len(scopes) == 0 {
			add(serviceUsage(service))
		}
	}
	for name, n := range in.numbers {
		if len(scopes) == 0 {
			usage[name], usage["count/"+name] = number(n), number(n)
		}
	}
	return usage
}

func podUsage(p *plan.Plan, pod *corev1.Pod, now time.Time) corev1.ResourceList {
	usage := corev1.ResourceList{"count/pods": number(1)}
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return usage
	}
	// A pod on a failed node outlasts its grace period, and must not keep its replacement out.
	if deadline := pod.DeletionTimestamp; deadline != nil {
		if !now.Before(deadline.Time) {
			return usage
		}
		p.Wake(deadline.Time)
	}
	usage[corev1.ResourcePods] = number(1)
	for name, amount := range podresources.PodRequests(pod, podresources.PodResourcesOptions{}) {
		usage[name], usage[corev1.DefaultResourceRequestsPrefix+name] = amount, amount
	}
	for name, amount := range podresources.PodLimits(pod, podresources.PodResourcesOptions{}) {
		usage["limits."+name] = amount
	}
	return usage
}

func claimUsage(claim *corev1.PersistentVolumeClaim) corev1.ResourceList {
	size, ofClass := *claim.Spec.Resources.Requests.Storage(), corev1.ResourceName(volume.GetPersistentVolumeClaimClass(claim)+".storageclass.storage.k8s.io/")
	return corev1.ResourceList{
		"count/persistentvolumeclaims":        number(1),
		corev1.ResourcePersistentVolumeClaims: number(1), ofClass + corev1.ResourcePersistentVolumeClaims: number(1),
		corev1.ResourceRequestsStorage: size, ofClass + corev1.ResourceRequestsStorage: size,
	}
}

func serviceUsage(service *corev1.Service) corev1.ResourceList {
	usage := corev1.ResourceList{corev1.ResourceServices: number(1), "count/services": number(1)}
	if service.Spec.Type == corev1.ServiceTypeLoadBalancer {
		usage[corev1.ResourceServicesLoadBalancers] = number(1)
	}
	withNodePort := slices.DeleteFunc(slices.Clone(service.Spec.Ports), func(port corev1.ServicePort) bool { return port.NodePort == 0 })
	usage[corev1.ResourceServicesNodePorts] = number(len(withNodePort))
	return usage
}

// scopeValues has the scopes that can apply to an object's kind. Each has the object's values: none if it is outside that scope.
type scopeValues map[corev1.ResourceQuotaScope][]string

func scopesOf(quota *corev1.ResourceQuota) (scopes []corev1.ScopedResourceSelectorRequirement) {
	for _, scope := range quota.Spec.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	if selector := quota.Spec.ScopeSelector; selector != nil {
		scopes = append(scopes, selector.MatchExpressions...)
	}
	return scopes
}

func isWithin(scopes []corev1.ScopedResourceSelectorRequirement, own scopeValues) bool {
	return !slices.ContainsFunc(scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool {
		values, applies := own[scope.ScopeName]
		isNamed := slices.ContainsFunc(values, func(value string) bool { return slices.Contains(scope.Values, value) })
		holds := map[corev1.ScopeSelectorOperator]bool{
			corev1.ScopeSelectorOpExists: len(values) > 0, corev1.ScopeSelectorOpDoesNotExist: len(values) == 0,
			corev1.ScopeSelectorOpIn: isNamed, corev1.ScopeSelectorOpNotIn: !isNamed,
		}[scope.Operator]
		return !applies || !holds
	})
}

func valueIf(holds bool, value string) []string {
	if holds {
		return []string{value}
	}
	return nil
}

func podScopes(pod *corev1.Pod) scopeValues {
	terminating, bestEffort := pod.Spec.ActiveDeadlineSeconds != nil, pod.Status.QOSClass == corev1.PodQOSBestEffort
	return scopeValues{
		corev1.ResourceQuotaScopeTerminating: valueIf(terminating, ""), corev1.ResourceQuotaScopeNotTerminating: valueIf(!terminating, ""),
		corev1.ResourceQuotaScopeBestEffort: valueIf(bestEffort, ""), corev1.ResourceQuotaScopeNotBestEffort: valueIf(!bestEffort, ""),
		corev1.ResourceQuotaScopePriorityClass:             valueIf(pod.Spec.PriorityClassName != "", pod.Spec.PriorityClassName),
		corev1.ResourceQuotaScopeCrossNamespacePodAffinity: valueIf(hasAffinityAcrossNamespaces(pod), ""),
	}
}

func claimScopes(claim *corev1.PersistentVolumeClaim) scopeValues {
	class := ptr.Deref(claim.Spec.VolumeAttributesClassName, "")
	return scopeValues{corev1.ResourceQuotaScopeVolumeAttributesClass: valueIf(class != "", class)}
}

func hasAffinityAcrossNamespaces(pod *corev1.Pod) bool {
	affinity := ptr.Deref(pod.Spec.Affinity, corev1.Affinity{})
	near, apart := ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}), ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{})
	terms := slices.Concat(near.RequiredDuringSchedulingIgnoredDuringExecution, apart.RequiredDuringSchedulingIgnoredDuringExecution)
	for _, weighted := range slices.Concat(near.PreferredDuringSchedulingIgnoredDuringExecution, apart.PreferredDuringSchedulingIgnoredDuringExecution) {
		terms = append(terms, weighted.PodAffinityTerm)
	}
	return slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool {
		return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
	})
}
