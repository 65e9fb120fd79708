package integration

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const onlyEphemeralVolumes = "--controllers=ephemeral-volume"

func podWithEphemeralVolumes(name string, volumes ...string) *corev1.Pod {
	pod := harness.Pod(name, name)
	for _, volume := range volumes {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{
			Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{
				ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"volume": volume}, Annotations: map[string]string{"note": "temporary"}},
				Spec:       harness.Claim("").Spec,
			}},
		}})
	}
	return pod
}

func awaitEphemeralClaim(t *testing.T, s *harness.Private, pod *corev1.Pod, volume string) *corev1.PersistentVolumeClaim {
	t.Helper()
	claim := new(harness.Claim(pod.Name + "-" + volume))
	s.Await(claim, "to be the pod's", func() bool { return metav1.IsControlledBy(claim, pod) })
	harness.Equal(t, "owners", claim.OwnerReferences, []metav1.OwnerReference{object.ControllerRef(pod)})
	harness.Equal(t, "labels", claim.Labels, map[string]string{"volume": volume})
	harness.Equal(t, "annotation", claim.Annotations["note"], "temporary")
	harness.Equal(t, "size", claim.Spec.Resources.Requests.Storage().String(), "1Gi")
	return claim
}

// removeClaim also does the work of the controller that protects claims.
func removeClaim(s *harness.Private, claim *corev1.PersistentVolumeClaim) {
	s.Edit(claim, func() { claim.Finalizers = nil })
	s.Delete(claim)
}

func TestEphemeralVolumesGetClaimsAndChangeHands(t *testing.T) {
	s := harness.NewPrivate(t)
	run := asReader(t, s)
	taken, pod := new(harness.Claim("web-cache")), podWithEphemeralVolumes("web", "first", "cache", "last")
	s.Create(taken, pod)
	s.Eventually("plan to show the claims", func() bool {
		text, code := run("plan", onlyEphemeralVolumes)
		return code == 1 && strings.Count(text, "create PersistentVolumeClaim web-") == 2
	})

	manager := s.StartManager(onlyEphemeralVolumes)
	first := awaitEphemeralClaim(t, s, pod, "first")
	event := s.AwaitEvent(pod, "FailedBinding",
		fmt.Sprintf("ephemeral volume cache: PVC %[1]s/web-cache was not created for pod %[1]s/web (pod is not owner)", s.Namespace))
	harness.Equal(t, "the event's source", event.Source.Component, "ephemeral_volume")
	if harness.Differs(t, "stock skips the volumes after one whose claim's name is taken", true, false) {
		awaitEphemeralClaim(t, s, pod, "last")
	}
	removeClaim(s, taken)
	awaitEphemeralClaim(t, s, pod, "cache")
	awaitEphemeralClaim(t, s, pod, "last")
	removeClaim(s, first)
	awaitEphemeralClaim(t, s, pod, "first")

	for i, start := range []func(...string) *controlplane.Manager{s.StartStock, s.StartOurs} {
		s.Must(manager.Stop())
		earlier := len(s.Writes())
		// With one worker, a pod that comes after the first list has its pass after all that were in it.
		manager = start(onlyEphemeralVolumes, "--concurrent-ephemeralvolume-syncs=1")
		var want, written []string
		for _, volume := range []string{"early", "late"} {
			canary := podWithEphemeralVolumes(fmt.Sprint("canary", i, volume), volume)
			s.Create(canary)
			want = append(want, "create "+awaitEphemeralClaim(t, s, canary, volume).Name)
		}
		s.Eventually("the audit log to catch up", func() bool { return len(s.Writes()) >= earlier+len(want) })
		for _, write := range s.Writes()[earlier:] {
			// Stock may repeat a create of its own before its cache shows the claim.
			if write.Code != http.StatusConflict || !strings.HasPrefix(write.Name, fmt.Sprint("canary", i)) {
				written = append(written, write.Verb+" "+write.Name)
			}
		}
		harness.Equal(t, "writes after the switch", written, want)
	}
	if text, code := run("plan", onlyEphemeralVolumes); code != 0 {
		t.Errorf("at rest, plan gives %d:\n%s", code, text)
	}

	stocks := new(harness.Claim("made-by-stock"))
	stocks.OwnerReferences = []metav1.OwnerReference{object.ControllerRef(pod)}
	_, err := s.Client.CoreV1().PersistentVolumeClaims(s.Namespace).Create(s.Context(), stocks, metav1.CreateOptions{FieldManager: object.StockManager})
	s.Must(err)
	s.AwaitLog(manager, "kube-controller-manager created PersistentVolumeClaim "+s.Namespace+"/made-by-stock")
}
