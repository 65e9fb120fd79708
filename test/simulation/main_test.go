// Package simulation runs the real planners, expectations and apply step against an in-memory
// model of the API server, in virtual time, under faults that a seed chooses.
//
// A run has two rounds. In each, a script of random steps edits workloads, Services and budgets, moves and evicts pods, lags and breaks watches,
// delays and loses requests, makes admission slow or refusing, restores etcd and crashes the manager. Any of these
// can happen while a request waits for the server or for its answer. Then the faults stop. What admission
// spares must converge at once; the rest must when admission is well again, and everything must fall silent.
// Only the manager's writes can break a safety rule, so the rules are checked at each of those.
package simulation

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed")
	seedCount = flag.Uint64("seeds", 2000, "how many seeds to run")
)

const (
	rounds        = 2
	stepsPerRound = 120
	// calm, as a step, ends a round.
	calm = 0
	// mostFailures ends a shard. A soak takes too long to find its failures one at a time.
	mostFailures = 5
)

// script is one run. Each step has a seed of its own, so that leaving one out does not reshuffle the others.
type script struct {
	setup uint64
	steps []uint64
	// stepped picks a world that is all about one stepped rollout.
	stepped bool
}

func scriptFor(seed uint64) script {
	random := rand.New(rand.NewPCG(seed, 0))
	s := script{setup: random.Uint64()}
	for range rounds {
		for range stepsPerRound {
			s.steps = append(s.steps, max(random.Uint64(), calm+1))
		}
		s.steps = append(s.steps, calm)
	}
	return s
}

// run returns the first broken rule, or "", and if tracing, what led to it.
func (s script) run(tracing bool) (broken string, trace []string) {
	build, step := newWorld, (*world).step
	if s.stepped {
		build, step = newSteppedWorld, (*world).stepRollout
	}
	w := build(s.setup, tracing)
	defer func() { w.manager.stop() }()
	for _, seed := range append(slices.Clip(s.steps), calm) {
		if w.broken != "" {
			break
		}
		if w.reseed(seed); seed == calm {
			w.calmDown()
		} else {
			step(w)
		}
	}
	return w.broken, w.trace
}

// shrink leaves out every stretch of steps without which a rule still breaks.
func (s script) shrink() script {
	for stretch := len(s.steps) / 2; stretch > 0; stretch /= 2 {
		for at := 0; at+stretch <= len(s.steps); {
			shorter := script{setup: s.setup, stepped: s.stepped, steps: slices.Concat(s.steps[:at], s.steps[at+stretch:])}
			if broken, _ := shorter.run(false); broken != "" {
				s = shorter
			} else {
				at += stretch
			}
		}
	}
	return s
}

func TestSeeds(t *testing.T) { runSeeds(t, *seedCount, scriptFor) }

// These seeds get further, and so cost more.
func TestSeedsWithSteps(t *testing.T) {
	runSeeds(t, (*seedCount+3)/4, func(seed uint64) script {
		s := scriptFor(seed)
		s.stepped = true
		return s
	})
}

func runSeeds(t *testing.T, count uint64, scriptFor func(seed uint64) script) {
	debug.SetGCPercent(800) // The heap is tiny, and would be collected all the time.
	shards := uint64(runtime.GOMAXPROCS(0))
	for shard := range shards {
		t.Run(fmt.Sprint("shard", shard), func(t *testing.T) {
			t.Parallel()
			for seed, failures := *firstSeed+shard, 0; seed < *firstSeed+count && failures < mostFailures; seed += shards {
				if broken, _ := scriptFor(seed).run(false); broken != "" {
					small := scriptFor(seed).shrink()
					broken, trace := small.run(true)
					failures++
					t.Errorf("%s\n\nSeed %d, shrunk to %d steps: %s\nReplay with: make test-simulation SEED=%d",
						ending(trace), seed, len(small.steps), broken, seed)
				}
			}
		})
	}
}

func TestSeedsReplayExactly(t *testing.T) {
	for seed := range uint64(30) {
		_, first := scriptFor(seed).run(true)
		_, second := scriptFor(seed).run(true)
		if len(first) == 0 || !slices.Equal(first, second) {
			t.Fatalf("two runs of seed %d differ", seed)
		}
	}
}
