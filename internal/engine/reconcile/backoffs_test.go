package reconcile_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/seats"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

func overQuota() error {
	return apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New("exceeded quota: pods"))
}

func TestEachBurstOfCreatesStartsSlowly(t *testing.T) {
	r := newRig(t, 0)
	for range 2 {
		r.wanted += 20
		r.run(0)
		equal(t, "batches", r.batches, []int{1, 2, 4, 8, 5})
	}
}

func TestRefusedCreatesBackOffWithOneRequestEachTime(t *testing.T) {
	r := newRig(t, 100)
	r.writeErr = overQuota()
	var delay time.Duration
	for _, seconds := range []float64{0.25, 0.5, 1, 2, 4, 8, 16, 30, 30} {
		delay = r.run(delay)
		equal(t, "requests", len(r.requests), 1)
		equal(t, "delay", delay.Seconds(), seconds)
		r.expect(0)
	}
}

func TestChangeOfQuotaEndsTheBackOffInItsNamespace(t *testing.T) {
	r := newRig(t, 1)
	r.writeErr = overQuota()
	for range 10 {
		r.run(time.Minute)
	}
	r.writeErr = nil
	changeQuotaIn := func(namespace string) {
		r.caches.Stubs(object.ResourceQuota).Put(&corev1.ResourceQuota{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "pods", ResourceVersion: "2"},
		})
	}

	changeQuotaIn("elsewhere")
	r.expect(time.Second)
	changeQuotaIn(r.owner.Namespace)
	r.expect(0, "create web-11")
}

func TestRetryAfterIsHonouredAndIsNoFailure(t *testing.T) {
	r := newRig(t, 1)
	r.writeErr = apierrors.NewTooManyRequests("", 7)
	equal(t, "delay", r.run(0), 7*time.Second)
	equal(t, "failures", r.feedback.Failures, nil)
	equal(t, "reserved slots", r.feedback.Reserved, nil)
}

func TestBatchesNarrowForTheRateLimitAndNotForASlowServer(t *testing.T) {
	r := newRig(t, 140)
	slow := func() { r.clock.SetTime(r.clock.Now().Add(500 * time.Millisecond)) }
	r.runtime.Together = func(n int, do func(int)) {
		r.together(n, do)
		slow()
	}
	r.run(0)
	equal(t, "batches behind a slow webhook", r.batches, []int{1, 2, 4, 8, 16, 32, 32, 32, 13})

	r.wanted += 15
	r.runtime.Throttle = func(context.Context, plan.Verb) error {
		slow()
		return nil
	}
	r.run(0)
	equal(t, "batches behind the rate limit", r.batches, []int{1, 2, 4, 4, 4})
}

func TestNewSpecEndsTheBackOffOfARefusedCreate(t *testing.T) {
	r := newRig(t, 1)
	r.writeErr = overQuota()
	for range 10 {
		r.run(time.Minute)
	}
	r.writeErr = nil
	edited := r.owner.DeepCopy()
	edited.Generation++
	informer.Whole[*appsv1.ReplicaSet](&r.caches).Put(edited)
	r.expect(0, "create web-11")
}

func TestEveryRefusedWriteIsReported(t *testing.T) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "a"}}
	var status plan.Plan
	status.SetStatus(pod, plan.Urgent)
	for reason, writes := range map[string][]plan.Write{
		"FailedCreate": {plan.CreateObject(pod)},
		"FailedUpdate": {plan.UpdateObject(pod), plan.PatchObject(pod, plan.Changes{}), *status.Status},
		"FailedDelete": {plan.DeleteObject(pod)},
	} {
		for _, write := range writes {
			// A webhook may choose any code, also one that would otherwise mean a stale cache or a busy server.
			for _, code := range []int32{400, 403, 404, 409, 422, 429} {
				r := newRig(t, 0)
				r.extraWrites = []plan.Write{write}
				r.writeErr = &apierrors.StatusError{ErrStatus: metav1.Status{Code: code, Message: `admission webhook "a" denied the request: no`}}
				r.run(0)
				equal(t, fmt.Sprint("events of ", write, " with ", code), len(r.events.Events), 1)
				equal(t, "event", <-r.events.Events, fmt.Sprintf("Warning %s Cannot %s: %v", reason, write, r.writeErr))
			}
		}
	}
}

func TestOwnerWithManyRefusedSlotsDoesNotTakeEveryTurn(t *testing.T) {
	r := newRig(t, 0)
	r.writeErr = apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New("a webhook says no"))
	creates := func(prefix string, n int) (writes []plan.Write) {
		for i := range n {
			writes = append(writes, plan.CreateObject(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(prefix, i)}}))
		}
		return writes
	}
	large, small := r.owner, r.owner.DeepCopy()
	small.Name, small.UID = "small", "small"
	informer.Whole[*appsv1.ReplicaSet](&r.caches).Put(small)
	triesOfSmall := 0
	for range 10 {
		r.owner, r.extraWrites = large, creates("large-", 100)
		r.run(100 * time.Millisecond)
		r.owner, r.extraWrites = small, creates("small-", 1)
		r.run(0)
		triesOfSmall += len(r.requests)
	}
	equal(t, "the small owner was retried within a second", triesOfSmall > 1, true)
}

func TestCreatesStartSlowlyAfterManyOtherWrites(t *testing.T) {
	r := newRig(t, 300)
	r.run(0)
	r.wanted, r.requests = 0, nil
	r.loop.Pass(t.Context(), r.runtime, object.KeyOf(r.owner))
	r.wanted = 3
	r.run(0)
	equal(t, "batches", r.batches, []int{1, 2})
}

func TestBatchIsCutShortOnceTheRateLimitHasUsedUpThePass(t *testing.T) {
	r := newRig(t, 90)
	burst := 40
	r.runtime.Throttle = func(context.Context, plan.Verb) error {
		if burst--; burst < 0 {
			r.clock.SetTime(r.clock.Now().Add(50 * time.Millisecond))
		}
		return nil
	}
	r.run(0)
	equal(t, "batches", r.batches[:8], []int{1, 2, 4, 8, 16, 11, 4, 4})
	equal(t, "pods", len(r.pods), 90)
}

func TestCreatesGetTheirShareOfAThrottledBatch(t *testing.T) {
	r := newRig(t, 1)
	for i := range 20 {
		r.extraWrites = append(r.extraWrites, plan.DeleteObject(r.store(fmt.Sprint("other-", i))))
	}
	r.runtime.Throttle = func(context.Context, plan.Verb) error {
		r.clock.SetTime(r.clock.Now().Add(time.Second))
		return nil
	}
	r.loop.Pass(t.Context(), r.runtime, object.KeyOf(r.owner))
	equal(t, "requests", r.requests, []string{"delete other-0", "delete other-1", "delete other-2", "delete other-3", "create web-1"})
}

func TestThousandsOfRefusedDeletesLeaveTheRateLimitToOthers(t *testing.T) {
	const protected = 1000
	r := newRig(t, 0)
	for i := range protected {
		r.store(fmt.Sprint("web-", i), object.ControllerRef(r.owner))
	}
	r.relist()
	r.writeErr = apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New(`admission webhook "a" denied the request`))
	r.runtime.Events = &record.FakeRecorder{}
	began, requests := r.clock.Now(), 0
	for delay := time.Duration(0); r.clock.Since(began)+delay < time.Minute; requests += len(r.requests) {
		delay = r.run(delay)
	}

	if requests < protected || requests > 3*protected {
		t.Errorf("%d requests in a minute", requests)
	}
}

func TestRefusedDeletesDelayNoRetryOfAnotherWrite(t *testing.T) {
	r := newRig(t, 0)
	for i := range 200 {
		r.store(fmt.Sprint("web-", i), object.ControllerRef(r.owner))
	}
	r.relist()
	r.writeErr = apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New(`admission webhook "a" denied the request`))
	r.run(0)
	r.extraWrites = []plan.Write{plan.PatchObject(r.owner, plan.Changes{})}
	r.expect(0, "patch web")

	r.run(250 * time.Millisecond)

	equal(t, "the patch is retried", slices.Contains(r.requests, "patch web"), true)
}

func TestRefusedOwnerKeepsItsTurnUntilItHasASeat(t *testing.T) {
	r := newRig(t, 1)
	r.writeErr = overQuota()
	delay := r.run(0)
	r.writeErr = nil
	taken := takeAllSeats(&r.seats, r.owner.Namespace)
	r.expect(delay)

	taken[0]()

	equal(t, "seats that a later owner gets", len(takeAllSeats(&r.seats, r.owner.Namespace)), 0)
	r.expect(0, "create web-3")
}

// takeAllSeats has other owners take every free seat for creating pods in a namespace, and returns what gives each back.
func takeAllSeats(all *seats.Seats, namespace string) (giveBack []func()) {
	for {
		seat := all.For(namespace, nil).Take(plan.Write{Verb: plan.Create, Kind: object.Pod})
		if seat == nil {
			return giveBack
		}
		giveBack = append(giveBack, seat)
	}
}
