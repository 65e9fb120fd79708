package simnode

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// FateAnnotation holds a pod's fate, as ParseFate reads it. On a node, its one value is "failed".
const FateAnnotation = optin.Fate

// fateOf combines three sources of a pod's fate. Its annotation wins over Options.Fate, which wins over its commands.
// The fate is usable even with an error, which says what was left out of it.
func (s *Simulator) fateOf(pod *corev1.Pod) (Fate, error) {
	var problems []error
	fate := s.options.Fate(pod)
	if err := fate.check(); err != nil {
		fate, problems = Fate{}, append(problems, fmt.Errorf("ignoring the pod's fate: %w", err))
	}
	if text, annotated := pod.Annotations[FateAnnotation]; annotated {
		if own, err := ParseFate(text); err != nil {
			problems = append(problems, excerpt.OfError(fmt.Errorf("ignoring the annotation %s=%q: %w", FateAnnotation, text, err)))
		} else {
			fate = layered(pod, own, fate)
		}
	}
	for name := range fate.containers.all() {
		named := func(c corev1.Container) bool { return c.Name == name }
		if !slices.ContainsFunc(pod.Spec.Containers, named) && !slices.ContainsFunc(pod.Spec.InitContainers, named) {
			problems = append(problems, fmt.Errorf("ignoring the fate of container %q: the pod has none of that name", name))
		}
	}
	isMeantToEnd := isOfJob(pod)
	if s.options.ActOutCommands {
		isMeantToEnd = isMeantToEnd || isHelmHook(pod)
		fate = layered(pod, fate, withTiming(pod, fateOfCommands(pod), fate.resolve(isMeantToEnd)))
	}
	return fate.resolve(isMeantToEnd), errors.Join(problems...)
}

func isOfJob(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner != nil && owner.Kind == "Job"
}

// layered is Fate.Over, except that an outcome in upper replaces only the outcomes of the main containers.
// What lower says of init containers, and of any container's usage and log, stays.
func layered(pod *corev1.Pod, upper, lower Fate) Fate {
	fate := upper.Over(lower)
	for name, below := range lower.containers.all() {
		if !isInitContainer(pod, name) {
			below = Fate{milliCPU: below.milliCPU, memoryBytes: below.memoryBytes, log: below.log}
		}
		if kept := fate.containers.get(name).Over(below); kept != (Fate{}) {
			fate = fate.WithContainer(name, kept)
		}
	}
	return fate
}

// withTiming applies to a pod whose fate is to exit. Each main container whose command exits gets the fate's message
// and, unless the command sleeps, the fate's delay.
func withTiming(pod *corev1.Pod, commands, fate Fate) Fate {
	if fate.outcome != exit {
		return commands // The delay comes before any container starts.
	}
	for name, own := range commands.containers.all() {
		if own.outcome == exit && !isInitContainer(pod, name) {
			commands = commands.WithContainer(name, own.After(cmp.Or(own.delay, fate.delay)).WithMessage(fate.message))
		}
	}
	return commands
}

func isInitContainer(pod *corev1.Pod, name string) bool {
	return slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool { return c.Name == name })
}
