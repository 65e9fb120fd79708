package revision_test

import (
	"bytes"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
)

const (
	legacyData = `{"spec":{"template":{"$patch":"replace","metadata":{"creationTimestamp":null,"labels":{"app":"web"}},"spec":{` +
		`"containers":[{"image":"a\u0026b","name":"main","resources":{}}],"securityContext":{"runAsUser":1000660000},` +
		`"volumes":[{"name":"plain"},{"ephemeral":{"volumeClaimTemplate":{"metadata":{"creationTimestamp":null},"spec":{"resources":{}}}},"name":"scratch"}]}}}}`
	hugeQuantity = `{"spec":{"template":{"spec":{"containers":[{"resources":{"limits":{"cpu":"1e-999999999"}}}]}}}}`
)

func TestBothEncodings(t *testing.T) {
	template := plantest.Template("a&b")
	template.Spec.SecurityContext = &corev1.PodSecurityContext{RunAsUser: new(int64(1000660000))}
	template.Spec.Volumes = []corev1.Volume{{Name: "plain"}, {Name: "scratch", VolumeSource: corev1.VolumeSource{
		Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{}},
	}}}
	modernData := strings.NewReplacer(`"creationTimestamp":null,`, "", `"creationTimestamp":null`, "").Replace(legacyData)
	for minor, want := range map[int]string{33: legacyData, 34: modernData} {
		if got := string(revision.Encode(&template, minor)); got != want {
			t.Errorf("encoded for 1.%d:\n got %s\nwant %s", minor, got, want)
		}
		if got, err := revision.Decode([]byte(want)); err != nil || !equality.Semantic.DeepEqual(got, &template) {
			t.Errorf("decoded from 1.%d: %v, %v", minor, got, err)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for data, want := range map[string]string{
		``:                        "not a JSON object",
		`[1]`:                     "not a JSON object",
		`null`:                    "no pod template",
		`{"spec":{"template":7}}`: "no pod template",
		`{"spec":{"template":{"spec":{"containers":7}}}}`: "not a pod template",
		hugeQuantity: "out of range",
		strings.Replace(hugeQuantity, `"1e-999999999"`, "1e999999999", 1): "out of range",
		strings.TrimSuffix(hugeQuantity, "}") + `,"spec":{}}`:             "no pod template",
	} {
		if _, err := revision.Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%s) = %v, want an error with %q", data, err, want)
		}
	}
}

// FuzzDecode checks that whatever is accepted has an encoding that is stable, and the same template in both forms.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{legacyData, hugeQuantity, `{"spec":{"template":{"spec":{"containers":[null],"volumes":[null]}}}}`, `"text"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		template, err := revision.Decode(data)
		if err != nil {
			return
		}
		want := revision.Encode(template, 34)
		again, err := revision.Decode(revision.Encode(template, 33))
		if err != nil {
			t.Fatalf("cannot decode %s: %v", want, err)
		}
		if got := revision.Encode(again, 34); !bytes.Equal(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	})
}
