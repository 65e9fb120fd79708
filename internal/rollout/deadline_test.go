package rollout

import (
	"testing"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

func TestDeadline(t *testing.T) {
	stories{
		"a failed rollout stays where it is": {"50%:manual", func(s *story) {
			s.settle().updated(2, unready).later(10*minute - 1).wants("Progressing: 5 beside v1").after(1).wants("Failed: 2 beside v1")
			s.change(s.current().pods, ready).wants("Failed: 2 beside v1").said("pod v2-0: Running, but not Ready")
		}},
		"an aborted rollout goes back, and keeps the cause": {"", func(s *story) {
			s.aborting().settle().updated(1, unscheduled).later(10 * minute).wants("Aborted: back to v1").updated(0).events = nil
			s.wants("Aborted: back to v1").said("pod v2-0: not scheduled")
		}},
		"without steps a failed rollout goes on trying, and may recover": {"", func(s *story) {
			s.annotate(optin.ProgressDeadline, "1m").settle().updated(1, unready).later(minute).wants("Failed: all").said("RolloutFailed")
			s.canary(ready).wants("Progressing: all")
		}},
		"a new high puts the deadline off": {"9:manual", func(s *story) {
			s.settle().updated(2, unready).later(8 * minute).canary(ready).later(9 * minute).wants("Progressing: 9 beside v1")
			s.after(minute).wants("Failed: 2 beside v1")
		}},
		"replacing a well pod does not excuse one that is down": {"2:manual", func(s *story) {
			s.settle().updated(2).canary(unready)
			for range 2 {
				s.later(6 * minute).updated(1).settle().updated(2)
			}
			s.wants("Failed: 2 beside v1")
		}},
		"replacing lost pods is progress": {"9:manual", func(s *story) {
			s.settle().updated(8).settle().updated(0)
			for pods := range 8 {
				s.updated(pods+2, unready).later(4*minute).change(s.current().pods[pods:pods+1], ready)
			}
			s.wants("Progressing: 9 beside v1")
		}},
		"a pod that its kubelet evicted counts until it is replaced": {"1:manual", func(s *story) {
			s.held().canary(evictedByKubelet).later(10 * minute).wants("Failed: 1 beside v1").said("Evicted")
		}},
		"a flap is not the recovery of a rollout that has failed": {"", func(s *story) {
			s.annotate(optin.ProgressDeadline, "1m").settle().updated(1).settle().canary(unready).later(minute).canary(ready).wants("Failed: all")
		}},
		"turning ready is no progress": {"", func(s *story) {
			s.MinReadySeconds = 10
			s.after(minute).aborting().settle().updated(1).flaps(61).wants("Aborted: back to v1")
		}},
		"a pod that turned ready in time gets its full minReadySeconds": {"1:manual", func(s *story) {
			s.MinReadySeconds = 900
			s.after(time.Hour).settle().updated(1).later(14 * minute).wants("Progressing: 1 beside v1").after(minute).wants("Held: 1 beside v1")
		}},
		"spells of unreadiness add up": {"1:manual", func(s *story) { s.held().flaps(119).wants("Held: 1 beside v1").flaps(2).wants("Failed: 1 beside v1") }},
		"spells that are far apart do not add up": {"1:manual", func(s *story) {
			s.held().canary(unready).later(9 * minute).canary(ready).later(10 * minute).canary(unready).later(9 * minute).wants("Progressing: 1 beside v1")
		}},
		"refused pods count before any has served": {"1:manual", func(s *story) {
			s.Refusal = "exceeded quota"
			s.later(10 * minute).wants("Failed: 0 beside v1").said("exceeded quota")
		}},
		"once a pod has served, refused pods count only if interchangeable, in a step that is filling": {"1:manual,2:manual", func(s *story) {
			s.held().give(Promote).Refusal = "exceeded quota"
			s.later(time.Hour).wants("Blocked: 2 beside v1").Interchangeable = true
			s.later(10 * minute).wants("Failed: 1 beside v1")
		}},
		"a time without a manager does not count": {"9:manual", func(s *story) {
			s.settle().updated(1, unready).later(minute).after(time.Hour).canary(ready, unready).withNewManager().wants("Progressing: 9 beside v1")
		}},
		"a time without a manager counts against a pod that was down throughout": {"9:manual", func(s *story) {
			s.settle().updated(1, unready).later(minute).after(time.Hour).withNewManager().wants("Failed: 1 beside v1")
		}},
	}.run(t)
}

func TestCrashes(t *testing.T) {
	const one = "1:manual"
	stories{
		"during the wait":              {one, func(s *story) { s.held().canary(restarts).wants("Failed: 1 beside v1").said("pod v2-0: restarted") }},
		"after the pod turned unready": {one, func(s *story) { s.held().canary(unready).settle().canary(restarts).wants("Failed: 1 beside v1") }},
		"while no manager ran":         {one, func(s *story) { s.held().canary(restarts).withNewManager().wants("Failed: 1 beside v1") }},
		"while the last step fills": {one, func(s *story) {
			s.held().give(Promote).settle().updated(4).canary(restarts).wants("Failed: 4 beside v1")
		}},
		"during a pause in which all pods are updated": {one, func(s *story) {
			s.held().give(Promote).settle().Paused = true
			s.canary(restarts).updated(10).has("v1", 0).settle().Paused = false
			s.wants("Failed: 10 beside v1")
		}},
		"not before the pod was available": {one, func(s *story) {
			s.settle().updated(1, unready).settle().canary(restarts).settle().canary(ready).wants("Held: 1 beside v1")
		}},
		"not without steps": {"", func(s *story) { s.aborting().settle().updated(1).settle().canary(restarts).wants("Progressing: all") }},
		"the record does not grow with the pods": {"2000:manual", func(s *story) {
			s.Wanted = 5000
			s.settle().updated(2000, restarts).wants("Held: 2000 beside v1")
			if size := len(s.current().Annotations[optin.Progress]); size > 4000 {
				s.t.Errorf("the record has %d bytes", size)
			}
			s.later(minute).wants("Held: 2000 beside v1").change(s.current().pods, restarts).wants("Failed: 2000 beside v1")
		}},
		"a retry forgives crashes, and takes no pod back": {"1:manual,5:manual", func(s *story) {
			s.held().give(Promote).settle().updated(5).canary(restarts).give(Retry).wants("Held: 5 beside v1")
		}},
	}.run(t)
}

func TestUnsteady(t *testing.T) {
	stories{
		"the third fresh start fails": {"1:1h", func(s *story) {
			s.held().flaps(2).wants("Held: 1 beside v1").flaps(1).wants("Failed: 1 beside v1").said("pod v2-0: lost its readiness")
		}},
		"the third eviction by a kubelet fails": {"1:1h", func(s *story) {
			s.held()
			for range 3 {
				s.canary(evictedByKubelet).later(minute).updated(0).updated(1).later(minute)
			}
			s.wants("Failed: 1 beside v1").said("Evicted")
		}},
		"a manual step counts no lapse": {"1:manual", func(s *story) { s.held().flaps(3).annotate(optin.Steps, "1:48h").wants("Held: 1 beside v1") }},
		"each step counts afresh":       {"1:1h,1:1h", func(s *story) { s.held().flaps(2).give(Promote).later(minute).flaps(2).wants("Held: 1 beside v1") }},
	}.run(t)
}

func TestTolerance(t *testing.T) {
	stories{
		"tolerated pods may crash": {"5:manual", func(s *story) {
			pods := s.annotate(optin.Tolerance, " 50 % ").settle().updated(5).settle().current().pods
			s.change(pods[:2], restarts, unready).later(time.Hour).wants("Held: 5 beside v1").change(pods[2:3], restarts).wants("Failed: 5 beside v1")
		}},
		"tolerated pods may be unavailable while a wait runs": {"2:10m", func(s *story) {
			s.annotate(optin.Tolerance, "1").settle().updated(2).canary(unready).later(10 * minute).wants("Progressing: all")
		}},
		"tolerated pods count if they alone keep the step from filling": {"3:manual", func(s *story) {
			s.annotate(optin.Tolerance, "1").settle().updated(2).canary(unready).later(10 * minute).wants("Failed: 2 beside v1")
		}},
		"at a hold, the loss of another pod does not make tolerated pods count": {"3:manual", func(s *story) {
			s.annotate(optin.Tolerance, "1").settle().updated(3).settle().canary(unready).updated(2).later(time.Hour).wants("Blocked: 3 beside v1")
		}},
		"one pod must be well": {"1:10m", func(s *story) {
			s.annotate(optin.Tolerance, "100%").settle().updated(1, unready).later(10 * minute).wants("Failed: 1 beside v1")
		}},
		"a bad value tolerates none": {"2:manual", func(s *story) {
			s.annotate(optin.Tolerance, "some").settle().updated(2).settle().canary(restarts).wants("Failed: 2 beside v1").said("InvalidAnnotation")
		}},
	}.run(t)
}

// Each trouble comes often enough to fail an unsteady revision, and most last for longer than the deadline.
func TestTheClusterFailsNoRevision(t *testing.T) {
	for name, trouble := range map[string]func(s *story){
		"a drain": func(s *story) {
			s.updated(0).updated(1, unscheduled).later(time.Hour).wants("Blocked: 1 beside v1").said("pod v2-0: not scheduled")
		},
		"a dead node": func(s *story) {
			s.nodeDown("v2-0").canary(unready).later(time.Hour).wants("Blocked: 1 beside v1").said("its node v2-0 is not ready")
			s.nodeUp("v2-0").settle().canary(restarts)
		},
		"a dead node that is reported late": func(s *story) {
			s.canary(unready).settle().nodeDown("v2-0").later(time.Hour).nodeUp("v2-0")
		},
		"a dead node that no manager saw": func(s *story) {
			s.after(minute).nodeUp("v2-0").canary(restarts, ready).withNewManager()
		},
		"a reboot": func(s *story) { s.canary(unready).settle().canary(reboots).later(minute) },
		"an outage of all pods": func(s *story) {
			s.canary(unready).settle().base(unready).canary(restarts).later(time.Hour).wants("Blocked: 1 beside v1").said("no pod of revision 1")
			s.base(ready).settle().canary(restarts)
		},
		"an outage, and then the loss of the base's nodes": func(s *story) {
			s.base(unready).canary(unready)
			for _, pod := range s.revision("v1").pods {
				s.nodeDown(pod.Node)
			}
			s.later(time.Hour).wants("Blocked: 1 beside v1").base(ready)
		},
		"an outage that stops the manager too": func(s *story) {
			s.canary(unready).later(minute).base(unready).after(time.Hour).base(ready).withNewManager().wants("Progressing: 1 beside v1")
		},
		"a drain, and the deletion of the revision": func(s *story) {
			clear(s.current().Annotations)
			s.updated(0).updated(1, unscheduled).withNewManager().later(time.Hour).wants("Blocked: 1 beside v1")
		},
		"an outage that no manager saw": func(s *story) { s.after(minute).base(restarts, ready).canary(restarts, ready).withNewManager() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t, "1:24h").aborting().held()
			for range mostLapses + 1 {
				trouble(s)
				s.canary(ready).later(minute).wants("Held: 1 beside v1")
			}
		})
	}
}
