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
	// mostTries is how often one sync writes a scale that keeps changing under it.
	mostTries = 5
	// A sync that begins this late was kept from running, as by the guard or a broken watch.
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
	// lastRead is what was last learnt of the target, and written the version that our last write gave it.
	lastRead *reading
	written  string

	// spec and began are those of the sync that is under way, or else of the last one.
	spec  *autoscalingv2.HorizontalPodAutoscalerSpec
	began time.Time
	// next is when the next sync is due, and zero during one.
	next time.Time
	// syncs and rereads make questions differ from earlier ones, and tries counts the writes of this sync.
	syncs, rereads, tries int
	// sent is the outcome whose write the previous plan had, and justEnded that of a sync which this pass ended.
	sent, justEnded *outcome
	// overtaken is the version of the target at which this sync's last write came to nothing.
	overtaken string
	// answered are the questions that the last write went by. A further try needs only the scale anew.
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
	if due := !p.next.IsZero() && !o.now.Before(p.next); p.justEnded == nil && (edited || due) {
		p.begin()
	}
	if p.next.IsZero() {
		p.sync()
	}
	if !p.next.IsZero() {
		p.storeStatus()
		p.plan.Await(plan.Wait{What: "the next sync", Until: p.next})
	}
	return p.plan, p.memory
}

func (p *planner) begin() {
	if !p.next.IsZero() && p.now.Sub(p.next) > longestDelay {
		// We know no more of the time between than a manager that has just started.
		p.history.started = false
	}
	p.spec, p.began, p.next = &p.autoscaler.Spec, p.now, time.Time{}
	p.tries, p.overtaken, p.answered = 0, "", nil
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
	case out.scale.ResourceVersion == p.overtaken:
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
	p.history = p.history.intending(p.spec, out, p.now)
	p.sent, p.answered = out, slices.Clone(p.plan.Questions)
	p.tries++
}

// followUpWrite ends the sync with the result of its write. If there is none, the target has changed: it is then read
// again, and everything is calculated anew. Sending the same number would undo a user's scaling.
func (p *planner) followUpWrite() {
	out := *p.sent
	p.sent = nil
	switch failure := p.feedback.Failed(plan.Update, rules.ScaleKind); {
	case len(p.feedback.Replies) > 0:
		out.rescaled, p.written = true, p.feedback.Replies[0].GetResourceVersion()
		p.history = p.history.seeing(out.desired)
	case failure != nil:
		out.problem = newProblem(autoscalingv2.AbleToScale, "FailedUpdateScale", failure.Err)
	case p.tries >= mostTries:
		out.giveUp("the target kept changing")
	default:
		p.overtaken = out.scale.ResourceVersion
		p.rereads++
		return
	}
	p.end(&out)
}

// giveUp is for a write that the server has turned down without an error that the engine would report.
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
		p.history = p.history.recommending(out.recommendation, p.lastRead.replicas, p.windows(), p.now)
	}
	// The period runs from start to start, unless a slow adapter would then get no rest. After a rescale it runs from
	// now, or a policy with the same period would often have a few milliseconds left at the next sync.
	if p.next = p.began.Add(p.settings.SyncPeriod); !p.next.After(p.now) || out.rescaled {
		p.next = p.now.Add(p.settings.SyncPeriod)
	}
	for _, warning := range out.warnings {
		p.plan.Notice(warning.As(plan.Blocking))
	}
	if len(p.plan.Notices) > 0 || !equality.Semantic.DeepEqual(p.spec, &p.autoscaler.Spec) {
		// A notice is sent again only after a plan without it, and an edit needs a sync of its own.
		p.plan.Wake(p.now)
	}
}
