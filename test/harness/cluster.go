package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer/feed"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

const (
	// commonNodes is the number of untainted nodes, node-1 and on, in every cluster.
	commonNodes = 3
	// ownNamespace holds the harness's marker pod and canaries.
	ownNamespace = "harness"
	markerPod    = "marker"
)

// A cluster is a control plane with simulated nodes and a watch on all its pods.
type cluster struct {
	*controlplane.ControlPlane

	client        client.Client
	nodes         *simnode.Simulator
	sharedManager *controlplane.Manager
	stockBeside   *controlplane.Manager // Set if sharedManager runs opt-in namespaces.
	scenarios     sync.Map              // Namespace to *Scenario, for those that are running.
	checked       sync.Map              // The namespaces whose requests a scenario checks.
	adapter       adapter
	stop          func() error

	markerMu   sync.Mutex
	markerSent int64
	markerSeen atomic.Int64
}

func startCluster(ctx context.Context, programs controlplane.Programs, apiServerFlags map[string]string) (*cluster, error) {
	plane, err := controlplane.Start(ctx, controlplane.Options{Programs: programs, Audit: true, APIServerFlags: withDualStack(apiServerFlags)})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	c := &cluster{ControlPlane: plane}
	c.stop = sync.OnceValue(func() error {
		cancel()
		c.adapter.close()
		return plane.Stop()
	})
	if err := c.populate(ctx); err != nil {
		return nil, errors.Join(err, c.stop())
	}
	return c, nil
}

func (c *cluster) populate(ctx context.Context) (err error) {
	if c.client, err = client.New(c.Config, client.Options{}); err != nil {
		return err
	}
	if c.nodes, err = simnode.Start(ctx, c.Config, simnode.Options{Nodes: simnode.Nodes(commonNodes), Fate: c.fate}); err != nil {
		return err
	}
	if err := c.EnsureNamespace(ctx, ownNamespace); err != nil {
		return err
	}
	marker := Pod(markerPod, markerPod)
	marker.Namespace = ownNamespace
	marker.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "never"}}
	if err := c.client.Create(ctx, marker); err != nil {
		return err
	}
	pods := cache.NewListWatchFromClient(c.Client.CoreV1().RESTClient(), "pods", metav1.NamespaceAll, fields.Everything())
	return feed.NewStandalone(klog.FromContext(ctx), feed.FromListWatch("pods", pods), nil, func(change informer.Change[*corev1.Pod]) {
		// The store would only log a panic, and a scenario whose invariant panics would pass.
		if err := panics.Catch(func() { c.sawPod(cmp.Or(change.New, change.Old), change.New == nil) }); err != nil {
			log.Fatalf("%v\n%s", err, err.Stack)
		}
	}).Start(ctx)
}

// startManager lifts the rate limit, which stock would otherwise spread over all scenarios at 20 requests a second.
func (c *cluster) startManager(binary controlplane.Binary, flags ...string) (*controlplane.Manager, error) {
	binary.Flags = append([]string{"--kube-api-qps=1000", "--kube-api-burst=1000"}, binary.Flags...)
	return c.StartManager(binary, flags...)
}

func (c *cluster) scenario(namespace string) *Scenario {
	value, _ := c.scenarios.Load(namespace)
	s, _ := value.(*Scenario)
	return s
}

func (c *cluster) fate(pod *corev1.Pod) simnode.Fate {
	if s := c.scenario(pod.Namespace); s != nil {
		return s.fates.of(pod)
	}
	return simnode.Fate{}
}

func (c *cluster) sawPod(pod *corev1.Pod, gone bool) {
	if s := c.scenario(pod.Namespace); s != nil {
		s.recorder.record(pod, gone)
	} else if mark, err := strconv.ParseInt(pod.Annotations[markerPod], 10, 64); err == nil && pod.Namespace == ownNamespace {
		c.markerSeen.Store(mark)
	}
}

// sendMarker changes the marker pod. The watch is ordered, so once markerSeen
// reaches the result, every earlier pod event has been recorded.
func (c *cluster) sendMarker(ctx context.Context) (int64, error) {
	c.markerMu.Lock()
	defer c.markerMu.Unlock()
	c.markerSent++
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"%d"}}}`, markerPod, c.markerSent)
	_, err := c.Client.CoreV1().Pods(ownNamespace).Patch(ctx, markerPod, types.MergePatchType, patch, metav1.PatchOptions{})
	return c.markerSent, err
}

func (c *cluster) checkRequestsOutsideScenarios() error {
	requests, err := c.Requests()
	for _, request := range requests {
		if _, checked := c.checked.Load(request.Namespace); !checked {
			err = errors.Join(err, offence(request))
		}
	}
	return err
}

// offence is non-nil for a request that no manager should ever make.
func offence(r controlplane.Request) error {
	switch {
	case r.Denied:
		return fmt.Errorf("the manager's roles deny: %s", r)
	case r.Subresource == "status" && r.Code == http.StatusUnprocessableEntity:
		return fmt.Errorf("the manager wrote an invalid status: %s", r)
	}
	return nil
}
