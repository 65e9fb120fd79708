package plan

import (
	"fmt"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Check tests one property by which a planner recognises its child, such as a label. If admission has changed that property,
// the planner would not see the child, and would create one after another. An error completes the sentence "Pod web-0 ...".
//
// Of a stored pod, a check may read only the metadata and the fields that a slim.Pod keeps: the rest is not decoded.
type Check func(sent, stored object.API) error

// Expecting sets Verify on a write: the stored object must satisfy every check, and a new one have the name that was asked for.
// For a patch, the checks get nil as sent.
func (w Write) Expecting(checks ...Check) Write {
	sent, kind := w.Body, w.Kind
	if w.Verb == Create {
		checks = append([]Check{sameName}, checks...)
	}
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
