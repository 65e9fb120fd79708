package simnode

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// FateAnnotation holds a pod's fate, as ParseFate reads it. On a node, its one value is "failed".
const FateAnnotation = object.AnnotationPrefix + "fate"

// fateOf lays the pod's annotation over Options.Fate, and that over its commands.
// The fate is usable even with an error, which says what was left out of it.
func (s *Simulator) fateOf(pod *corev1.Pod) (Fate, error) {
	var problems []error
	fate := s.options.Fate(pod)
	if err := fate.check(); err != nil {
		fate, problems = Fate{}, append(problems, fmt.Errorf("ignoring the pod's fate: %w", err))
	}
	if text, annotated := pod.Annotations[FateAnnotation]; annotated {
		if own, err := ParseFate(text); err != nil {
			problems = append(problems, fmt.Errorf("ignoring the annotation %s=%q: %w", FateAnnotation, text, err))
		} else {
			fate = own.over(fate)
		}
	}
	for name := range fate.containers.all() {
		named := func(c corev1.Container) bool { return c.Name == name }
		if !slices.ContainsFunc(pod.Spec.Containers, named) && !slices.ContainsFunc(pod.Spec.InitContainers, named) {
			problems = append(problems, fmt.Errorf("ignoring the fate of container %q: the pod has none of that name", name))
		}
	}
	if s.options.ActOutCommands {
		fate = fate.over(fateOfCommands(pod))
	}
	return fate.resolve(pod), errors.Join(problems...)
}
