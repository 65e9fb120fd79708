package simulation

import (
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// census is the workload and its pods at one moment.
type census struct {
	spec
	annotations map[string]string
	optedIn     bool
	pods        []countedPod
}

type countedPod struct {
	*corev1.Pod
	revision revision
	// live is true of an active pod, unless it is on a node that is not ready, or meant for one.
	live      bool
	available bool
}

func anyPod(countedPod) bool          { return true }
func isActive(pod countedPod) bool    { return active(pod.Pod) }
func isLive(pod countedPod) bool      { return pod.live }
func isReady(pod countedPod) bool     { return ready(pod.Pod) }
func isAvailable(pod countedPod) bool { return pod.available }

func isOnReadyNode(pod countedPod) bool { return pod.live && pod.Spec.NodeName != "" }

func (r *rolloutWorld) takeCensus() {
	obj := r.get()
	r.now = census{spec: r.specOf(obj), annotations: obj.GetAnnotations(), optedIn: optedIn(obj), pods: r.now.pods[:0]}
	for _, stored := range r.server.Objects[object.Pod] {
		pod := stored.(*corev1.Pod)
		if isCheckPod(pod) {
			continue
		}
		live := active(pod) && (r.cluster.dead == "" || apimodel.NodeOf(pod) != r.cluster.dead)
		r.now.pods = append(r.now.pods, countedPod{pod, r.revisionOf(&pod.ObjectMeta), live, r.serves(pod)})
	}
	r.advanceGate()
}

func (r *rolloutWorld) serves(pod *corev1.Pod) bool {
	return r.available(pod, int32(r.now.minReady/time.Second))
}

// count returns how many pods of revision v satisfy is.
func (c *census) count(v revision, is func(countedPod) bool) (n int) {
	for _, pod := range c.pods {
		if pod.revision == v && is(pod) {
			n++
		}
	}
	return n
}

// countOthers returns how many pods of all other revisions satisfy is.
func (c *census) countOthers(v revision, is func(countedPod) bool) (n int) {
	for _, pod := range c.pods {
		if pod.revision != v && is(pod) {
			n++
		}
	}
	return n
}

// settledOn reports whether the revision has all the pods, and all are available.
func (c *census) settledOn(v revision) bool {
	return c.wanted > 0 && len(c.pods) == c.wanted && c.count(v, isAvailable) == c.wanted
}

// tolerance is the most pods that the annotation can excuse.
func (c *census) tolerance() int {
	digits, isShare := strings.CutSuffix(c.annotations[optin.Tolerance], "%")
	if digits == "" {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	if isShare {
		return n * max(c.wanted, len(c.pods)) / 100
	}
	return n
}
