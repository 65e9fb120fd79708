package worker_test

import (
	"context"
	"errors"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/worker"
)

func TestRetryQueueSyncsEachKeyUntilItSucceeds(t *testing.T) {
	var log strings.Builder
	syncs := map[string]int{}
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(klog.NewContext(t.Context(), textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(&log)))), time.Minute)
		defer cancel()
		queue := worker.NewRetryQueue[string]("", time.Second)
		for _, key := range []string{"panics", "fails", "waits", "succeeds"} {
			queue.Add(key)
		}
		queue.Run(ctx, 1, func(_ context.Context, key string) error {
			syncs[key]++
			if syncs[key] > 1 {
				return nil
			}
			if key == "panics" {
				panic("in the worker")
			}
			return map[string]error{"fails": errors.New("refused"), "waits": worker.ErrWaiting}[key]
		})
	})

	if want := map[string]int{"panics": 2, "fails": 2, "waits": 2, "succeeds": 1}; !maps.Equal(syncs, want) {
		t.Errorf("syncs %v, want %v", syncs, want)
	}
	for text, want := range map[string]bool{"in the worker": true, "retry_test.go": true, "refused": true, "waits": false} {
		if strings.Contains(log.String(), text) != want {
			t.Errorf("%q in the log: want %t in\n%s", text, want, &log)
		}
	}
}
