package statefulset

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestClaims(t *testing.T) {
	for name, test := range map[string]struct {
		replicas                 int32
		policy, pod, claim, want string
	}{
		"a claim comes before its pod":                      {1, "Retain/Retain", "", "none", "create data-web-0"},
		"and then the pod":                                  {1, "Retain/Retain", "", "", "+0:v2"},
		"a pending pod gets it again":                       {1, "Retain/Retain", "v2,pending", "none", "create data-web-0"},
		"a running one does not":                            {1, "Retain/Retain", "v2", "none", ""},
		"one being deleted blocks the pod":                  {1, "Retain/Retain", "", "deleting", ""},
		"so does one that awaits collection":                {1, "Delete/Retain", "", "oldPod", ""},
		"the set takes it":                                  {1, "Retain/Delete", "v2", "bystander", "update data-web-0 [bystander web]"},
		"and keeps it from a surplus pod":                   {0, "Retain/Delete", "v2", "set", "-0:ScaleDown"},
		"and lets it go":                                    {1, "Retain/Retain", "v2", "set bystander", "update data-web-0 [bystander]"},
		"a weak reference is upgraded":                      {1, "Retain/Delete", "v2", "weakSet", "update data-web-0 [web]"},
		"a surplus pod takes it first":                      {0, "Delete/Delete", "v2", "set", "update data-web-0 [web-0]"},
		"and then goes":                                     {0, "Delete/Delete", "v2", "pod", "-0:ScaleDown"},
		"a pod wanted again gives it back before an update": {1, "Delete/Retain", "v1", "pod", "update data-web-0 []"},
		"or before it is replaced":                          {1, "Delete/Retain", "v2,failed", "pod", "update data-web-0 []"},
		"a predecessor's is left alone":                     {1, "Retain/Delete", "v2", "oldPod", ""},
		"another controller's too":                          {0, "Delete/Delete", "v2", "rival", "-0:ScaleDown"},
		"after we leave it":                                 {1, "Retain/Delete", "v2", "rival weakSet", "update data-web-0 [rival]"},

		"a new claim has its owner from the start": {1, "Retain/Delete", "", "none", "create data-web-0 [web]"},
		"the set takes that of a missing pod":      {1, "Retain/Delete", "", "bystander", "update data-web-0 [bystander web] +0:v2"},
		"and lets it go again":                     {1, "Retain/Retain", "", "set", "update data-web-0 [] +0:v2"},
		"but not one that awaits collection":       {1, "Delete/Delete", "", "oldPod", ""},
		"nor one that a stranger's pod may use":    {1, "Retain/Delete", "v2,foreign", "", ""},
		"nor that of an ordinal it does not want":  {0, "Delete/Delete", "", "", ""},
		"which stays the set's if it was":          {0, "Retain/Delete", "", "set", ""},
		"until the policy is Retain":               {0, "Retain/Retain", "", "set bystander", "update data-web-0 [bystander]"},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := decide(observe(newSet(test.replicas, retention(test.policy)), test.pod, claimWith(test.claim)...), plantest.Now())
			got := brief(p)
			if strings.HasPrefix(got, "update") || strings.HasPrefix(got, "create") && len(p.Writes[0].Body.GetOwnerReferences()) > 0 {
				var owners []string
				for _, ref := range p.Writes[0].Body.GetOwnerReferences() {
					owners = append(owners, ref.Name)
				}
				got = strings.Replace(got, "data-web-0", "data-web-0 ["+strings.Join(owners, " ")+"]", 1)
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestClaimIsOwnedBeforeItsPodsTurn(t *testing.T) {
	claims := []*corev1.PersistentVolumeClaim{{ObjectMeta: plantest.Meta("data-web-2")}, {ObjectMeta: plantest.Meta("data-web-3")}}
	p, _ := decide(observe(newSet(3, retention("Retain/Delete")), "v2,unready", claims...), plantest.Now())
	if brief(p) != "update data-web-2" || !p.Writes[0].IfOwnerAlive {
		t.Errorf("got %q, want an update of data-web-2 alone, if the set is alive", brief(p))
	}
}
