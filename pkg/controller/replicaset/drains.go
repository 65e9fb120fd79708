package replicaset

import (
	"cmp"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-base/metrics"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/spares"
)

// drains observes what the sets with spares need, and wakes them. No other set ever waits for these stores.
type drains struct {
	deployments *informer.Store[*slim.Deployment]
	nodes       *informer.Store[*slim.NodeDrain]
	budgets     *informer.Store[*policyv1.PodDisruptionBudget]
	bySelector  *informer.BySelector[*policyv1.PodDisruptionBudget]
	gauge       *metrics.Gauge

	mu sync.Mutex
	// setsOn has, for each node, the annotated sets that had a pod there in their last pass, and nodesOf is its inverse.
	// So a cordon costs nothing for any other set, and no index of all pods by node is needed.
	setsOn  map[string]sets.Set[object.Key]
	nodesOf map[object.Key][]string
	// counted has the spares that each set adds to the gauge.
	counted map[object.Key]int
}

func newDrains(env reconcile.Env) *drains {
	caches := env.Caches.Optional()
	d := &drains{
		deployments: caches.Deployments(), nodes: caches.NodeDrains(), budgets: informer.Whole[*policyv1.PodDisruptionBudget](caches),
		setsOn: map[string]sets.Set[object.Key]{}, nodesOf: map[object.Key][]string{}, counted: map[object.Key]int{},
		gauge: metrics.NewGauge(&metrics.GaugeOpts{
			Subsystem: object.MetricsPrefix, Name: "spare_pods", Help: "Pods that ReplicaSets have beyond their size, because others are on draining nodes.",
		}),
	}
	d.bySelector = informer.IndexBySelector(d.budgets, func(budget *policyv1.PodDisruptionBudget) *metav1.LabelSelector { return budget.Spec.Selector })
	env.Register(d.gauge)
	return d
}

// observe returns nil unless the set's Deployment has the annotation.
func (d *drains) observe(pass reconcile.Pass, set *appsv1.ReplicaSet, pods []*slim.Pod) *drainFacts {
	if _, hasCopy := set.Annotations[optin.SurgeOnDrain]; hasCopy && len(pods) > int(ptr.Deref(set.Spec.Replicas, 1)) {
		pass.Needs(d.deployments.Sink) // Without its Deployment, the set would take its spares for a surplus.
	}
	owner := object.OwnerOf(set)
	deployment, found := d.deployments.Lookup(set.Namespace, owner.Name)
	if !found || deployment.UID != owner.UID || !metav1.HasAnnotation(deployment.ObjectMeta, optin.SurgeOnDrain) {
		d.watchNodes(object.KeyOf(set), nil)
		return nil
	}
	// This comes before the nodes are read, so that no change of one is missed.
	d.watchNodes(object.KeyOf(set), pods)

	facts := &drainFacts{deployment: deployment}
	if !d.nodes.Stale() {
		facts.isDraining = func(node string) bool {
			// A node may be deleted before its pods are. They still look ready, and must not be kept in place of their spares.
			state, exists := d.nodes.Lookup("", node)
			return !exists || state.Draining
		}
	}
	if !d.budgets.In(set.Namespace).Stale() {
		facts.budgetsOf = func(pod *slim.Pod) []*policyv1.PodDisruptionBudget { return d.bySelector.Selecting(pod) }
	}
	return facts
}

// watchNodes has the set woken by a change of the nodes of these pods, and of no others.
func (d *drains) watchNodes(set object.Key, pods []*slim.Pod) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, node := range d.nodesOf[set] {
		if d.setsOn[node].Delete(set); len(d.setsOn[node]) == 0 {
			delete(d.setsOn, node)
		}
	}
	delete(d.nodesOf, set)
	for _, pod := range pods {
		if d.setsOn[pod.Node] == nil {
			d.setsOn[pod.Node] = sets.New[object.Key]()
		}
		d.setsOn[pod.Node].Insert(set)
		d.nodesOf[set] = append(d.nodesOf[set], pod.Node)
	}
}

// count sets what a set adds to the gauge. report may be nil.
func (d *drains) count(set object.Key, report *spares.Report) {
	present := ptr.Deref(report, spares.Report{}).Present
	d.mu.Lock()
	defer d.mu.Unlock()
	if change := present - d.counted[set]; change != 0 {
		d.gauge.Add(float64(change))
	}
	if delete(d.counted, set); present > 0 {
		d.counted[set] = present
	}
}

func (d *drains) forget(set object.Key) {
	d.watchNodes(set, nil)
	d.count(set, nil)
}

// wakeOnChange wakes a set when one of its nodes begins or ceases to drain, and when its Deployment changes what spares it may have.
func (d *drains) wakeOnChange(loop *reconcile.Loop, replicaSets *informer.Store[*slim.ReplicaSet]) {
	d.nodes.OnChange(func(change informer.Change[*slim.NodeDrain]) {
		d.mu.Lock()
		concerned := d.setsOn[change.States()[0].Name].UnsortedList()
		d.mu.Unlock()
		slices.SortFunc(concerned, func(a, b object.Key) int { return cmp.Compare(a.UID, b.UID) }) // The simulation must replay exactly.
		for _, set := range concerned {
			loop.Wake(set)
		}
	})
	d.deployments.OnListAndChange(func(change informer.Change[*slim.Deployment]) {
		if settingsOf(change.Old) == settingsOf(change.New) {
			return
		}
		deployment := change.States()[0]
		for _, set := range replicaSets.ChildrenNow(deployment.Namespace, deployment.UID) {
			loop.Wake(object.KeyOf(set))
		}
	})
}

// drainSettings is all that a set's spares depend on in its Deployment.
type drainSettings struct {
	annotated bool
	value     string
	limit     int
}

func settingsOf(d *slim.Deployment) drainSettings {
	if d == nil || !metav1.HasAnnotation(d.ObjectMeta, optin.SurgeOnDrain) {
		return drainSettings{}
	}
	return drainSettings{annotated: true, value: d.Annotations[optin.SurgeOnDrain], limit: spares.Limit(d.Spec.Strategy, d.Spec.Replicas)}
}
