package manager

import (
	"slices"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/reconcile"
)

// Definition is one controller, under the names that stock gives it.
type Definition struct {
	// Name and Alias select it in --controllers.
	Name, Alias string
	// Owns is the kind whose status it writes and whose children it creates, if any.
	Owns object.Kind
	// ServiceAccount, in kube-system, has the built-in role for it.
	ServiceAccount string
	// EventSource is the component that its events name.
	EventSource string
	// WorkersFlag sets the number of owners that it works on at once.
	WorkersFlag    string
	DefaultWorkers int
	New            func(reconcile.Env) []*reconcile.Loop
}

// Called reports whether name is the controller's name or alias.
func (d Definition) Called(name string) bool { return name == d.Name || name == d.Alias }

// EnabledBy reads a --controllers list: the first entry that names the controller decides, and otherwise "*" does.
func (d Definition) EnabledBy(list []string) bool {
	for _, entry := range list {
		if name, off := strings.CutPrefix(entry, "-"); d.Called(name) {
			return !off
		}
	}
	return slices.Contains(list, "*")
}
