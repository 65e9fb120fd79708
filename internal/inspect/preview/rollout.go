package preview

import (
	"fmt"
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

// Rollout is what the output shows of a rollout that has steps, has failed or is blocked.
type Rollout struct {
	Phase    progress.Phase `json:"phase"`
	Summary  string         `json:"summary"`
	Revision int64          `json:"revision"`
	Attempt  int64          `json:"attempt"`
	// Step counts from 1, and is Steps+1 for the implied last one.
	Step  int       `json:"step,omitempty"`
	Steps int       `json:"steps,omitempty"`
	Until time.Time `json:"until,omitzero"`
	// Cause is what the cluster said of the pods when the rollout failed, or what blocks it.
	Cause string `json:"cause,omitempty"`
	// Check is the check of this step, or the one that has failed the rollout. AwaitsCheck is true while the step is held for it.
	Check       *progress.Check `json:"check,omitempty"`
	AwaitsCheck bool            `json:"awaitsCheck,omitempty"`
	// Pending is a command that is yet to be obeyed.
	Pending string `json:"pending,omitempty"`
}

// RolloutOf returns nil if r is nil, or if our annotations have no say in the rollout.
func RolloutOf(r *progress.Report) *Rollout {
	if r == nil || !r.Notable() {
		return nil
	}
	return &Rollout{
		Phase: r.Phase, Summary: r.Summary, Revision: r.Revision, Attempt: r.Attempt, Step: r.Step, Steps: r.Steps,
		Until: r.Until.UTC(), Cause: r.Cause, Pending: r.Pending, Check: r.Check, AwaitsCheck: r.AwaitsCheck,
	}
}

// Undo suggests kubectl rollout undo, if there is an old revision. It names the one with the most ready pods, as the previous one may have failed too.
func Undo(f snapshot.Family, shell words.Shell, why string) []words.Suggestion {
	if len(f.Children) < 2 {
		return nil
	}
	args := []string{"rollout", "undo", words.KubectlName(f.Object)}
	serving := func(old snapshot.Owner) int { return len(podstate.Matching(old.Pods, podstate.Pod.IsReady)) }
	if best := slices.MaxFunc(f.Children[1:], func(a, b snapshot.Owner) int { return serving(a) - serving(b) }); serving(best) > 0 {
		args = append(args, fmt.Sprint("--to-revision=", best.Revision))
	}
	return []words.Suggestion{shell.Kubectl(why, args...)}
}
