package reconcile_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

func findsItAltered(object.API) error { return errors.New("altered") }

// alteredCreate is for an object that has no owner, so that the rig does not count it.
func alteredCreate(name string) plan.Write {
	create := plan.CreateObject(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}})
	create.Verify = findsItAltered
	return create
}

// expectCreateAfter checks that the owner sends no create until delay has gone by, and then one.
func (r *rig) expectCreateAfter(delay time.Duration) {
	r.t.Helper()
	createsAfter := func(wait time.Duration) int {
		r.run(wait)
		return len(slices.DeleteFunc(r.requests, func(request string) bool { return !strings.HasPrefix(request, "create") }))
	}
	equal(r.t, fmt.Sprint("creates before ", delay), createsAfter(delay-time.Millisecond), 0)
	equal(r.t, fmt.Sprint("creates after ", delay), createsAfter(time.Millisecond), 1)
}

// alterThrice leaves the owner wanting a fourth pod, which must wait for 4 s.
func alterThrice(t *testing.T) *rig {
	r := newRig(t, 4)
	r.verify = findsItAltered
	r.expect(0, "create web-1")
	r.expectCreateAfter(time.Second)
	r.expectCreateAfter(2 * time.Second)
	return r
}

func TestAlteredCreatesBackOffEvenWhileNoneIsWanted(t *testing.T) {
	r := newRig(t, 1)
	r.verify = findsItAltered
	r.expect(0, "create web-1")
	for _, delay := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second} {
		r.wanted++
		r.expectCreateAfter(delay)
	}
}

func TestOtherFailureDoesNotRestartTheBackOffOfAlteredCreates(t *testing.T) {
	for name, failure := range map[string]error{
		"taken name":  apierrors.NewAlreadyExists(corev1.Resource("pods"), "web"),
		"busy server": apierrors.NewTooManyRequests("", 0),
		"quota":       overQuota(),
		"refusal":     apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New("a webhook says no")),
	} {
		t.Run(name, func(t *testing.T) {
			r := alterThrice(t)
			r.wanted, r.writeErr = 5, failure
			r.expectCreateAfter(4 * time.Second)
			r.writeErr = nil
			r.run(30 * time.Second)
			equal(t, "pods", len(r.pods), 4)
			r.expectCreateAfter(8 * time.Second)
		})
	}
}

func TestFailureOfAnotherCreateDoesNotShortenTheWaitOfAnAlteredOne(t *testing.T) {
	r := newRig(t, 10)
	r.verify = findsItAltered
	for range 8 {
		r.run(5 * time.Minute)
	}

	r.extraWrites, r.writeErr = []plan.Write{alteredCreate("other")}, apierrors.NewTooManyRequests("", 0)
	r.expect(0, "create other")
	r.extraWrites, r.writeErr = nil, nil
	r.expectCreateAfter(128 * time.Second)
}

func TestAlteredCreateBacksOffUnderEachNewHashedName(t *testing.T) {
	r := newRig(t, 0)
	want := func(name string) {
		create := alteredCreate(name)
		create.HashedName = true
		r.extraWrites = []plan.Write{create}
	}
	want("first")
	r.expect(0, "create first")
	for _, delay := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second} {
		want(fmt.Sprint("after-", delay))
		r.expectCreateAfter(delay)
	}
}

func TestAlteredCreateDoesNotDelayACreateOfAnotherName(t *testing.T) {
	r := alterThrice(t)
	r.extraWrites = []plan.Write{alteredCreate("other")}
	r.expect(0, "create other")
}

func TestBackOffOfAlteredCreatesStartsAfresh(t *testing.T) {
	for name, after := range map[string]func(*rig){
		"after an unaltered create": func(r *rig) {
			r.verify = nil
			r.run(4 * time.Second)
		},
		"after an edit": func(r *rig) {
			edited := r.owner.DeepCopy()
			edited.Generation++
			informer.Whole[*appsv1.ReplicaSet](&r.caches).Put(edited)
		},
		"once none was wanted for long": func(r *rig) {
			r.wanted = 3
			r.run(time.Hour)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := alterThrice(t)
			after(r)
			r.wanted, r.verify = 10, findsItAltered
			r.run(0)
			r.expectCreateAfter(time.Second)
		})
	}
}
