// Package processes is the part of the simulated kubelet that runs containers as local processes, each in a sandbox.
// It gives them their environment, volumes and network, probes them and keeps their logs. Package simnode decides when they start and stop.
package processes

import (
	"context"
	"errors"
	"maps"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/gateway"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/sandbox"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// Options configure a Runtime.
type Options struct {
	Host *sandbox.Host
	// Dir is for the pods' volumes and logs.
	Dir  string
	Core corev1client.CoreV1Interface
	// APIServer is its address on this machine.
	APIServer string
	// DialFrom connects a pod in a namespace to the cluster's Services.
	DialFrom func(namespace string) gateway.Dial
}

// Runtime implements simnode.Runtime. It runs until this process ends.
type Runtime struct {
	options Options
	kubelet *simnode.Simulator

	mu   sync.Mutex
	pods map[types.UID]*pod
	// troublesOfGone are kept for a suite that deletes its pods before it fails.
	troublesOfGone []string
}

// New returns a Runtime for Attach.
func New(options Options) *Runtime { return &Runtime{options: options, pods: map[types.UID]*pod{}} }

// Attach is a simnode.Options.NewRuntime.
func (r *Runtime) Attach(kubelet *simnode.Simulator, caches *informer.Caches) simnode.Runtime {
	r.kubelet = kubelet
	for _, kind := range []object.Kind{object.ConfigMap, object.Secret} {
		caches.Stubs(kind).OnChange(func(change informer.Change[*slim.Stub]) {
			changed := change.States()[0]
			for _, p := range r.all() {
				if _, isRead := p.reads.Load(source{kind, object.NameOf(changed)}); isRead {
					p.refreshSoon()
				}
			}
		})
	}
	return r
}

func (r *Runtime) all() []*pod {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.pods))
}

// find returns nil for a pod that has had no process.
func (r *Runtime) find(uid types.UID) *pod {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.pods[uid]
}

// Observe implements simnode.Runtime.
func (r *Runtime) Observe(uid types.UID) map[string]simnode.Process {
	processes := map[string]simnode.Process{}
	for name, run := range r.find(uid).latestRuns() {
		processes[name] = run.observe()
	}
	return processes
}

// Carry implements simnode.Runtime.
func (r *Runtime) Carry(spec *corev1.Pod, orders simnode.Orders) {
	r.mu.Lock()
	if r.pods[spec.UID] == nil {
		r.pods[spec.UID] = newPod(r, spec)
	}
	p := r.pods[spec.UID]
	r.mu.Unlock()
	p.follow(spec)
	for _, launch := range orders.Start {
		p.start(launch)
	}
	for name, run := range p.latestRuns() {
		if slices.Contains(orders.Stop, name) {
			run.stopWithin(orders.Grace)
		}
	}
}

// Finish implements simnode.Runtime.
func (r *Runtime) Finish(uid types.UID) {
	if p := r.find(uid); p != nil {
		p.end()
	}
}

// Remove implements simnode.Runtime.
func (r *Runtime) Remove(uid types.UID) {
	r.mu.Lock()
	p := r.pods[uid]
	delete(r.pods, uid)
	r.mu.Unlock()
	if p == nil {
		return
	}
	r.rememberTroubles(p)
	p.end()
	go func() {
		p.working.Wait()
		_ = os.RemoveAll(p.dir) // What a process has made hard to remove goes with the cluster's folder.
	}()
}

// Runs tells whether a pod has had a process.
func (r *Runtime) Runs(uid types.UID) bool { return r.find(uid) != nil }

// Dial connects to a port of a pod's processes.
func (r *Runtime) Dial(uid types.UID, port int) (net.Conn, error) {
	if p := r.find(uid); p != nil {
		return p.dial(port)
	}
	return nil, errors.New("the pod has no process")
}

// Command returns a command that runs inside a container. It is nil for one that has never had a process.
func (r *Runtime) Command(ctx context.Context, uid types.UID, container string, argv []string) (*exec.Cmd, error) {
	run := r.find(uid).latestRuns()[container]
	if run == nil {
		return nil, nil
	}
	return run.command(ctx, argv)
}
