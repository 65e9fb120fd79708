package snapshot

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// No controller reads these kinds, so they are not in the table of kinds.
const (
	ConfigMap object.Kind = "ConfigMap"
	Secret    object.Kind = "Secret"
)

// Reference names a ConfigMap, a Secret or a claim.
type Reference struct {
	Kind            object.Kind
	Namespace, Name string
}

func (r Reference) resource() string { return strings.ToLower(string(r.Kind)) + "s" }

// requiredBy returns, in order and once each, the objects without which a pod cannot start.
// An image pull secret is not among them, since the kubelet goes on without it.
func requiredBy(namespace string, spec *corev1.PodSpec) []Reference {
	var all []Reference
	for _, volume := range spec.Volumes {
		all = append(all, requiredByVolume(volume)...)
	}
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		all = append(all, requiredByEnvironment(container)...)
	}
	for i := range all {
		all[i].Namespace = namespace
	}
	slices.SortFunc(all, func(a, b Reference) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	return slices.Compact(all)
}

func requiredByVolume(volume corev1.Volume) (refs []Reference) {
	switch {
	case volume.ConfigMap != nil:
		refs = appendRequired(refs, ConfigMap, volume.ConfigMap.Name, volume.ConfigMap.Optional)
	case volume.Secret != nil:
		refs = appendRequired(refs, Secret, volume.Secret.SecretName, volume.Secret.Optional)
	case volume.PersistentVolumeClaim != nil:
		refs = appendRequired(refs, object.PersistentVolumeClaim, volume.PersistentVolumeClaim.ClaimName, nil)
	case volume.CSI != nil && volume.CSI.NodePublishSecretRef != nil:
		refs = appendRequired(refs, Secret, volume.CSI.NodePublishSecretRef.Name, nil)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if from := source.ConfigMap; from != nil {
				refs = appendRequired(refs, ConfigMap, from.Name, from.Optional)
			}
			if from := source.Secret; from != nil {
				refs = appendRequired(refs, Secret, from.Name, from.Optional)
			}
		}
	}
	return refs
}

func requiredByEnvironment(container corev1.Container) (refs []Reference) {
	for _, source := range container.EnvFrom {
		if from := source.ConfigMapRef; from != nil {
			refs = appendRequired(refs, ConfigMap, from.Name, from.Optional)
		}
		if from := source.SecretRef; from != nil {
			refs = appendRequired(refs, Secret, from.Name, from.Optional)
		}
	}
	for _, variable := range container.Env {
		source := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
		if from := source.ConfigMapKeyRef; from != nil {
			refs = appendRequired(refs, ConfigMap, from.Name, from.Optional)
		}
		if from := source.SecretKeyRef; from != nil {
			refs = appendRequired(refs, Secret, from.Name, from.Optional)
		}
	}
	return refs
}

func appendRequired(refs []Reference, kind object.Kind, name string, optional *bool) []Reference {
	if ptr.Deref(optional, false) {
		return refs
	}
	return append(refs, Reference{Kind: kind, Name: name})
}
