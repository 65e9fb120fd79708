package plan

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime"
)

// Question is a read of something that no informer shows, such as a scale or a metric. Each controller has its own
// types of question, which must be comparable, and supplies what answers them.
//
// A plan lists a question for as long as it wants the answer. It is asked once, under a timeout, and no worker waits for it.
// To have it asked again, leave it out of a plan, or make it differ, say by a time.
type Question interface {
	// String completes the sentence "waiting for ...".
	String() string
}

// Answer is what came of a Question: a value, or an error.
type Answer struct {
	Value runtime.Object
	Err   error
	// Asked and Answered are zero in a preview.
	Asked, Answered time.Time
}

// Ask lists a question in p, and returns its answer if that has come. If not, the plan waits for it.
func (p *Plan) Ask(feedback Feedback, question Question) (answer Answer, answered bool) {
	p.Questions = append(p.Questions, question)
	if answer, answered = feedback.Answers[question]; !answered {
		p.Await(Wait{What: question.String()})
	}
	return answer, answered
}
