package rollout

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// failureForStatus completes a sentence about the revision. A plain timeout keeps the words that stock has for it.
func (m *machine) failureForStatus(r record) string {
	switch {
	case r.Phase != failed && r.Phase != aborted:
		return ""
	case r.Failure.Reason == timedOut && r.Position.Steps == "":
		return "has timed out progressing"
	default:
		return m.failureClause(r) + bracketed(r.Failure.Cause)
	}
}

// failureClause completes a sentence about the revision.
func (m *machine) failureClause(r record) string {
	clauses := map[failureReason]string{
		timedOut: "has timed out", crashed: "has had a container restart", unsteady: "has not stayed ready", commanded: "was aborted",
		checkFailed: "has failed its check",
	}
	return cmp.Or(clauses[r.Failure.Reason], "has failed") + m.atStepName(r)
}

func (m *machine) subject() string {
	if m.Kind == object.Deployment {
		return fmt.Sprintf("Replica set %q", m.Current.Name)
	}
	return fmt.Sprintf("Revision %q", m.Current.Name)
}

func (m *machine) revisionKind() object.Kind {
	if m.Kind == object.Deployment {
		return object.ReplicaSet
	}
	return object.ControllerRevision
}

func bracketed(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

func (m *machine) atStepName(r record) string {
	if r.Position.Step == 0 {
		return ""
	}
	return " at " + m.stepName(r)
}

func (m *machine) stepName(r record) string {
	switch _, listed := m.listedStep(r); {
	case listed:
		return fmt.Sprintf("step %d of %d", r.Position.Step, len(m.schedule))
	case m.isPastSteps(r):
		return "the last step"
	default:
		return fmt.Sprintf("step %d", r.Position.Step)
	}
}

func (m *machine) stepSize(r record) string {
	if _, listed := m.listedStep(r); !listed {
		return "all pods"
	}
	size, _ := m.unpaused().size(r)
	if !m.Interchangeable {
		size = max(size, m.updated(r))
	}
	return fmt.Sprintf("%d of %d pods", size, m.Wanted)
}

func (m *machine) commandLine(command Command) string {
	return fmt.Sprintf("kubectl workloads %s %s/%s -n %s", command, strings.ToLower(string(m.Kind)), m.Workload.GetName(), m.Workload.GetNamespace())
}
