package main

import (
	"os"
	"runtime/debug"
)

// Go's collector lets the heap grow by a share of what is live. Its default share of 100% would double a large cluster's records.
// A small cluster has so few that the collector would run many times a second, for a sixth of our CPU time; so the ballast
// counts as live too. Together they allow garbage of 16 MiB plus half of the real live heap.
const (
	gcPercent   = 50
	ballastSize = 32 << 20
	// A few namespaces make little garbage, and their manager shares a node with other pods. It allows 4 MiB in place of 16.
	optInBallastSize = 8 << 20
)

// tuneCollector sets gcPercent unless GOGC is set. It returns the ballast, which is never touched and so never resident.
// Keep it alive while the manager runs.
func tuneCollector(optInNamespaces bool) (ballast []byte) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if optInNamespaces {
		return make([]byte, optInBallastSize)
	}
	return make([]byte, ballastSize)
}
