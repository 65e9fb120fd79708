package daemonset

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/placement"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
)

// snapshot is what was observed, arranged by node. Nothing changes it once newSnapshot has returned,
// so its methods may be called in any order. Those that decide something return a decision.
type snapshot struct {
	observed
	now time.Time

	// latest has the set's template. replacementReason is the reason given for deleting a pod that does not match its host's source.
	latest            *source
	replacementReason plan.ReasonCode

	// hosts are in the order of nodes.
	hosts []host
	// desired is the number of eligible hosts.
	desired int
	// unschedulable are the unbound pods that were made for a node that is gone.
	unschedulable []*slim.Pod
}

// host is a node and the set's pods on it.
type host struct {
	name string
	// source is what the node's pod should be made from, and fit is how that source's template fits the node.
	source *source
	fit    placement.Fit
	// pods leaves out those that have ended and are being deleted. They are ranked: bound before unbound, then oldest first.
	pods []*slim.Pod
}

func newSnapshot(o observed, owned []*slim.Pod, history *revision.History, now time.Time) *snapshot {
	template, generation := &o.set.Spec.Template, templateGeneration(o.set)
	s := &snapshot{observed: o, now: now, replacementReason: rules.Rollout, latest: &source{
		template: template, placement: placement.OfDaemon(&template.Spec),
		hash: history.PodLabels()[0], generation: generation, matches: upToDateTest(history, generation),
	}}
	s.hosts, s.unschedulable = groupByNode(owned, o.nodes, s.latest)
	s.desired = countEligible(s.hosts)
	return s
}

func countEligible(hosts []host) (n int) {
	for _, h := range hosts {
		if h.fit == placement.Eligible {
			n++
		}
	}
	return n
}

// upToDate reports whether one of the host's pods was made from its source.
func (h *host) upToDate(pod *slim.Pod) bool { return h.source.matches(pod) }

// templateGeneration returns the server's count of changes to the template, or "" if the annotation is missing or invalid.
func templateGeneration(set *appsv1.DaemonSet) string {
	generation, err := strconv.ParseInt(set.Annotations[appsv1.DeprecatedTemplateGeneration], 10, 64)
	if err != nil || generation < 0 {
		return ""
	}
	return strconv.FormatInt(generation, 10)
}

// upToDateTest returns the test for whether a pod was made from the present template.
func upToDateTest(history *revision.History, generation string) func(*slim.Pod) bool {
	hashes := history.PodLabels()
	sameHash := cachedByLabels(func(set slim.Labels) bool {
		return slices.Contains(hashes, set.Get(appsv1.ControllerRevisionHashLabelKey))
	})
	sameGeneration := cachedByLabels(func(set slim.Labels) bool {
		return generation != "" && set.Get(revision.TemplateGenerationLabel) == generation
	})
	// A set that is made again counts generations from 1, so the label of an adopted pod can match by chance.
	ofOtherTemplate := history.OfOtherTemplate()
	return func(pod *slim.Pod) bool { return sameHash(pod) || (sameGeneration(pod) && !ofOtherTemplate(pod)) }
}

// cachedByLabels calls test once for each distinct set of labels. Thousands of pods share just two or three.
func cachedByLabels(test func(slim.Labels) bool) func(*slim.Pod) bool {
	answers := map[slim.Labels]bool{}
	return func(pod *slim.Pod) bool {
		answer, known := answers[pod.Labels]
		if !known {
			answer = test(pod.Labels)
			answers[pod.Labels] = answer
		}
		return answer
	}
}

// groupByNode returns a host for each node, and the unbound pods whose node is gone.
// It runs on every pod event, and so allocates nothing for a node with one pod.
func groupByNode(pods []*slim.Pod, nodes []*slim.Node, from *source) (hosts []host, unschedulable []*slim.Pod) {
	hosts = make([]host, len(nodes))
	byName := make(map[string]*host, len(nodes))
	for i, node := range nodes {
		hosts[i] = host{name: node.Name, source: from, fit: from.placement.Fit(node)}
		byName[node.Name] = &hosts[i]
	}
	for i, pod := range pods {
		switch h := byName[pod.Node]; {
		case pod.Node == "":
		// The pod is neither bound nor pinned to a node, so it counts for none.
		case pod.Terminal() && pod.Deleting():
		// The pod has stopped and is on its way out, so its replacement need not wait for it.
		case h == nil && pod.Bound:
		// The node is gone, and the pod garbage collector deletes the pods that were bound to it.
		case h == nil:
			unschedulable = append(unschedulable, pod)
		case h.pods == nil:
			h.pods = pods[i : i+1 : i+1]
		default:
			h.pods = append(h.pods, pod)
		}
	}
	for _, h := range hosts {
		if len(h.pods) > 1 {
			slices.SortFunc(h.pods, byRank)
		}
	}
	return hosts, unschedulable
}

func byRank(a, b *slim.Pod) int {
	return cmp.Or(rules.FalseFirst(b.Bound, a.Bound), cmp.Compare(a.Created, b.Created), cmp.Compare(a.Name, b.Name))
}

// where returns the host's pods for which test is true. The result must not be changed.
func (h *host) where(test func(*slim.Pod) bool) []*slim.Pod {
	fails := func(pod *slim.Pod) bool { return !test(pod) }
	switch {
	case !slices.ContainsFunc(h.pods, fails):
		return h.pods
	case len(h.pods) == 1:
		return nil
	default:
		return slices.DeleteFunc(slices.Clone(h.pods), fails)
	}
}

func (s *snapshot) available(pod *slim.Pod) bool {
	return pod.Available(s.set.Spec.MinReadySeconds, s.now)
}
