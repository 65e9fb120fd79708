package statefulset

import (
	"math"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestPods(t *testing.T) {
	for name, test := range map[string]struct {
		set        *appsv1.StatefulSet
		pods, want string
	}{
		"the lowest missing pod first":                    {newSet(3), "v2 _ _", "+1:v2"},
		"after the one before is ready":                   {newSet(2), "v2,unready", ""},
		"and available":                                   {newSet(2), "v2,warming", ""},
		"a terminating pod is waited for":                 {newSet(2), "v2,deleting", ""},
		"a failed pod goes":                               {newSet(2), "v2,failed v2,failed", "-0:PodEnded"},
		"and a succeeded one":                             {newSet(1), "v2,succeeded", "-0:PodEnded"},
		"filling comes before shrinking":                  {newSet(1), "_ v2", "+0:v2"},
		"shrinking comes before updating":                 {newSet(1), "v1 v1 v1", "-2:ScaleDown"},
		"one surplus pod at a time":                       {newSet(1), "v2 v2 v2,deleting", ""},
		"an unready surplus pod goes if it is the lowest": {newSet(1), "v2 v2 v2,unready", "-2:ScaleDown"},
		"and not otherwise":                               {newSet(1), "v2 v2,unready v2,unready", ""},
		"failed surplus pods do not wait for each other":  {newSet(1), "v2 v2,failed v2,failed", "-2:ScaleDown"},
		"a stuck pod blocks its own cure":                 {newSet(2), "v2 v1,unready", ""},
		"unless replace-stuck-pods is on":                 {newSet(3, replacingStuckPods), "v2 v1,unready v1,unready", "-1:StuckPod"},
		"which takes one at a time":                       {newSet(3, replacingStuckPods), "v2 v1,unready v1,deleting", ""},
		"and does not spread a template that is failing":  {newSet(2, replacingStuckPods), "v1,unready v2,unready", ""},
		"and spares the present revision":                 {newSet(2, replacingStuckPods), "v2,unready v1", ""},
		"and pods below the partition":                    {newSet(2, replacingStuckPods, partition(1)), "v1,unready v1", ""},
		"pods below the start are surplus":                {newSet(1, startOrdinal(1)), "v2 v2", "-0:ScaleDown"},
		"ordinals go beyond 32 bits":                      {newSet(2, startOrdinal(math.MaxInt32), parallel), "", "+2147483647:v2 +2147483648:v2"},
		"Parallel waits for nothing":                      {newSet(4, parallel), "v2,unready _ v2,failed _ v2 v2,unready", "-5:ScaleDown -4:ScaleDown -2:PodEnded +1:v2 +3:v2"},
		"a stranger keeps its name":                       {newSet(2, parallel), "v2,foreign", "+1:v2"},
		"a padded ordinal is no member":                   {newSet(1), "v2,padded", "patch Pod web-00: release +0:v2"},
		"adoption comes first":                            {newSet(2, parallel), "v2,orphan", "patch Pod web-0: adopt"},
		"labels are repaired":                             {newSet(1), "v2,nameless", "patch Pod web-0: apps.kubernetes.io/pod-index=0 statefulset.kubernetes.io/pod-name=web-0"},
		"a set being deleted does nothing":                {newSet(2, deleting), "v1", ""},

		"the highest outdated pod first":                      {newSet(3), "v1 v1 v2", "-1:Rollout"},
		"a broken pod blocks its own fix":                     {newSet(2), "v1 v1,unready", ""},
		"but not under Parallel":                              {newSet(2, parallel), "v1,unready v1,unready", "-1:Rollout"},
		"which waits for updated pods":                        {newSet(2, parallel), "v1 v2,warming", ""},
		"and for terminating ones":                            {newSet(2, parallel), "v1 v1,deleting", ""},
		"and for missing ones":                                {newSet(3, parallel), "v1 _ v2", "+1:v2"},
		"even lower ones, whose create may be refused":        {newSet(3, parallel), "_ v1 v1", "+0:v2"},
		"or whose name is taken":                              {newSet(3, parallel), "v1,foreign v1 v1", ""},
		"and deletes a dead pod once":                         {newSet(1, parallel), "v1,failed", "-0:PodEnded"},
		"the partition counts from the start":                 {newSet(2, startOrdinal(1), partition(1)), "_ v1 v2", ""},
		"below it pods keep their revision":                   {newSet(2, startOrdinal(1), partition(1), parallel), "", "+1:v1 +2:v2"},
		"with no block, a pod deleted for the update gets it": {newSet(3, strategy("RollingUpdate")), "v1 v1 _", "+2:v2"},
		"and one lost lower down does not":                    {newSet(3, strategy("RollingUpdate")), "_ v1 v2", "+0:v1"},
		"maxUnavailable rounds down":                          {newSet(5, maxUnavailable("50%")), "v1 v1 v1 v1 v1", "-4:Rollout -3:Rollout"},
		"to no less than one":                                 {newSet(2, maxUnavailable("1%")), "v1 v1", "-1:Rollout"},
		"and stops at the partition":                          {newSet(3, maxUnavailable("3"), partition(2)), "v1 v1 v1", "-2:Rollout"},
		"an ordered batch waits for all":                      {newSet(3, maxUnavailable("2")), "v1 v1 v2,unready", ""},
		"a parallel one counts those that are down":           {newSet(4, maxUnavailable("2"), parallel), "v2,unready v1 v1 v1", "-3:Rollout"},
		"spends nothing while a pod is missing":               {newSet(4, maxUnavailable("3"), parallel), "_ v1,warming v1 v1", "+0:v2"},
		"and replaces broken pods for free":                   {newSet(3, maxUnavailable("1"), parallel), "v1,unready v1,unready v1", "-1:Rollout -0:Rollout"},
		"OnDelete deletes nothing":                            {newSet(2, strategy("OnDelete")), "v1 v1", ""},
		"and makes updated pods":                              {newSet(2, strategy("OnDelete")), "_ v1", "+0:v2"},
		"an unknown strategy updates nothing":                 {newSet(1, strategy("Sideways")), "v1", ""},
		"Recreate deletes all at once":                        {newSet(3, strategy("Recreate")), "v1,unready _ v1 v1", "-0:Rollout -2:Rollout -3:Rollout"},
		"waits until they are gone":                           {newSet(2, strategy("Recreate"), parallel), "_ v1,deleting", ""},
		"and starts again":                                    {newSet(2, strategy("Recreate")), "", "+0:v2"},
	} {
		t.Run(name, func(t *testing.T) {
			if p, _ := decide(observe(test.set, test.pods), plantest.Now()); brief(p) != test.want {
				t.Errorf("got %q, want %q", brief(p), test.want)
			}
		})
	}
}

func TestMaxUnavailableDefaultsToOneFromMinor37(t *testing.T) {
	noBlock := strategy("RollingUpdate")
	for name, test := range map[string]struct {
		minor      int
		set        *appsv1.StatefulSet
		pods, want string
	}{
		"before, only higher ordinals count":                         {minor: 36, set: newSet(3, parallel, noBlock), pods: "v1,unready v1 v1", want: "-2:Rollout"},
		"no serving pod goes":                                        {minor: 37, set: newSet(3, parallel, noBlock), pods: "v1,unready v1 v1", want: "-0:Rollout"},
		"the one that went comes back updated, or it would go again": {minor: 37, set: newSet(3, parallel, noBlock), pods: "_ v1 v1", want: "+0:v2"},
		"and uses up the budget":                                     {minor: 37, set: newSet(3, parallel, noBlock), pods: "v2,unready v1 v1", want: ""},
		"as one below the partition does":                            {minor: 38, set: newSet(3, parallel, partition(1)), pods: "v1,unready v1 v1", want: ""},
		"a healthy set rolls one pod":                                {minor: 37, set: newSet(3, parallel, noBlock), pods: "v1 v1 v1", want: "-2:Rollout"},
		"a stored budget stands":                                     {minor: 37, set: newSet(3, parallel, maxUnavailable("2")), pods: "v1 v1 v1", want: "-2:Rollout -1:Rollout"},
		"OrderedReady keeps a lost pod's revision":                   {minor: 37, set: newSet(3, noBlock), pods: "_ v1 v2", want: "+0:v1"},
	} {
		t.Run(name, func(t *testing.T) {
			o := observe(test.set, test.pods)
			o.revisions.ServerMinor = test.minor
			if p, _ := decide(o, plantest.Now()); brief(p) != test.want {
				t.Errorf("got %q, want %q", brief(p), test.want)
			}
		})
	}
}

func TestPassIsBounded(t *testing.T) {
	p, _ := decide(observe(newSet(math.MaxInt32, parallel, retention("Retain/Delete")), "v1,failed"), plantest.Now())
	if len(p.Writes) != plan.MaxListed+1 {
		t.Errorf("got %d writes, want %d creates and a delete", len(p.Writes), plan.MaxListed)
	}
}

func TestCorruptCurrentRevisionMakesNoPodBelowPartition(t *testing.T) {
	o := observe(newSet(2, parallel, partition(1)), "")
	o.revisions.ChildrenAndOrphans[0].Data = slim.NewBytes([]byte("{}"))
	if p, _ := decide(o, plantest.Now()); brief(p) != "+1:v2" || len(p.Notices) != 1 {
		t.Errorf("got %q and notices %v, want only web-1 and a warning", brief(p), p.Notices)
	}
}

func TestRejectedPodsCoolDown(t *testing.T) {
	o := observe(newSet(1), "v2,failed,young")
	p, last := decide(o, plantest.Now())
	if brief(p) != "-0:PodEnded" {
		t.Errorf("got %q for the first, want its deletion at once", brief(p))
	}
	second := *o.pods[0]
	second.UID = "second"
	o.pods, o.cooldown = []*slim.Pod{&second}, last.cooldown
	if p, last = decide(o, plantest.Now()); brief(p) != "" || len(p.Notices) != 1 {
		t.Errorf("got %q and notices %v for the second, want only a warning", brief(p), p.Notices)
	}
	o.cooldown = last.cooldown
	if p, _ = decide(o, p.WakeAt); brief(p) != "-0:PodEnded" {
		t.Errorf("got %q after the delay, want the deletion", brief(p))
	}
}

func TestRefusedOrdinalsMakeWayForLaterOnes(t *testing.T) {
	o := observe(newSet(1000, parallel), "")
	o.feedback = plantest.RefusedCreates(plan.MaxListed)
	if p, _ := decide(o, plantest.Now()); len(p.Writes) != 2*plan.MaxListed {
		t.Errorf("got %d creates, want the refused ones and as many more", len(p.Writes))
	}
}
