package reconcile_test

import (
	"context"
	"errors"
	"io"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

type question string

func (q question) String() string { return string(q) }

func TestAnswersAndErrorsComeToTheNextPassAndHoldNoWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		var background sync.WaitGroup
		asked, woken := make(chan plan.Question, 10), make(chan object.Key, 10)
		defer r.loop.Attach(func(key object.Key) { woken <- key })()
		r.runtime.Questions.Go = background.Go
		r.runtime.Questions.Answer = func(ctx context.Context, _ string, q plan.Question) (runtime.Object, error) {
			asked <- q
			switch q {
			case question("scale"):
				return &autoscalingv1.Scale{Spec: autoscalingv1.ScaleSpec{Replicas: 3}}, nil
			case question("panics"):
				panic("bug")
			}
			<-ctx.Done()
			return nil, ctx.Err()
		}
		r.questions = []plan.Question{question("scale"), question("hangs"), question("panics")}

		r.run(0)
		synctest.Wait()
		equal(t, "wake-ups", len(woken), 2)
		r.run(0)
		equal(t, "the value", r.feedback.Answers[question("scale")].Value.(*autoscalingv1.Scale).Spec.Replicas, 3)
		equal(t, "the panic", r.feedback.Answers[question("panics")].Err.Error(), "panic: bug")
		equal(t, "answers", len(r.feedback.Answers), 2)

		background.Wait()
		r.run(0)
		equal(t, "timed out", errors.Is(r.feedback.Answers[question("hangs")].Err, context.DeadlineExceeded), true)
		equal(t, "questions asked", len(asked), 3)

		// A question that is dropped is given up, and asked anew when it comes back.
		began := time.Now()
		for _, questions := range [][]plan.Question{nil, {question("hangs")}, nil} {
			r.questions = questions
			r.run(0)
			synctest.Wait()
		}
		background.Wait()
		equal(t, "questions asked", len(asked), 4)
		equal(t, "time spent waiting", time.Since(began), 0)
	})
}

// scaleServer answers every write with a Scale, or with err.
type scaleServer struct {
	*rig
	err error
}

func (s scaleServer) Send(_ context.Context, _ string, write plan.Write) (object.API, error) {
	s.requests, s.extraWrites = append(s.requests, write.String()), nil
	return &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{Name: write.Name, ResourceVersion: "9"}}, s.err
}

func TestWriteToAKindThatIsNotCached(t *testing.T) {
	for _, kind := range []object.Kind{object.ReplicaSet, "Widget"} {
		r := newRig(t, 0)
		write := plan.Write{Verb: plan.Update, Kind: kind, Name: "a", Subresource: "scale", Body: &autoscalingv1.Scale{}}
		r.extraWrites, r.runtime.Client = []plan.Write{write}, scaleServer{rig: r}
		r.expect(0, "update scale of "+string(kind)+" a")
		equal(t, "replies", len(r.feedback.Replies), 1)
	}

	r := newRig(t, 0)
	r.extraWrites = []plan.Write{{Verb: plan.Update, Kind: "Widget", Name: "a", Body: &autoscalingv1.Scale{}}}
	r.runtime.Client = scaleServer{rig: r, err: io.ErrUnexpectedEOF}
	r.expect(0, "update Widget a")
	equal(t, "writes may land", r.loop.WritesMayLand(), true)
}

func TestGeneratedNameOfAnyKindIsReserved(t *testing.T) {
	r := newRig(t, 1)
	r.extraWrites = []plan.Write{plan.CreateObject(&appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{GenerateName: "set-"}})}
	r.wanted, r.writeErr = 0, io.ErrUnexpectedEOF
	r.expect(0, "create set-1", "find set-1")
	equal(t, "may land", r.feedback.MayLand, []plan.Ref{{Kind: object.ReplicaSet, Name: "set-1"}})

	// A pod has the same slot, and must not take that name.
	r.wanted, r.writeErr, r.extraWrites = 1, nil, nil
	r.expect(0, "create web-2")
	r.expect(2*reconcile.WriteTimeout, "find set-1")
	equal(t, "may land", r.feedback.MayLand, nil)
}
