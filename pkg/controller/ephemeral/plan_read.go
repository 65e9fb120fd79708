package ephemeral

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

const (
	firstRetry   = 250 * time.Millisecond
	longestRetry = 30 * time.Second
)

// failedReads is the back-off after reads of the pod that failed. It is all that the planner remembers.
type failedReads struct {
	count   int
	retryAt time.Time
	// cause is the last error, if the user should hear of it.
	cause string
}

// readPod returns the whole pod once the server has sent it, and nil until then. The cache keeps no claim templates, as
// each is needed only once.
func readPod(p *plan.Plan, o observed) (*corev1.Pod, failedReads) {
	failed := o.failed
	if !o.now.Before(failed.retryAt) {
		answer, answered := p.Ask(o.feedback, rules.WholePod{Name: o.pod.Name, Attempt: failed.count})
		if !answered {
			return nil, failed
		}
		pod, isPod := answer.Value.(*corev1.Pod)
		if samePod := isPod && pod.UID == o.pod.UID; answer.Err == nil && samePod {
			// The count is part of the question, so resetting it would make the next pass read the pod again.
			return pod, failedReads{count: failed.count}
		}
		failed = failedReads{count: failed.count + 1, retryAt: o.now.Add(plan.Doubling(firstRetry, longestRetry, failed.count+1))}
		// A pod that is gone or replaced is nobody's fault, and the watch is about to say so.
		if answer.Err != nil && !apierrors.IsNotFound(answer.Err) {
			failed.cause = answer.Err.Error()
		}
	}
	p.Await(plan.Wait{What: "the back-off after a failed read of the pod", Until: failed.retryAt})
	return nil, failed
}
