package rollout

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	mostSteps = 100
	manual    = "manual"
	allPods   = "all"
)

// amount is a count of pods or, if percent is set, a percentage.
type amount struct {
	number  int64
	percent bool
}

func parseAmount(text string) (parsed amount, valid bool) {
	digits, percent := strings.CutSuffix(text, "%")
	number, err := strconv.ParseUint(digits, 10, 31)
	return amount{number: int64(number), percent: percent}, err == nil && (!percent || number <= 100)
}

func (a amount) String() string {
	text := strconv.FormatInt(a.number, 10)
	if a.percent {
		return text + "%"
	}
	return text
}

// of returns the amount as a count, with a percentage of pods rounded down.
func (a amount) of(pods int64) int64 {
	if a.percent {
		return a.number * pods / 100
	}
	return a.number
}

func (a amount) ofRoundedUp(pods int64) int64 {
	if a.percent {
		return (a.number*pods + 99) / 100
	}
	return a.number
}

// step is one entry of the steps annotation.
type step struct {
	// size is a count, or a share of the wanted pods. all is true if the step takes even the last pod of the base, which 100% does not.
	size amount
	all  bool
	// wait is 0 for a manual step.
	wait   time.Duration
	manual bool
}

// allAtOnce is the step "all:0s".
func allAtOnce() step { return step{size: amount{number: 100, percent: true}, all: true} }

// schedule lists the steps, without the implied last one.
type schedule []step

// normalized returns an annotation's value without what does not matter in it: spaces and letter case.
func normalized(value string) string { return strings.ToLower(strings.Join(strings.Fields(value), "")) }

func parseSchedule(value string) (schedule, error) {
	value = normalized(value)
	if value == "" {
		return nil, errors.New("it has no step")
	}
	if count := strings.Count(value, ",") + 1; count > mostSteps {
		return nil, fmt.Errorf("it has %d steps, and at most %d are allowed", count, mostSteps)
	}
	var parsed schedule
	for text := range strings.SplitSeq(value, ",") {
		next, err := parseStep(text)
		if err != nil {
			return nil, fmt.Errorf("step %d, %.32q, %w", len(parsed)+1, text, err)
		}
		if len(parsed) > 0 && parsed[len(parsed)-1].all {
			return nil, fmt.Errorf(`step %d follows "all", which must be the last`, len(parsed)+1)
		}
		parsed = append(parsed, next)
	}
	return parsed, nil
}

func parseStep(text string) (step, error) {
	size, wait, found := strings.Cut(text, ":")
	if !found {
		return step{}, errors.New(`is not size:wait, as in "25%:10m"`)
	}
	parsed := step{size: amount{number: 100, percent: true}, all: size == allPods, manual: wait == manual}
	if !parsed.all {
		var valid bool
		if parsed.size, valid = parseAmount(size); !valid {
			return step{}, errors.New(`needs a size that is a count of pods, a whole percentage up to 100%, or "all"`)
		}
	}
	if parsed.manual {
		return parsed, nil
	}
	var err error
	if parsed.wait, err = time.ParseDuration(wait); err != nil || parsed.wait < 0 {
		return step{}, errors.New(`needs a wait that is "manual" or a duration such as 90s, 10m or 2h`)
	}
	return parsed, nil
}

func (s step) String() string {
	size, wait := s.size.String(), s.wait.String()
	if s.all {
		size = allPods
	}
	if s.manual {
		wait = manual
	}
	return size + ":" + wait
}

func (s schedule) String() string {
	texts := make([]string, len(s))
	for i, step := range s {
		texts[i] = step.String()
	}
	return strings.Join(texts, ",")
}

// digestUpTo returns a short digest of the steps up to the numbered one. It leaves out that step's
// own wait and all later steps, since they can be edited without moving the rollout.
func (s schedule) digestUpTo(number int) string {
	way := slices.Clone(s[:min(number, len(s))])
	if number >= 1 && number <= len(s) {
		way[number-1].wait, way[number-1].manual = -1, false
	}
	sum := sha256.Sum256([]byte(way.String()))
	return hex.EncodeToString(sum[:4])
}

// size is the number of updated pods at a step, which counts from 1. It is never less than at the step before.
func (s schedule) size(number int, wanted int64) (size int64) {
	for _, step := range s[:number] {
		size = max(size, step.size.ofRoundedUp(wanted))
	}
	return size
}
