package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
)

const refreshInterval = 200 * time.Millisecond

// A watcher remembers the last state of every workload. Reading them would not
// do: a Job with a TTL of 0 is gone the moment it completes.
type watcher struct {
	out     *screen
	timeout time.Duration
	stop    func()

	mu     sync.Mutex
	latest map[types.UID]*unstructured.Unstructured
}

func startWatcher(ctx context.Context, c *cluster, out *screen, timeout time.Duration) (*watcher, error) {
	ctx, cancel := context.WithCancel(ctx)
	w := &watcher{out: out, timeout: timeout, stop: cancel, latest: map[types.UID]*unstructured.Unstructured{}}
	factory := dynamicinformer.NewDynamicSharedInformerFactory(c.dynamic, 0)
	for _, kind := range workloadKinds() {
		_, err := factory.ForResource(kind.resource).Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc: w.remember, UpdateFunc: func(_, object any) { w.remember(object) },
		})
		if err != nil {
			cancel()
			return nil, err
		}
	}
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	return w, ctx.Err()
}

func (w *watcher) remember(object any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	workload := object.(*unstructured.Unstructured)
	w.latest[workload.GetUID()] = workload
}

func (w *watcher) rows(workloads []*unstructured.Unstructured) []row {
	w.mu.Lock()
	defer w.mu.Unlock()
	rows := make([]row, len(workloads))
	for i, workload := range workloads {
		// The watch may still show the state from before our write, which had converged.
		if seen := w.latest[workload.GetUID()]; seen != nil && seen.GetGeneration() >= workload.GetGeneration() {
			workload = seen
		}
		kind, _ := workloadKindOf(workload)
		name := strings.TrimPrefix(workload.GetNamespace()+"/"+workload.GetName(), metav1.NamespaceDefault+"/")
		rows[i] = row{kind.name, name, kind.progress(workload)}
	}
	return rows
}

// converge shows the workloads until all have converged or failed, or nothing changes for too long.
func (w *watcher) converge(ctx context.Context, workloads []*unstructured.Unstructured) error {
	var shown []row
	lastChange := time.Now()
	for ticks := time.Tick(refreshInterval); ; {
		if rows := w.rows(workloads); !slices.Equal(rows, shown) {
			shown, lastChange = rows, time.Now()
			w.out.table(rows)
		}
		if !slices.ContainsFunc(shown, func(r row) bool { return r.state == working }) || time.Since(lastChange) > w.timeout {
			return w.verdict(shown)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// verdict names what has not converged. testcluster then says why.
func (w *watcher) verdict(rows []row) error {
	var problems []string
	for _, r := range rows {
		switch r.state {
		case failed:
			problems = append(problems, fmt.Sprintf("%s %s failed: %s", r.kind, r.name, r.detail))
		case working:
			problems = append(problems, fmt.Sprintf("%s %s is still at %d/%d %s after %s without progress", r.kind, r.name, r.have, r.want, r.detail, w.timeout))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return fmt.Errorf("not everything converged:\n  %s", strings.Join(problems, "\n  "))
}
