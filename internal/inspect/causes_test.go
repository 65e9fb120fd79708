package inspect_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func node(name string, changes ...func(*corev1.Node)) *corev1.Node {
	return pt.With(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}, changes...)
}

func cordoned(node *corev1.Node) { node.Spec.Unschedulable = true }

func dead(node *corev1.Node) {
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown}}
}

// releaseWith has an old pod that is ready, and a pending new one to which change is applied.
func releaseWith(change func(*corev1.Pod)) *cluster {
	c, d := newDeployment("web", "v2", 1)
	c.addPods(c.addSet(d, "v1", "1", replicas{wanted: 1, available: 1}), 1, readyStatus())
	change(c.addPods(c.addSet(d, "v2", "2", replicas{wanted: 1, available: 0}), 1, corev1.PodStatus{Phase: corev1.PodPending}))
	return c.settled()
}

func TestCausesThatNoConditionOrEventNames(t *testing.T) {
	const undo = "rollout undo"
	stranded := func(pod *corev1.Pod) { pod.Spec.NodeName, pod.Status = "", unschedulable("0/2 nodes are available") }
	scheduledBy := func(name string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) { pod.Spec.NodeName, pod.Spec.SchedulerName = "", name }
	}
	gated := func(conditions ...corev1.PodCondition) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			pod.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "example.com/lb"}}
			pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, Conditions: conditions}
		}
	}
	held := steppedDeployment("web", map[string]string{optin.Steps: "1:manual"})
	held.objects[len(held.objects)-2].(*corev1.Pod).Spec.NodeName = "node-2"
	whole, web := newDeployment("web", "v1", 1)
	web.Annotations = map[string]string{optin.Steps: "1:manual"} // With steps, nodes are always listed.
	whole.addPods(whole.addSet(web, "v1", "1", replicas{wanted: 1, available: 1}), 1, readyStatus()).Spec.NodeName = "node-2"
	paused := releaseWith(func(pod *corev1.Pod) { pod.Spec.NodeName, pod.CreationTimestamp = "node-2", pt.Ago(time.Second) })
	paused.objects[0].(*appsv1.Deployment).Spec.Paused = true
	tooNew, d := newDeployment("web", "v1", 1)
	d.Generation, d.CreationTimestamp = 2, pt.Ago(time.Hour)
	tooNew.warn(d, "UnknownField", "Its template has spec.template.spec.newer")

	for name, tc := range map[string]struct {
		*cluster
		want    []string
		without string
	}{
		"a cordon": {releaseWith(stranded).add(node("node-1", cordoned)), []string{"Node/node-1: Cordoned", "kubectl uncordon node-1"}, undo},
		"a cordon, and a node that may be full": {
			releaseWith(stranded).add(node("node-1", cordoned), node("node-2")), []string{"kubectl uncordon node-1", undo}, "fits no node",
		},
		"no cordon":              {releaseWith(stranded).add(node("node-1")), []string{undo}, "uncordon"},
		"a gate that nobody set": {releaseWith(gated()), []string{"ReadinessGate: its readiness gate example.com/lb is closed"}, "does not say why"},
		"a gate that is False": {
			releaseWith(gated(corev1.PodCondition{Type: "example.com/lb", Status: corev1.ConditionFalse, Reason: "Draining"})), []string{"example.com/lb is False (Draining)"}, undo,
		},
		"a mistyped scheduler":              {releaseWith(scheduledBy("vulcano")), []string{`NoScheduler`, `"vulcano"`, undo}, "does not say why"},
		"the default scheduler":             {releaseWith(scheduledBy("")), []string{`is "default-scheduler" running?`}, undo},
		"a dead node at a hold":             {held.add(node("node-1"), node("node-2", dead)), []string{"Health: Degraded", "Node/node-2: NodeNotReady", "web-v1-4", "promote"}, undo},
		"a dead node during a pause":        {paused.add(node("node-1"), node("node-2", dead)), []string{"Health: Degraded", "Node/node-2: NodeNotReady"}, undo},
		"a dead node that costs no replica": {whole.add(node("node-2", dead)).settled(), []string{"Health: Healthy", "Node/node-2: NodeNotReady"}, "Degraded"},
		"a field that we lack":              {tooNew, []string{"UnknownField"}, "nobody"},
	} {
		text := tc.explain(t, queryFor(tc.objects[0])).Text(pt.Now(), false)
		if strings.Contains(text, tc.without) || slices.ContainsFunc(tc.want, func(want string) bool { return !strings.Contains(text, want) }) {
			t.Errorf("%s: want %q and no %q in\n%s", name, tc.want, tc.without, text)
		}
	}
}

func TestHandbackDoesNotCallAnAbortATimeout(t *testing.T) {
	c := steppedDeployment("web", map[string]string{optin.Steps: "1:manual"})
	c.objects[0].GetAnnotations()[optin.Abort] = "revision=2"
	handback, err := planHandback(t.Context(), c.add(node("node-1")).recorded().settled(), catalog.Workloads(), in(""), pt.Now())
	if text := handback.Text(pt.Now(), false); err != nil || strings.Contains(text, "timed out") || !strings.Contains(text, "that rollout was aborted") {
		t.Errorf("got %v and\n%s", err, text)
	}
}
