package simnode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/script"
)

// A LogLine is a line that a container has printed. Text has its line end, unless the container has printed none.
type LogLine struct {
	Time time.Time
	Text string
}

// A Run is one run of a container, which is running or has ended.
type Run struct {
	Container string
	// Number counts the runs before it.
	Number int32
	State  corev1.ContainerState
}

// Log returns what a simulated run has printed so far.
func (s *Simulator) Log(pod *corev1.Pod, run Run) []LogLine {
	fate, _ := s.fateOf(pod) // syncPod reports the problem.
	return printedIn(run.State, s.outputOf(pod, run.Container, fate), time.Now())
}

func (s *Simulator) outputOf(pod *corev1.Pod, name string, fate Fate) []script.Output {
	log := fate.containers.get(name).log
	if !isInitContainer(pod, name) {
		log = cmp.Or(log, fate.log)
	}
	if log != "" {
		return []script.Output{{Text: strings.TrimSuffix(log, "\n") + "\n"}}
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if container.Name == name && s.options.ActOutCommands {
			return actOut(container).Output
		}
	}
	return nil
}

func printedIn(run corev1.ContainerState, output []script.Output, now time.Time) (lines []LogLine) {
	began, until := ptr.Deref(run.Running, corev1.ContainerStateRunning{}).StartedAt.Time, now
	if end := run.Terminated; end != nil {
		// The status has whole seconds, which is too coarse to cut off the last words of a container that ended by itself.
		if began, until = end.StartedAt.Time, end.FinishedAt.Time; end.ExitCode != exitBySIGTERM && end.ExitCode != ExitBySIGKILL {
			until = until.Add(2 * time.Second)
		}
	}
	var line string
	for i, printed := range output {
		at := began.Add(printed.After)
		if at.After(until) {
			break
		}
		for text := range strings.Lines(printed.Text) {
			if line += text; strings.HasSuffix(line, "\n") || i == len(output)-1 {
				lines, line = append(lines, LogLine{Time: at, Text: line}), ""
			}
		}
	}
	return lines
}
