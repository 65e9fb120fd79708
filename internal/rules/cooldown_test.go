package rules_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestCooldownTrustsNoTwoClocksToAgree(t *testing.T) {
	skews := []time.Duration{0, 2 * time.Minute, -2 * time.Minute}
	for _, node := range skews {
		for _, server := range skews {
			for name, c := range map[string]struct {
				end  pt.PodOption
				held bool
			}{
				"rejected":     {pt.RejectedAt(node), true},
				"died at once": {pt.RanBetween(node, node), true},
				"lasted":       {pt.RanBetween(node+time.Minute, node), false},
			} {
				var cooldown rules.Cooldown
				for i := range 2 {
					pod := pt.Pod(nil, fmt.Sprint(i), pt.Aged(server), pt.In(corev1.PodFailed), c.end)
					cooldown = cooldown.After([]*slim.Pod{pod}, pt.Now())
				}
				if held := len(cooldown.Delayed) > 0; held != c.held {
					t.Errorf("%s, with the node %s and the server %s behind us: held is %t", name, node, server, held)
				}
			}
		}
	}
}

// After a reboot, a kubelet may reject pods that it ran before, and their status then no longer shows that they ran.
func TestCooldownSparesPodsThatItKnowsToBeOld(t *testing.T) {
	cooldown := rules.Cooldown{}.After([]*slim.Pod{pt.Pod(nil, "0"), pt.Pod(nil, "1")}, pt.Now())
	for i := range 2 {
		cooldown = cooldown.After([]*slim.Pod{pt.Pod(nil, fmt.Sprint(i), pt.RejectedAt(0))}, pt.Now().Add(time.Minute))
	}
	if len(cooldown.Delayed) > 0 {
		t.Errorf("%v are delayed", plan.FirstNames(cooldown.Delayed))
	}
}
