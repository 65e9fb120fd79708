package rollout

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// longestCause keeps a webhook's message from filling the record.
const longestCause = 300

// whyUnavailable names an updated pod that counts against the revision, and its cause. It is "" if there is none.
func (m *machine) whyUnavailable(r record) string {
	blamed := m.blameTest(r)
	if pod, found := firstByName(m.Current.Pods, func(pod Pod) bool { return blamed(pod) && pod.Trouble() != "" }); found {
		return m.describe(pod)
	}
	if m.Refusal != "" {
		return fmt.Sprintf("%.*s", longestCause, m.Refusal)
	}
	for _, test := range []func(Pod) bool{blamed, m.endedOnReadyNode} {
		if pod, found := firstByName(m.Current.Pods, test); found {
			return m.describe(pod)
		}
	}
	return ""
}

// whyBlocked names what keeps the rollout from moving, the likeliest cause first.
func (m *machine) whyBlocked(r record) string {
	if m.baseIsDown {
		pod, _ := firstByName(m.base.Pods, Pod.Active)
		return fmt.Sprintf("no pod of revision %d is available either; %s", m.base.Number, m.describeWithNode(pod))
	}
	if pod, found := firstByName(m.Current.Pods, m.isObstacle); found {
		return m.describeWithNode(pod)
	}
	if m.Refusal != "" {
		return m.whyRefused(r)
	}
	if pod, found := m.unlabelledCanary(r); found {
		return "pod " + pod.Name + " cannot be given the label " + CanaryLabel
	}
	if size, _ := m.size(r); size == 0 {
		return "there is no room for an updated pod beside an old one"
	}
	for _, old := range m.Old {
		if pod, found := firstByName(old.Pods, m.isObstacle); found {
			return "old " + m.describeWithNode(pod)
		}
	}
	if pod, found := firstByName(m.Current.Pods, Pod.Terminal); found {
		return m.describe(pod)
	}
	return "the strategy has not been able to update the next pod"
}

// whyRefused returns the cause for a refused create. The text of a refusal changes from try to try, with the pod's name or the order
// of a list, which is not worth a write and an event. So one that is reported already stands for later ones of its kind.
func (m *machine) whyRefused(r record) string {
	const prefix = "a create was refused: "
	cause := fmt.Sprintf("%s%.*s", prefix, longestCause, m.Refusal)
	if strings.HasPrefix(r.Blocked, prefix) && object.CauseOfRefusal(r.Blocked) == object.CauseOfRefusal(cause) {
		return r.Blocked
	}
	return cause
}

// firstByName returns the pod with the lowest name of those that pass the test, so that the same pods always give the same cause.
func firstByName(pods []Pod, test func(Pod) bool) (found Pod, ok bool) {
	for _, pod := range pods {
		if test(pod) && (!ok || pod.Name < found.Name) {
			found, ok = pod, true
		}
	}
	return found, ok
}

// describe says in the cluster's words why a pod is not available.
func (m *machine) describe(pod Pod) string {
	var state string
	switch {
	case !m.onReadyNode(pod):
		state = "its node " + pod.Node + " is not ready"
	case pod.Terminal() && pod.End.Reason != "":
		state = pod.End.Reason + " on node " + pod.Node
	case pod.Deleting() && pod.Node == "":
		state = "Terminating"
	case pod.Deleting():
		state = "Terminating on node " + pod.Node
	case pod.Trouble() != "":
		state = pod.Trouble()
	case pod.Ready:
		state = "Ready, but not for minReadySeconds"
	case pod.Phase == corev1.PodRunning:
		state = "Running, but not Ready"
	case pod.Bound:
		state = fmt.Sprintf("%s on node %s", pod.Phase, pod.Node)
	default:
		state = "not scheduled"
	}
	return fmt.Sprintf("pod %s: %.*s", pod.Name, longestCause, state)
}

// describeWithNode is describe with the pod's node always named. When the cluster is at fault, the node is the first thing to look at.
func (m *machine) describeWithNode(pod Pod) string {
	text := m.describe(pod)
	if pod.Node == "" || strings.Contains(text, "node "+pod.Node) {
		return text
	}
	return text + ", on node " + pod.Node
}
