package processes

import (
	"context"
	"fmt"
	"iter"
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// firstExtraProbe is how soon a probe that has never passed is tried again. The gap doubles up to its period.
const firstExtraProbe = 50 * time.Millisecond

// watchHealth takes a process through its postStart hook and its startup probe, and then probes it until it is told to stop.
func (r *run) watchHealth() {
	c, since := r.Container, time.Now()
	if !r.runHook(r.stopping, ptr.Deref(c.Lifecycle, corev1.Lifecycle{}).PostStart, "FailedPostStartHook") {
		r.stopAsUnhealthy("postStart hook", nil)
		return
	}
	if c.StartupProbe != nil {
		for passes := range r.verdicts("Startup", c.StartupProbe, since, true) {
			if !passes {
				r.stopAsUnhealthy("startup probe", c.StartupProbe.TerminationGracePeriodSeconds)
			}
			break
		}
	}
	if r.stopping.Err() != nil {
		return
	}
	r.change(func(state *simnode.Process) {
		state.Started, state.EverStarted, state.Ready = true, true, c.ReadinessProbe == nil
	})
	if c.ReadinessProbe != nil {
		go func() {
			for passes := range r.verdicts("Readiness", c.ReadinessProbe, since, true) {
				r.change(func(state *simnode.Process) { state.Ready = passes })
			}
		}()
	}
	if c.LivenessProbe != nil {
		for passes := range r.verdicts("Liveness", c.LivenessProbe, since, false) {
			if !passes {
				r.stopAsUnhealthy("liveness probe", c.LivenessProbe.TerminationGracePeriodSeconds)
			}
		}
	}
}

func (r *run) stopAsUnhealthy(what string, graceSeconds *int64) {
	if r.stopping.Err() != nil {
		return
	}
	pod := r.pod.spec.Load()
	r.pod.runtime.kubelet.Event(pod, r.Container.Name, corev1.EventTypeNormal, "Killing", fmt.Sprintf("Container %s failed %s, will be restarted", r.Container.Name, what))
	r.change(func(*simnode.Process) { r.failedProbe = true })
	grace := simnode.GracePeriod(pod)
	if graceSeconds != nil {
		grace = time.Duration(min(*graceSeconds, math.MaxInt32)) * time.Second
	}
	r.stopWithin(grace)
}

// verdicts yields true or false whenever a probe has reached a threshold, until the run is told to stop.
// With eager, it also tries between the periods until the first success, so that no suite waits a period for a server that is up.
// Those tries do not count if they fail.
func (r *run) verdicts(name string, probe *corev1.Probe, since time.Time, eager bool) iter.Seq[bool] {
	seconds := func(n int32) time.Duration { return time.Duration(n) * time.Second }
	action := probe.ProbeHandler
	if action.Exec != nil {
		action.Exec = &corev1.ExecAction{Command: r.env.expandAll(action.Exec.Command)}
	}
	return func(yield func(bool) bool) {
		var successes, failures int32
		dueAt, gap := since.Add(seconds(probe.InitialDelaySeconds)), firstExtraProbe
		for pause := time.Until(dueAt); sleep(r.stopping, pause); {
			counts := !time.Now().Before(dueAt)
			ctx, cancel := context.WithTimeout(r.stopping, seconds(probe.TimeoutSeconds))
			err := r.act(ctx, action)
			if cancel(); r.stopping.Err() != nil {
				return
			}
			if err == nil {
				successes, failures, eager, counts = successes+1, 0, false, true
			} else if counts {
				successes, failures = 0, failures+1
				r.pod.warn(r.Container.Name, "Unhealthy", fmt.Errorf("%s probe failed: %w", name, err))
			}
			if isDecided := successes >= probe.SuccessThreshold || failures >= probe.FailureThreshold; counts && isDecided && !yield(err == nil) {
				return
			}
			if counts {
				dueAt = time.Now().Add(seconds(probe.PeriodSeconds))
			}
			if pause = time.Until(dueAt); eager && gap < pause {
				pause, gap = gap, 2*gap
			}
		}
	}
}

// runHook reports whether a hook, which may be nil, has succeeded.
func (r *run) runHook(ctx context.Context, hook *corev1.LifecycleHandler, failureReason string) bool {
	if hook == nil {
		return true
	} else if hook.Sleep != nil {
		return sleep(ctx, time.Duration(hook.Sleep.Seconds)*time.Second)
	}
	err := r.act(ctx, corev1.ProbeHandler{Exec: hook.Exec, HTTPGet: hook.HTTPGet, TCPSocket: hook.TCPSocket})
	if err != nil && ctx.Err() == nil {
		r.pod.warn(r.Container.Name, failureReason, err)
	}
	return err == nil
}
