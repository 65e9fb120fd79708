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
		if rule, err := parseRule(line, fmt.Sprintf("%s:%d", path, i+1)); err != nil {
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

// FateOf returns the fate of the first rule that matches the pod, or the zero Fate. A rule that says "run" decides only about its own
// containers, so the others go on to later rules.
func (r Rules) FateOf(pod *corev1.Pod) (fate simnode.Fate) {
	isDecided := false
	for _, rule := range r {
		switch {
		case !rule.matches(pod):
		case rule.fate.Runs():
			fate = fate.Over(rule.fate.RunIn(rule.containersOf(pod)))
		case !isDecided && !fate.RunsAll(pod.Spec.Containers):
			fate, isDecided = fate.Over(rule.fate), true
		}
	}
	return fate
}

// Run tells whether any rule says "run".
func (r Rules) Run() bool {
	return slices.ContainsFunc(r, func(rule rule) bool { return rule.fate.Runs() })
}

func (r rule) matches(pod *corev1.Pod) bool {
	return !slices.ContainsFunc(r.conditions, func(matches condition) bool { return !matches(pod) })
}

// containersOf returns the containers with which alone the pod would match.
func (r rule) containersOf(pod *corev1.Pod) []corev1.Container {
	return slices.DeleteFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(container corev1.Container) bool {
		return !r.matches(&corev1.Pod{ObjectMeta: pod.ObjectMeta, Spec: corev1.PodSpec{Containers: []corev1.Container{container}}})
	})
}

func parseRule(line, place string) (r rule, err error) {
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
	r.fate, err = simnode.ParseRuleFate(fate, excerpt.Of(fmt.Sprintf("%s (%s)", place, line)))
	return r, err
}
