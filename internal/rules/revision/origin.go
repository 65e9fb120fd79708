package revision

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// TemplateGenerationLabel has the generation of the template that a DaemonSet's pod was made from. By it, a pod still counts
// as up to date when the same template gets another revision, as it does when a server upgrade adds defaults.
const TemplateGenerationLabel = "pod-template-generation"

// origin is what an old revision tells of the pods that name it.
type origin struct {
	// known is false if the revision is gone or unreadable.
	known bool
	// onlyLacksFields means that the present template adds to the revision's and changes nothing.
	// An edit can do that, and so can a server upgrade that brings a new default.
	onlyLacksFields bool
	// inherited means that we made the revision for another owner.
	inherited bool
}

// OfOtherTemplate returns a test for pods that name an old revision. The test is true if the pod certainly has another
// template, and false if it may have the present one from before the server added defaults.
func (h *History) OfOtherTemplate() func(*slim.Pod) bool {
	ownerCreated := slim.TimeOf(h.owner.object.GetCreationTimestamp().Time)
	origins := map[string]origin{}
	return func(pod *slim.Pod) bool {
		label := pod.Labels.Get(appsv1.ControllerRevisionHashLabelKey)
		from, decoded := origins[label]
		if !decoded {
			from = h.originOf(label)
			origins[label] = from
		}
		// A pod that is older than its owner was adopted. Times are in whole seconds, so within
		// the same second the pod counts as adopted if its revision was made for another owner.
		adopted := pod.Created < ownerCreated || (pod.Created == ownerCreated && from.inherited)
		return from.known && (adopted || !from.onlyLacksFields)
	}
}

func (h *History) originOf(podLabel string) origin {
	at := slices.IndexFunc(h.revisions, func(revision *slim.Revision) bool { return h.owner.podLabel(revision) == podLabel })
	if at < 0 {
		return origin{}
	}
	stored, err := Decode(h.revisions[at].Data.Raw())
	if err != nil {
		return origin{}
	}
	earlier := h.owner
	earlier.template = stored
	digest, marked := h.revisions[at].Annotations[digestKey]
	return origin{
		known:           true,
		onlyLacksFields: equality.Semantic.DeepDerivative(stored, h.owner.template),
		inherited:       marked && digest != earlier.digest(),
	}
}
