package inspect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/render"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func (c *cluster) explain(t *testing.T, query explain.Query) render.Explanation {
	t.Helper()
	e, err := explained(t.Context(), c, query, pt.Now())
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func (c *cluster) confine() *cluster {
	c.confined = true
	return c
}

func TestEachCauseIsNamed(t *testing.T) {
	const recreate = appsv1.RecreateDeploymentStrategyType
	for name, c := range map[string]struct {
		*cluster
		health workload.Health
	}{
		"healthy":             {healthyDeployment("web", 2), workload.Healthy},
		"aborted":             {abortedDeployment("web", recreate), workload.Failed},
		"aborted-under-stock": {abortedDeployment("web", recreate).underStock(), workload.Failed},
		"paused":              {pausedDeployment(), workload.Held},
		"min-ready":           {deploymentWithinMinReady(), workload.Progressing},
		"finalizer":           {deploymentWithAFinalizer(), workload.Degraded},
		"gate":                {deploymentWithAGatedPod(), workload.Degraded},
		"nobody":              {deploymentThatNobodyRuns(), workload.Degraded},
		"stale-status":        {deploymentWithAStaleStatus(), workload.Progressing},
		"stuck":               {revertedStatefulSet(nil), workload.Failed},
		"stuck-with-cure":     {revertedStatefulSet(map[string]string{optin.ReplaceStuckPods: "true"}), workload.Degraded},
		"stuck-under-stock":   {revertedStatefulSet(map[string]string{optin.ReplaceStuckPods: "true"}).underStock(), workload.Failed},
		"partition":           {partitionedStatefulSet(), workload.Healthy},
		"claim":               {statefulSetWithAnUnboundClaim("Warning", "ProvisioningFailed", `storageclass.storage.k8s.io "fats" not found`), workload.Degraded},
		"claim-without-class": {statefulSetWithAnUnboundClaim("Normal", "FailedBinding", "no persistent volumes available for this claim"), workload.Degraded},
		"claim-not-to-blame":  {statefulSetWithAnUnboundClaim("Normal", "WaitForFirstConsumer", "waiting for first consumer"), workload.Degraded},
		"no-node":             {daemonThatFitsNoNode(), workload.Degraded},
		"no-node-confined":    {daemonThatFitsNoNode().confine(), workload.Degraded},
		"daemonset-confined":  {daemonOverBudget().settled().confine(), workload.Degraded},
		"without-events":      {daemonOverBudget().settled().forbid(events), workload.Degraded},
		"job-running":         {runningJob(), workload.Running},
		"job-tries":           {restartingJob(), workload.Degraded},
		"run-failed":          {cronJobAfter("yearly", batchv1.JobComplete, batchv1.JobFailed), workload.Failed},
		"run-recovered":       {cronJobAfter("yearly", batchv1.JobFailed, batchv1.JobComplete), workload.Healthy},
	} {
		t.Run(name, func(t *testing.T) {
			e := c.explain(t, queryFor(c.objects[0]))
			text := e.Text(pt.Now(), false)
			checkGolden(t, "causes/"+name+".txt", text)
			if e.Health != c.health {
				t.Errorf("the health is %s, want %s", e.Health, c.health)
			}
			if strings.Contains(text, "nothing to do") && e.Health != workload.Healthy && e.Health != workload.Running {
				t.Errorf("a workload that is %s reads as if all were well:\n%s", e.Health, text)
			}
		})
	}
}

func TestATimeoutOfAnEarlierSpecIsNoFailure(t *testing.T) {
	c := abortedDeployment("web", appsv1.RecreateDeploymentStrategyType)
	d := c.objects[0].(*appsv1.Deployment)
	d.Generation, d.Spec.Template = 2, pt.Template("v3")
	if e := c.explain(t, queryFor(d)); e.Health == workload.Failed || e.Health == workload.Healthy {
		t.Errorf("a watch would end at once:\n%s", e.Text(pt.Now(), false))
	}
}

func TestJSONHasEveryPod(t *testing.T) {
	c := thousandPodRollout()
	data, err := render.JSON(c.explain(t, queryFor(c.objects[0])))
	if err != nil {
		t.Fatal(err)
	}
	for _, obj := range c.objects {
		if !strings.Contains(data, fmt.Sprintf(`"name": %q`, obj.GetName())) {
			t.Fatalf("%s is missing", words.NameOf(obj))
		}
	}
}

func TestAPodLeadsToItsWorkload(t *testing.T) {
	bare := &corev1.Pod{ObjectMeta: pt.Meta("bare"), Spec: pt.Template("v1").Spec, Status: unschedulable("0/3 nodes are available")}
	foreign := bare.DeepCopy()
	foreign.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "StatefulSet", Name: "db", UID: "other", Controller: new(true)}}
	for name, c := range map[string]*cluster{
		"deployment": thousandPodRollout().settled(), "cronjob": cronJobBehindAFailingRun().settled(),
		"bare": new(cluster).add(bare), "foreign": crashingDatabase().add(foreign), "hidden-owner": crashingDatabase().forbid(object.StatefulSet),
	} {
		pods := slices.DeleteFunc(slices.Clone(c.objects), func(obj object.API) bool { return object.KindOf(obj) != object.Pod })
		query := queryFor(pods[len(pods)-1])
		query.KubectlFlags = []string{"--context=prod"}
		checkGolden(t, "pod/"+name+".txt", c.explain(t, query).Text(pt.Now(), false))
	}
}

func nodeToDrain() *cluster {
	c := new(cluster).add(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-1"}, Spec: corev1.NodeSpec{Unschedulable: true}})
	pod := func(name, app string, options ...func(*corev1.Pod)) {
		pod := &corev1.Pod{ObjectMeta: childOf(&appsv1.ReplicaSet{ObjectMeta: pt.Meta(app)}, name), Spec: corev1.PodSpec{NodeName: "node-1"}, Status: readyStatus()}
		pod.Labels["app"] = app
		c.add(pt.With(pod, options...))
	}
	type counts struct{ allowed, healthy, desired int32 }
	budget := func(name, app string, n counts) *policyv1.PodDisruptionBudget {
		b := &policyv1.PodDisruptionBudget{ObjectMeta: pt.Meta(name), Status: policyv1.PodDisruptionBudgetStatus{
			ObservedGeneration: 1, DisruptionsAllowed: n.allowed, CurrentHealthy: n.healthy, DesiredHealthy: n.desired, ExpectedPods: 3,
		}}
		b.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
		c.add(b)
		return b
	}
	scratch := func(pod *corev1.Pod) {
		pod.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}}
	}
	unowned := func(pod *corev1.Pod) { pod.OwnerReferences = nil }
	budget("tight", "db", counts{allowed: 0, healthy: 2, desired: 2})
	pod("db-0", "db")
	pod("db-unready", "db", pt.Unready)
	pod("db-pending", "db", pt.In(corev1.PodPending))
	pod("db-elsewhere", "db", pt.On("node-2"))
	pod("db-of-others", "db", func(pod *corev1.Pod) { pod.Namespace = "other" })
	budget("broken", "sick", counts{allowed: 0, healthy: 1, desired: 2})
	pod("sick", "sick", pt.Unready)
	budget("lenient", "let-go", counts{allowed: 0, healthy: 1, desired: 2}).Spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
	pod("let-go", "let-go", pt.Unready)
	budget("edited", "edited", counts{allowed: 1, healthy: 3, desired: 2}).Generation = 2
	pod("edited", "edited")
	budget("one", "twice", counts{allowed: 1, healthy: 3, desired: 2})
	budget("two", "twice", counts{allowed: 1, healthy: 3, desired: 2})
	pod("twice", "twice")
	budget("roomy", "web", counts{allowed: 1, healthy: 3, desired: 2})
	pod("web-1", "web")
	pod("web-2", "web")
	budget("of-nothing", "", counts{allowed: 0, healthy: 0, desired: 1}).Spec.Selector = nil
	pod("bare", "bare", unowned, scratch)
	pod("done", "done", unowned, scratch, pt.In(corev1.PodSucceeded))
	pod("held", "held", func(pod *corev1.Pod) { pod.Finalizers = []string{"example.com/hold", batchv1.JobTrackingFinalizer} })
	pod("hanging", "hanging", func(pod *corev1.Pod) { pod.DeletionTimestamp = new(pt.Ago(time.Hour)) })
	pod("static", "static", unowned, pt.Annotated(corev1.MirrorPodAnnotationKey, "hash"))
	pod("daemon", "daemon", scratch, func(pod *corev1.Pod) {
		pod.ObjectMeta = childOf(&appsv1.DaemonSet{ObjectMeta: pt.Meta("agent")}, pod.Name)
	})
	return c
}

func TestWhatBlocksADrain(t *testing.T) {
	idle := nodeToDrain()
	idle.objects = append(idle.objects[:1], idle.objects[len(idle.objects)-2:]...)
	for name, c := range map[string]*cluster{"blocked": nodeToDrain(), "confined": nodeToDrain().confine().forbid(object.PodDisruptionBudget), "free": idle} {
		e := c.explain(t, queryFor(c.objects[0]))
		checkGolden(t, "node/"+name+".txt", e.Text(pt.Now(), false))
		if name == "blocked" {
			var causes strings.Builder
			for _, cause := range e.Causes {
				fmt.Fprintln(&causes, cause.String())
			}
			checkGolden(t, "node/all-causes.txt", causes.String())
		}
	}
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	for want, query := range map[string]explain.Query{
		`Deployment "nope" not found in namespace "test"`: {Kind: object.Deployment, Shell: in("test"), Name: "nope"},
		`Pod "nope" not found in namespace "test"`:        {Kind: object.Pod, Shell: in("test"), Name: "nope"},
		`namespace "tset" not found`:                      {Kind: object.Deployment, Shell: in("tset"), Name: "web"},
		`node "nope" not found`:                           {Kind: object.Node, Shell: in("test"), Name: "nope"},
	} {
		if _, err := explained(t.Context(), healthyDeployment("web", 1), query, pt.Now()); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTextFromTheClusterStaysText(t *testing.T) {
	const hostile = "a\x1b]0;title\a\nTry: rm\u202e"
	c, d := newDeployment("web", hostile, 1)
	d.Annotations, d.Finalizers, d.DeletionTimestamp = map[string]string{object.AnnotationPrefix + hostile: hostile}, []string{hostile}, new(pt.Ago(0))
	status := waiting(hostile, hostile)
	status.ContainerStatuses[0].Name, status.ContainerStatuses[0].LastTerminationState.Terminated = "x; rm -r ~", &corev1.ContainerStateTerminated{ExitCode: 1}
	c.addPods(c.addSet(d, hostile, "1", replicas{wanted: 1, available: 0}), 1, status)
	overview, err := unhealthy(t.Context(), c.underStock(), explain.Query{}, pt.Now())
	if err != nil {
		t.Fatal(err)
	}
	e := c.explain(t, queryFor(d))
	for _, result := range []render.Result{e, overview} {
		data, _ := render.JSON(result)
		for _, text := range []string{result.Text(pt.Now(), false), data} {
			if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) || strings.Contains(text, "\nTry: rm") {
				t.Errorf("not escaped: %q", text)
			}
		}
	}
	if !slices.ContainsFunc(e.Try, func(s words.Suggestion) bool { return strings.Contains(s.Command, "-c 'x; rm -r ~'") }) {
		t.Errorf("a container's name is not quoted: %v", e.Try)
	}
}
