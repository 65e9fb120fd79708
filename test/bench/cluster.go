package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/namespaces"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

const (
	// workSpace takes the measured work. It sorts last, so a manager that starts in order of names gets no head start.
	workSpace = "work"
	// canarySpace takes the objects that show that a manager has started.
	canarySpace = "canary"
	fleetSpace  = "fleet"

	inFlight = 8
)

// A cluster is a control plane and a client of its etcd. Writing to etcd directly fills and empties it much faster than the API could.
type cluster struct {
	*controlplane.ControlPlane
	version   string
	etcd      *clientv3.Client
	nodes     int
	simulator *simnode.Simulator
	fleet     *fleet
	// hasServices is set once the endpoints benchmark has made its objects, and podsUnready if its last run left some pods unready.
	hasServices, podsUnready bool
	hasOptIn                 bool
}

func startCluster(ctx context.Context, programs controlplane.Programs, nodes int) (*cluster, error) {
	// A compaction would land in one run and not in another.
	flags := map[string]string{"etcd-compaction-interval": "0"}
	plane, err := controlplane.Start(ctx, controlplane.Options{Programs: programs, Audit: true, APIServerFlags: flags})
	if err != nil {
		return nil, err
	}
	c := &cluster{ControlPlane: plane, nodes: nodes}
	if err := c.populate(ctx); err != nil {
		return nil, errors.Join(err, c.stop())
	}
	return c, nil
}

func (c *cluster) populate(ctx context.Context) error {
	info, err := c.Client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	c.version = strings.TrimPrefix(info.GitVersion, "v")
	if c.etcd, err = clientv3.New(clientv3.Config{Endpoints: []string{c.Etcd.URL()}}); err != nil {
		return err
	}
	err = errors.Join(c.EnsureNamespace(ctx, workSpace), c.EnsureNamespace(ctx, canarySpace), c.EnsureNamespace(ctx, fleetSpace))
	if err != nil || c.nodes == 0 {
		return err
	}
	if c.simulator, err = simnode.Start(context.WithoutCancel(ctx), c.Config, simnode.Options{}); err != nil {
		return err
	}
	return c.simulator.AddNodes(ctx, simnode.Nodes(c.nodes)...)
}

func (c *cluster) stop() error {
	if c.simulator != nil {
		c.simulator.Stop()
	}
	var err error
	if c.etcd != nil {
		err = c.etcd.Close()
	}
	return errors.Join(err, c.Stop())
}

// reset removes all that a run has left. No manager may be running.
func (c *cluster) reset(ctx context.Context) error {
	var errs []error
	for _, namespace := range []string{workSpace, canarySpace} {
		for _, kind := range []object.Kind{object.Deployment, object.ReplicaSet, object.DaemonSet, object.StatefulSet, object.ControllerRevision, object.Job, object.Pod, object.HorizontalPodAutoscaler} {
			errs = append(errs, c.empty(ctx, kind, namespace))
		}
		for _, resource := range []string{"events", "poddisruptionbudgets"} {
			_, err := c.etcd.Delete(ctx, path.Join("/registry", resource, namespace)+"/", clientv3.WithPrefix())
			errs = append(errs, err)
		}
	}
	for _, lease := range []string{metav1.NamespaceSystem + "/" + stock.LeaseName, metav1.NamespaceSystem + "/" + object.OurManager, namespaces.Home + "/" + object.OurManager} {
		_, err := c.etcd.Delete(ctx, path.Join("/registry/leases", lease))
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (c *cluster) empty(ctx context.Context, kind object.Kind, namespace string) error {
	found, err := c.etcd.Get(ctx, etcdKey(kind, namespace, ""), clientv3.WithPrefix(), clientv3.WithKeysOnly())
	if err != nil || len(found.Kvs) == 0 {
		return err
	}
	return c.edit(ctx, kind, len(found.Kvs), func(i int) clientv3.Op { return clientv3.OpDelete(string(found.Kvs[i].Key)) })
}

// edit changes count objects in etcd, and waits until the API server's cache shows that.
// Each change gets a revision of its own: a watch that resumes would miss the rest of a shared one.
func (c *cluster) edit(ctx context.Context, kind object.Kind, count int, change func(i int) clientv3.Op) error {
	var mu sync.Mutex
	var last int64
	err := forEach(count, func(i int) error {
		reply, err := c.etcd.Txn(ctx).Then(change(i)).Commit()
		if err != nil {
			return err
		}
		// If the object was gone already, the revision is another resource's, which this cache may never reach.
		if deletion := reply.Responses[0].GetResponseDeleteRange(); deletion == nil || deletion.Deleted > 0 {
			mu.Lock()
			defer mu.Unlock()
			last = max(last, reply.Header.Revision)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("changing %s in etcd: %w", kind.Resource(), err)
	}
	var behind error
	err = wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		behind = c.rest(kind).Get().NamespaceIfScoped(workSpace, kind.Namespaced()).Resource(kind.Resource()).
			Param("fieldSelector", "metadata.name=none").Param("resourceVersion", strconv.FormatInt(last, 10)).Do(ctx).Error()
		return behind == nil, nil
	})
	return errors.Join(err, behind)
}

// etcdKey returns an object's key or, with an empty name, the prefix of all such keys in the namespace.
func etcdKey(kind object.Kind, namespace, name string) string {
	if kind == object.Node {
		return "/registry/minions/" + name
	}
	return path.Join("/registry", kind.Resource(), namespace) + "/" + name
}

func (c *cluster) rest(kind object.Kind) rest.Interface {
	switch kind.GroupVersion().Group {
	case "apps":
		return c.Client.AppsV1().RESTClient()
	case "batch":
		return c.Client.BatchV1().RESTClient()
	case "autoscaling":
		return c.Client.AutoscalingV2().RESTClient()
	default:
		return c.Client.CoreV1().RESTClient()
	}
}

func (c *cluster) create(ctx context.Context, namespace string, obj object.API) error {
	kind := object.KindOf(obj)
	return c.rest(kind).Post().Namespace(namespace).Resource(kind.Resource()).Body(obj).Do(ctx).Error()
}

func (c *cluster) patch(ctx context.Context, kind object.Kind, namespace, name, patch string) error {
	return c.rest(kind).Patch(types.StrategicMergePatchType).Namespace(namespace).Resource(kind.Resource()).Name(name).Body([]byte(patch)).Do(ctx).Error()
}

type pointerTo[T any] interface {
	*T
	object.API
}

// A goal is what await waits for: count objects of a namespace or, if name is set, that one object.
type goal struct {
	namespace, name string
	count           int
}

// await watches, because polling would load the server and blur the time.
func await[T any, P pointerTo[T]](ctx context.Context, c *cluster, g goal, done func(P) bool) error {
	example := P(new(T))
	kind, selector := object.KindOf(example), fields.Everything()
	if g.name != "" {
		selector, g.count = fields.OneTermEqualSelector(metav1.ObjectNameField, g.name), 1
	}
	source := cache.NewListWatchFromClient(c.rest(kind), kind.Resource(), g.namespace, selector)
	finished := map[string]bool{}
	// The informer would report its own end as an error.
	quiet := klog.NewContext(ctx, klog.Logger{})
	_, err := watchtools.UntilWithSync(quiet, source, runtime.Object(example), nil, func(event watch.Event) (bool, error) {
		if obj, ok := event.Object.(P); ok && done(obj) {
			finished[obj.GetName()] = true
		}
		return len(finished) >= g.count, nil
	})
	if err != nil {
		return fmt.Errorf("only %d of %d %s in namespace %s are done: %w", len(finished), g.count, kind.Resource(), g.namespace, err)
	}
	return nil
}

func forEach(count int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(inFlight)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}
