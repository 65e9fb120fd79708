package snapshot

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestWhatAPodCannotStartWithout(t *testing.T) {
	var spec corev1.PodSpec
	if err := yaml.UnmarshalStrict([]byte(`
imagePullSecrets: [{name: pull}]
volumes:
  - configMap: {name: volume}
  - configMap: {name: spare, optional: true}
  - secret: {secretName: volume, optional: false}
  - secret: {secretName: spare, optional: true}
  - persistentVolumeClaim: {claimName: data}
  - csi: {nodePublishSecretRef: {name: csi}}
  - csi: {}
  - ephemeral: {}
  - projected:
      sources: [configMap: {name: projected}, secret: {name: projected}, configMap: {name: spare, optional: true}, secret: {name: spare, optional: true}]
initContainers:
  - envFrom: [configMapRef: {name: init}, secretRef: {name: init}, configMapRef: {name: spare, optional: true}, secretRef: {name: spare, optional: true}]
containers:
  - env:
      - value: plain
      - valueFrom: {configMapKeyRef: {name: key, key: a}}
      - valueFrom: {configMapKeyRef: {name: key, key: b}}
      - valueFrom: {secretKeyRef: {name: key}}
      - valueFrom: {configMapKeyRef: {name: spare, optional: true}}
      - valueFrom: {secretKeyRef: {name: spare, optional: true}}
`), &spec); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, ref := range requiredBy("shop", &spec) {
		got = append(got, ref.Namespace+"/"+ref.resource()+"/"+ref.Name)
	}
	want := []string{
		"shop/configmaps/init", "shop/configmaps/key", "shop/configmaps/projected", "shop/configmaps/volume", "shop/persistentvolumeclaims/data",
		"shop/secrets/csi", "shop/secrets/init", "shop/secrets/key", "shop/secrets/projected", "shop/secrets/volume",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAClaimTemplateReplacesTheVolumeOfItsName(t *testing.T) {
	set := &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{ObjectMeta: pt.Meta("data")}}}}
	spec := corev1.PodSpec{Volumes: []corev1.Volume{{Name: "data"}, {Name: "settings"}}}
	if left := withoutTemplatedClaims(set, spec).Volumes; len(left) != 1 || left[0].Name != "settings" || spec.Volumes[0].Name != "data" {
		t.Errorf("%v are left of %v", left, spec.Volumes)
	}
}
