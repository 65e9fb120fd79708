package statefulset

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestClaims(t *testing.T) {
	for name, test := range map[string]struct {
		replicas int32
		// pod is a word for observe, or empty for no pod. claim is words for claimWith, or empty for a claim without owners.
		policy, pod, claim, want string
	}{
		"a claim comes before its pod":                      {replicas: 1, policy: "Retain/Retain", claim: "none", want: "create data-web-0"},
		"and then the pod":                                  {replicas: 1, policy: "Retain/Retain", want: "+0:v2"},
		"a pending pod gets it again":                       {replicas: 1, policy: "Retain/Retain", pod: "v2,pending", claim: "none", want: "create data-web-0"},
		"a running one does not":                            {replicas: 1, policy: "Retain/Retain", pod: "v2", claim: "none", want: ""},
		"one being deleted blocks the pod":                  {replicas: 1, policy: "Retain/Retain", claim: "deleting", want: ""},
		"so does one that awaits collection":                {replicas: 1, policy: "Delete/Retain", claim: "oldPod", want: ""},
		"the set takes it":                                  {replicas: 1, policy: "Retain/Delete", pod: "v2", claim: "bystander", want: "update data-web-0 [bystander web]"},
		"and keeps it from a surplus pod":                   {replicas: 0, policy: "Retain/Delete", pod: "v2", claim: "set", want: "-0:ScaleDown"},
		"and lets it go":                                    {replicas: 1, policy: "Retain/Retain", pod: "v2", claim: "set bystander", want: "update data-web-0 [bystander]"},
		"a weak reference is upgraded":                      {replicas: 1, policy: "Retain/Delete", pod: "v2", claim: "weakSet", want: "update data-web-0 [web]"},
		"a surplus pod takes it first":                      {replicas: 0, policy: "Delete/Delete", pod: "v2", claim: "set", want: "update data-web-0 [web-0]"},
		"and then goes":                                     {replicas: 0, policy: "Delete/Delete", pod: "v2", claim: "pod", want: "-0:ScaleDown"},
		"a pod wanted again gives it back before an update": {replicas: 1, policy: "Delete/Retain", pod: "v1", claim: "pod", want: "update data-web-0 []"},
		"or before it is replaced":                          {replicas: 1, policy: "Delete/Retain", pod: "v2,failed", claim: "pod", want: "update data-web-0 []"},
		"a predecessor's is left alone":                     {replicas: 1, policy: "Retain/Delete", pod: "v2", claim: "oldPod", want: ""},
		"another controller's too":                          {replicas: 0, policy: "Delete/Delete", pod: "v2", claim: "rival", want: "-0:ScaleDown"},
		"after we leave it":                                 {replicas: 1, policy: "Retain/Delete", pod: "v2", claim: "rival weakSet", want: "update data-web-0 [rival]"},

		"a new claim has its owner from the start": {replicas: 1, policy: "Retain/Delete", claim: "none", want: "create data-web-0 [web]"},
		"the set takes that of a missing pod":      {replicas: 1, policy: "Retain/Delete", claim: "bystander", want: "update data-web-0 [bystander web] +0:v2"},
		"and lets it go again":                     {replicas: 1, policy: "Retain/Retain", claim: "set", want: "update data-web-0 [] +0:v2"},
		"but not one that awaits collection":       {replicas: 1, policy: "Delete/Delete", claim: "oldPod", want: ""},
		"nor one that a stranger's pod may use":    {replicas: 1, policy: "Retain/Delete", pod: "v2,foreign", want: ""},
		"nor that of an ordinal it does not want":  {replicas: 0, policy: "Delete/Delete", want: ""},
		"which stays the set's if it was":          {replicas: 0, policy: "Retain/Delete", claim: "set", want: ""},
		"until the policy is Retain":               {replicas: 0, policy: "Retain/Retain", claim: "set bystander", want: "update data-web-0 [bystander]"},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := decide(observe(newSet(test.replicas, retention(test.policy)), test.pod, claimWith(test.claim)...), plantest.Now())
			got := brief(p)
			if strings.HasPrefix(got, "update") || (strings.HasPrefix(got, "create") && len(p.Writes[0].Body.GetOwnerReferences()) > 0) {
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
