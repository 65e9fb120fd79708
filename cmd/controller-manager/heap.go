package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go's collector lets the heap grow by a share of what is live. Its default share of 100% would double a large cluster's records.
// A small cluster has so few that the collector would run many times a second, for a sixth of our CPU time.
// So the share is 40%, unless that is less than a fixed amount.
const (
	leastGCPercent = 40
	leastGarbage   = 22 << 20
	// A few namespaces make little garbage, and their manager shares a node with other pods.
	leastOptInGarbage = 6 << 20
	// The collector counts no heap as smaller than this.
	smallestHeap = 4 << 20
)

// tuneCollector sets the share for the rest of the process's life, unless GOGC is set.
func tuneCollector(optInNamespaces bool) {
	switch {
	case os.Getenv("GOGC") != "":
	case optInNamespaces:
		keepAllowing(leastOptInGarbage)
	default:
		keepAllowing(leastGarbage)
	}
}

// keepAllowing sets the share that allows at least so many bytes of garbage, now and after each collection.
func keepAllowing(garbage uint64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64(), garbage))
	// Nothing refers to the new object, so the next collection runs its cleanup. One without a pointer could share its memory with others.
	runtime.AddCleanup(new(*byte), keepAllowing, garbage)
}

func gcPercent(live, garbage uint64) int {
	return int(max(leastGCPercent, 100*garbage/max(live, smallestHeap)))
}
