package simnode

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
)

const fateWords = "ready, never-ready, exit=CODE, crash-loop, oom-killed, image-pull-failure, unschedulable, evicted, manual, run, run=PROGRAM, " +
	"after=DURATION, stop=DURATION, reason=WORD, message=TEXT, log=TEXT, cpu=QUANTITY, memory=QUANTITY and container=NAME"

var (
	// A semicolon or a comma in double quotes separates nothing.
	fatePart     = regexp.MustCompile(`(?:"[^"]*"|[^;"])+`)
	fateItem     = regexp.MustCompile(`(?:"[^"]*"|[^,"])+`)
	usagePattern = regexp.MustCompile(`^([0-9]{1,13}(?:\.[0-9]+)?)([kmgt]i?)?$`)
)

// ParseFate reads a fate such as "exit=1,after=2s". Semicolons divide it into parts, and one that
// has container=NAME is about that container. Letter case and spacing matter only in a reason, a message or a log.
func ParseFate(text string) (Fate, error) { return ParseRuleFate(text, "") }

// ParseRuleFate also takes the word "run", unless rule, which says where the text stands, is empty.
// An annotation must never say it: whoever can create a pod could then run anything on this machine.
func ParseRuleFate(text, rule string) (Fate, error) {
	if strings.Count(text, `"`)%2 != 0 {
		return Fate{}, errors.New("a quotation mark is not closed")
	}
	parts := map[string]*fateReader{}
	for _, part := range fatePart.FindAllString(text, -1) {
		reader := &fateReader{rule: rule}
		if err := reader.read(part); err != nil {
			return Fate{}, err
		}
		if len(reader.given) == 0 {
			continue
		}
		if parts[reader.container] != nil {
			return Fate{}, fmt.Errorf("%q is the second part about the same pod or container: join them with a comma", strings.TrimSpace(part))
		}
		parts[reader.container] = reader
	}
	if len(parts) == 0 {
		return Fate{}, errors.New("the fate is empty: its words are " + fateWords)
	}
	var fate Fate
	if pod := parts[""]; pod != nil {
		fate = pod.fate
	}
	for name, part := range parts {
		if name != "" {
			fate = fate.WithContainer(name, part.fate)
		}
	}
	return fate, fate.check()
}

// A fateReader reads one part of a fate.
type fateReader struct {
	rule      string
	fate      Fate
	container string
	given     []string
}

func (r *fateReader) read(part string) error {
	for _, item := range fateItem.FindAllString(part, -1) {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		if err := r.readItem(item); err != nil {
			return fmt.Errorf("%q: %w", item, err)
		}
	}
	switch f := r.fate; {
	case f.reason != "" && f.outcome != exit && f.outcome != imagePullFailure:
		return fmt.Errorf("reason=%s needs exit=CODE or image-pull-failure beside it", f.reason)
	case f.message != "" && (f.outcome == ready || f.outcome == neverReady || f.outcome == leaveAlone):
		return fmt.Errorf("message=%q needs an exit or a failure beside it", f.message)
	case f.outcome == runs && (f.delay > 0 || f.stopDelay.isSet || f.message != "" || f.log != ""):
		return errors.New("run takes no after, stop, message or log: the program decides those")
	case r.container != "" && len(r.given) == 1:
		return fmt.Errorf("container=%s has no fate: join one to it with a comma", r.container)
	}
	return nil
}

func (r *fateReader) readItem(item string) (err error) {
	word, value, hasValue := strings.Cut(item, "=")
	word = strings.NewReplacer("-", "", "_", "").Replace(normalize(word))
	if value = strings.Trim(strings.TrimSpace(value), `"`); hasValue && value == "" {
		return errors.New("the value is missing")
	}
	if slices.Contains(r.given, word) {
		return errors.New("it is given twice")
	}
	r.given = append(r.given, word)
	if outcome, found := outcomeCalled(word); found && hasValue {
		return errors.New("it takes no value")
	} else if found {
		return r.setOutcome(outcome)
	}
	switch word {
	case "exit":
		code, err := strconv.ParseUint(value, 10, 8)
		if err != nil {
			return errors.New("want exit=CODE, with a whole number from 0 to 255")
		}
		return r.setOutcome(Exit(int32(code)))
	case "run":
		err = r.readRun(value)
	case "after":
		r.fate.delay, err = parseDelay(value)
	case "stop":
		r.fate.stopDelay.isSet = true
		r.fate.stopDelay.value, err = parseDelay(value)
	case "cpu":
		r.fate.milliCPU, err = parseCPU(value)
	case "memory":
		r.fate.memoryBytes, err = parseMemory(value)
	case "reason":
		r.fate.reason, err = parseReason(value)
	case "message":
		if r.fate.message = value; value == "" {
			err = errors.New("want message=TEXT")
		}
	case "log":
		if r.fate.log = strings.ReplaceAll(value, `\n`, "\n"); value == "" {
			err = errors.New("want log=TEXT")
		}
	case "container":
		if r.container = strings.ToLower(value); len(validation.IsDNS1123Label(r.container)) > 0 {
			err = errors.New("want container=NAME, with the name of a container")
		}
	default:
		err = errors.New("unknown word: the words are " + fateWords)
	}
	return err
}

func (r *fateReader) readRun(path string) (err error) {
	if r.rule == "" {
		return errors.New("only the file of --fates can say run")
	}
	if strings.Contains(path, " -") {
		return errors.New("want only a program: its arguments are those of the container")
	} else if path != "" {
		path, err = filepath.Abs(path)
	}
	return cmp.Or(err, r.setOutcome(Fate{outcome: runs, program: Program{Path: path, Rule: r.rule}}))
}

func outcomeCalled(word string) (Fate, bool) {
	fate, found := map[string]Fate{
		"ready": Ready(), "neverready": NeverReady(), "crashloop": CrashLoop(), "oomkilled": Exit(ExitBySIGKILL).WithReason("OOMKilled"),
		"imagepullfailure": ImagePullFailure(), "unschedulable": Unschedulable(), "evicted": Evicted(), "manual": LeaveAlone(),
	}[word]
	return fate, found
}

func (r *fateReader) setOutcome(fate Fate) error {
	if r.fate.outcome != byDefault {
		return errors.New("the outcome is given already")
	}
	r.fate = r.fate.Over(fate)
	return nil
}

// normalize drops all spacing and letter case.
func normalize(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }

func parseDelay(text string) (time.Duration, error) {
	delay, err := time.ParseDuration(normalize(text))
	if err != nil || delay < 0 {
		return 0, errors.New("want a duration such as 500ms or 2s")
	}
	return delay, nil
}

// parseReason restores the spelling of the reasons that controllers and operators look for.
func parseReason(text string) (string, error) {
	if len(strings.Fields(text)) != 1 {
		return "", errors.New("want one word, such as OOMKilled")
	}
	for _, known := range []string{
		"OOMKilled", "Error", "Completed", "StartError", "ContainerCannotRun", "ContainerStatusUnknown", "DeadlineExceeded", "ErrImagePull",
		"ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "CreateContainerConfigError", "CreateContainerError", "RunContainerError",
	} {
		if strings.EqualFold(text, known) {
			return known, nil
		}
	}
	return text, nil
}

// parseCPU reads "M" as "m" too: no pod uses millions of cores.
func parseCPU(text string) (optional[int64], error) {
	match := usagePattern.FindStringSubmatch(normalize(text))
	if match == nil || (match[2] != "" && match[2] != "m") {
		return optional[int64]{}, errors.New("want cores such as 1.5, or millicores such as 250m")
	}
	quantity, err := resource.ParseQuantity(match[0])
	return setTo(quantity.MilliValue()), err
}

// parseMemory reads "m" as "M" too: no pod uses thousandths of a byte.
func parseMemory(text string) (optional[int64], error) {
	match := usagePattern.FindStringSubmatch(normalize(text))
	if match == nil {
		return optional[int64]{}, errors.New("want bytes such as 64Mi or 1G")
	}
	unit := match[2]
	if unit != "" && unit != "k" {
		unit = strings.ToUpper(unit[:1]) + unit[1:]
	}
	quantity, err := resource.ParseQuantity(match[1] + unit)
	return setTo(quantity.Value()), err
}
