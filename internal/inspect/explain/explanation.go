package explain

import (
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

// Explanation says where an object stands, and why it goes no further.
type Explanation struct {
	Namespace string `json:"namespace"`
	Branch
	// From is the pod that was asked about, if this is the workload that it belongs to.
	From *Branch `json:"from,omitempty"`
	// Health is set for a workload or a pod, and RunBy for a workload.
	Health workload.Health  `json:"health,omitempty"`
	RunBy  *snapshot.Runner `json:"runBy,omitempty"`
	// Rollout is set if the workload's rollout has steps, has failed or is blocked.
	Rollout *preview.Rollout `json:"rollout,omitempty"`
	// StatusBehind says how the stored status lags, if it does.
	StatusBehind string           `json:"statusBehind,omitempty"`
	Next         []preview.Change `json:"next"`
	// WhyNoWrite stands in for an empty Next. It is "" if no planner was asked.
	WhyNoWrite string             `json:"-"`
	WaitingFor []preview.Wait     `json:"waitingFor"`
	Causes     []Cause            `json:"causes"`
	Try        []words.Suggestion `json:"try,omitempty"`
	// Calculation tells, line by line, how an autoscaler comes to its replicas.
	Calculation []string `json:"calculation,omitempty"`
	// ClaimSizes has the wanted, requested and actual size of each claim that claim-sizes covers.
	ClaimSizes []string `json:"claimSizes,omitempty"`
	// Members has every pod that a Service selects.
	Members []Member `json:"members,omitempty"`
}

// Branch is an owner, or one of its revisions, runs or lists of endpoints, with what is under it.
type Branch struct {
	Kind     string     `json:"kind"`
	Name     string     `json:"name"`
	Summary  string     `json:"summary"`
	Images   []string   `json:"images,omitempty"`
	Created  time.Time  `json:"created,omitzero"`
	Children []Branch   `json:"children,omitempty"`
	Pods     []PodGroup `json:"pods,omitempty"`
}

func branchOf(f workload.Facts, pods []podstate.Pod) Branch {
	return Branch{
		Kind: string(f.Kind), Name: f.Object.GetName(), Summary: f.Summary, Images: words.Images(f.PodSpec),
		Created: f.Object.GetCreationTimestamp().UTC(), Pods: grouped(pods),
	}
}

// Headline is the one thing to say of a workload that is not healthy.
func (e *Explanation) Headline() string {
	switch {
	case e.Health == workload.Healthy:
		return ""
	case hasRankUpTo(e.Causes, intended):
		cause := e.Causes[0]
		if cause.Object == e.Kind+"/"+e.Name {
			cause.Object = ""
		}
		return cause.String()
	case e.Rollout != nil && e.Rollout.Phase == progress.Held:
		return e.Rollout.Summary
	case len(e.Next) > 0:
		return "next: " + preview.Gist(e.Next)[0]
	case len(e.WaitingFor) > 0:
		return "waiting for " + e.WaitingFor[0].What
	case e.StatusBehind != "":
		return "the status is behind: " + e.StatusBehind
	default:
		return ""
	}
}

// Progress returns the workload's health, and a line that a watch prints whenever it changes.
func (e *Explanation) Progress() (workload.Health, string) {
	return e.Health, words.Clipped(words.Joined("; ", e.Summary, e.Headline()))
}

// AtHold reports whether the workload stays as it is until someone acts.
func (e *Explanation) AtHold() bool {
	switch r := e.Rollout; {
	case r != nil && r.Pending != "":
		// A command is about to end this hold. A pipeline that has just promoted must not mistake it for the hold of the next step.
		return false
	case r != nil && r.AwaitsCheck:
		// A pipeline would promote at a hold, and so skip the check.
		return false
	case r != nil && e.Health == workload.Degraded:
		// A degraded workload can still be at a hold: its old pods may well crash, if the release is what fixes them.
		return r.Phase == progress.Held && r.Until.IsZero()
	default:
		return e.Health == workload.Held
	}
}
