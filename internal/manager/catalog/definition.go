package catalog

import (
	"slices"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/ask"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// A Group decides whether "*" in a --controllers list turns a controller on.
type Group int

const (
	// WorkloadGroup is what "*" always stands for.
	WorkloadGroup Group = iota
	// OptionalGroup is never part of "*". Operators move these controllers from stock one by one, by name.
	OptionalGroup
	// HousekeepingGroup is for a cluster without stock. It is part of "*" in SelectLikeStock, but not in Select.
	HousekeepingGroup
)

// Definition is one controller, under the names that stock gives it.
type Definition struct {
	// Name and Alias select it in --controllers.
	Name, Alias string
	// Owns is the kind whose status the controller writes and whose children it creates or, for a controller of Services, Endpoints or
	// EndpointSlice. The guard uses it to tell which of stock's controllers made a write. Not every controller has one.
	Owns object.Kind
	// ServiceAccount, in kube-system, has the built-in role for it.
	ServiceAccount string
	// EventSource is the component that its events name. Without one, it sends none.
	EventSource string
	// WorkersFlag sets the number of owners that it works on at once. Not every controller has one.
	WorkersFlag    string
	DefaultWorkers int
	// MaxWorkers is 0 if there is no limit.
	MaxWorkers int
	// Flags are the controller's flags other than WorkersFlag. The loops that New builds follow their latest values.
	Flags Flags
	Group Group
	// InOptInNamespaces is true if --opt-in-namespaces runs it. The shipped policy must then name its ServiceAccount.
	InOptInNamespaces bool
	// New builds it on the shared caches. A controller has either New or NewRunner.
	New func(reconcile.Env) []*reconcile.Loop
	// Answerer is set if the controller's plans ask questions. It is given the controller's identity.
	Answerer func(*rest.Config) (ask.Answerer, error)
	// Borrows names, for each kind that its own role does not let it write, the ServiceAccount of a built-in role that does.
	Borrows map[object.Kind]string
	// ReadsAsManager is a kind that the controller writes, but that its role may not read.
	ReadsAsManager object.Kind
	// NewRunner builds a controller that has no planner. It may ask for stores of the shared caches.
	NewRunner func(*informer.Caches) housekeeping.Runner
}

// Called reports whether name is the controller's name or alias.
func (d Definition) Called(name string) bool { return name == d.Name || name == d.Alias }

// EnabledBy reads a --controllers list as stock does: the first entry that names the controller decides, and otherwise "*" does.
func (d Definition) EnabledBy(list []string) bool {
	for _, entry := range list {
		if name, off := strings.CutPrefix(entry, "-"); d.Called(name) {
			return !off
		}
	}
	return slices.Contains(list, "*")
}
