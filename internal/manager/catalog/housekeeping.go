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
func All() []Definition { return slices.Concat(Workloads(), Additions(), Housekeeping()) }

// Housekeeping returns the controllers that only a cluster without stock needs.
func Housekeeping() []Definition {
	return []Definition{
		{
			Name: "garbage-collector-controller", Alias: "garbagecollector", NewRunner: garbage.New, OptIn: true,
			ServiceAccount: "generic-garbage-collector", WorkersFlag: "concurrent-gc-syncs", DefaultWorkers: 20,
		},
		{
			Name: "namespace-controller", Alias: "namespace", NewRunner: namespace.New, OptIn: true,
			ServiceAccount: "namespace-controller", WorkersFlag: "concurrent-namespace-syncs", DefaultWorkers: 10,
		},
		{
			Name: "serviceaccount-controller", Alias: "serviceaccount", New: serviceaccount.New, OptIn: true,
			ServiceAccount: "service-account-controller", EventSource: "serviceaccount-controller", ReadsAsManager: object.ServiceAccount, DefaultWorkers: 1,
		},
		{
			Name: "persistentvolumeclaim-protection-controller", Alias: "pvc-protection", New: pvcprotection.New, OptIn: true,
			ServiceAccount: "pvc-protection-controller", EventSource: "pvc-protection-controller", DefaultWorkers: 1,
		},
	}
}
