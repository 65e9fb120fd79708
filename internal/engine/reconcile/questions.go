package reconcile

import (
	"context"
	"slices"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

// Answerer answers one controller's questions about a namespace. It must return soon after ctx ends.
type Answerer func(ctx context.Context, namespace string, question plan.Question) (runtime.Object, error)

// questions are those that an owner's last plan listed.
type questions map[plan.Question]*askedQuestion

type askedQuestion struct {
	cancel context.CancelFunc
	// answer is nil while the question is open. It is the one thing here that another goroutine sets.
	answer atomic.Pointer[plan.Answer]
}

func (qs questions) answers() map[plan.Question]plan.Answer {
	if len(qs) == 0 {
		return nil
	}
	answers := map[plan.Question]plan.Answer{}
	for question, asked := range qs {
		if answer := asked.answer.Load(); answer != nil {
			answers[question] = *answer
		}
	}
	return answers
}

// keepOnly forgets the questions that are no longer wanted, and stops waiting for their answers.
func (qs questions) keepOnly(wanted []plan.Question) {
	for question, asked := range qs {
		if !slices.Contains(wanted, question) {
			asked.cancel()
			delete(qs, question)
		}
	}
}

// ask starts the questions that are new. Each answer wakes the owner.
func (o *ownerState) ask(ctx context.Context, rt *Runtime, wanted []plan.Question) {
	o.questions.keepOnly(wanted)
	for _, question := range wanted {
		if o.questions[question] != nil {
			continue
		}
		if o.questions == nil {
			o.questions = questions{}
		}
		wanting, cancel := context.WithCancel(ctx)
		asked := &askedQuestion{cancel: cancel}
		o.questions[question] = asked
		namespace := o.view.Namespace()
		rt.Go(func() {
			defer cancel()
			began := rt.Clock.Now()
			answer := o.loop.askers.ask(wanting, namespace, rt.throttleQuestion, func(ctx context.Context) plan.Answer {
				return rt.answer(ctx, namespace, question)
			})
			if wanting.Err() == nil {
				answer.Asked, answer.Answered = began, rt.Clock.Now()
				asked.answer.Store(&answer)
				o.loop.Wake(o.key)
			}
		})
	}
}

func (r *Runtime) throttleQuestion(ctx context.Context) error {
	if r.ThrottleQuestions == nil {
		return nil
	}
	return r.ThrottleQuestions(ctx)
}

func (r *Runtime) answer(ctx context.Context, namespace string, question plan.Question) (answer plan.Answer) {
	if panicked := panics.Catch(func() { answer.Value, answer.Err = r.Answer(ctx, namespace, question) }); panicked != nil {
		return plan.Answer{Err: panicked}
	}
	return answer
}
