package simnode_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
)

const namespace = metav1.NamespaceDefault

type world struct {
	core  corev1client.CoreV1Interface
	sim   *simnode.Simulator
	fates sync.Map // By pod name.
}

func TestSimulator(t *testing.T) {
	programs, err := controlplane.FindPrograms(t.Context())
	must(t, err)
	plane, err := controlplane.Start(t.Context(), controlplane.Options{Programs: programs})
	must(t, err)
	defer func() { must(t, plane.Stop()) }()
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())

	// Only the end of the context stops the simulator here.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w := &world{core: plane.Client.CoreV1()}
	w.sim, err = simnode.Start(ctx, plane.Config, simnode.Options{Nodes: simnode.Nodes(3), Fate: func(pod *corev1.Pod) simnode.Fate {
		value, _ := w.fates.Load(pod.Name)
		fate, _ := value.(simnode.Fate)
		return fate
	}})
	must(t, err)

	t.Run("spreads pods evenly", w.testSpread)
	t.Run("fates", w.testFates)
	t.Run("waits for a suitable node", w.testScheduling)
	t.Run("finishes deletions", w.testDeletion)
	t.Run("binds claims", w.testClaims)
}

func (w *world) testSpread(t *testing.T) {
	perNode := map[string]int{}
	for i := range 12 {
		w.create(t, fmt.Sprint("spread-", i), func(*corev1.Pod) {})
	}
	for i := range 12 {
		perNode[w.await(t, fmt.Sprint("spread-", i), "Running ready").Spec.NodeName]++
	}
	if got := fmt.Sprint(perNode); got != "map[node-1:4 node-2:4 node-3:4]" {
		t.Errorf("pods on each node: %s", got)
	}
}

func (w *world) testFates(t *testing.T) {
	never := func(pod *corev1.Pod) { pod.Spec.RestartPolicy = corev1.RestartPolicyNever }
	always := func(*corev1.Pod) {}
	ofJob := func(pod *corev1.Pod) {
		never(pod)
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "Job", Name: "j", UID: "j", Controller: new(true)}}
	}
	withSidecar := func(pod *corev1.Pod) {
		never(pod)
		pod.Spec.InitContainers = []corev1.Container{
			{Name: "init", Image: "v1"}, {Name: "sidecar", Image: "v1", RestartPolicy: new(corev1.ContainerRestartPolicyAlways)},
		}
	}
	for name, c := range map[string]struct {
		fate  simnode.Fate
		shape func(*corev1.Pod)
		want  string
	}{
		"job":           {simnode.Fate{}, ofJob, "Succeeded exit=0"},
		"never-ready":   {simnode.NeverReady(), always, "Running"},
		"exit":          {simnode.Exit(42), never, "Failed exit=42"},
		"exit-later":    {simnode.Exit(0).After(300 * time.Millisecond), withSidecar, "Succeeded exit=0"},
		"exit-far-off":  {simnode.Exit(0).After(time.Hour), never, "Running ready"},
		"ready-far-off": {simnode.Ready().After(time.Hour), withSidecar, "Pending ContainerCreating"},
		"crash-loop":    {simnode.CrashLoop(), always, "Running CrashLoopBackOff restarted"},
		"image":         {simnode.ImagePullFailure(), always, "Pending ImagePullBackOff"},
		"evicted":       {simnode.Evicted(), always, "Failed Evicted disrupted exit=137"},
		"rejected":      {simnode.Rejected("OutOfcpu"), always, "Failed OutOfcpu"},
		"unschedulable": {simnode.Unschedulable(), always, "Pending 0/3 nodes are available: 3 Insufficient cpu."},
	} {
		w.fates.Store(name, c.fate)
		w.create(t, name, c.shape)
		w.await(t, name, c.want)
	}

	w.fates.Delete("unschedulable")
	w.sim.Reconsider(namespace)
	w.await(t, "unschedulable", "Running ready")
}

func (w *world) testScheduling(t *testing.T) {
	taint := corev1.Taint{Key: "gpu", Value: "yes", Effect: corev1.TaintEffectNoSchedule}
	tolerate := []corev1.Toleration{{Key: "gpu", Operator: corev1.TolerationOpExists}}
	w.create(t, "intolerant", func(pod *corev1.Pod) { pod.Spec.NodeSelector = map[string]string{"gpu": "yes"} })
	w.create(t, "pinned", func(pod *corev1.Pod) {
		pod.Spec.Tolerations = tolerate
		pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
				MatchFields: []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{"foreign"}}},
			}}},
		}}
	})
	w.await(t, "pinned", "Pending 0/3 nodes are available: 3 node(s) didn't match Pod's node affinity/selector.")

	_, err := w.core.Nodes().Create(t.Context(), &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "foreign", Labels: map[string]string{"gpu": "yes"}},
		Spec:       corev1.NodeSpec{Taints: []corev1.Taint{taint}},
	}, metav1.CreateOptions{})
	must(t, err)

	if node := w.await(t, "pinned", "Running ready").Spec.NodeName; node != "foreign" {
		t.Errorf("the pinned pod runs on %s", node)
	}
	w.await(t, "intolerant", "Pending 0/4 nodes are available: "+
		"1 node(s) had untolerated taint {gpu: yes}, 3 node(s) didn't match Pod's node affinity/selector.")
}

func (w *world) testDeletion(t *testing.T) {
	w.fates.Store("held", simnode.Ready().HoldTermination())
	w.create(t, "held", func(*corev1.Pod) {})
	w.create(t, "finalized", func(pod *corev1.Pod) { pod.Finalizers = []string{"example.com/keep"} })
	for _, name := range []string{"held", "finalized"} {
		w.await(t, name, "Running ready")
		must(t, w.core.Pods(namespace).Delete(t.Context(), name, metav1.DeleteOptions{}))
	}
	w.await(t, "finalized", "Failed exit=143")
	w.await(t, "held", "Running ready")

	w.fates.Delete("held")
	w.sim.Reconsider(namespace)
	w.await(t, "held", "gone")
}

func (w *world) testClaims(t *testing.T) {
	claims := w.core.PersistentVolumeClaims(namespace)
	_, err := claims.Create(t.Context(), &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: "data"},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("2Gi")}},
		},
	}, metav1.CreateOptions{})
	must(t, err)
	awaitText(t, "claim", "Bound 2Gi", func() string {
		claim, err := claims.Get(t.Context(), "data", metav1.GetOptions{})
		must(t, err)
		return fmt.Sprint(claim.Status.Phase, " ", claim.Status.Capacity.Storage())
	})
}

func (w *world) create(t *testing.T, name string, shape func(*corev1.Pod)) {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "v1"}}}}
	shape(pod)
	_, err := w.core.Pods(namespace).Create(t.Context(), pod, metav1.CreateOptions{})
	must(t, err)
}

func (w *world) await(t *testing.T, name, want string) (pod *corev1.Pod) {
	t.Helper()
	awaitText(t, name, want, func() string {
		var err error
		if pod, err = w.core.Pods(namespace).Get(t.Context(), name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
			return "gone"
		}
		must(t, err)
		return summary(pod.Status)
	})
	return pod
}

func awaitText(t *testing.T, what, want string, read func() string) {
	t.Helper()
	var got string
	err := wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		got = read()
		return got == want, nil
	})
	if err != nil {
		t.Fatalf("%s is %q, want %q", what, got, want)
	}
}

func summary(status corev1.PodStatus) string {
	words := []string{string(status.Phase), status.Reason}
	for _, condition := range status.Conditions {
		switch holds := condition.Status == corev1.ConditionTrue; {
		case condition.Type == corev1.PodReady && holds:
			words = append(words, "ready")
		case condition.Type == corev1.DisruptionTarget && holds:
			words = append(words, "disrupted")
		case condition.Type == corev1.PodScheduled:
			words = append(words, condition.Message)
		}
	}
	for _, container := range status.ContainerStatuses {
		if waiting := container.State.Waiting; waiting != nil {
			words = append(words, waiting.Reason)
		} else if ended := container.State.Terminated; ended != nil {
			words = append(words, fmt.Sprint("exit=", ended.ExitCode))
		}
		if container.RestartCount >= 3 {
			words = append(words, "restarted")
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
