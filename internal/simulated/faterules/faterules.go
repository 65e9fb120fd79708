// Package faterules reads the fates file of the testcluster command, which has one rule a line:
//
//	# The first rule that matches a pod decides.
//	label app=migrate and image *:broken -> exit=1, after=2s
//	any                                  -> after=1s
//
// Letter case, spacing and line ends do not matter.
package faterules

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

var (
	lineEnd = regexp.MustCompile(`\r\n|\r|\n`)
	// A # in double quotes starts no comment.
	beforeComment = regexp.MustCompile(`^(?:"[^"]*"|[^#])*`)
	imagePattern  = regexp.MustCompile(`^[a-z0-9*._:/@-]+$`)
)

// Rules give pods their fates.
type Rules []rule

type rule struct {
	conditions []condition
	fate       simnode.Fate
}

type condition func(*corev1.Pod) bool

// mostProblems is how many bad lines an error names. A file with more is probably no fates file at all.
const mostProblems = 20

// Load reads a fates file. Its error names the bad lines.
func Load(path string) (Rules, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if content, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var rules Rules
	var problems []error
	for i, line := range lineEnd.Split(string(content), -1) {
		if line = strings.TrimSpace(beforeComment.FindString(line)); line == "" {
			continue
		}
		if rule, err := parseRule(line); err != nil {
			problems = append(problems, fmt.Errorf("%s:%d: %w", path, i+1, excerpt.OfError(err)))
		} else {
			rules = append(rules, rule)
		}
	}
	if more := len(problems) - mostProblems; more > 0 {
		problems = append(problems[:mostProblems], fmt.Errorf("%s has %d more bad lines", path, more))
	}
	return rules, errors.Join(problems...)
}

// FateOf returns the fate of the first rule that matches the pod, or the zero Fate.
func (r Rules) FateOf(pod *corev1.Pod) simnode.Fate {
	for _, rule := range r {
		if !slices.ContainsFunc(rule.conditions, func(matches condition) bool { return !matches(pod) }) {
			return rule.fate
		}
	}
	return simnode.Fate{}
}

func parseRule(line string) (r rule, err error) {
	conditions, fate, found := strings.Cut(line, "->")
	if !found {
		return rule{}, fmt.Errorf("%q has no ->; a rule is such as: label app=web -> exit=1, after=2s", line)
	}
	for text := range strings.SplitSeq(strings.Join(strings.Fields(strings.ToLower(conditions)), " "), " and ") {
		condition, err := parseCondition(text)
		if err != nil {
			return rule{}, fmt.Errorf("%q: %w", text, err)
		}
		r.conditions = append(r.conditions, condition)
	}
	r.fate, err = simnode.ParseFate(fate)
	return r, err
}

func parseCondition(text string) (condition, error) {
	switch word, value, _ := strings.Cut(text, " "); {
	case text == "any":
		return func(*corev1.Pod) bool { return true }, nil
	case (word == "label" || word == "labels") && value != "":
		return hasLabels(value)
	case word == "image" && value != "":
		return hasImage(value)
	}
	return nil, errors.New(`want "label SELECTOR", "image PATTERN" or "any" before the ->`)
}

func hasLabels(text string) (condition, error) {
	selector, err := labels.Parse(text)
	return func(pod *corev1.Pod) bool {
		lowered := labels.Set{}
		for key, value := range pod.Labels {
			lowered[strings.ToLower(key)] = strings.ToLower(value)
		}
		return selector.Matches(lowered)
	}, err
}

// hasImage lets a pattern leave out the registry and the path, the tag and the digest.
func hasImage(pattern string) (condition, error) {
	if !imagePattern.MatchString(pattern) {
		return nil, errors.New("want one image, in which * stands for anything")
	}
	image, err := regexp.Compile(`(?i)^(.*/)?` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`) + `(:[^/@]*)?(@.*)?$`)
	matches := func(container corev1.Container) bool { return image.MatchString(container.Image) }
	return func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(pod.Spec.Containers, matches) || slices.ContainsFunc(pod.Spec.InitContainers, matches)
	}, err
}
