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
		Name: "disruption-controller", Alias: "disruption", Addition: true, Owns: object.PodDisruptionBudget,
		ServiceAccount: "disruption-controller", EventSource: "controllermanager", ReadsAsManager: object.Pod,
		WorkersFlag: "concurrent-disruption-syncs", DefaultWorkers: 1,
		New: disruption.New, Answerer: RemoteReads,
	}
}

func podGarbageCollector() Definition {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	threshold := flags.Int32("terminated-pod-gc-threshold", 12500,
		"How many terminal pods pod-garbage-collector-controller leaves in the cluster. With 0 or less it leaves all.")
	return Definition{
		Name: "pod-garbage-collector-controller", Alias: "podgc", Addition: true,
		ServiceAccount: "pod-garbage-collector", DefaultWorkers: 5,
		New:   func(env reconcile.Env) []*reconcile.Loop { return podgc.New(env, int(*threshold)) },
		Flags: flags,
	}
}
