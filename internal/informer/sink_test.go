package informer_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

func TestOneSinkFillsSeveralStoresEachWithItsOwnChanges(t *testing.T) {
	var caches informer.Caches
	pods, volumes := caches.Pods(), caches.PodVolumes()
	var heard []string
	pods.OnChange(func(informer.Change[*slim.Pod]) { heard = append(heard, "pods") })
	volumes.OnChange(func(informer.Change[*slim.PodVolumes]) { heard = append(heard, "volumes") })
	plain := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "plain", ResourceVersion: "1"}}
	mounting := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "mounting", ResourceVersion: "2"}}
	mounting.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{}}}}
	if sinks, selections := len(caches.Sinks()), len(caches.PodSelections()); sinks != 1 || selections != 2 {
		t.Fatalf("%d sinks and %d selections, want 1 and 2", sinks, selections)
	}
	sink := caches.Sinks()[0]

	sink.Replace([]object.Object{sink.Shrink(plain), sink.Shrink(mounting)}, "2")
	if len(pods.All()) != 2 || len(volumes.All()) != 1 {
		t.Errorf("%d pods, of which %d have volumes; want 2 and 1", len(pods.All()), len(volumes.All()))
	}
	mounting.Status.Phase = corev1.PodRunning
	sink.Put(mounting)
	mounting.Spec.NodeName = "node"
	sink.Put(mounting)
	sink.Remove(plain)

	if want := []string{"pods", "pods", "volumes", "pods"}; !slices.Equal(heard, want) {
		t.Errorf("heard %q, want %q", heard, want)
	}
}

func TestControllerNeedsOnlyWhatItAsksFor(t *testing.T) {
	var caches informer.Caches
	one, other := caches.ForController(), caches.ForController()
	one.Pods()
	one.Optional().Nodes()
	other.CronJobs()

	one.Pods().Replace(nil, "1")

	if one.Stale("") || !other.Stale("") {
		t.Errorf("stale: %t and %t; want only the controller whose CronJobs are not listed", one.Stale(""), other.Stale(""))
	}
	if len(caches.PodSelections()) != 1 {
		t.Errorf("pods are decoded for %d records, but only one is in use", len(caches.PodSelections()))
	}
}
