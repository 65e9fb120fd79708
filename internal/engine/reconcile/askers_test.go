package reconcile

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestOneNamespacesQuestionsDelayNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a askers
		var asking sync.WaitGroup
		var busy, other atomic.Int32
		answer := make(chan struct{})
		for range 100 {
			asking.Go(func() {
				a.ask(t.Context(), "busy", func() {
					busy.Add(1)
					<-answer
				})
			})
		}
		synctest.Wait()
		a.ask(t.Context(), "other", func() { other.Add(1) })
		if busy.Load() != mostOpenQuestions || other.Load() != 1 {
			t.Errorf("%d and %d questions were put, want %d and 1", busy.Load(), other.Load(), mostOpenQuestions)
		}
		close(answer)
		asking.Wait()
		if busy.Load() != 100 || len(a.namespaces) > 0 {
			t.Errorf("in the end %d were put and %d namespaces are remembered, want 100 and 0", busy.Load(), len(a.namespaces))
		}
	})
}
