package processes

import (
	"context"
	"maps"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// refreshInterval is for tokens that grow old, and for a refresh that has failed.
const refreshInterval = 30 * time.Second

// A pod is what its processes share.
type pod struct {
	runtime *Runtime
	dir     string
	spec    atomic.Pointer[corev1.Pod]
	// ctx ends when the pod needs no process any more. working then waits for the last.
	ctx     context.Context
	end     context.CancelFunc
	working sync.WaitGroup

	volumes volumes
	// reads has each source that the pod has asked for, as a key.
	reads      sync.Map
	refreshDue chan struct{}

	networkMu sync.Mutex
	network   *network

	mu   sync.Mutex
	runs map[string]*run
}

func newPod(runtime *Runtime, spec *corev1.Pod) *pod {
	p := &pod{runtime: runtime, dir: filepath.Join(runtime.options.Dir, string(spec.UID)), refreshDue: make(chan struct{}, 1), runs: map[string]*run{}}
	p.ctx, p.end = context.WithCancel(context.Background())
	p.spec.Store(spec)
	p.working.Go(p.keepVolumesFresh)
	return p
}

// follow takes in a newer state of the pod, whose labels and annotations may be files.
func (p *pod) follow(spec *corev1.Pod) {
	if before := p.spec.Swap(spec); !maps.Equal(before.Labels, spec.Labels) || !maps.Equal(before.Annotations, spec.Annotations) {
		p.refreshSoon()
	}
}

func (p *pod) refreshSoon() {
	select {
	case p.refreshDue <- struct{}{}:
	default:
	}
}

func (p *pod) keepVolumesFresh() {
	for {
		select {
		case <-p.ctx.Done():
			return
		case <-p.refreshDue:
		case <-time.After(refreshInterval):
		}
		_ = p.writeVolumes() // As on a kubelet, a volume whose source has gone keeps its files.
	}
}

func (p *pod) start(launch simnode.Launch) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() == nil {
		next := newRun(p, launch, p.runs[launch.Container.Name])
		p.runs[launch.Container.Name] = next
		p.working.Go(next.live)
	}
}

// latestRuns may be called on a nil pod.
func (p *pod) latestRuns() map[string]*run {
	if p == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.runs)
}

func (p *pod) warn(container, reason string, problem error) {
	p.runtime.kubelet.Event(p.spec.Load(), container, corev1.EventTypeWarning, reason, problem.Error())
}
