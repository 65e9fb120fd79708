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

const autoscalerPrefix = "horizontal-pod-autoscaler-"

func autoscalerController() Definition {
	flags, settings := newFlags(autoscaling.DefaultSettings(), bindAutoscalerFlags, checkAutoscalerFlags)
	return Definition{
		Name: "horizontal-pod-autoscaler-controller", Alias: "horizontalpodautoscaling", Group: OptionalGroup, Owns: object.HorizontalPodAutoscaler,
		ServiceAccount: "horizontal-pod-autoscaler", EventSource: "horizontal-pod-autoscaler",
		WorkersFlag: "concurrent-horizontal-pod-autoscaler-syncs", DefaultWorkers: 5,
		New:      func(env reconcile.Env) []*reconcile.Loop { return hpa.New(env, settings) },
		Answerer: RemoteReads, Flags: flags,
	}
}

func bindAutoscalerFlags(set *pflag.FlagSet, s *autoscaling.Settings) {
	duration := func(value *time.Duration, name, usage string) {
		set.DurationVar(value, autoscalerPrefix+name, *value, usage)
	}
	duration(&s.SyncPeriod, "sync-period", "How often each autoscaler reads its metrics.")
	duration(&s.DownscaleStabilization, "downscale-stabilization", "How long a recommendation holds back a scale-down, unless the autoscaler sets its own window.")
	duration(&s.CPUInitializationPeriod, "cpu-initialization-period", "How long after its start a pod's CPU counts only while it is ready.")
	duration(&s.InitialReadinessDelay, "initial-readiness-delay", "A pod that turned unready this soon after its start is taken never to have been ready.")
	set.Float64Var(&s.Tolerance, autoscalerPrefix+"tolerance", s.Tolerance, "How far the ratio of a metric to its target may be from 1 without scaling.")
}

func checkAutoscalerFlags(s autoscaling.Settings) error {
	var problems []error
	if s.SyncPeriod <= 0 {
		problems = append(problems, fmt.Errorf("--%ssync-period must be above zero, not %s", autoscalerPrefix, s.SyncPeriod))
	}
	if s.Tolerance < 0 || math.IsNaN(s.Tolerance) {
		problems = append(problems, fmt.Errorf("--%stolerance must be 0 or more, not %v", autoscalerPrefix, s.Tolerance))
	}
	return errors.Join(problems...)
}
