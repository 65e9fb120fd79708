package rollout

import (
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// old returns the old revision of that name, or nil.
func (m *machine) old(name string) *Revision {
	if at := slices.IndexFunc(m.Old, func(old Revision) bool { return old.is(name) }); at >= 0 && name != "" {
		return &m.Old[at]
	}
	return nil
}

func (m *machine) hasOldPods() bool {
	return slices.ContainsFunc(m.Old, func(old Revision) bool { return old.Size > 0 })
}

func (m *machine) baseHasPods() bool { return m.base != nil && m.base.Size > 0 }

func (m *machine) available(pod Pod) bool {
	return pod.Active() && pod.Available(m.MinReadySeconds, m.now)
}

// isObstacle reports whether a pod uses up maxUnavailable. A pod that has ended does not, as it is replaced.
func (m *machine) isObstacle(pod Pod) bool { return !pod.Terminal() && !m.available(pod) }

// node returns whether a pod's node is ready, and when that last changed. A pod without a node counts as being on a ready one.
func (m *machine) node(pod Pod) (ready bool, since slim.Time) {
	if pod.Node == "" || m.Nodes == nil {
		return true, 0
	}
	return m.Nodes(pod.Node)
}

func (m *machine) onReadyNode(pod Pod) bool {
	ready, _ := m.node(pod)
	return ready
}

func (m *machine) activeOnReadyNode(pod Pod) bool { return pod.Active() && m.onReadyNode(pod) }

// hasLivePod reports whether a revision, which may be nil, has an active pod on a ready node.
func (m *machine) hasLivePod(revision *Revision) bool {
	return revision != nil && slices.ContainsFunc(revision.Pods, m.activeOnReadyNode)
}

// isDown reports whether a revision has pods, and none is available.
func (m *machine) isDown(revision *Revision) bool {
	return slices.ContainsFunc(revision.Pods, Pod.Active) && !slices.ContainsFunc(revision.Pods, m.available)
}

func (m *machine) anyOldPod(test func(Pod) bool) bool {
	return slices.ContainsFunc(m.Old, func(old Revision) bool { return slices.ContainsFunc(old.Pods, test) })
}

// wasEvicted reports whether the kubelet of a ready node has evicted the pod, as for its use of memory or disk. A drain deletes pods instead.
func (m *machine) wasEvicted(pod Pod) bool {
	return pod.Terminal() && pod.End.Reason == "Evicted" && m.onReadyNode(pod)
}

func count(pods []Pod, test func(Pod) bool) (n int64) {
	for _, pod := range pods {
		if test(pod) {
			n++
		}
	}
	return n
}
