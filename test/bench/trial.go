package main

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/procfs"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/faultproxy"
)

// quietPeriod is longer than the second for which stock may put a write off. We may put a status off for longer, but each
// benchmark's work ends only once the last status is stored.
const quietPeriod = 1500 * time.Millisecond

// A trial is one run of one benchmark with one binary.
type trial struct {
	*cluster
	runner *runner
	name   string
	who    contender
	flags  []string
	abort  context.CancelCauseFunc

	processes []*process
	profiler  *profiler
	// profileFrom is how many processes start before one may be profiled.
	profileFrom int
	// proxy is set if the managers reach the server through one.
	proxy *faultproxy.Proxy
}

type process struct {
	*controlplane.Manager
	// mayExit is set before the process is stopped on purpose, so that its exit does not abort the trial.
	mayExit atomic.Bool
}

func (t *trial) scaled(count int) int { return scaled(count, t.runner.scale) }

// startProxy puts a proxy before the server for the managers that start from now on.
func (t *trial) startProxy(writeDelay time.Duration) (err error) {
	kubeconfig := t.ManagerKubeconfig + ".proxied"
	if t.proxy, err = faultproxy.Start(t.ManagerKubeconfig, kubeconfig); err != nil {
		return err
	}
	t.proxy.DelayWrites(writeDelay)
	t.flags = append(slices.Clone(t.flags), "--kubeconfig="+kubeconfig)
	return nil
}

// start starts a manager, with flags in place of the benchmark's own of the same name.
func (t *trial) start(ctx context.Context, who contender, flags ...string) (_ *process, err error) {
	mayBeProfiled := t.runner.profiles != "" && who.name == t.runner.ours.name && len(t.processes) >= t.profileFrom
	if mayBeProfiled && t.profiler == nil {
		if t.profiler, err = startProfiler(ctx, t.runner.profiles, t.name); err != nil {
			return nil, err
		}
		flags = slices.Concat(flags, t.profiler.flags)
	}
	manager, err := t.StartManager(controlplane.Binary{Path: who.binary.Path, Flags: t.flags}, flags...)
	if err != nil {
		return nil, err
	}
	p := &process{Manager: manager}
	t.processes = append(t.processes, p)
	go func() {
		if <-p.Exited(); !p.mayExit.Load() {
			t.abort(p.Err())
		}
	}()
	return p, nil
}

// startWorking returns once each of the four controllers has written something, so that start-up is no part of what follows.
func (t *trial) startWorking(ctx context.Context) (*process, error) {
	const name = "canary"
	job, set := newJob(name, 1, 1), newDaemonSet(name)
	job.Spec.Suspend = new(true)
	set.Spec.Template.Spec.NodeSelector = map[string]string{name: "nowhere"}
	err := errors.Join(t.create(ctx, canarySpace, newDeployment(name, 0)), t.create(ctx, canarySpace, job), t.create(ctx, canarySpace, set))
	if err != nil {
		return nil, err
	}
	p, err := t.start(ctx, t.who)
	if err != nil {
		return nil, err
	}
	one := goal{namespace: canarySpace, count: 1}
	return p, errors.Join(
		await(ctx, t.cluster, one, func(set *appsv1.ReplicaSet) bool { return set.Status.ObservedGeneration > 0 }),
		await(ctx, t.cluster, one, func(set *appsv1.DaemonSet) bool { return set.Status.ObservedGeneration > 0 }),
		await(ctx, t.cluster, one, func(job *batchv1.Job) bool { return len(job.Status.Conditions) > 0 }))
}

func (t *trial) end() (err error) {
	if t.profiler != nil {
		err = t.profiler.finish()
	}
	t.abort(nil)
	for _, p := range t.processes {
		p.Kill()
	}
	if t.proxy != nil {
		t.proxy.Close()
	}
	return err
}

// measure times work. What the manager uses and writes is counted until it has fallen quiet, so that putting work off saves nothing.
func (t *trial) measure(ctx context.Context, work func() error) (sample, error) {
	p, err := t.startWorking(ctx)
	if err != nil {
		return nil, err
	}
	before, err := usage(p)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	if err := work(); err != nil {
		return nil, err
	}
	took := time.Since(began)
	figures, err := t.writesUntilQuiet(ctx, began)
	if err != nil {
		return nil, err
	}
	after, err := usage(p)
	figures[elapsed], figures[cpu], figures[memory] = took.Seconds(), after[cpu]-before[cpu], after[memory]
	return figures, err
}

func (t *trial) writesUntilQuiet(ctx context.Context, began time.Time) (figures sample, err error) {
	err = wait.PollUntilContextCancel(ctx, quietPeriod, true, func(context.Context) (bool, error) {
		last := figures
		requests, err := t.Requests()
		figures = countWrites(requests, began)
		return last != nil && last[writes] == figures[writes] && last[events] == figures[events], err
	})
	return figures, err
}

func countWrites(requests []controlplane.Request, since time.Time) sample {
	figures := sample{writes: 0, conflicts: 0, events: 0, podsMade: 0}
	for _, request := range requests {
		measured := (request.Namespace == workSpace || request.Namespace == fleetSpace) && !request.Time.Before(since)
		if !measured || !request.IsWrite() {
			continue
		}
		if request.Resource == "events" {
			figures[events]++
			continue
		}
		figures[writes]++
		if request.Subresource == "status" {
			figures[statuses]++
		}
		if request.Code == http.StatusConflict {
			figures[conflicts]++
		}
		if request.Resource == "pods" && request.Code == http.StatusCreated {
			figures[podsMade]++
		}
	}
	return figures
}

// usage sums what processes have used so far. It reads /proc, since the peak that wait4 reports includes the parent's.
func usage(processes ...*process) (sample, error) {
	const mebibyte = 1 << 20
	figures := sample{}
	for _, p := range processes {
		proc, err := procfs.NewProc(p.PID())
		if err != nil {
			return nil, err
		}
		stat, statErr := proc.Stat()
		status, statusErr := proc.NewStatus()
		if err := errors.Join(statErr, statusErr, p.Err()); err != nil {
			return nil, err
		}
		figures[cpu] += stat.CPUTime()
		figures[memory] += float64(status.VmHWM) / mebibyte
	}
	return figures, nil
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
