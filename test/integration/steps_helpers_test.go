package integration

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const (
	kindDeployment  = "deployment"
	kindStatefulSet = "statefulset"
	kindDaemonSet   = "daemonset"
)

// steppedWorkload is called web, and has four pods. Those with the image "typo" never start.
type steppedWorkload struct {
	*harness.Scenario
	t      *testing.T
	kind   string
	object client.Object
	// nodes are a DaemonSet's first four.
	nodes []*corev1.Node
}

// forEachKind runs a scenario on a workload of each kind that has rolled out the image v1.
func forEachKind(t *testing.T, annotations map[string]string, scenario func(w *steppedWorkload)) {
	forKinds(t, allKinds(), annotations, func(w *steppedWorkload) { scenario(w.create()) })
}

func allKinds() []string { return []string{kindDeployment, kindStatefulSet, kindDaemonSet} }

// forKinds runs a scenario on a workload of each of the kinds. The scenario may change the workload before it calls create.
func forKinds(t *testing.T, kinds []string, annotations map[string]string, scenario func(w *steppedWorkload)) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	t.Parallel()
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) { scenario(newSteppedWorkload(t, harness.New(t), kind, annotations)) })
	}
}

func newSteppedWorkload(t *testing.T, s *harness.Scenario, kind string, annotations map[string]string) *steppedWorkload {
	w := &steppedWorkload{Scenario: s, t: t, kind: kind}
	switch kind {
	case kindDeployment:
		w.object = harness.Deployment("web", 4)
	case kindStatefulSet:
		w.object = harness.StatefulSet("web", 4)
	default:
		w.nodes = s.AddNodes(4)
		w.object = harness.DaemonSet("web", s.OnOwnNodes())
	}
	w.object.SetAnnotations(prefixed(annotations))
	failToPull(s)
	return w
}

func prefixed(annotations map[string]string) map[string]string {
	full := map[string]string{}
	for key, value := range annotations {
		full[ourPrefix+key] = value
	}
	return full
}

func (w *steppedWorkload) create() *steppedWorkload {
	w.t.Helper()
	w.Create(w.object)
	w.awaitComplete("v1")
	return w
}

func (w *steppedWorkload) name() string { return w.kind + "/" + w.object.GetName() }

func (w *steppedWorkload) template() *corev1.PodTemplateSpec { return templateOf(w.object) }

func (w *steppedWorkload) setImage(image string) {
	w.t.Helper()
	w.Edit(w.object, func() { w.template().Spec.Containers[0].Image = image })
}

// annotate removes the annotation if value is empty.
func (w *steppedWorkload) annotate(key, value string) {
	w.t.Helper()
	w.Edit(w.object, func() {
		annotations := map[string]string{}
		maps.Copy(annotations, w.object.GetAnnotations())
		if annotations[ourPrefix+key] = value; value == "" {
			delete(annotations, ourPrefix+key)
		}
		w.object.SetAnnotations(annotations)
	})
}

// setDeadline sets the progress deadline. Call it only once the pods that must not miss the deadline are available.
func (w *steppedWorkload) setDeadline(seconds int32) {
	w.t.Helper()
	if d, ok := w.object.(*appsv1.Deployment); ok {
		w.Edit(d, func() { d.Spec.ProgressDeadlineSeconds = &seconds })
	} else {
		w.annotate("progress-deadline", fmt.Sprint(seconds, "s"))
	}
}

// grow makes the workload want more pods than its first four.
func (w *steppedWorkload) grow(more int) {
	w.t.Helper()
	if w.kind == kindDaemonSet {
		w.AddNodes(more)
	} else {
		w.Kubectl("scale", w.name(), fmt.Sprint("--replicas=", 4+more))
	}
}

// awaitImages waits until all pods are ready, and want counts them by image, as in "v1:3 v2:1".
func (w *steppedWorkload) awaitImages(want string) harness.Pods {
	w.t.Helper()
	return w.AwaitPods(want, func(pods harness.Pods) bool { return len(pods.Ready()) == len(pods) && countImages(pods) == want })
}

func countImages(pods harness.Pods) string {
	counts := map[string]int{}
	for _, pod := range pods {
		counts[harness.ImageOf(pod)]++
	}
	return strings.Trim(strings.TrimPrefix(fmt.Sprint(counts), "map"), "[]")
}

// stays is awaitImages, and checks that the pods are the same once the controller has settled. A StatefulSet would reuse their names.
func (w *steppedWorkload) stays(want string) {
	w.t.Helper()
	before := w.awaitImages(want)
	w.Settle(w.object)
	harness.Equal(w.t, "pods", uidsOf(w.Pods()), uidsOf(before))
}

// awaitComplete waits until the controller has seen all pods available with the image.
func (w *steppedWorkload) awaitComplete(image string) {
	w.t.Helper()
	w.AwaitPods("all of "+image, func(pods harness.Pods) bool { return len(pods) > 0 && len(pods.Ready().WithImage(image)) == len(pods) })
	w.Kubectl("rollout", "status", w.name())
}

func (w *steppedWorkload) awaitHold(step string) {
	w.t.Helper()
	w.AwaitEvent(w.object, "RolloutHeld", step)
}

// revisions returns the ReplicaSets or the ControllerRevisions.
func (w *steppedWorkload) revisions() []client.Object {
	return slices.Concat(asObjects(w.ReplicaSets()), asObjects(w.Revisions()))
}

// run runs a subcommand of the manager, and checks its exit status and that it prints each of wanted.
func (w *steppedWorkload) run(args string, code int, wanted ...string) {
	w.t.Helper()
	printed, exit := w.Subcommand(strings.Fields(args)...)
	w.t.Logf("%s\n%s", args, printed)
	if exit != code || !containsAll(printed, wanted) {
		w.t.Fatalf("%s should exit with %d and say %q", args, code, wanted)
	}
}

// progressing returns a Deployment's condition as status and reason.
func (w *steppedWorkload) progressing() string {
	for _, condition := range w.object.(*appsv1.Deployment).Status.Conditions {
		if condition.Type == appsv1.DeploymentProgressing {
			return string(condition.Status) + " " + condition.Reason
		}
	}
	return ""
}
