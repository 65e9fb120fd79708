package claimprotection

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestUses(t *testing.T) {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{
		Name: "web-data", OwnerReferences: []metav1.OwnerReference{{UID: "web", Controller: new(true)}},
	}}
	named := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}
	another := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "another"}}
	ephemeral := corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{}}
	asItIs := func(*corev1.Pod) {}
	deleted := func(grace int64) func(*corev1.Pod) {
		return func(pod *corev1.Pod) { pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = &metav1.Time{}, &grace }
	}
	for name, c := range map[string]struct {
		source corev1.VolumeSource
		change func(*corev1.Pod)
		want   bool
	}{
		"names it":                {named, asItIs, true},
		"names another":           {another, asItIs, false},
		"has no node":             {named, func(pod *corev1.Pod) { pod.Spec.NodeName = "" }, false},
		"has finished":            {named, func(pod *corev1.Pod) { pod.Status.Phase = corev1.PodSucceeded }, true},
		"has stopped":             {named, deleted(0), true},
		"ephemeral":               {ephemeral, asItIs, true},
		"ephemeral, stopping":     {ephemeral, deleted(30), true},
		"ephemeral, stopped":      {ephemeral, deleted(0), false},
		"ephemeral of a namesake": {ephemeral, func(pod *corev1.Pod) { pod.UID = "later" }, false},
	} {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "web", UID: "web"},
			Spec:       corev1.PodSpec{NodeName: "node", Volumes: []corev1.Volume{{Name: "data", VolumeSource: c.source}}},
		}
		c.change(pod)
		if got := uses(pod, claim); got != c.want {
			t.Errorf("%s: uses is %t, want %t", name, got, c.want)
		}
	}
}
