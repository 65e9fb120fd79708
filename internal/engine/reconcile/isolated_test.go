package reconcile_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// waitedFor runs the rig until it has its pods, and returns how long the owner was left waiting in all.
func (r *rig) waitedFor(pods int) (waited time.Duration) {
	for {
		next := r.loop.Pass(r.t.Context(), r.runtime, object.KeyOf(r.owner))
		if len(r.pods) >= pods {
			return waited
		}
		if !next.AtOnce {
			waited += next.At.Sub(r.clock.Now())
			r.clock.SetTime(next.At)
		}
	}
}

func TestOneFailedCreateInFiveSlowsNoOther(t *testing.T) {
	for name, failure := range map[string]error{
		"a 429":            apierrors.NewTooManyRequests("", 1),
		"a 500":            apierrors.NewInternalError(errors.New("etcd is busy")),
		"a broken webhook": apierrors.NewInternalError(errors.New(`failed calling webhook "a"`)),
		"a denial":         apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New(`admission webhook "a" denied the request`)),
	} {
		t.Run(name, func(t *testing.T) {
			r, writes := newRig(t, 400), 0
			r.duringWrite = func() {
				if writes, r.writeErr = writes+1, nil; writes%5 == 0 {
					r.writeErr = failure
				}
			}

			if waited := r.waitedFor(400); waited > time.Second {
				t.Errorf("the owner waited %s", waited)
			}
			equal(t, "pods", len(r.pods), 400)
		})
	}
}

func TestBatchesSettleAtWhatTheServerTakes(t *testing.T) {
	const seats = 8
	r, refused := newRig(t, 400), 0
	r.runtime.Together = func(n int, do func(int)) {
		for i := range n {
			if r.writeErr = nil; i >= seats {
				r.writeErr, refused = apierrors.NewTooManyRequests("", 1), refused+1
			}
			do(i)
		}
	}

	equal(t, "the wait", r.waitedFor(400), 0)
	if refused > 400/2 {
		t.Errorf("%d creates were refused", refused)
	}
}

func TestRetryAfterOfOneNamedCreateDelaysOnlyThatOne(t *testing.T) {
	r := newRig(t, 0)
	for i := range 7 {
		r.extraWrites = append(r.extraWrites, plan.CreateObject(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("db-", i)}}))
	}
	r.duringWrite = func() {
		sent := r.requests[len(r.requests)-1]
		if r.writeErr = nil; sent == "create db-2" {
			r.writeErr = apierrors.NewTooManyRequests("", 7)
			return
		}
		r.extraWrites = slices.DeleteFunc(slices.Clone(r.extraWrites), func(write plan.Write) bool { return "create "+write.Name == sent })
	}

	r.run(0)

	equal(t, "pods", len(r.pods), 6)
	r.expect(6 * time.Second)
	r.expect(time.Second, "create db-2")
}
