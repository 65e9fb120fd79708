package simnode

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	reasonKubeletReady = "KubeletReady"
	readyMessage       = "simulated kubelet is posting ready status"
)

// Node describes a node to register.
type Node struct {
	Name string
	// Labels are laid over a kubelet's: host name, linux and amd64.
	Labels map[string]string
	Taints []corev1.Taint
}

// Nodes describes count plain nodes, from node-1 on.
func Nodes(count int) []Node {
	nodes := make([]Node, count)
	for i := range nodes {
		nodes[i].Name = fmt.Sprintf("node-%d", i+1)
	}
	return nodes
}

// AddNodes registers nodes, and returns once they are Ready and take pods.
func (s *Simulator) AddNodes(ctx context.Context, nodes ...Node) error {
	var created []*corev1.Node
	for _, node := range nodes {
		labels := map[string]string{corev1.LabelHostname: node.Name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
		maps.Copy(labels, node.Labels)
		object := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: labels}, Spec: corev1.NodeSpec{Taints: node.Taints}}
		s.markReady(object)
		s.registered.Store(node.Name, true)
		object, err := s.client.Nodes().Create(ctx, object, metav1.CreateOptions{})
		if err != nil {
			return fmt.Errorf("registering node %s: %w", node.Name, err)
		}
		created = append(created, object)
	}
	for _, node := range created {
		err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(context.Context) (bool, error) {
			served := s.scheduler.node(node.Name)
			return served != nil && served.UID == node.UID, nil
		})
		if err != nil {
			return fmt.Errorf("waiting for node %s: %w", node.Name, err)
		}
	}
	return nil
}

// syncNode brings up a new node, fails or restores it as its annotation asks, and shows it to the scheduler.
// Other changes to its conditions and taints were made on purpose, and are left alone.
func (s *Simulator) syncNode(ctx context.Context, name types.NamespacedName) (err error) {
	node, found := s.nodes.Lookup("", name.Name)
	known := s.scheduler.node(name.Name)
	if !found {
		s.scheduler.removeNode(name.Name)
		if known != nil && hasFailed(known) {
			s.requeue(s.podsByNode.Lookup(name.Name)) // The failed node is gone, so its pods' deletions can finish.
		}
		return nil
	}
	isNew := known == nil || known.UID != node.UID
	_, registered := s.registered.Load(node.Name)
	if hasKubelet := registered || !s.options.NoKubelets; isNew && hasKubelet {
		if node, err = s.bringUp(ctx, editableCopy(node)); err != nil {
			return err
		}
	}
	if node, err = s.followAnnotation(ctx, node); err != nil {
		return err
	}
	s.scheduler.setNode(node)
	// Pods may have been bound to a node before it existed.
	if isNew || hasFailed(known) || hasFailed(node) || len(s.evictingTaints(known))+len(s.evictingTaints(node)) > 0 {
		s.requeue(s.podsByNode.Lookup(node.Name))
	}
	s.requeue(s.podsByNode.Lookup("")) // An unscheduled pod may fit now.
	return nil
}

func (s *Simulator) bringUp(ctx context.Context, node *corev1.Node) (_ *corev1.Node, err error) {
	if readiness(node) == "" {
		s.markReady(node)
		if node, err = s.client.Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{}); err != nil {
			return nil, err
		}
	}
	// Admission taints every new node, and the controller that would undo it is not running.
	notReady := func(taint corev1.Taint) bool {
		return taint.Key == corev1.TaintNodeNotReady && taint.Effect == corev1.TaintEffectNoSchedule
	}
	if readiness(node) != corev1.ConditionTrue || !slices.ContainsFunc(node.Spec.Taints, notReady) {
		return node, nil
	}
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, notReady)
	return s.client.Nodes().Update(ctx, node, metav1.UpdateOptions{})
}

func readiness(node *corev1.Node) corev1.ConditionStatus {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition.Status
		}
	}
	return ""
}

// Capacity is that of a simulated node.
func Capacity() corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("32"),
		corev1.ResourceMemory: resource.MustParse("128Gi"),
		corev1.ResourcePods:   resource.MustParse("110"),
	}
}

func (s *Simulator) markReady(node *corev1.Node) {
	setReadiness(node, corev1.ConditionTrue, reasonKubeletReady, readyMessage)
	if node.Status.Capacity == nil {
		node.Status.Capacity = Capacity()
	}
	if !s.options.Detailed {
		return
	}
	if len(node.Status.Addresses) == 0 {
		node.Status.Addresses = []corev1.NodeAddress{
			{Type: corev1.NodeInternalIP, Address: s.nodeIPs.next().String()}, {Type: corev1.NodeHostName, Address: node.Name},
		}
	}
	if node.Status.NodeInfo == (corev1.NodeSystemInfo{}) {
		id := string(uuid.NewUUID())
		node.Status.NodeInfo = corev1.NodeSystemInfo{
			MachineID: strings.ReplaceAll(id, "-", ""), SystemUUID: id, BootID: string(uuid.NewUUID()),
			KubeletVersion: s.serverVersion, ContainerRuntimeVersion: "containerd://2.0.0-simulated", KernelVersion: "6.0.0-simulated", OSImage: "Simulated",
			OperatingSystem: cmp.Or(node.Labels[corev1.LabelOSStable], "linux"), Architecture: cmp.Or(node.Labels[corev1.LabelArchStable], "amd64"),
		}
	}
}

func setReadiness(node *corev1.Node, status corev1.ConditionStatus, reason, message string) {
	now := metav1.Now()
	node.Status.Conditions = append(
		slices.DeleteFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady }),
		corev1.NodeCondition{Type: corev1.NodeReady, Status: status, Reason: reason, Message: message, LastHeartbeatTime: now, LastTransitionTime: now})
}

func internalIP(node *corev1.Node) string {
	for _, address := range node.Status.Addresses {
		if address.Type == corev1.NodeInternalIP {
			return address.Address
		}
	}
	return ""
}
