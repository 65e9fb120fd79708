package integration

import (
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// daemonScenario follows one DaemonSet, "agent", on nodes of its own.
type daemonScenario struct {
	*harness.Scenario

	ds    *appsv1.DaemonSet
	nodes []*corev1.Node
}

// newDaemonScenario does not create the DaemonSet; start does.
func newDaemonScenario(t *testing.T, nodes int, opts ...harness.TemplateOption) *daemonScenario {
	t.Helper()
	s := harness.New(t)
	return &daemonScenario{Scenario: s, ds: harness.DaemonSet("agent", append(opts, s.OnOwnNodes())...), nodes: s.AddNodes(nodes)}
}

func (s *daemonScenario) setBounds(b updateBounds) {
	s.ds.Spec.UpdateStrategy.RollingUpdate = b.forDaemonSet()
}

func (s *daemonScenario) start() harness.Pods {
	s.Create(s.ds)
	return s.awaitComplete(len(s.nodes))
}

func (s *daemonScenario) setImage(image string) {
	s.Edit(s.ds, func() { harness.Image(image)(&s.ds.Spec.Template) })
}

func (s *daemonScenario) awaitComplete(nodes int) harness.Pods {
	n := int32(nodes)
	s.awaitStatus(appsv1.DaemonSetStatus{DesiredNumberScheduled: n, CurrentNumberScheduled: n, UpdatedNumberScheduled: n, NumberReady: n, NumberAvailable: n})
	return s.AwaitReadyPods(nodes)
}

// awaitStatus waits for exactly these counts, for the present generation.
func (s *daemonScenario) awaitStatus(want appsv1.DaemonSetStatus) {
	s.Await(s.ds, want.String(), func() bool {
		want.ObservedGeneration, want.CollisionCount = s.ds.Generation, s.ds.Status.CollisionCount
		return s.ds.Status.String() == want.String()
	})
}

func mostOnOneNode(pods harness.Pods) (most int) {
	for _, pod := range pods {
		most = max(most, len(pods.OnNode(apimodel.NodeOf(pod))))
	}
	return most
}

func neverReadyWith(image string) func(*corev1.Pod) simnode.Fate {
	return func(pod *corev1.Pod) simnode.Fate {
		if harness.ImageOf(pod) == image {
			return simnode.NeverReady()
		}
		return simnode.Ready()
	}
}

// nudgeStock makes stock run a pass over owner, after a change that stock does not watch for. It does nothing to our manager.
func nudgeStock(t *testing.T, s *harness.Scenario, owner client.Object, reason string) {
	t.Helper()
	if harness.Differs(t, reason, false, true) {
		s.Settle(owner)
		s.Edit(owner, func() { owner.SetLabels(map[string]string{"nudged": "true"}) })
	}
}

// expectBackOffThenRecover lets three pods be rejected and replaced, and then lets pods run.
func expectBackOffThenRecover(t *testing.T, s *harness.Scenario) {
	t.Helper()
	s.Eventually("a fourth pod", func() bool { return len(s.History().Created) >= 4 })
	s.SetFate(simnode.Ready())
	created := s.History().Created
	if gap := created[3].CreationTimestamp.Sub(created[0].CreationTimestamp.Time); gap < 3*time.Second {
		t.Errorf("the fourth pod came %s after the first, with no delays of 1s and 2s between", gap)
	}
}

func TestDaemonSetPodShape(t *testing.T) {
	s := newDaemonScenario(t, 1, func(template *corev1.PodTemplateSpec) { template.Spec.HostNetwork = true })
	s.start()

	pod, revision := s.History().Created[0], s.Revisions()[0]
	hash := revision.Labels[appsv1.ControllerRevisionHashLabelKey]
	harness.Equal(t, "revision name", revision.Name, "agent-"+hash)
	harness.Equal(t, "labels", pod.Labels, map[string]string{"app": "agent", "controller-revision-hash": hash, "pod-template-generation": "1"})
	harness.Equal(t, "nodeName at creation", pod.Spec.NodeName, "")
	harness.Equal(t, "pinned node", apimodel.NodeOf(pod), s.nodes[0].Name)
	var tolerated []string
	for _, toleration := range pod.Spec.Tolerations[1:] {
		tolerated = append(tolerated, toleration.Key+":"+string(toleration.Effect))
		harness.Equal(t, "time limit of "+toleration.Key, toleration.TolerationSeconds, nil)
	}
	harness.Equal(t, "added tolerations", tolerated, []string{
		"node.kubernetes.io/not-ready:NoExecute", "node.kubernetes.io/unreachable:NoExecute",
		"node.kubernetes.io/disk-pressure:NoSchedule", "node.kubernetes.io/memory-pressure:NoSchedule",
		"node.kubernetes.io/pid-pressure:NoSchedule", "node.kubernetes.io/unschedulable:NoSchedule",
		"node.kubernetes.io/network-unavailable:NoSchedule",
	})
	s.AwaitEvent(s.ds, "SuccessfulCreate", "Created pod: "+pod.Name)
}

func TestDaemonSetFollowsNodes(t *testing.T) {
	s := newDaemonScenario(t, 0, harness.NodeSelector("disk", "ssd"))
	ssd := map[string]string{"disk": "ssd"}
	cordoned := s.AddNode(ssd, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	s.AddNode(ssd, corev1.Taint{Key: "reserved", Effect: corev1.TaintEffectNoSchedule})
	plain := s.AddNode(nil)
	s.Create(s.ds)
	harness.Equal(t, "node", s.awaitComplete(1)[0].Spec.NodeName, cordoned.Name)

	s.Edit(plain, func() { plain.Labels["disk"] = "ssd" })
	s.awaitComplete(2)
	late := s.AddNode(ssd)
	s.awaitComplete(3)

	s.Edit(plain, func() { delete(plain.Labels, "disk") })
	s.Edit(cordoned, func() {
		cordoned.Spec.Taints = append(cordoned.Spec.Taints, corev1.Taint{Key: "drain", Effect: corev1.TaintEffectNoExecute})
	})
	harness.Equal(t, "node", s.awaitComplete(1)[0].Spec.NodeName, late.Name)
	harness.Equal(t, "pods created", len(s.History().Created), 3)
}

func TestDaemonSetKeepsPodUnderNoScheduleTaint(t *testing.T) {
	s := newDaemonScenario(t, 1)
	s.start()
	node := s.nodes[0]

	s.Edit(node, func() {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: "reserved", Effect: corev1.TaintEffectNoSchedule})
	})
	if !harness.NotForStock(t, "stock does not notice a NoSchedule taint under a running pod") {
		s.awaitStatus(appsv1.DaemonSetStatus{NumberMisscheduled: 1})
	}
	s.Settle(s.ds)
	s.Edit(node, func() { node.Spec.Taints = node.Spec.Taints[:1] })
	s.awaitComplete(1)
	harness.Equal(t, "pods deleted", s.History().Deleted.Names(), nil)
}

func TestDaemonSetDeletesUnboundPodOfRemovedNode(t *testing.T) {
	s := newDaemonScenario(t, 1)
	s.SetFate(simnode.Unschedulable())
	s.Create(s.ds)
	s.awaitStatus(appsv1.DaemonSetStatus{DesiredNumberScheduled: 1, CurrentNumberScheduled: 1, UpdatedNumberScheduled: 1, NumberUnavailable: 1})

	s.Settle(s.ds)
	s.Delete(s.nodes[0])
	nudgeStock(t, s.Scenario, s.ds, "stock does not notice that a node is removed")
	s.awaitComplete(0)
}

func TestDaemonSetWaitsForTerminatingPod(t *testing.T) {
	s := newDaemonScenario(t, 1)
	pod := s.start()[0]
	s.Always("one pod a node", func(pods harness.Pods) bool { return len(pods.Unfinished()) <= 1 })

	s.SetPodFate(simnode.Ready().HoldTermination(), pod)
	s.Delete(pod)
	s.Settle(s.ds)
	s.SetPodFate(simnode.Ready(), pod)
	s.AwaitGone(pod)
	s.awaitComplete(1)
}

func TestDaemonSetAdoptsReleasesAndRemovesDuplicates(t *testing.T) {
	s := newDaemonScenario(t, 1)
	s.ds.Spec.UpdateStrategy.Type = appsv1.OnDeleteDaemonSetStrategyType
	onNode := func(template *corev1.PodTemplateSpec) { template.Spec.NodeName = s.nodes[0].Name }
	first, second := harness.Pod("a", "agent", onNode), harness.Pod("b", "agent", onNode)
	s.Create(first, second)
	s.AwaitReadyPods(2)

	s.Create(s.ds)
	s.AwaitGone(second)
	s.Settle(s.ds)
	harness.Equal(t, "owned pods", s.Pods().OwnedBy(s.ds).Names(), []string{"a"})

	s.Edit(first, func() { first.Labels["app"] = "debug" })
	s.Await(first, "release", func() bool { return len(first.OwnerReferences) == 0 })
	harness.Equal(t, "owned pods", len(s.AwaitReadyPods(2).OwnedBy(s.ds)), 1)
}

func TestDaemonSetRollsWithinMaxUnavailable(t *testing.T) {
	s := newDaemonScenario(t, 4)
	s.setBounds(updateBounds{maxSurge: "0", maxUnavailable: "30%"})
	s.start()
	s.Always("one pod a node, and 2 of 4 ready", func(pods harness.Pods) bool {
		return mostOnOneNode(pods.Unfinished()) <= 1 && len(pods.Ready()) >= 2
	})

	s.SetFateFunc(neverReadyWith("broken"))
	s.setImage("broken")
	s.awaitStatus(appsv1.DaemonSetStatus{
		DesiredNumberScheduled: 4, CurrentNumberScheduled: 4, UpdatedNumberScheduled: 2, NumberReady: 2, NumberAvailable: 2, NumberUnavailable: 2,
	})
	s.setImage("v2")
	harness.Equal(t, "pods with the fix", len(s.awaitComplete(4).WithImage("v2")), 4)
	harness.Equal(t, "pods created", len(s.History().Created), 10)
}

func TestDaemonSetRollsWithinMaxSurge(t *testing.T) {
	s := newDaemonScenario(t, 3)
	s.setBounds(updateBounds{maxSurge: "1", maxUnavailable: "0"})
	s.start()
	most := harness.Differs(t, "stock may create the next surge pod just before it deletes the last old one", 4, 5)
	s.Always("a ready pod on each node, and no more extra ones than the surge", func(pods harness.Pods) bool {
		return !slices.ContainsFunc(s.nodes, func(node *corev1.Node) bool { return len(pods.Ready().OnNode(node.Name)) == 0 }) &&
			len(pods.Active()) <= most
	})

	s.SetFateFunc(neverReadyWith("v2"))
	s.setImage("v2")
	s.AwaitPods("a surge pod", func(pods harness.Pods) bool { return len(pods) == 4 })
	s.Settle(s.ds)
	harness.Equal(t, "pods while the first new one is unready", len(s.Pods().Active()), 4)

	s.SetFate(simnode.Ready())
	harness.Equal(t, "updated pods", len(s.awaitComplete(3).WithImage("v2")), 3)
	harness.Equal(t, "pods created", len(s.History().Created), 6)
}

func TestDaemonSetOnDelete(t *testing.T) {
	s := newDaemonScenario(t, 2)
	s.ds.Spec.UpdateStrategy.Type = appsv1.OnDeleteDaemonSetStrategyType
	pods := s.start()

	s.setImage("v2")
	status := appsv1.DaemonSetStatus{DesiredNumberScheduled: 2, CurrentNumberScheduled: 2, NumberReady: 2, NumberAvailable: 2}
	s.awaitStatus(status)
	s.Delete(pods[0])
	status.UpdatedNumberScheduled = 1
	s.awaitStatus(status)
	s.Settle(s.ds)
	harness.Equal(t, "pods deleted", s.History().Deleted.Names(), []string{pods[0].Name})
	harness.Equal(t, "updated pods", len(s.Pods().WithImage("v2")), 1)
}

func TestDaemonSetMinReadySeconds(t *testing.T) {
	s := newDaemonScenario(t, 1)
	s.ds.Spec.MinReadySeconds = 3600
	s.Create(s.ds)
	s.awaitStatus(appsv1.DaemonSetStatus{DesiredNumberScheduled: 1, CurrentNumberScheduled: 1, UpdatedNumberScheduled: 1, NumberReady: 1, NumberUnavailable: 1})

	if harness.NotForStock(t, "its timer runs for all of minReadySeconds from the pod's last change") {
		return
	}
	backdateReadiness(s.Scenario, s.Pods()[0], time.Now().Add(2*time.Second-time.Hour))
	s.awaitComplete(1)
}

func TestDaemonSetBacksOffRejectedPods(t *testing.T) {
	for name, bounds := range map[string]updateBounds{"plain": {maxSurge: "0", maxUnavailable: "1"}, "surge": {maxSurge: "1", maxUnavailable: "0"}} {
		t.Run(name, func(t *testing.T) {
			if name == "surge" && harness.NotForStock(t, "with maxSurge, stock replaces rejected daemon pods without any delay") {
				return
			}
			s := newDaemonScenario(t, 1)
			s.setBounds(bounds)
			s.SetFate(simnode.Rejected("OutOfcpu"))
			s.Create(s.ds)
			expectBackOffThenRecover(t, s.Scenario)
			s.AwaitEvent(s.ds, "FailedDaemonPod", "will try to kill it")
			s.awaitComplete(1)
		})
	}
}
