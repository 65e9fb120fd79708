package main

import (
	"context"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

func TestTheShareOfGarbageFollowsTheLiveHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	tuneCollector(false)
	awaitPercent := func(what string, wanted func(percent uint64) bool) {
		t.Helper()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		err := wait.PollUntilContextTimeout(t.Context(), time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
			runtime.GC()
			metrics.Read(percent)
			return wanted(percent[0].Value.Uint64()), nil
		})
		if err != nil {
			t.Fatalf("with %s the share stays at %d%%", what, percent[0].Value.Uint64())
		}
	}
	large := make([]byte, 4*leastGarbage)
	awaitPercent("a large heap", func(percent uint64) bool { return percent == leastGCPercent })
	runtime.KeepAlive(large)
	awaitPercent("a small heap", func(percent uint64) bool { return percent > leastGCPercent })
}
