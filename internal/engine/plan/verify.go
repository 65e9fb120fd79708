package plan

import (
	"fmt"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Check tells whether admission has left alone one thing that a planner knows its child by. If it has not,
// the planner would make another child, without end. An error completes the sentence "Pod web-0 ...".
//
// Of a stored pod, a check may read only the metadata and what a slim.Pod holds: the rest is not decoded.
type Check func(sent, stored object.API) error

// Expecting has the reply to a create verified: it must have the name that was asked for, and pass checks.
func (w Write) Expecting(checks ...Check) Write {
	sent, kind := w.Body, w.Kind
	checks = append([]Check{sameName}, checks...)
	w.Verify = func(stored object.API) error {
		for _, check := range checks {
			if err := check(sent, stored); err != nil {
				return fmt.Errorf("%s %s %w", kind, stored.GetName(), err)
			}
		}
		return nil
	}
	return w
}

func sameName(sent, stored object.API) error {
	if name := sent.GetName(); name != "" && name != stored.GetName() {
		return fmt.Errorf("was to be named %s", name)
	}
	return nil
}
