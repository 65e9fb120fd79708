package simulation

import (
	"strconv"
	"strings"
	"time"
)

// allSteps stands for "step=all" in a promotion.
const allSteps = -1

type listedStep struct {
	pods, percent int
	all, manual   bool
	wait          time.Duration
}

// parseSteps reads the forms that someSteps draws.
func parseSteps(annotation string) (steps []listedStep) {
	for text := range strings.SplitSeq(annotation, ",") {
		size, wait, _ := strings.Cut(text, ":")
		next := listedStep{all: size == "all", manual: wait == "manual"}
		next.wait, _ = time.ParseDuration(wait)
		if digits, isShare := strings.CutSuffix(size, "%"); isShare {
			next.percent, _ = strconv.Atoi(digits)
		} else {
			next.pods, _ = strconv.Atoi(size)
		}
		steps = append(steps, next)
	}
	return steps
}

// sizeAt is how many pods the step with that index updates. Only `all` takes the last old pod, but a lone pod can have a canary beside it.
func sizeAt(steps []listedStep, index, wanted int) int {
	if steps[index].all {
		return wanted
	}
	size := maxOf(steps[:index+1], func(s listedStep) int { return max(s.pods, (s.percent*wanted+99)/100) })
	return min(size, max(wanted-1, 1))
}
