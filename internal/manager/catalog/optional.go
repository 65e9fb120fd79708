package catalog

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/disruption"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/endpoints"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/endpointslice"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/ephemeral"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/podgc"
)

// largestSlice is the most endpoints that the server accepts in an EndpointSlice.
const largestSlice = 1000

// Optional returns the controllers that replace stock's only if they are named. "*" in our --controllers never includes them.
func Optional() []Definition {
	return []Definition{
		endpointSliceController(), endpointsController(), ephemeralVolumeController(),
		autoscalerController(), disruptionController(), podGarbageCollector(),
	}
}

func endpointSliceController() Definition {
	flags, settings := newFlags(services.DefaultSettings(), func(set *pflag.FlagSet, s *services.Settings) {
		set.IntVar(&s.MaxEndpointsPerSlice, "max-endpoints-per-slice", s.MaxEndpointsPerSlice,
			fmt.Sprintf("How many endpoints endpointslice-controller puts into one slice, from 1 to %d.", largestSlice))
		set.DurationVar(&s.BatchPeriod, "endpointslice-updates-batch-period", 0, "How long endpointslice-controller gathers changes to pods before it writes.")
	}, func(s services.Settings) error {
		if size := s.MaxEndpointsPerSlice; size < 1 || size > largestSlice {
			return fmt.Errorf("--max-endpoints-per-slice must be from 1 to %d, not %d", largestSlice, size)
		}
		return nil
	})
	return Definition{
		Name: "endpointslice-controller", Alias: "endpointslice", Group: OptionalGroup, Owns: object.EndpointSlice,
		ServiceAccount: "endpointslice-controller", EventSource: "endpoint-slice-controller",
		WorkersFlag: "concurrent-service-endpoint-syncs", DefaultWorkers: 5, MaxWorkers: 50,
		New:   func(env reconcile.Env) []*reconcile.Loop { return endpointslice.New(env, settings) },
		Flags: flags,
	}
}

func endpointsController() Definition {
	flags, settings := newFlags(services.DefaultSettings(), func(set *pflag.FlagSet, s *services.Settings) {
		set.DurationVar(&s.BatchPeriod, "endpoint-updates-batch-period", 0, "How long endpoints-controller gathers changes to pods before it writes.")
	}, anyValueWillDo)
	return Definition{
		Name: "endpoints-controller", Alias: "endpoint", Group: OptionalGroup, Owns: object.Endpoints,
		ServiceAccount: "endpoint-controller", EventSource: "endpoint-controller",
		WorkersFlag: "concurrent-endpoint-syncs", DefaultWorkers: 5,
		New:   func(env reconcile.Env) []*reconcile.Loop { return endpoints.New(env, settings) },
		Flags: flags,
	}
}

func ephemeralVolumeController() Definition {
	return Definition{
		Name: "ephemeral-volume-controller", Alias: "ephemeral-volume", Group: OptionalGroup, Owns: object.Pod,
		ServiceAccount: "ephemeral-volume-controller", EventSource: "ephemeral_volume",
		WorkersFlag: "concurrent-ephemeralvolume-syncs", DefaultWorkers: 5,
		New: ephemeral.New, Answerer: wholePods,
	}
}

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
