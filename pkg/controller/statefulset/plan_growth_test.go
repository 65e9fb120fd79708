package statefulset

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func storage(size string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}
}

// sizedClaimsOf makes a claim from each word, which is "requested/actual", and may end in "/" and a condition. "_" is a missing claim.
func sizedClaimsOf(words string) (claims []*corev1.PersistentVolumeClaim) {
	for ordinal, word := range strings.Fields(words) {
		if word == "_" {
			continue
		}
		parts, claim := strings.Split(word, "/"), &corev1.PersistentVolumeClaim{ObjectMeta: plantest.Meta(fmt.Sprint("data-web-", ordinal))}
		if claim.Spec.Resources.Requests = storage(parts[0]); parts[1] != "unbound" {
			claim.Status.Phase, claim.Status.Capacity = corev1.ClaimBound, storage(parts[1])
		}
		for _, condition := range parts[2:] {
			claim.Status.Conditions = []corev1.PersistentVolumeClaimCondition{{Type: corev1.PersistentVolumeClaimConditionType(condition), Status: corev1.ConditionTrue}}
		}
		claims = append(claims, claim)
	}
	return claims
}

func TestClaimGrowth(t *testing.T) {
	for name, test := range map[string]struct{ sizes, pods, claims, want, warning string }{
		"the lowest first":                     {"data=2Gi", "v2 v2", "1Gi/1Gi 1Gi/1Gi", "data-web-0=2Gi", ""},
		"the next waits for it":                {"data=2Gi", "v2 v2", "2Gi/1Gi 1Gi/1Gi", "", ""},
		"until it has its capacity":            {"data=2Gi", "v2 v2", "2Gi/2Gi 1Gi/1Gi", "data-web-1=2Gi", ""},
		"or waits for its pod":                 {"data=2Gi", "v2 v2", "2Gi/1Gi/FileSystemResizePending 1Gi/1Gi", "data-web-1=2Gi", ""},
		"a failed resize stops the rest":       {"data=2Gi", "v2 v2", "2Gi/1Gi/NodeResizeError 1Gi/1Gi", "", "has failed"},
		"so does an unbound claim":             {"data=2Gi", "v2 v2", "1Gi/unbound 1Gi/1Gi", "", "until it is bound"},
		"one that has the size is passed over": {"data=2Gi", "v2 v2", "1Gi/9Gi 1Gi/1Gi", "data-web-1=2Gi", ""},
		"none is lowered":                      {"data=2Gi", "v2 v2", "3Gi/3Gi 3Gi/3Gi", "", ""},
		"one of an unwanted ordinal stays":     {"data=2Gi", "v2 v2", "2Gi/2Gi 2Gi/2Gi 1Gi/1Gi", "", ""},
		"a new one has the size":               {"data=2Gi", "v2 _", "2Gi/2Gi _", "data-web-1=2Gi", ""},
		"or the template's, if that's more":    {"data=5Mi", "v2 _", "1Gi/1Gi _", "data-web-1=1Gi", ""},
		"as people type it":                    {" DATA = 1.5 gi\r\n", "v2 v2", "1Gi/1Gi 1Gi/1Gi", "data-web-0=1536Mi", ""},
		"a name that no template has":          {"data=2Gi,wal=1Gi", "v2 v2", "1Gi/1Gi 1Gi/1Gi", "", `called "wal"`},
		"a name twice":                         {"data=2Gi,data=3Gi", "v2 v2", "1Gi/1Gi 1Gi/1Gi", "", "twice"},
		"no name":                              {"2Gi", "v2 v2", "1Gi/1Gi 1Gi/1Gi", "", "name=size"},
		"thousandths":                          {"data=5000m", "v2 v2", "1Gi/1Gi 1Gi/1Gi", "", "write M or Mi"},
		"no unit":                              {"data=20", "v2 v2", "1Gi/1Gi 1Gi/1Gi", "", "must end in"},
		"an unknown unit":                      {"data=20GB", "v2 v2", "1Gi/1Gi 1Gi/1Gi", "", "with no B"},
		"a space within the number":            {"data=2 0Gi", "v2 v2", "1Gi/1Gi 1Gi/1Gi", "", "the size of data"},
		"too much":                             {"data=99999999Pi", "v2 v2", "1Gi/1Gi 1Gi/1Gi", "", "that a volume can have"},
		"too long":                             {strings.Repeat("data=2Gi,", 1000), "v2 v2", "1Gi/1Gi 1Gi/1Gi", "", "longer than"},
	} {
		t.Run(name, func(t *testing.T) {
			set := newSet(2, retention("Retain/Retain"))
			set.Annotations, set.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests = map[string]string{optin.ClaimSizes: test.sizes}, storage("1Gi")
			p, _ := decide(observe(set, test.pods, sizedClaimsOf(test.claims)...), plantest.Now())
			var got, warning string
			for _, write := range p.Writes {
				got += fmt.Sprint(write.Body.GetName(), "=", write.Body.(*corev1.PersistentVolumeClaim).Spec.Resources.Requests.Storage())
			}
			for _, notice := range p.Notices {
				warning += notice.Message
			}
			if got != test.want || !strings.Contains(warning, test.warning) || (warning == "") != (test.warning == "") {
				t.Errorf("got %q and the warning %q, want %q and %q", got, warning, test.want, test.warning)
			}
		})
	}
}
