// Package ask puts planners' questions to the server in the background, so that no worker waits for an answer.
// A pass tells Want which questions its plan has, and the next pass gets Answers.
package ask

import (
	"context"
	"slices"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/clock"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

// Answerer answers one controller's questions about a namespace. It must return soon after ctx ends.
type Answerer func(ctx context.Context, namespace string, question plan.Question) (runtime.Object, error)

// Backend has the functions that a controller supplies to get its questions answered. It may leave them unset if it asks none.
type Backend struct {
	Answer Answerer
	// Go calls do in the background.
	Go func(do func())
	// Throttle, if set, waits for the rate limit before each try. It fails only when ctx ends.
	Throttle func(ctx context.Context) error
}

// Questions tracks the questions of an owner's last plan. Only that owner's pass may call the methods.
type Questions struct {
	lanes     *Lanes
	namespace string
	wake      func()
	asked     map[plan.Question]*asked
}

type asked struct {
	cancel context.CancelFunc
	// answer is nil while the question is open. It is the one thing here that another goroutine sets.
	answer atomic.Pointer[plan.Answer]
}

// For returns the questions of an owner in a namespace. Each answer calls wake.
func (l *Lanes) For(namespace string, wake func()) *Questions {
	return &Questions{lanes: l, namespace: namespace, wake: wake}
}

// Answers returns the answers that have arrived.
func (q *Questions) Answers() map[plan.Question]plan.Answer {
	if len(q.asked) == 0 {
		return nil
	}
	answers := map[plan.Question]plan.Answer{}
	for question, a := range q.asked {
		if answer := a.answer.Load(); answer != nil {
			answers[question] = *answer
		}
	}
	return answers
}

// Want starts the questions that are new, and stops waiting for those that are no longer wanted.
func (q *Questions) Want(ctx context.Context, backend Backend, clock clock.PassiveClock, wanted []plan.Question) {
	for question, a := range q.asked {
		if !slices.Contains(wanted, question) {
			a.cancel()
			delete(q.asked, question)
		}
	}
	for _, question := range wanted {
		if q.asked[question] != nil {
			continue
		}
		if q.asked == nil {
			q.asked = map[plan.Question]*asked{}
		}
		wanting, cancel := context.WithCancel(ctx)
		a := &asked{cancel: cancel}
		q.asked[question] = a
		backend.Go(func() {
			defer cancel()
			began := clock.Now()
			answer := q.lanes.ask(wanting, q.namespace, backend.throttle, func(ctx context.Context) plan.Answer { return backend.answer(ctx, q.namespace, question) })
			if wanting.Err() == nil {
				answer.Asked, answer.Answered = began, clock.Now()
				a.answer.Store(&answer)
				q.wake()
			}
		})
	}
}

func (b Backend) throttle(ctx context.Context) error {
	if b.Throttle == nil {
		return nil
	}
	return b.Throttle(ctx)
}

func (b Backend) answer(ctx context.Context, namespace string, question plan.Question) (answer plan.Answer) {
	if panicked := panics.Catch(func() { answer.Value, answer.Err = b.Answer(ctx, namespace, question) }); panicked != nil {
		return plan.Answer{Err: panicked}
	}
	return answer
}
