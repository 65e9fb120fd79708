package simulation

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

type daemonSet struct {
	named
	surge, unavailable int
}

func newDaemonSet(n named) workload {
	d := daemonSet{named: n, unavailable: 1 + n.random.IntN(2)}
	if n.chance(0.5) {
		d.surge, d.unavailable = d.unavailable, 0
	}
	n.server.Create(&appsv1.DaemonSet{ObjectMeta: n.meta(), Spec: appsv1.DaemonSetSpec{
		Selector: selector(n.name), Template: template(n.name, "v1"),
		MinReadySeconds: pick[int32](n.world, 0, 0, 2), RevisionHistoryLimit: new(n.random.Int32N(3)),
		UpdateStrategy: appsv1.DaemonSetUpdateStrategy{Type: appsv1.RollingUpdateDaemonSetStrategyType, RollingUpdate: &appsv1.RollingUpdateDaemonSet{
			MaxSurge: new(intstr.FromInt(d.surge)), MaxUnavailable: new(intstr.FromInt(d.unavailable)),
		}},
	}})
	return d
}

func (d daemonSet) get() *appsv1.DaemonSet {
	return d.find(object.DaemonSet, d.name).(*appsv1.DaemonSet)
}

func (d daemonSet) setImage(image string) {
	change(d.world, d.get(), func(ds *appsv1.DaemonSet) { ds.Spec.Template = template(d.name, image) })
	d.note("%s (surge %d, unavailable %d) wants %s @%d", d, d.surge, d.unavailable, image, d.server.Version)
}

func (d daemonSet) edit() {
	if d.chance(0.3) {
		d.changeNode()
	} else {
		d.setImage(d.someImage())
	}
}

func (d daemonSet) on(node string, keep func(*corev1.Pod) bool) []*corev1.Pod {
	return where(d.podsOf(d.get().UID), func(pod *corev1.Pod) bool { return apimodel.NodeOf(pod) == node && keep(pod) })
}

func (d daemonSet) serves(pod *corev1.Pod) bool {
	return d.available(pod, d.get().Spec.MinReadySeconds)
}

func (d daemonSet) eligible() []*corev1.Node {
	return where(d.nodes(), func(node *corev1.Node) bool { return len(node.Spec.Taints) == 0 })
}

func (d daemonSet) slots() (nodes []string) {
	for _, node := range d.eligible() {
		nodes = append(nodes, node.Name)
	}
	return nodes
}

func (d daemonSet) checkWrite(l landed) {
	eligible := d.eligible()
	if created := l.createdPod(d.name); created != nil {
		running := d.on(apimodel.NodeOf(created), func(pod *corev1.Pod) bool { return !apimodel.Terminal(pod) })
		if (d.surge == 0 && len(running) > 1) || len(where(running, active)) > 2 {
			d.fail("%s has %d pods on %s", d.name, len(running), apimodel.NodeOf(created))
		}
		surging := where(eligible, func(node *corev1.Node) bool {
			return len(d.on(node.Name, active)) == 2 && len(d.on(node.Name, d.serves)) == 1
		})
		if len(surging) > d.surge+d.round.losses && !d.round.resized {
			d.fail("%s surges on %d nodes, with maxSurge %d", d.name, len(surging), d.surge)
		}
	}
	if deleted := l.deletedPod(d.name); deleted != nil && d.serves(deleted) && !d.round.resized {
		unserved := where(eligible, func(node *corev1.Node) bool { return len(d.on(node.Name, d.serves)) == 0 })
		if len(unserved) > d.unavailable+d.round.losses {
			d.fail("%s leaves %d nodes unserved, with maxUnavailable %d", d.name, len(unserved), d.unavailable)
		}
	}
}

func (d daemonSet) unblock() {
	if d.get().Spec.Template.Spec.Containers[0].Image == brokenImage {
		d.setImage("v1")
	}
}

func (d daemonSet) checkAtRest() {
	ds := d.get()
	var eligible, misscheduled int32
	for _, node := range d.nodes() {
		switch pods := d.on(node.Name, active); {
		case len(node.Spec.Taints) == 0:
			eligible++
			expect(d.world, d.name+"'s pods on "+node.Name, len(pods), 1)
			for _, pod := range pods {
				expect(d.world, pod.Name+"'s image", imageOf(pod), ds.Spec.Template.Spec.Containers[0].Image)
			}
		case node.Spec.Taints[0].Effect == corev1.TaintEffectNoExecute:
			expect(d.world, d.name+"'s pods on "+node.Name, len(pods), 0)
		case len(pods) > 0:
			misscheduled++
		}
	}
	s := ds.Status
	expect(d.world, d.name+"'s desired, updated, available, misscheduled",
		[4]int32{s.DesiredNumberScheduled, s.UpdatedNumberScheduled, s.NumberAvailable, s.NumberMisscheduled}, [4]int32{eligible, eligible, eligible, misscheduled})
}
