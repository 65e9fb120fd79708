package statefulset

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

func (s *planner) podName(ordinal int64) string {
	return s.set.Name + "-" + strconv.FormatInt(ordinal, 10)
}

// ordinalOf accepts only the name that podName gives, so that web-01 is no second web-1.
func (s *planner) ordinalOf(name string) (int64, bool) {
	ordinal, err := strconv.ParseInt(strings.TrimPrefix(name, s.set.Name+"-"), 10, 64)
	return ordinal, err == nil && ordinal >= 0 && name == s.podName(ordinal)
}

func (s *planner) identityLabels(ordinal int64) map[string]string {
	return map[string]string{appsv1.StatefulSetPodNameLabel: s.podName(ordinal), appsv1.PodIndexLabel: strconv.FormatInt(ordinal, 10)}
}

func (s *planner) newPod(ordinal int64, template *corev1.PodTemplateSpec, revisionName string) *corev1.Pod {
	pod := rules.NewPod(s.set, template)
	pod.Name = s.podName(ordinal)
	maps.Copy(pod.Labels, s.identityLabels(ordinal))
	pod.Labels[appsv1.StatefulSetRevisionLabel] = revisionName
	pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, s.set.Spec.ServiceName

	pod.Spec.Volumes = nil
	for claimTemplate := range s.claimTemplates() {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claimTemplate.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claimName(claimTemplate, pod.Name)},
		}})
	}
	claimed := pod.Spec.Volumes
	for _, volume := range template.Spec.Volumes {
		if !slices.ContainsFunc(claimed, func(other corev1.Volume) bool { return other.Name == volume.Name }) {
			pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
		}
	}
	return pod
}

// repairIdentity restores the labels by which a Service picks out one pod.
func (s *planner) repairIdentity(m member) {
	if m.Labels.Get(appsv1.StatefulSetPodNameLabel) != m.Name && !s.full() {
		s.plan.Add(s.announced(plan.PatchObject(m.Pod, plan.Changes{Labels: s.identityLabels(m.ordinal)}), "Update", m.Name))
	}
}

// announced adds stock's events to a write to a pod. verb is Create, Update or Delete.
func (s *planner) announced(write plan.Write, verb, pod string) plan.Write {
	subject := s.subject(verb, pod)
	return write.Announce(plan.Normal("Successful"+verb, "%s successful", subject)).OrWarn("Failed"+verb, subject+" failed error: ")
}

func (s *planner) subject(verb, pod string) string {
	return fmt.Sprintf("%s Pod %s in StatefulSet %s", strings.ToLower(verb), pod, s.set.Name)
}
