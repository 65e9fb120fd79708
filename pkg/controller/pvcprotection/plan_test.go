package pvcprotection

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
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
		p := decide(claim, []*slim.PodVolumes{slim.VolumesOf(pod)})
		if kept := len(p.Writes) == 0; kept != c.want {
			t.Errorf("%s: the claim is kept: %t, want %t", name, kept, c.want)
		}
		// If only the server knows of the pod, it must stop the write all the same.
		if stopped := decide(claim, nil).Writes[0].IfNone.Matches(pod); stopped != c.want {
			t.Errorf("%s: the check stops the release: %t, want %t", name, stopped, c.want)
		}
	}
}
