package simnode

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Runs tells whether the pod, or any container, is to run.
func (f Fate) Runs() bool {
	for name := range f.containers.all() {
		if f.runsContainer(name) {
			return true
		}
	}
	return f.outcome == runs
}

// RunsAll tells whether each of the containers is to run.
func (f Fate) RunsAll(containers []corev1.Container) bool {
	return !slices.ContainsFunc(containers, func(container corev1.Container) bool { return !f.runsContainer(container.Name) })
}

func (f Fate) runsContainer(name string) bool { return f.containers.get(name).outcome == runs }

// RunIn passes the pod's outcome "run" on to some of its containers, since only a container can run.
func (f Fate) RunIn(containers []corev1.Container) Fate {
	if f.outcome != runs {
		return f
	}
	run := Fate{outcome: runs, program: f.program}
	f.outcome, f.program = byDefault, Program{}
	for _, container := range containers {
		f = f.WithContainer(container.Name, f.containers.get(container.Name).Over(run))
	}
	return f
}
