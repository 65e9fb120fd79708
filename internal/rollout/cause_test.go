package rollout

import (
	"strings"
	"testing"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

func TestABlockedRolloutNamesTodaysCause(t *testing.T) {
	const (
		quota   = `pods "web-bx7k2" is forbidden: exceeded quota: pods, requested: pods=1, used: pods=9, limited: pods=9`
		webhook = `admission webhook "images.example.com" denied the request: web-bx7k2 is not signed`
		limits  = `pods "web-bx7k2" is forbidden: [maximum cpu usage per Container is 1, maximum memory usage per Container is 1Gi]`
		invalid = `Pod "web-bx7k2" is invalid: spec.containers[0].image: Required value`
		anyway  = "the strategy has not been able to update the next pod"
	)
	refused := func(message string) func(*story) { return func(s *story) { s.Refusal = message } }
	again := strings.NewReplacer("bx7k2", "q4wzd", "used: pods=9", "used: pods=10", "cpu", "memory", "memory", "cpu", "images", "labels").Replace
	for name, tc := range map[string]struct {
		first, then func(*story)
		want        string
	}{
		"a refusal that comes after the deadline": {refused(""), refused(quota), quota},
		"a refusal that has ended":                {refused(quota), refused(""), anyway},
		"a refusal that a new manager meets again": {refused(quota), func(s *story) {
			s.Refusal = ""
			s.withNewManager().settle().Refusal = quota
		}, quota},
		"a refusal to replace a pod that had no node": {
			func(s *story) { s.updated(2, unscheduled) }, func(s *story) { s.updated(1).Refusal = quota }, quota,
		},
		"a node that dies during a refusal": {
			refused(quota), func(s *story) { s.nodeDown("v2-0").canary(unready) }, "pod v2-0: its node v2-0 is not ready",
		},
		"the deletion of a pod that has no node": {func(s *story) { s.updated(2, unscheduled) }, func(s *story) {
			s.current().pods[1].DeleteAsked = slim.TimeOf(s.now)
		}, "pod v2-1: Terminating"},
		"a quota after a webhook":          {refused(webhook), refused(quota), quota},
		"the same limits in another order": {refused(limits), refused(again(limits)), limits},
		"the same quota for another pod":   {refused(quota), refused(again(quota)), quota},
		"two webhooks that take turns":     {refused(webhook), refused(again(webhook)), webhook},
		"another pod that is invalid too":  {refused(invalid), refused(again(invalid)), invalid},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t, "1:manual,2:manual").held().give(Promote).settle()
			tc.first(s)
			s.later(time.Hour).wants("Blocked: 2 beside v1")
			tc.then(s)
			s.later(minute).wants("Blocked: 2 beside v1").said(tc.want)
			if got := progress.In(s.plan).Cause; !strings.HasSuffix(got, tc.want) {
				t.Errorf("the cause is %q, want it to end in %q", got, tc.want)
			}
		})
	}
}
