package reconcile_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

func TestNothingIsWrittenFromAStaleStore(t *testing.T) {
	r := newRig(t, 1)
	var woken []object.Key
	defer r.loop.Attach(func(key object.Key) { woken = append(woken, key) })()
	r.caches.Pods().Invalidate()
	r.expect(time.Hour)

	r.relist()
	equal(t, "woken", woken, []object.Key{object.KeyOf(r.owner)})
	r.expect(0, "create web-1")
}

func TestReplyFromBehindTheCacheStopsAllWritesUntilANewList(t *testing.T) {
	r := newRig(t, 3)
	r.caches.Pods().Advance("1500")
	r.expect(0, "create web-1")
	equal(t, "the owners' store is stale too", informer.Whole[*appsv1.ReplicaSet](&r.caches).Stale(), true)

	r.relist()
	r.expect(0, "create web-2", "create web-3")
}

func TestRepliesFromBeforeARestoreAreReadAgain(t *testing.T) {
	r := newRig(t, 1)
	r.version = 1500
	r.expect(0, "create web-1")

	r.version = 1
	clear(r.pods)
	r.relist()
	r.expect(0, "find web-1", "create web-2")
}

func TestWatchResumesOnlyIfTheServerIsNotBehind(t *testing.T) {
	r := newRig(t, 0)
	r.caches.Pods().Advance("10")
	for _, version := range []int{11, 10, 9} {
		equal(t, "resumes", r.caches.Pods().CanResume(strconv.Itoa(version)), version >= 10)
		equal(t, "the other stores are stale", informer.Whole[*appsv1.ReplicaSet](&r.caches).Stale(), version < 10)
	}
}

func TestPausedNamespaceWaitsForResume(t *testing.T) {
	r := newRig(t, 1)
	var woken int
	defer r.loop.Attach(func(object.Key) { woken++ })()
	r.loop.Pause("elsewhere")
	r.expect(0, "create web-1")

	r.loop.Pause(r.owner.Namespace)
	r.wanted++
	r.expect(0)
	r.loop.Resume(r.owner.Namespace)
	equal(t, "wake-ups", woken, 1)
	r.expect(0, "create web-2")
}

func TestPlanThatNeedsAStaleOptionalStoreLeavesNoTrace(t *testing.T) {
	r := newRig(t, 0)
	nodes := r.caches.Optional().Nodes()
	var remembered []int
	r.loop = reconcile.NewLoop(reconcile.Env{Caches: &r.caches}, reconcile.Spec[*appsv1.ReplicaSet, int]{
		Owners: informer.Whole[*appsv1.ReplicaSet](&r.caches),
		Plan: func(pass reconcile.Pass, _ *appsv1.ReplicaSet, plans int) (plan.Plan, int) {
			pass.Needs(nodes.Sink)
			remembered = append(remembered, plans)
			return plan.Plan{}, plans + 1
		},
	})
	r.run(0)
	nodes.Replace(nil, "1")
	r.run(0)
	r.run(0)
	equal(t, "memory at each plan", remembered, []int{0, 0, 1})
}

func TestWriteIsDroppedIfAWatchBreaksWhileItWaitsForTheRateLimit(t *testing.T) {
	r := newRig(t, 1)
	r.runtime.Throttle = func(context.Context, plan.Verb) error {
		r.caches.Pods().Invalidate()
		return nil
	}
	r.expect(0)
}
