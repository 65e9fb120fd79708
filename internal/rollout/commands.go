package rollout

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
)

// Command is something that a user can tell a rollout to do.
type Command string

// The commands, as they are typed.
const (
	Promote     Command = "promote"
	PromoteFull Command = "promote --full"
	Abort       Command = "abort"
	Retry       Command = "retry"
)

// ErrNoBase is why a rollout that is under way cannot be aborted.
var ErrNoBase = errors.New("no earlier revision is known to have served, so there is none to go back to")

// Key is the annotation that gives the command.
func (c Command) Key() string {
	verb, _, _ := strings.Cut(string(c), " ")
	return object.AnnotationPrefix + verb
}

// address is the value of a command's annotation: what it is meant for, as in "revision=5,attempt=2,step=1".
// Old values stay on a workload, or come back with an undo, and must not apply to anything else.
type address struct {
	revision, attempt int64
	// step is set for a promotion only. It is allSteps for a full promotion.
	step int64
	// value is the whole annotation value, normalized.
	value string
}

// names reports whether the command is meant for r's revision and attempt.
func (a address) names(r record) bool { return a.revision == r.Number && a.attempt == r.Attempt }

const (
	allSteps = -1
	// again may be appended to a value any number of times, so that it differs from values that were obeyed or ignored before.
	again = ",again"
	// longestCommand bounds the values that a record remembers.
	longestCommand = 200
)

func parseAddress(value string, needsStep bool) (address, error) {
	parsed := address{attempt: 1, value: normalized(value)}
	fields := map[string]*int64{"revision": &parsed.revision, "attempt": &parsed.attempt}
	form := "revision=5,attempt=1"
	if needsStep {
		fields["step"], form = &parsed.step, form+",step=2"
	}
	malformed := fmt.Errorf("it must have the form %q", form)
	text := parsed.value
	for strings.HasSuffix(text, again) {
		text = strings.TrimSuffix(text, again)
	}
	if len(parsed.value) > longestCommand {
		return address{}, malformed
	}
	for field := range strings.SplitSeq(text, ",") {
		name, digits, _ := strings.Cut(field, "=")
		number, err := strconv.ParseInt(digits, 10, 64)
		if field == "step=all" {
			number = allSteps
		} else if err != nil || number < 1 {
			return address{}, malformed
		}
		if fields[name] == nil {
			return address{}, malformed
		}
		*fields[name] = number
		delete(fields, name)
	}
	if parsed.revision == 0 || (needsStep && parsed.step == 0) {
		return address{}, malformed
	}
	return parsed, nil
}

// For returns the value of the annotation that gives the command to a rollout, or else why it would do nothing.
func (c Command) For(r *progress.Report) (value string, err error) {
	if err := c.check(r); err != nil {
		return "", err
	}
	return c.valueFor(r), nil
}

func (c Command) valueFor(r *progress.Report) string {
	value := fmt.Sprintf("revision=%d,attempt=%d", r.Revision, r.Attempt)
	switch c {
	case Promote:
		value += fmt.Sprintf(",step=%d", r.Step)
	case PromoteFull:
		value += ",step=all"
	case Abort:
		return value
	}
	for value == r.Promoted || slices.Contains(r.LeftOver, value) {
		value += again
	}
	return value
}

func (c Command) check(r *progress.Report) error {
	failed := r.Phase == progress.Failed || r.Phase == progress.Aborted
	promotes := c == Promote || c == PromoteFull
	switch {
	case r.Phase == progress.Complete, c == Abort && r.Phase == progress.Aborted:
		return errors.New(r.Summary)
	case r.Deferred:
		return errors.New("the template's rollout does not begin until the Deployment is resumed")
	case r.Unrecorded && c != Abort:
		return fmt.Errorf("the controller has yet to begin the rollout of revision %d", r.Revision)
	case r.Pending == string(c):
		return fmt.Errorf("%s was given already, and is yet to be obeyed: %s", c, r.Summary)
	case c == Abort && r.LastGood == "":
		return ErrNoBase
	case c == Retry && !failed:
		return fmt.Errorf("the rollout has not failed: %s", r.Summary)
	case promotes && failed:
		return fmt.Errorf("%s; retry starts it again", r.Summary)
	case promotes && !r.Limited:
		return fmt.Errorf("no step holds the rollout: %s", r.Summary)
	case c == Promote && r.Step == 0:
		return fmt.Errorf("%s; correct them, or add --full", r.Summary)
	default:
		return nil
	}
}
