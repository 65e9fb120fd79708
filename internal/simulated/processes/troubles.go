package processes

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/render"
)

const (
	linesOfTrouble = 20
	mostTroubles   = 10
)

// Troubles describes the processes that have crashed or are not ready, each with its last lines. The text is safe for a terminal.
func (r *Runtime) Troubles() string {
	var present []string
	for _, p := range r.all() {
		present = append(present, p.troubles()...)
	}
	slices.Sort(present)
	r.mu.Lock()
	defer r.mu.Unlock()
	all := slices.Concat(present, r.troublesOfGone)
	if more := len(all) - mostTroubles; more > 0 {
		all = append(all[:mostTroubles], fmt.Sprintf("\n%d more processes have crashed or are not ready.\n", more))
	}
	return strings.Join(all, "")
}

func (r *Runtime) rememberTroubles(gone *pod) {
	troubles := gone.troubles()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.troublesOfGone = append(troubles, r.troublesOfGone...)
	r.troublesOfGone = r.troublesOfGone[:min(len(r.troublesOfGone), mostTroubles)]
}

// troubles has at most one entry for each container. An earlier crash says more than a new run that is not ready yet.
func (p *pod) troubles() (troubles []string) {
	for name, latest := range p.latestRuns() {
		troubled := latest
		if previous := latest.previous.Load(); previous != nil && !latest.hasCrashed() && previous.hasCrashed() {
			troubled = previous
		}
		var how string
		switch state := troubled.observe(); {
		case troubled.hasCrashed():
			how = strings.TrimSuffix(fmt.Sprintf("exited with %d: %s", state.Exit.Code, state.Exit.Message), ": ")
		case state.StartedAt.IsZero() && state.Waiting.Message != "":
			how = "has not started: " + state.Waiting.Message
		case !state.Ready && (state.Exit == nil || troubled.wasToldToStop()):
			how = "is not ready"
		default:
			continue
		}
		text := "\n" + render.OneLine(fmt.Sprintf("The container %s of the pod %s %s", name, klog.KObj(p.spec.Load()), how)) + "\n"
		for line := range strings.Lines(troubled.log.tail(linesOfTrouble)) {
			text += "  | " + render.OneLine(excerpt.Of(strings.TrimRight(line, "\r\n"))) + "\n"
		}
		troubles = append(troubles, text)
	}
	return troubles
}

func (r *run) wasToldToStop() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.killAt.IsZero()
}

// hasCrashed is false for a process that has ended because its pod did.
func (r *run) hasCrashed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state.Exit != nil && (r.failedProbe || (r.state.Exit.Code != 0 && r.killAt.IsZero()))
}
