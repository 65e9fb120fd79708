package catalog

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/pflag"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/autoscaling"
	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/controller/hpa"
)

func autoscalerController() Definition {
	const prefix = "horizontal-pod-autoscaler-"
	settings, flags := autoscaling.DefaultSettings(), pflag.NewFlagSet("", pflag.ContinueOnError)
	duration := func(value *time.Duration, name, usage string) { flags.DurationVar(value, prefix+name, *value, usage) }
	duration(&settings.SyncPeriod, "sync-period", "How often each autoscaler reads its metrics.")
	duration(&settings.DownscaleStabilization, "downscale-stabilization", "How long a recommendation holds back a scale-down, unless the autoscaler sets its own window.")
	duration(&settings.CPUInitializationPeriod, "cpu-initialization-period", "How long after its start a pod's CPU counts only while it is ready.")
	duration(&settings.InitialReadinessDelay, "initial-readiness-delay", "A pod that turned unready this soon after its start is taken never to have been ready.")
	flags.Float64Var(&settings.Tolerance, prefix+"tolerance", settings.Tolerance, "How far the ratio of a metric to its target may be from 1 without scaling.")
	return Definition{
		Name: "horizontal-pod-autoscaler-controller", Alias: "horizontalpodautoscaling", Addition: true, Owns: object.HorizontalPodAutoscaler,
		ServiceAccount: "horizontal-pod-autoscaler", EventSource: "horizontal-pod-autoscaler",
		WorkersFlag: "concurrent-horizontal-pod-autoscaler-syncs", DefaultWorkers: 5,
		New:      func(env reconcile.Env) []*reconcile.Loop { return hpa.New(env, settings) },
		Answerer: RemoteReads, Flags: flags,
		CheckFlags: func() error {
			var problems []error
			if settings.SyncPeriod <= 0 {
				problems = append(problems, fmt.Errorf("--%ssync-period must be above zero, not %s", prefix, settings.SyncPeriod))
			}
			if tolerance := settings.Tolerance; tolerance < 0 || math.IsNaN(tolerance) {
				problems = append(problems, fmt.Errorf("--%stolerance must be 0 or more, not %v", prefix, tolerance))
			}
			return errors.Join(problems...)
		},
	}
}
