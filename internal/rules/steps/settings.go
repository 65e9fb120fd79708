package steps

import (
	"errors"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

const (
	defaultDeadline = 10 * time.Minute
	// unreadable stands for the digest of steps that cannot be parsed.
	unreadable = "unreadable"
)

// settings are what a workload's annotations ask for.
type settings struct {
	// optedIn is false if they ask for nothing. The rollout then goes as it would under kube-controller-manager.
	optedIn bool
	// hasSteps is true if the annotation is there. digest is empty if it is not, or if the strategy has no use for it.
	hasSteps bool
	digest   string
	schedule schedule

	abortOnFailure bool
	deadline       time.Duration
	// promote, abort and retry are zero if they are not given.
	promote, abort, retry address
	promoteValue          string
}

// readSettings warns in p of each annotation that cannot be used.
func readSettings(p *plan.Plan, f *Facts) settings {
	annotations := f.Workload.GetAnnotations()
	s := settings{
		abortOnFailure: optin.Switch(p, f.Workload, optin.AbortOnFailure),
		promote:        readAddress(p, annotations, Promote), promoteValue: normalized(annotations[optin.Promote]),
		abort: readAddress(p, annotations, Abort), retry: readAddress(p, annotations, Retry),
	}
	var value string
	value, s.hasSteps = annotations[optin.Steps]
	if s.hasSteps {
		s.schedule, s.digest = readSchedule(p, value, f.Strategy)
	}
	s.optedIn = s.hasSteps || s.abortOnFailure || s.abort.revision > 0 && s.abort.revision == f.Current.Number

	switch value, set := annotations[optin.ProgressDeadline]; {
	case f.Deployment != nil:
		s.deadline = f.Deployment.Deadline
	case set:
		s.deadline, s.optedIn = readDeadline(p, value), true
	default:
		s.deadline = defaultDeadline
	}
	return s
}

func readSchedule(p *plan.Plan, value, strategy string) (parsed schedule, digest string) {
	if strategy != RollingUpdate {
		p.Notice(plan.Warning("StepsIgnored", "%s is ignored, as the strategy is %s and not RollingUpdate", optin.Steps, strategy))
		return nil, ""
	}
	parsed, err := parseSchedule(value)
	if err != nil {
		p.Notice(plan.Warning("InvalidAnnotation", "The value %.64q of %s cannot be read, as %v. A rollout is held until that is corrected or removed",
			value, optin.Steps, err))
		return nil, unreadable
	}
	return parsed, parsed.digest()
}

func readDeadline(p *plan.Plan, value string) time.Duration {
	deadline, err := time.ParseDuration(normalized(value))
	if err != nil || deadline <= 0 {
		warnIgnored(p, optin.ProgressDeadline, value, errors.New("it must be a positive duration such as 5m"))
		return defaultDeadline
	}
	return deadline
}

func readAddress(p *plan.Plan, annotations map[string]string, command Command) address {
	value, given := annotations[command.Key()]
	if !given {
		return address{}
	}
	parsed, err := parseAddress(value, command == Promote)
	if err != nil {
		warnIgnored(p, command.Key(), value, err)
	}
	return parsed
}

func warnIgnored(p *plan.Plan, key, value string, why error) {
	p.Notice(plan.Warning("InvalidAnnotation", "The value %.64q of %s is ignored, as %v", value, key, why))
}
