package statefulset

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

func podName(set *appsv1.StatefulSet, ordinal int64) string {
	return set.Name + "-" + strconv.FormatInt(ordinal, 10)
}

// ordinalOf accepts only the name that podName gives, so that web-01 is not taken for a second web-1.
func ordinalOf(set *appsv1.StatefulSet, name string) (int64, bool) {
	ordinal, err := strconv.ParseInt(strings.TrimPrefix(name, set.Name+"-"), 10, 64)
	return ordinal, err == nil && ordinal >= 0 && name == podName(set, ordinal)
}

func (s *snapshot) identityLabels(ordinal int64) map[string]string {
	return map[string]string{appsv1.StatefulSetPodNameLabel: podName(s.set, ordinal), appsv1.PodIndexLabel: strconv.FormatInt(ordinal, 10)}
}

func (s *snapshot) newPod(ordinal int64, template *corev1.PodTemplateSpec, revisionName string) *corev1.Pod {
	pod := rules.NewPod(s.set, template)
	pod.Name = podName(s.set, ordinal)
	maps.Copy(pod.Labels, s.identityLabels(ordinal))
	pod.Labels[appsv1.StatefulSetRevisionLabel] = revisionName
	pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, s.set.Spec.ServiceName

	pod.Spec.Volumes = nil
	for claimTemplate := range s.claimTemplates() {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claimTemplate.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claimName(claimTemplate, pod.Name)},
		}})
	}
	// A claim template replaces the pod template's volume of the same name.
	claimVolumes := pod.Spec.Volumes
	for _, volume := range template.Spec.Volumes {
		if !slices.ContainsFunc(claimVolumes, func(other corev1.Volume) bool { return other.Name == volume.Name }) {
			pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
		}
	}
	return pod
}

// repairIdentity restores the labels by which a Service picks out one pod.
func (s *snapshot) repairIdentity(m member) decision {
	if m.Labels.Get(appsv1.StatefulSetPodNameLabel) == m.Name {
		return decision{}
	}
	patch := plan.PatchObject(m.Pod, plan.Changes{Labels: s.identityLabels(m.ordinal)})
	return decision{repairs: []plan.Write{withPodEvents(patch, s.set, "Update")}}
}
