package inspect_test

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func volumesOfEachKind() []corev1.Volume {
	return []corev1.Volume{
		{Name: "settings", VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}}}},
		{Name: "password", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "password"}}},
		{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}},
	}
}

// heldWithNeedyBase has a base that refers to a ConfigMap, a Secret and a claim, none of which is there.
func heldWithNeedyBase() *cluster {
	c := steppedDeployment("web", map[string]string{optin.Steps: "1:manual"})
	c.objects[1].(*appsv1.ReplicaSet).Spec.Template.Spec.Volumes = volumesOfEachKind()
	return c
}

func TestWhatTheBaseHasLostIsNamed(t *testing.T) {
	furnished := func(claim *corev1.PersistentVolumeClaim) *cluster {
		c := heldWithNeedyBase().add(claim)
		c.configuration = []snapshot.Reference{{Kind: snapshot.ConfigMap, Namespace: "test", Name: "settings"}, {Kind: snapshot.Secret, Namespace: "test", Name: "password"}}
		return c
	}
	leaving := &corev1.PersistentVolumeClaim{ObjectMeta: pt.Meta("data")}
	leaving.DeletionTimestamp = new(pt.Ago(0))
	for name, tc := range map[string]struct {
		*cluster
		want []string
	}{
		"all are gone":          {heldWithNeedyBase(), []string{"ConfigMap/settings", "PersistentVolumeClaim/data", "Secret/password"}},
		"all are there":         {furnished(&corev1.PersistentVolumeClaim{ObjectMeta: pt.Meta("data")}), nil},
		"the claim is leaving":  {furnished(leaving), []string{"PersistentVolumeClaim/data"}},
		"some may not be seen":  {heldWithNeedyBase().forbid(snapshot.Secret, object.PersistentVolumeClaim), []string{"ConfigMap/settings"}},
		"stock would not abort": {heldWithNeedyBase().underStock(), nil},
	} {
		e := tc.explain(t, queryFor(tc.objects[0]))
		var got []string
		for _, cause := range e.Causes {
			if cause.Reason == "NoWayBack" {
				got = append(got, cause.Object)
			}
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestALossOfTheBaseEndsNoHold(t *testing.T) {
	c := heldWithNeedyBase().forbid(snapshot.Secret)
	e := c.explain(t, queryFor(c.objects[0]))
	if !e.AtHold() || e.Headline() != e.Causes[0].String() || e.Causes[0].Reason != "NoWayBack" || !hasReason(e, explain.ReasonForbidden) {
		t.Errorf("got\n%s", e.Text(pt.Now(), false))
	}
}

func TestOnlyARolloutOfOursCostsALookUp(t *testing.T) {
	settled := healthyDeployment("web", 2)
	settled.objects[0].SetAnnotations(map[string]string{optin.Steps: "1:manual"})
	for name, c := range map[string]*cluster{"settled": settled, "not opted in": steppedDeployment("web", nil)} {
		c.requests = 0
		c.explain(t, queryFor(c.objects[0]))
		without := c.requests
		c.objects[1].(*appsv1.ReplicaSet).Spec.Template.Spec.Volumes, c.requests = volumesOfEachKind(), 0
		if name == "settled" {
			c.objects[0].(*appsv1.Deployment).Spec.Template.Spec.Volumes = volumesOfEachKind()
		}
		if c.explain(t, queryFor(c.objects[0])); c.requests != without {
			t.Errorf("%s: %d requests, and %d without the volumes", name, c.requests, without)
		}
	}
}
