package steps

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	mostSteps = 100
	manual    = "manual"
)

// step is one entry of the steps annotation.
type step struct {
	// size is a count of pods or, if percent is set, a share of the wanted ones.
	size    int64
	percent bool
	// wait is 0 for a manual step.
	wait   time.Duration
	manual bool
}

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
		parsed = append(parsed, next)
	}
	return parsed, nil
}

func parseStep(text string) (step, error) {
	size, wait, found := strings.Cut(text, ":")
	if !found {
		return step{}, errors.New(`is not size:wait, as in "25%:10m"`)
	}
	digits, percent := strings.CutSuffix(size, "%")
	number, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || percent && number > 100 {
		return step{}, errors.New("needs a size that is a count of pods or a whole percentage up to 100%")
	}
	parsed := step{size: int64(number), percent: percent, manual: wait == manual}
	if parsed.manual {
		return parsed, nil
	}
	if parsed.wait, err = time.ParseDuration(wait); err != nil || parsed.wait < 0 {
		return step{}, errors.New(`needs a wait that is "manual" or a duration such as 90s, 10m or 2h`)
	}
	return parsed, nil
}

func (s step) String() string {
	size, wait := strconv.FormatInt(s.size, 10), s.wait.String()
	if s.percent {
		size += "%"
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

// digest tells one schedule from another, in less room than a hundred steps would take.
func (s schedule) digest() string {
	sum := sha256.Sum256([]byte(s.String()))
	return hex.EncodeToString(sum[:4])
}

// size is the number of updated pods at a step, which counts from 1. It is never less than at the step before.
func (s schedule) size(number int, wanted int64) (size int64) {
	for _, step := range s[:number] {
		pods := step.size
		if step.percent {
			pods = (step.size*wanted + 99) / 100
		}
		size = max(size, pods)
	}
	return size
}
