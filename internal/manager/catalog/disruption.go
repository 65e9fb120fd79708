package catalog

import (
	"github.com/spf13/pflag"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/disruption"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/podgc"
)

func disruptionController() Definition {
	return Definition{
		Name: "disruption-controller", Alias: "disruption", Group: OptionalGroup, Owns: object.PodDisruptionBudget,
		ServiceAccount: "disruption-controller", EventSource: "controllermanager", ReadsAsManager: object.Pod,
		WorkersFlag: "concurrent-disruption-syncs", DefaultWorkers: 1,
		New: disruption.New, Answerer: RemoteReads,
	}
}

func podGarbageCollector() Definition {
	flags, threshold := newFlags(12500, func(set *pflag.FlagSet, threshold *int32) {
		set.Int32Var(threshold, "terminated-pod-gc-threshold", *threshold,
			"How many terminal pods pod-garbage-collector-controller leaves in the cluster. With 0 or less it leaves all.")
	}, anyValueWillDo)
	return Definition{
		Name: "pod-garbage-collector-controller", Alias: "podgc", Group: OptionalGroup,
		ServiceAccount: "pod-garbage-collector", DefaultWorkers: 5,
		New:   func(env reconcile.Env) []*reconcile.Loop { return podgc.New(env, threshold) },
		Flags: flags,
	}
}
