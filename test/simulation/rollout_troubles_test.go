package simulation

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// cluster is the state of all that the workload runs on. Its troubles have nothing to do with the images.
type cluster struct {
	// shutdown is how long a deleted pod takes to go.
	shutdown time.Duration
	// With localDisks, a StatefulSet's pod can run only where it ran first.
	localDisks bool
	diskOn     map[string]string
	// dataFormat is the number of the oldest image that can read an ordinal's disk.
	dataFormat map[string]int

	// dead and drained each name a node, or are "".
	dead, drained string
	outage        bool
	// quotaFreedAt is when creates were last refused.
	quotaFreedAt time.Time
}

func (r *rolloutWorld) drawCluster() {
	r.cluster = cluster{
		shutdown:   pick(r.world, time.Second, time.Second, 5*time.Second),
		localDisks: r.kind == object.StatefulSet && r.chance(0.6),
		diskOn:     map[string]string{}, dataFormat: map[string]int{},
	}
	for _, node := range r.nodes() {
		r.setNodeReady(node.Name, corev1.ConditionTrue)
	}
}

func (r *rolloutWorld) troubled() bool {
	return r.cluster.dead != "" || r.cluster.drained != "" || r.cluster.outage || r.sickness.namespace != ""
}

// shortOfQuota stays true while a refused create may still be backing off.
func (r *rolloutWorld) shortOfQuota() bool {
	return r.sickness.namespace != "" || r.clock.Since(r.cluster.quotaFreedAt) < writeBackOff
}

func (r *rolloutWorld) editNode(name string, edit func(*corev1.Node)) {
	change(r.world, r.find(object.Node, name).(*corev1.Node), edit)
}

func (r *rolloutWorld) setNodeReady(name string, status corev1.ConditionStatus) {
	r.editNode(name, func(node *corev1.Node) {
		node.Spec.Taints = nil
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: status, LastTransitionTime: r.server.Now()}}
	})
}

func (r *rolloutWorld) podsOn(node string) []*corev1.Pod {
	return where(r.pods(), func(pod *corev1.Pod) bool { return pod.Spec.NodeName == node })
}

// trouble records that the cluster is about to take pods out of service.
func (r *rolloutWorld) trouble(format string, args ...any) {
	r.note("CLUSTER: "+format, args...)
	r.history.disturbed = true
}

func (r *rolloutWorld) evict(pod *corev1.Pod) {
	r.round.losses++
	r.server.Remove(pod, false)
}

func (r *rolloutWorld) evictPod() {
	if pods := where(r.pods(), active); len(pods) > 0 {
		pod := pick(r.world, pods...)
		r.trouble("pod %s is evicted", pod.Name)
		r.evict(pod)
	}
}

// drain leaves a DaemonSet's pods alone, as kubectl does.
func (r *rolloutWorld) drain() {
	if r.cluster.drained != "" {
		return
	}
	r.cluster.drained = pick(r.world, r.nodes()...).Name
	r.trouble("%s is drained", r.cluster.drained)
	r.editNode(r.cluster.drained, func(node *corev1.Node) { node.Spec.Unschedulable = true })
	if r.kind != object.DaemonSet {
		for _, pod := range where(r.podsOn(r.cluster.drained), active) {
			r.evict(pod)
		}
	}
}

// killNode does what the node lifecycle controller does when a kubelet falls silent. Half the time the node is not tainted yet.
func (r *rolloutWorld) killNode() {
	if r.cluster.dead != "" {
		return
	}
	name, tainted := pick(r.world, r.nodes()...).Name, r.chance(0.5)
	r.trouble("%s dies, tainted: %t", name, tainted)
	r.cluster.dead, r.round.resized = name, true
	r.history.gate.spare++ // A canary on the dead node may get a stand-in.
	r.setNodeReady(name, corev1.ConditionUnknown)
	if tainted {
		r.editNode(name, func(node *corev1.Node) {
			node.Spec.Taints = []corev1.Taint{{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule}}
		})
	}
	for _, pod := range where(r.podsOn(name), ready) {
		r.report(pod, "is unreachable", func(s *corev1.PodStatus) { r.setReady(s, false) })
	}
}

// rebootNode is over so soon that the node never counts as not ready.
func (r *rolloutWorld) rebootNode() {
	if name := pick(r.world, r.nodes()...).Name; name != r.cluster.dead {
		r.boot(name)
	}
}

func (r *rolloutWorld) boot(node string) {
	r.trouble("%s boots", node)
	r.history.setbacks++
	for _, pod := range where(r.podsOn(node), running) {
		r.terminate(pod, reasonOfReboot, 255, creating)
	}
}

func (r *rolloutWorld) fillQuota() {
	r.note("CLUSTER: the quota is full")
	r.sickness = sickness{namespace: r.namespace, verb: new(plan.Create), refusal: forbidden()}
}

func (r *rolloutWorld) startOutage() {
	if !r.cluster.outage {
		r.trouble("a dependency of all pods goes down")
		r.cluster.outage = true
		r.history.setbacks++
	}
}

func (r *rolloutWorld) endTroubles() {
	if !r.troubled() {
		return
	}
	r.note("CLUSTER: the troubles end")
	if r.cluster.dead != "" {
		r.boot(r.cluster.dead)
		r.setNodeReady(r.cluster.dead, corev1.ConditionTrue)
	}
	if r.cluster.drained != "" {
		r.editNode(r.cluster.drained, func(node *corev1.Node) { node.Spec.Unschedulable = false })
	}
	if r.sickness.namespace != "" {
		r.heal()
		r.cluster.quotaFreedAt = r.clock.Now()
	}
	r.cluster.dead, r.cluster.drained, r.cluster.outage = "", "", false
}
