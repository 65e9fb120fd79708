package inspect_test

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/namespaces"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// The resources that are not in the table of kinds.
const (
	events   object.Kind = "events"
	leases   object.Kind = "leases"
	policies object.Kind = "validatingadmissionpolicies"
	samples  object.Kind = "metrics"
)

// cluster is a Source in memory, with the namespace test. Its first object is the one to explain.
type cluster struct {
	objects []object.API
	events  []corev1.Event
	usage   *metric.Samples
	// configuration has the ConfigMaps and Secrets.
	configuration []snapshot.Reference
	// leases is nil for a cluster in which we lead.
	leases []coordinationv1.Lease
	// optInLeases and policies are those of the installation for opt-in namespaces.
	optInLeases []coordinationv1.Lease
	policies    namespaces.Policies
	// forbidden are the kinds that may not be listed. confined forbids all but the namespace test.
	forbidden []object.Kind
	confined  bool
	requests  int
}

func (c *cluster) forbid(kinds ...object.Kind) *cluster {
	c.forbidden = kinds
	return c
}

func (c *cluster) admit(kind object.Kind, namespace string) error {
	c.requests++
	clusterScoped := kind.Known() && !kind.Namespaced()
	outOfBounds := c.confined && (namespace != "test" || clusterScoped)
	if slices.Contains(c.forbidden, kind) || outOfBounds {
		return apierrors.NewForbidden(corev1.Resource(kind.Resource()), "", errors.New("no role allows it"))
	}
	return nil
}

func (c *cluster) List(_ context.Context, kind object.Kind, namespace string, options metav1.ListOptions, each func(object.API)) error {
	if err := c.admit(kind, namespace); err != nil {
		return err
	}
	byLabel, err := labels.Parse(options.LabelSelector)
	byField := fields.ParseSelectorOrDie(options.FieldSelector)
	for _, obj := range append(slices.Clip(c.objects), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "test"}}) {
		inOtherNamespace := kind.Namespaced() && namespace != "" && obj.GetNamespace() != namespace
		if object.KindOf(obj) != kind || inOtherNamespace {
			continue
		}
		values := fields.Set{metav1.ObjectNameField: obj.GetName()}
		if pod, isPod := obj.(*corev1.Pod); isPod {
			values["spec.nodeName"] = pod.Spec.NodeName
		}
		if byField.Matches(values) && byLabel.Matches(labels.Set(obj.GetLabels())) {
			each(obj.DeepCopyObject().(object.API))
		}
	}
	return err
}

func (c *cluster) Events(_ context.Context, namespace string, selector fields.Selector) ([]corev1.Event, error) {
	if err := c.admit(events, namespace); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(c.events), func(event corev1.Event) bool {
		return !selector.Matches(fields.Set{"type": event.Type, "involvedObject.kind": event.InvolvedObject.Kind})
	}), nil
}

func (c *cluster) Exists(_ context.Context, ref snapshot.Reference) (bool, error) {
	if err := c.admit(ref.Kind, ref.Namespace); err != nil {
		return false, err
	}
	return slices.Contains(c.configuration, ref), nil
}

func (c *cluster) Leases(_ context.Context, namespace string) ([]coordinationv1.Lease, error) {
	if err := c.admit(leases, namespace); err != nil {
		return nil, err
	}
	if namespace == namespaces.Home {
		return c.optInLeases, nil
	}
	if c.leases == nil {
		return []coordinationv1.Lease{lease(object.OurManager, time.Hour, 0)}, nil
	}
	return c.leases, nil
}

func (c *cluster) Policies(context.Context) (namespaces.Policies, error) {
	if err := c.admit(policies, ""); err != nil {
		return namespaces.Policies{}, err
	}
	return c.policies, nil
}

// Find needs no right, as a user may get the namespace that they work in.
func (c *cluster) Find(_ context.Context, kind object.Kind, _, name string) (object.API, error) {
	for _, obj := range c.objects {
		if object.KindOf(obj) == kind && obj.GetName() == name {
			return obj, nil
		}
	}
	return nil, nil
}

func (*cluster) ServerMinor(context.Context) (int, error) { return 34, nil }

func lease(manager string, acquiredAgo, renewedAgo time.Duration) coordinationv1.Lease {
	return coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: manager}, Spec: coordinationv1.LeaseSpec{
		HolderIdentity: new("host_1"), LeaseDurationSeconds: new(int32(15)),
		AcquireTime: new(metav1.MicroTime(pt.Ago(acquiredAgo))), RenewTime: new(metav1.MicroTime(pt.Ago(renewedAgo))),
	}}
}

func (c *cluster) underStock() *cluster {
	c.leases = []coordinationv1.Lease{lease(object.StockManager, time.Hour, 0)}
	return c
}

func (c *cluster) add(objects ...object.API) *cluster {
	c.objects = append(c.objects, objects...)
	return c
}

func (c *cluster) record(about object.API, eventType, reason, message string) {
	involved := corev1.ObjectReference{Kind: string(object.KindOf(about)), UID: about.GetUID()}
	c.events = append(c.events, corev1.Event{InvolvedObject: involved, Type: eventType, Reason: reason, Message: message})
}

func (c *cluster) warn(about object.API, reason, message string) {
	c.record(about, corev1.EventTypeWarning, reason, message)
}

// planFor plans as a user who may list everything.
func (c *cluster) planFor(owner object.API) plan.Plan {
	return planWith(catalog.Workloads(), &cluster{objects: c.objects}, owner)
}

func planWith(controllers []catalog.Definition, c *cluster, owner object.API) plan.Plan {
	s, _, _, err := snapshot.LoadAll(context.Background(), c, controllers, "", pt.Now())
	if err != nil {
		panic(err)
	}
	return s.Family(context.Background(), owner).Plan
}

// recorded stores what the controller of a Deployment, which is the first object, would note on its ReplicaSets.
func (c *cluster) recorded() *cluster {
	// It takes three passes: one stores the record, one its copy, and one removes the annotations of earlier formats.
	for range 3 {
		for _, write := range c.planFor(c.objects[0]).Writes {
			at := slices.IndexFunc(c.objects, func(obj object.API) bool { return obj.GetName() == write.Name })
			annotations := c.objects[at].GetAnnotations()
			maps.Copy(annotations, write.Changes.Annotations)
			maps.DeleteFunc(annotations, func(key, _ string) bool { return slices.Contains(write.Changes.RemoveAnnotations, key) })
		}
	}
	return c
}

// settled gives each workload the status that its controller would, children first.
func (c *cluster) settled() *cluster {
	statusOf := func(obj object.API) reflect.Value { return reflect.ValueOf(obj).Elem().FieldByName("Status") }
	for _, obj := range slices.Backward(c.objects) {
		if !workload.Is(object.KindOf(obj)) {
			continue
		}
		if p := c.planFor(obj); p.Status != nil {
			statusOf(obj).Set(statusOf(p.Status.Body))
		}
	}
	return c
}

func queryFor(obj object.API) explain.Query {
	return explain.Query{Shell: in("test"), Kind: object.KindOf(obj), Name: obj.GetName()}
}
