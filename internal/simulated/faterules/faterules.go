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
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/textfile"
)

var (
	// A # in double quotes starts no comment.
	beforeComment = regexp.MustCompile(`^(?:"[^"]*"|[^#])*`)
)

// Rules give pods their fates.
type Rules []rule

type rule struct {
	conditions []condition
	fate       simnode.Fate
}

// mostProblems is how many bad lines an error names. A file with more is probably no fates file at all.
const mostProblems = 20

// Load reads a fates file. Its error names the bad lines.
func Load(path string) (Rules, error) {
	content, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	var rules Rules
	var problems []error
	for i, line := range strings.Split(content, "\n") {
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
