package catalog

import (
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping/garbage"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping/namespace"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/pvcprotection"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/serviceaccount"
)

// All returns every controller.
func All() []Definition { return slices.Concat(Workloads(), Optional(), Housekeeping()) }

// Housekeeping returns the controllers that only a cluster without stock needs.
func Housekeeping() []Definition {
	return []Definition{
		{
			Name: "garbage-collector-controller", Alias: "garbagecollector", NewRunner: garbage.New, Group: HousekeepingGroup,
			ServiceAccount: "generic-garbage-collector", WorkersFlag: "concurrent-gc-syncs", DefaultWorkers: 20,
		},
		{
			Name: "namespace-controller", Alias: "namespace", NewRunner: namespace.New, Group: HousekeepingGroup,
			ServiceAccount: "namespace-controller", WorkersFlag: "concurrent-namespace-syncs", DefaultWorkers: 10,
		},
		{
			Name: "serviceaccount-controller", Alias: "serviceaccount", New: serviceaccount.New, Group: HousekeepingGroup,
			ServiceAccount: "service-account-controller", EventSource: "serviceaccount-controller", ReadsAsManager: object.ServiceAccount, DefaultWorkers: 1,
		},
		{
			Name: "persistentvolumeclaim-protection-controller", Alias: "pvc-protection", New: pvcprotection.New, Group: HousekeepingGroup,
			ServiceAccount: "pvc-protection-controller", EventSource: "pvc-protection-controller", DefaultWorkers: 1,
		},
	}
}
