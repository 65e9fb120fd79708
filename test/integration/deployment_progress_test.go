package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func privateDeploymentScenario(t *testing.T, private *harness.Private, replicas int32) *deploymentScenario {
	t.Helper()
	return &deploymentScenario{Scenario: private.Scenario, t: t, d: harness.Deployment("web", replicas)}
}

// expectOverwritesToChangeNothing replaces the Deployment with its own manifest, without a revision and with an old one.
func (s *deploymentScenario) expectOverwritesToChangeNothing(sizes sizeByImage) {
	s.t.Helper()
	const key = deploymentPrefix + "revision"
	s.awaitRestAt(sizes)
	s.Get(s.d)
	progress, revision := s.condition(appsv1.DeploymentProgressing), s.d.Annotations[key]
	for _, exported := range []string{"", "1"} {
		manifest := s.d.DeepCopy()
		manifest.APIVersion, manifest.Kind, manifest.ResourceVersion = "apps/v1", "Deployment", ""
		if manifest.Annotations[key] = exported; exported == "" {
			delete(manifest.Annotations, key)
		}
		data, err := json.Marshal(manifest)
		s.Must(err)
		file := filepath.Join(s.t.TempDir(), "web.json")
		s.Must(os.WriteFile(file, data, 0o600))
		s.Kubectl("replace", "--validate=false", "-f", file)

		s.Await(s.d, "its revision back", func() bool {
			return s.d.Annotations[key] == revision && s.d.Status.ObservedGeneration == s.d.Generation
		})
		s.awaitRestAt(sizes)
		s.Get(s.d)
		harness.Equal(s.t, "Progressing", s.condition(appsv1.DeploymentProgressing), progress)
	}
}

func (s *deploymentScenario) failRollout(image string) {
	s.t.Helper()
	s.SetFateFunc(neverReadyWith(image))
	releaseWithDeadline(s.Scenario, s.d, image, 2*time.Second)
	s.AwaitPods("a pod of "+image, func(pods harness.Pods) bool { return len(pods.WithImage(image)) > 0 })
	s.Settle(s.d)
	s.awaitCondition(appsv1.DeploymentProgressing, corev1.ConditionFalse, "ProgressDeadlineExceeded")
}

func TestDeploymentOverwrittenStaysFinished(t *testing.T) {
	s := newDeploymentScenario(t, 1)
	s.start()
	s.rollOut("v2")
	s.awaitCondition(appsv1.DeploymentProgressing, corev1.ConditionTrue, "NewReplicaSetAvailable")
	s.SetFate(simnode.NeverReady())
	s.awaitCondition(appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable")

	s.expectOverwritesToChangeNothing(sizeByImage{"v1": 0, "v2": 1})
}

func TestDeploymentOverwrittenStaysFailed(t *testing.T) {
	s := newDeploymentScenario(t, 1)
	s.start()
	s.failRollout("v2")

	s.expectOverwritesToChangeNothing(sizeByImage{"v1": 1, "v2": 1})
}

func TestDeploymentOverwrittenStaysAborted(t *testing.T) {
	s := newDeploymentScenario(t, 1)
	s.d.Annotations = map[string]string{ourPrefix + "abort-on-failure": "true"}
	s.start()
	s.failRollout("v2")

	s.expectOverwritesToChangeNothing(sizeByImage{"v1": 1, "v2": harness.Differs[int32](t, ourAnnotations, 0, 1)})
	harness.Equal(t, "pods of the failed template", len(s.History().Created.WithImage("v2")), 1)
}

func TestDeploymentParkedUnderRecreateIsLeftAlone(t *testing.T) {
	s := newDeploymentScenario(t, 8)
	s.d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
	s.d.Spec.Paused = true
	s.d.Spec.Template.Spec.Containers[0].Image = "v2"
	// The sets exist first, so that the Deployment never sees just one of them.
	for image, size := range (sizeByImage{"v1": 6, "v2": 4}) {
		rs := harness.ReplicaSet("web", size, harness.Image(image), harness.Label(appsv1.DefaultDeploymentUniqueLabelKey, image))
		rs.Name, rs.Labels, rs.Spec.Selector.MatchLabels = "web-"+image, rs.Spec.Template.Labels, rs.Spec.Template.Labels
		rs.Annotations = map[string]string{deploymentPrefix + "desired-replicas": "8", deploymentPrefix + "max-replicas": "8"}
		s.Create(rs)
	}
	s.AwaitReadyPods(10)
	s.Create(s.d)
	s.Await(s.d, "both sets counted", func() bool { return s.d.Status.Replicas == 10 })

	s.scale(16)

	s.Await(s.d, "its generation observed", func() bool { return s.d.Status.ObservedGeneration == s.d.Generation })
	s.awaitRestAt(sizeByImage{"v1": 6, "v2": 4})
	for _, rs := range s.ReplicaSets() {
		harness.Equal(t, "desired-replicas", rs.Annotations[deploymentPrefix+"desired-replicas"], "8")
	}
	if harness.NotForStock(t, "stock never resumes a Recreate whose two live sets were sized for other replicas") {
		return
	}
	s.Edit(s.d, func() { s.d.Spec.Paused = false })
	s.awaitSizes(sizeByImage{"v1": 0, "v2": 16})
}

func TestDeploymentScalingSparesASetThatIsGivenUp(t *testing.T) {
	t.Parallel()
	for strategy, oldPods := range map[appsv1.DeploymentStrategyType]simnode.Fate{
		appsv1.RecreateDeploymentStrategyType:      simnode.Ready(),
		appsv1.RollingUpdateDeploymentStrategyType: simnode.NeverReady(),
	} {
		t.Run(string(strategy), func(t *testing.T) {
			s := newDeploymentScenario(t, 1)
			s.d.Spec.Strategy.Type = strategy
			s.start()
			s.SetPodFate(oldPods, s.Pods()[0])
			if strategy == appsv1.RollingUpdateDeploymentStrategyType {
				s.awaitCondition(appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable")
			}

			s.Edit(s.d, func() { s.d.Spec.Replicas, s.d.Spec.Template.Spec.Containers[0].Image = new(int32(5)), "v2" })

			s.awaitComplete()
			// Only the generation shows it for certain: how many pods a short-lived size yields is a matter of timing.
			harness.Equal(t, "the old set was resized more than once", s.replicaSet("v1").Generation > 2,
				harness.Differs(t, "stock grows the old set before it replaces it", false, true))
		})
	}
}

func TestDeploymentRecreateTimesOutOnAnOldPodThatStays(t *testing.T) {
	s := newDeploymentScenario(t, 1)
	s.d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
	s.start()
	s.awaitCondition(appsv1.DeploymentProgressing, corev1.ConditionTrue, "NewReplicaSetAvailable")
	slow := s.Pods()[0]
	s.SetPodFate(simnode.Ready().HoldTermination(), slow)

	releaseWithDeadline(s.Scenario, s.d, "v2", 2*time.Second)

	s.awaitRestAt(sizeByImage{"v1": 0})
	const reason = "while Recreate drains, stock keeps the last rollout's condition"
	s.awaitCondition(appsv1.DeploymentProgressing, harness.Differs(t, reason, corev1.ConditionFalse, corev1.ConditionTrue),
		harness.Differs(t, reason, "ProgressDeadlineExceeded", "NewReplicaSetAvailable"))

	s.SetPodFate(simnode.Ready(), slow)
	s.awaitComplete()
	s.awaitCondition(appsv1.DeploymentProgressing, corev1.ConditionTrue, "NewReplicaSetAvailable")
}

func TestDeploymentKeepsItsPodsWhileCreatesFail(t *testing.T) {
	s := newDeploymentScenario(t, 3)
	s.setBounds(updateBounds{maxSurge: "1", maxUnavailable: "1"})
	s.start()
	s.SetPodQuota(0)
	s.Delete(s.Pods()[0])
	s.awaitCondition(appsv1.DeploymentReplicaFailure, corev1.ConditionTrue, "FailedCreate")
	s.Await(s.d, "2 available", func() bool { return s.d.Status.AvailableReplicas == 2 })

	s.setImage("v2")

	s.Eventually("the missing replica to be given up", func() bool { return *s.replicaSet("v1").Spec.Replicas == 2 })
	s.Settle(s.d, &appsv1.ReplicaSet{})
	harness.Equal(t, "ready pods", len(s.Pods().Active().Ready()), 2)
}

func TestDeploymentThatFinishedUnwatchedIsNotAborted(t *testing.T) {
	private := harness.NewPrivate(t)
	manager := private.StartManager()
	s := privateDeploymentScenario(t, private, 1)
	s.d.Annotations = map[string]string{ourPrefix + "abort-on-failure": "true"}
	s.start()
	s.SetFateFunc(neverReadyWith("v2"))
	s.setImage("v2")
	s.awaitRestAt(sizeByImage{"v1": 1, "v2": 1})
	s.Await(s.d, "the new pod counted", func() bool { return s.d.Status.UpdatedReplicas == 1 })

	manager.Kill()
	s.SetFate(simnode.Ready())
	s.AwaitReadyPods(2)
	s.EditStatus(s.d, func() {
		for i := range s.d.Status.Conditions {
			s.d.Status.Conditions[i].LastUpdateTime = metav1.NewTime(time.Now().Add(-time.Hour))
		}
	})
	private.StartManager()

	s.awaitCondition(appsv1.DeploymentProgressing, corev1.ConditionTrue, "NewReplicaSetAvailable")
	s.awaitSizes(sizeByImage{"v1": 0, "v2": 1})
}

func TestDeploymentReportsTerminatingReplicasBesideAnIdleSet(t *testing.T) {
	const gate = "DeploymentReplicaSetTerminatingReplicas"
	// A server before 1.33 lacks the field, and would not start with its gate.
	programs, err := controlplane.FindPrograms(t.Context())
	harness.Equal(t, "error", err, nil)
	help, err := exec.CommandContext(t.Context(), filepath.Join(string(programs), "kube-apiserver"), "--help").Output()
	harness.Equal(t, "error", err, nil)
	kept := strings.Contains(string(help), gate)
	var serverFlags map[string]string
	var stockFlags []string
	if kept {
		serverFlags, stockFlags = map[string]string{"feature-gates": gate + "=true"}, []string{"--feature-gates=" + gate + "=true"}
	}
	private := harness.NewPrivateWith(t, serverFlags)
	private.StartManager(harness.Differs(t, "stock needs a feature gate for terminatingReplicas", nil, stockFlags)...)
	s := privateDeploymentScenario(t, private, 1)
	s.start()
	s.rollOut("v2")
	s.AwaitPods("the old pod gone", func(pods harness.Pods) bool { return len(pods) == 1 })
	s.Settle(s.d, &appsv1.ReplicaSet{})

	// This is how a set looks that was last written before the server kept the field.
	idle := s.replicaSet("v1")
	s.EditStatus(idle, func() { idle.Status.TerminatingReplicas = nil })
	s.EditStatus(s.d, func() { s.d.Status.TerminatingReplicas = nil })
	s.SetFate(simnode.Ready().HoldTermination())
	s.Delete(s.Pods()[0])

	s.AwaitPods("a replacement", func(pods harness.Pods) bool { return len(pods) == 2 })
	s.Await(s.d, "one terminating replica, if the server keeps the field", func() bool {
		count := s.d.Status.TerminatingReplicas
		return kept == (count != nil && *count == 1)
	})
}
