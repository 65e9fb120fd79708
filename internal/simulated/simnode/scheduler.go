package simnode

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// The scheduler puts each pod on the emptiest node that suits it. It counts a
// pod from the moment it chooses, so a burst spreads as evenly as a trickle.
type scheduler struct {
	logger klog.Logger

	mu         sync.Mutex
	nodes      []*corev1.Node // By name.
	load       map[string]int
	placements map[types.UID]*placement

	podIPs addressPool
}

func newScheduler(logger klog.Logger) *scheduler {
	return &scheduler{
		logger: logger, load: map[string]int{}, placements: map[types.UID]*placement{},
		podIPs: addressPool{network: netip.MustParsePrefix("10.128.0.0/9")},
	}
}

func (s *scheduler) find(name string) (int, bool) {
	return slices.BinarySearchFunc(s.nodes, name, func(node *corev1.Node, name string) int { return strings.Compare(node.Name, name) })
}

func (s *scheduler) setNode(node *corev1.Node) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i, found := s.find(node.Name); found {
		s.nodes[i] = node
	} else {
		s.nodes = slices.Insert(s.nodes, i, node)
	}
}

func (s *scheduler) removeNode(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i, found := s.find(name); found {
		s.nodes = slices.Delete(s.nodes, i, i+1)
	}
}

// node returns the node of that name as syncNode last saw it, or nil.
func (s *scheduler) node(name string) *corev1.Node {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i, found := s.find(name); found {
		return s.nodes[i]
	}
	return nil
}

// track updates and returns the placement of a pod on its node, and starts one if need be.
func (s *scheduler) track(pod *corev1.Pod, update func(*placement)) placement {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.place(pod.UID, pod.Spec.NodeName)
	update(p)
	return *p
}

func (s *scheduler) place(pod types.UID, node string) *placement {
	p, placed := s.placements[pod]
	if placed && p.node == node {
		return p
	} else if placed {
		s.load[p.node]--
	}
	s.placements[pod] = &placement{node: node, ip: s.podIPs.next()}
	s.load[node]++
	return s.placements[pod]
}

func (s *scheduler) release(pod types.UID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p, placed := s.placements[pod]; placed {
		s.load[p.node]--
		delete(s.placements, pod)
	}
}

// choose reserves a node for the pod, or explains why none suits it. With
// noRoom, every node is taken to be too small.
func (s *scheduler) choose(pod *corev1.Pod, noRoom bool) (node, whyNot string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p, placed := s.placements[pod.UID]; placed {
		return p.node, "" // The cache has not shown the binding yet.
	}
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	candidates := s.candidates(pod)
	objections := map[string]int{}
	if others := len(s.nodes) - len(candidates); others > 0 {
		objections[affinityMismatch] = others
	}
	for _, candidate := range candidates {
		if node != "" && s.load[candidate.Name] >= s.load[node] {
			continue
		}
		if objection := s.objection(pod, affinity, candidate); objection != "" {
			objections[objection]++
		} else if noRoom {
			objections["Insufficient cpu"]++
		} else {
			node = candidate.Name
		}
	}
	if node == "" {
		return "", unschedulableMessage(len(s.nodes), objections)
	}
	s.place(pod.UID, node)
	return node, ""
}

// candidates returns the nodes to try. A daemon pod is pinned to one node, so the others need not be checked.
func (s *scheduler) candidates(pod *corev1.Pod) []*corev1.Node {
	affinity := pod.Spec.Affinity
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return s.nodes
	}
	terms := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	if len(terms) != 1 {
		return s.nodes
	}
	for _, field := range terms[0].MatchFields {
		if field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
			if i, found := s.find(field.Values[0]); found {
				return s.nodes[i : i+1]
			}
			return nil
		}
	}
	return s.nodes
}

const affinityMismatch = "node(s) didn't match Pod's node affinity/selector"

func (s *scheduler) objection(pod *corev1.Pod, affinity nodeaffinity.RequiredNodeAffinity, node *corev1.Node) string {
	cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	if node.Spec.Unschedulable && !corev1helpers.TolerationsTolerateTaint(s.logger, pod.Spec.Tolerations, &cordon, true) {
		return "node(s) were unschedulable"
	}
	repels := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	if taint, found := corev1helpers.FindMatchingUntoleratedTaint(s.logger, node.Spec.Taints, pod.Spec.Tolerations, repels, true); found {
		return fmt.Sprintf("node(s) had untolerated taint {%s: %s}", taint.Key, taint.Value)
	}
	if matches, err := affinity.Match(node); err != nil || !matches {
		return affinityMismatch
	}
	return ""
}

func unschedulableMessage(nodes int, objections map[string]int) string {
	if nodes == 0 {
		return "no nodes available to schedule pods"
	}
	var parts []string
	for objection, count := range objections {
		parts = append(parts, fmt.Sprintf("%d %s", count, objection))
	}
	slices.Sort(parts)
	return fmt.Sprintf("0/%d nodes are available: %s.", nodes, strings.Join(parts, ", "))
}
