package rollout

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

const defaultDeadline = 10 * time.Minute

// MayConcern reports whether any of these annotations, a workload's or a revision's, can make Decide do something.
func MayConcern(annotations map[string]string) bool {
	for _, key := range []string{optin.Steps, optin.Check, optin.AbortOnFailure, optin.ProgressDeadline, optin.Abort, optin.Progress} {
		if _, found := annotations[key]; found {
			return true
		}
	}
	return false
}

// StaysPut reports whether an annotation is a command or a record. Neither is copied between a workload and its revisions.
func StaysPut(key string) bool {
	switch key {
	case optin.Promote, optin.Abort, optin.Retry, optin.Progress, optin.ServedBefore, optin.FailedRevision:
		return true
	default:
		return false
	}
}

// settings are what a workload's annotations ask for.
type settings struct {
	// optedIn is true if steps, check, abort-on-failure or progress-deadline applies. Otherwise the rollout goes as it would under stock.
	optedIn bool
	// hasSteps is true if the steps annotation is set, or a check implies it. schedule is nil if there are no steps, or they cannot be read.
	hasSteps bool
	schedule schedule

	// checkCronJob is the value of the check annotation, if hasCheck is true.
	checkCronJob          string
	hasCheck, labelCanary bool

	abortOnFailure bool
	deadline       time.Duration
	tolerance      amount
	// promote, abort and retry are zero if they are not given.
	promote, abort, retry address
}

// readSettings warns in p of each annotation that cannot be used.
func readSettings(p *plan.Plan, f Facts) settings {
	annotations := f.Workload.GetAnnotations()
	s := settings{
		abortOnFailure: optin.Switch(p, f.Workload, optin.AbortOnFailure), deadline: f.Deadline,
		promote: readAddress(p, annotations, Promote), abort: readAddress(p, annotations, Abort), retry: readAddress(p, annotations, Retry),
	}
	var steps string
	if steps, s.hasSteps = annotations[optin.Steps]; s.hasSteps {
		s.schedule = readSchedule(p, steps)
	}
	if s.checkCronJob, s.hasCheck = CheckOf(annotations); s.hasCheck && !s.hasSteps {
		s.hasSteps, s.schedule = true, schedule{allAtOnce()}
	}
	s.labelCanary = optin.Switch(p, f.Workload, optin.LabelCanary)
	if value, set := annotations[optin.Tolerance]; set {
		s.tolerance = readTolerance(p, value)
	}
	s.optedIn = s.hasSteps || s.abortOnFailure
	if s.deadline == 0 {
		s.deadline = defaultDeadline
		if value, set := annotations[optin.ProgressDeadline]; set {
			s.deadline, s.optedIn = readDeadline(p, value), true
		}
	}
	return s
}

// CheckOf returns the name of the CronJob that checks a workload's steps.
func CheckOf(annotations map[string]string) (cronJob string, hasCheck bool) {
	value, hasCheck := annotations[optin.Check]
	// No name is this long, so the cut cannot make a valid one of it.
	const longest = validation.DNS1123SubdomainMaxLength + 1
	return strings.ToValidUTF8(fmt.Sprintf("%.*s", longest, strings.ToLower(strings.TrimSpace(value))), "?"), hasCheck
}

func readSchedule(p *plan.Plan, value string) schedule {
	parsed, err := parseSchedule(value)
	if err != nil {
		p.Notice(plan.Warning("InvalidAnnotation", "The value %.64q of %s cannot be read, as %v. A rollout is held until that is corrected or removed",
			value, optin.Steps, err))
	}
	return parsed
}

func readTolerance(p *plan.Plan, value string) amount {
	tolerance, valid := parseAmount(normalized(value))
	if !valid {
		warnIgnored(p, optin.Tolerance, value, errors.New("it must be a count of pods or a whole percentage up to 100%"))
		return amount{}
	}
	return tolerance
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
