package ask

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
)

func unthrottled(context.Context) error { return nil }

// adapter is a metrics adapter that answers after a delay, and counts its open requests.
type adapter struct {
	delay time.Duration
	open  atomic.Int32
}

func (a *adapter) read(ctx context.Context) plan.Answer {
	a.open.Add(1)
	defer a.open.Add(-1)
	if a.delay == 0 {
		return plan.Answer{}
	}
	select {
	case <-time.After(a.delay):
		return plan.Answer{}
	case <-ctx.Done():
		return plan.Answer{Err: ctx.Err()}
	}
}

type load struct{ namespaces, questionsEach int }

// askMany starts the questions. wait returns how many got each outcome, once all have one.
func askMany(t *testing.T, lanes *Lanes, l load, of *adapter) (wait func() map[string]int) {
	var asking sync.WaitGroup
	var mu sync.Mutex
	outcomes := map[string]int{}
	for i := range l.namespaces * l.questionsEach {
		asking.Go(func() {
			answer := lanes.ask(t.Context(), fmt.Sprint("namespace-", i%l.namespaces), unthrottled, of.read)
			mu.Lock()
			defer mu.Unlock()
			outcomes[fmt.Sprint(answer.Err)]++
		})
	}
	synctest.Wait()
	return func() map[string]int {
		asking.Wait()
		if left := len(lanes.quick.namespaces) + len(lanes.slow.namespaces); left > 0 {
			t.Errorf("%d namespaces are left in the lanes", left)
		}
		if !lanes.slow.all.TryAcquire(mostSlowQuestions) {
			t.Fatal("room in the slow lane was not given back")
		}
		lanes.slow.all.Release(mostSlowQuestions)
		return outcomes
	}
}

func TestQuestionsThatHangDelayOthersOnlyBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lanes, hanging, healthy := NewLanes(), &adapter{delay: time.Hour}, &adapter{}
		wait := askMany(t, lanes, load{namespaces: 1, questionsEach: 100}, hanging)
		for _, c := range []struct {
			namespace string
			want      time.Duration
		}{{"other", 0}, {"namespace-0", 100 / laneWidth * slowAfter}, {"namespace-0", 0}} {
			began := time.Now()
			if answer := lanes.ask(t.Context(), c.namespace, unthrottled, healthy.read); answer.Err != nil || time.Since(began) != c.want {
				t.Errorf("a question in %s gave %v after %s, want an answer after %s", c.namespace, answer.Err, time.Since(began), c.want)
			}
		}
		if outcomes := wait(); outcomes["no answer within 30s: context deadline exceeded"] != laneWidth || outcomes["<nil>"] > 0 {
			t.Errorf("outcomes: %v", outcomes)
		}
	})
}

func TestQuestionsThatHangHoldFewRequestsOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lanes, hanging := NewLanes(), &adapter{delay: time.Hour}
		wait := askMany(t, lanes, load{namespaces: 20, questionsEach: 20}, hanging)
		time.Sleep(10 * time.Second)
		if open := hanging.open.Load(); open != mostSlowQuestions {
			t.Errorf("%d requests are open, want %d", open, mostSlowQuestions)
		}
		wait()
	})
}

func TestSlowQuestionsAreAnsweredInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if outcomes := askMany(t, NewLanes(), load{namespaces: 1, questionsEach: 100}, &adapter{delay: 3 * time.Second})(); outcomes["<nil>"] != 100 {
			t.Errorf("outcomes: %v", outcomes)
		}
	})
}

func TestThrottledQuestionIsPutAgain(t *testing.T) {
	for name, c := range map[string]struct {
		err      error
		failures int
		want     time.Duration
		fails    bool
	}{
		"after its Retry-After":     {err: apierrors.NewTooManyRequests("", 3), failures: 2, want: 6 * time.Second},
		"after a second without":    {err: fmt.Errorf("reading: %w", apierrors.NewTooManyRequests("", 0)), failures: 1, want: time.Second},
		"for ten seconds at most":   {err: apierrors.NewTooManyRequests("", 4), failures: 100, want: 8 * time.Second, fails: true},
		"but not after other codes": {err: apierrors.NewServiceUnavailable(""), failures: 1, fails: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			began, reads := time.Now(), 0
			answer := NewLanes().ask(t.Context(), "shop", unthrottled, func(context.Context) plan.Answer {
				if reads++; reads <= c.failures {
					return plan.Answer{Err: c.err}
				}
				return plan.Answer{}
			})
			if took := time.Since(began); took != c.want || (answer.Err != nil) != c.fails {
				t.Errorf("%s: got %v after %s", name, answer.Err, took)
			}
		})
	}
}
