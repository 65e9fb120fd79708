package ask

import (
	"context"
	"fmt"
	"math"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

const (
	questionTimeout = 30 * time.Second
	// A question that the server turns away with a 429 is retried for this long, which is less than an autoscaler's default period.
	retriedFor = 10 * time.Second
	// A question that has no answer after slowAfter moves to the slow lane.
	slowAfter = time.Second
	// laneWidth is how many questions of one namespace are in each lane at once. A controller's questions
	// share one rate limit, so without it thousands from one namespace would delay those of all others.
	laneWidth = 16
	// mostSlowQuestions is for all namespaces together. Each open request takes one of the seats that the
	// API server's priority and fairness shares among all controllers, of which there are about a hundred.
	mostSlowQuestions = 3 * laneWidth
)

// Lanes limit how many questions are open. A question starts in the quick lane and moves to the slow one
// after slowAfter, so that questions which hang do not block the rest.
type Lanes struct {
	quick, slow *lane
}

// NewLanes returns the lanes for one kind of owner.
func NewLanes() *Lanes {
	return &Lanes{quick: newLane(math.MaxInt64), slow: newLane(mostSlowQuestions)}
}

// ask repeats askOnce after a 429. A server that is merely busy must not fail an autoscaler or a disruption budget.
func (l *Lanes) ask(ctx context.Context, namespace string, throttle func(context.Context) error, read func(context.Context) plan.Answer) plan.Answer {
	for waited := time.Duration(0); ; {
		answer := l.askOnce(ctx, namespace, throttle, read)
		seconds, _ := apierrors.SuggestsClientDelay(answer.Err)
		delay := time.Duration(max(seconds, 1)) * time.Second
		if waited += delay; !apierrors.IsTooManyRequests(answer.Err) || waited > retriedFor {
			return answer
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return answer
		}
	}
}

// askOnce returns read's answer, or an error after questionTimeout. It waits for throttle before each call of read.
func (l *Lanes) askOnce(ctx context.Context, namespace string, throttle func(context.Context) error, read func(context.Context) plan.Answer) plan.Answer {
	if !l.quick.enter(ctx, namespace) {
		return plan.Answer{Err: ctx.Err()}
	}
	if err := throttle(ctx); err != nil {
		l.quick.leave(namespace)
		return plan.Answer{Err: err}
	}
	ctx, cancel := context.WithTimeout(ctx, questionTimeout)
	defer cancel()
	answer, interrupted := l.firstTry(ctx, namespace, read)
	if interrupted && l.slow.enter(ctx, namespace) {
		defer l.slow.leave(namespace)
		if throttle(ctx) == nil {
			answer = read(ctx)
		}
	}
	if answer.Err != nil && ctx.Err() != nil {
		answer.Err = fmt.Errorf("no answer within %s: %w", questionTimeout, ctx.Err())
		if interrupted {
			answer.Err = fmt.Errorf("no answer within %s, of which some went to waiting behind other slow reads: %w", questionTimeout, ctx.Err())
		}
	}
	return answer
}

// firstTry reads, and leaves the quick lane. A slow read goes on in the slow lane, or is interrupted if that is full.
func (l *Lanes) firstTry(ctx context.Context, namespace string, read func(context.Context) plan.Answer) (answer plan.Answer, interrupted bool) {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	moved := make(chan bool, 1)
	timer := time.AfterFunc(slowAfter, func() {
		entered := l.slow.tryEnter(namespace)
		if !entered {
			interrupt()
		}
		l.quick.leave(namespace)
		moved <- entered
	})
	answer = read(ctx)
	if stillQuick := timer.Stop(); stillQuick {
		l.quick.leave(namespace)
		return answer, false
	}
	if entered := <-moved; entered {
		l.slow.leave(namespace)
		return answer, false
	}
	return answer, answer.Err != nil
}
