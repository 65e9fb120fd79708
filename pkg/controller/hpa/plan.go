package hpa

import (
	"errors"
	"fmt"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/autoscaling"
)

const (
	// mostTries is how often one sync tries to write a scale that others keep changing.
	mostTries = 5
	// A sync that begins this late was kept from running, for example by the guard or a broken watch.
	longestDelay = 30 * time.Second
)

// observed is what a pass knows of one autoscaler.
type observed struct {
	autoscaler  *autoscalingv2.HorizontalPodAutoscaler
	settings    autoscaling.Settings
	feedback    plan.Feedback
	now         time.Time
	serverMinor int
	preview     bool

	// watchedScale returns nil for a target that must be read from the server.
	watchedScale func(rules.ScaleOf) *object.Scale
	pods         func(labels.Selector) []*slim.PodRequests
	neighbours   func([]*slim.PodRequests) []neighbour
}

// memory is what the planner keeps between passes. A sync, which comes once a period, takes several of them:
// to ask for the scale and the metrics, to write the scale, and to report how that went.
type memory struct {
	history history
	// lastRead is the last reading of the target's scale, and writtenVersion the resourceVersion that our last write gave it.
	lastRead       *reading
	writtenVersion string

	// spec and began are those of the sync that is under way, or else of the last one.
	spec  *autoscalingv2.HorizontalPodAutoscalerSpec
	began time.Time
	// nextSync is when the next sync is due. It is zero during a sync.
	nextSync time.Time
	// syncs and rereads number the reads of metrics and of scales, so that no old answer is reused. tries counts the writes of this sync.
	syncs, rereads, tries int
	// sent is the outcome that the previous plan tried to write. justEnded is the outcome of the sync that this pass ended, or nil.
	sent, justEnded *outcome
	// failedVersion is the target's resourceVersion in this sync's last write, if that write got neither a reply nor an error.
	failedVersion string
	// answered are the questions whose answers the last write was based on. A retry reuses them, and reads only the scale again.
	answered []plan.Question
	// unstored is the last sync's status, until the server has it.
	unstored *autoscalingv2.HorizontalPodAutoscalerStatus
}

// planner makes the plan of one pass.
type planner struct {
	observed
	memory
	plan plan.Plan
}

func decide(o observed, last memory) (plan.Plan, memory) {
	p := &planner{observed: o, memory: last}
	p.justEnded = nil
	if p.sent != nil {
		p.followUpWrite()
	}
	edited := p.spec == nil || !equality.Semantic.DeepEqual(p.spec, &o.autoscaler.Spec)
	due := !p.nextSync.IsZero() && !o.now.Before(p.nextSync)
	if p.justEnded == nil && (edited || due) {
		p.begin()
	}
	if p.nextSync.IsZero() {
		p.sync()
	}
	if !p.nextSync.IsZero() {
		p.storeStatus()
		p.plan.Await(plan.Wait{What: "the next sync", Until: p.nextSync})
	}
	return p.plan, p.memory
}

func (p *planner) begin() {
	if !p.nextSync.IsZero() && p.now.Sub(p.nextSync) > longestDelay {
		// Nothing is known of the load during the gap, so stabilization begins again, as after a restart.
		p.history.started = false
	}
	p.spec, p.began, p.nextSync = &p.autoscaler.Spec, p.now, time.Time{}
	p.tries, p.failedVersion, p.answered = 0, "", nil
	p.syncs++
	p.rereads++
}

// sync takes the sync that is under way as far as the answers so far allow.
func (p *planner) sync() {
	out := p.evaluate()
	switch {
	case out == nil:
		p.plan.Questions = append(p.plan.Questions, p.answered...) // An answer is kept only while its question is listed.
	case out.problem != nil || out.desired == out.current:
		p.end(out)
	case out.scale.ResourceVersion == p.failedVersion:
		p.end(out.giveUp("the server was too busy"))
	case out.desired == 0 && !scaledToZero(&p.autoscaler.Status) && !p.preview:
		p.announceZero()
	default:
		p.rescale(out)
	}
}

func (p *planner) rescale(out *outcome) {
	reason := rules.ScaleUp
	if out.desired < out.current {
		reason = rules.ScaleDown
	}
	message := out.rescaleMessage()
	p.plan.Add(rules.UpdateScale(out.scale, out.desired).
		Because(reason, out.why).Resizing(p.spec.ScaleTargetRef.Kind, int64(out.current), int64(out.desired)).
		Announce(plan.Normal("SuccessfulRescale", "%s", message)).OrWarn("FailedRescale", message+"; error: "))
	// If the reply is lost, the write may still have used up a policy's allowance.
	p.history = p.history.withIntent(p.spec, out, p.now)
	p.sent, p.answered = out, slices.Clone(p.plan.Questions)
	p.tries++
}

// followUpWrite ends the sync with the result of its write. A write without a result met a conflict or a busy server. The scale is
// then read again and everything is calculated anew, since sending the same number could undo a user's scaling.
func (p *planner) followUpWrite() {
	out := *p.sent
	p.sent = nil
	switch failure := p.feedback.Failed(plan.Update, rules.ScaleKind); {
	case len(p.feedback.Replies) > 0:
		out.rescaled, p.writtenVersion = true, p.feedback.Replies[0].GetResourceVersion()
		p.history = p.history.withIntentSettled(out.desired)
	case failure != nil:
		out.problem = newProblem(autoscalingv2.AbleToScale, "FailedUpdateScale", failure.Err)
	case p.tries >= mostTries:
		out.giveUp("the target kept changing")
	default:
		p.failedVersion = out.scale.ResourceVersion
		p.rereads++
		return
	}
	p.end(&out)
}

// giveUp records that the scale could not be written. It adds the Warning itself, as the engine reports no conflict or busy server.
func (out *outcome) giveUp(cause string) *outcome {
	out.problem = newProblem(autoscalingv2.AbleToScale, "FailedUpdateScale", errors.New(cause))
	out.warnings = append(out.warnings, plan.Warning("FailedRescale", "%s; error: %s", out.rescaleMessage(), cause))
	return out
}

func (out *outcome) rescaleMessage() string {
	return fmt.Sprintf("New size: %d; reason: %s", out.desired, out.why)
}

func (p *planner) end(out *outcome) {
	p.justEnded, p.unstored = out, p.statusAfter(out)
	if out.recommendation != nil || out.problem != nil {
		p.history = p.history.withRecommendation(out.recommendation, p.lastRead.replicas, p.windows(), p.now)
	}
	// The period runs from the start of one sync to the start of the next. It runs from now if the sync took all of it, so that a slow
	// adapter gets a rest. It does after a rescale too, or a policy with the same period would often not quite have expired at the next sync.
	if p.nextSync = p.began.Add(p.settings.SyncPeriod); !p.nextSync.After(p.now) || out.rescaled {
		p.nextSync = p.now.Add(p.settings.SyncPeriod)
	}
	for _, warning := range out.warnings {
		p.plan.Notice(warning.As(plan.Blocking))
	}
	if len(p.plan.Notices) > 0 || !equality.Semantic.DeepEqual(p.spec, &p.autoscaler.Spec) {
		// A notice is sent again only after a plan without it, and an edit needs a sync of its own.
		p.plan.Wake(p.now)
	}
}
