// Package simulation runs the real planners, expectations and apply step against an in-memory
// model of the API server, in virtual time, under faults that a seed chooses.
//
// A run has two rounds. In each, a script of random steps edits workloads, Services and budgets, moves and evicts pods, lags and breaks watches,
// delays and loses requests, makes admission slow or refusing, restores etcd and crashes the manager. Any of these
// can happen while a request waits for the server or for its answer. Then the faults stop. What admission
// spares must converge at once; the rest must when admission is well again, and everything must fall silent.
// Only the manager's writes can break a safety rule, so the rules are checked at each of those.
//
// The files rollout_*_test.go hold a second world, for the five invariants of rollouts. It is described at rolloutWorld.
// A third, drainWorld, is for spare pods.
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
	tallying  = flag.Bool("tally", false, "run every seed, and count the failures by rule instead of tracing them")
	inDetail  = flag.Bool("detail", false, "trace a rollout's status writes, stored records and cache positions too")
)

const (
	rounds        = 2
	stepsPerRound = 120
	// calm, as a step, ends a round.
	calm = 0
	// maxFailures ends a shard. It is above 1 because a soak takes too long to be run again for each failure.
	maxFailures = 5
)

// script is one run. Each step has a seed of its own, so that leaving one out does not reshuffle the others.
type script struct {
	setup uint64
	steps []uint64
	// rollouts plays the script in a rolloutWorld.
	rollouts bool
	// checks gives that world's workload a check.
	checks bool
	// drains plays the script in a drainWorld.
	drains bool
}

// stage is a world that a script can be played in.
type stage interface {
	step()
	calmDown()
}

func scriptFor(seed uint64) script { return scriptOf(seed, rounds, stepsPerRound) }

func rolloutScriptFor(seed uint64) script {
	s := scriptOf(seed, 1, actsPerRun)
	s.steps, s.rollouts = s.steps[:actsPerRun], true // The run ends in calm anyway.
	return s
}

func checkScriptFor(seed uint64) script {
	s := rolloutScriptFor(seed)
	s.checks = true
	return s
}

func drainScriptFor(seed uint64) script {
	s := scriptFor(seed)
	s.drains = true
	return s
}

func scriptOf(seed uint64, roundCount, length int) script {
	random := rand.New(rand.NewPCG(seed, 0))
	s := script{setup: random.Uint64()}
	for range roundCount {
		for range length {
			s.steps = append(s.steps, max(random.Uint64(), calm+1))
		}
		s.steps = append(s.steps, calm)
	}
	return s
}

// run returns the world as the script has left it: at its end, or at the first broken rule.
func (s script) run(tracing bool) *world {
	w, played := s.build(tracing)
	defer func() { w.manager.stop() }()
	for _, seed := range append(slices.Clip(s.steps), calm) {
		if w.broken != "" {
			break
		}
		if w.reseed(seed); seed == calm {
			played.calmDown()
		} else {
			played.step()
		}
	}
	return w
}

func (s script) build(tracing bool) (*world, stage) {
	if s.rollouts {
		r := newRolloutWorld(s.setup, s.checks, tracing)
		return r.world, r
	}
	if s.drains {
		d := newDrainWorld(s.setup, tracing)
		return d.world, d
	}
	w := newWorld(s.setup, tracing)
	return w, w
}

// shrink leaves out every stretch of steps without which the rule still breaks.
func (s script) shrink(rule string) script {
	for stretch := len(s.steps) / 2; stretch > 0; stretch /= 2 {
		for at := 0; at+stretch <= len(s.steps); {
			shorter := s
			shorter.steps = slices.Concat(s.steps[:at], s.steps[at+stretch:])
			if shorter.run(false).brokenRule == rule {
				s = shorter
			} else {
				at += stretch
			}
		}
	}
	return s
}

func TestSeeds(t *testing.T) { runSeeds(t, scriptFor) }

func TestSeedsWithRollouts(t *testing.T) { runSeeds(t, rolloutScriptFor) }

func TestSeedsWithChecks(t *testing.T) { runSeeds(t, checkScriptFor) }

func TestSeedsWithDrains(t *testing.T) { runSeeds(t, drainScriptFor) }

// These seeds each reach a corner of rollouts that the first 2,000 do not. They hold for as long as the draws stay as they are.
func TestSeedsOfRareRollouts(t *testing.T) {
	for seed, corner := range map[uint64]string{
		39687: "a pause while all pods fill",
		41126: "an undo to the superseded revision that an aborted one restarts",
		48043: "an abort, and then the deletion of a superseded revision",
		54937: "a pause under Recreate before the new ReplicaSet exists",
	} {
		if w := rolloutScriptFor(seed).run(false); w.broken != "" {
			t.Errorf("seed %d, %s: %s", seed, corner, w.broken)
		}
	}
	for seed, corner := range map[uint64]string{
		5165:  "an undo while all pods wait for their check",
		9213:  "a release with more steps, just after a promotion past the last check",
		40162: "a scale-up under OnDelete, at a step that had no room for a canary",
		58862: "a scale-down to zero after a check has passed, and the deletion of its Job",
		72273: "a scale-up during a pause, while the step for all pods is filling",
		89123: "a return to a revision whose twin was the base, and has been deleted",
	} {
		if w := checkScriptFor(seed).run(false); w.broken != "" {
			t.Errorf("seed %d with checks, %s: %s", seed, corner, w.broken)
		}
	}
	if w := drainScriptFor(64633).run(false); w.broken != "" {
		t.Errorf("seed 64633 with drains, a restore after which another record gets the same sequence number: %s", w.broken)
	}
}

func runSeeds(t *testing.T, scriptFor func(seed uint64) script) {
	debug.SetGCPercent(800) // The heap is tiny, and would be collected all the time.
	var found tally
	t.Cleanup(func() { found.report(t) })
	shards := uint64(runtime.GOMAXPROCS(0))
	for shard := range shards {
		t.Run(fmt.Sprint("shard", shard), func(shardTest *testing.T) {
			shardTest.Parallel()
			for seed, failures := *firstSeed+shard, 0; seed < *firstSeed+*seedCount && failures < maxFailures; seed += shards {
				switch w := scriptFor(seed).run(false); {
				case w.broken == "":
				case *tallying:
					found.add(seed, w)
				default:
					failures++
					small := scriptFor(seed).shrink(w.brokenRule)
					w = small.run(true)
					shardTest.Errorf("\n%s\n\nSeed %d, shrunk to %d steps: %s\nReplay with: make test-simulation SEED=%d RUN=%s",
						w.story(), seed, len(small.steps), w.broken, seed, t.Name())
				}
			}
		})
	}
}

func TestSeedsReplayExactly(t *testing.T) {
	for seed := range uint64(30) {
		for _, s := range []script{scriptFor(seed), rolloutScriptFor(seed), checkScriptFor(seed), drainScriptFor(seed)} {
			first, second := s.run(true).trace, s.run(true).trace
			if len(first) == 0 || !slices.Equal(first, second) {
				t.Fatalf("two runs of seed %d differ (rollouts: %t)", seed, s.rollouts)
			}
		}
	}
}
