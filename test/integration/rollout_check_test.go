package integration

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/faultproxy"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const (
	checkName   = "smoke"
	canaryLabel = ourPrefix + "canary"
)

// checkedWorkload is a steppedWorkload with the annotation check. The pods of its checks run until the scenario ends them.
type checkedWorkload struct {
	*steppedWorkload
	cronJob *batchv1.CronJob
}

// forEachCheckedKind runs a scenario on each kind. Neither the workload nor the CronJob exists yet: see release.
func forEachCheckedKind(t *testing.T, annotations map[string]string, scenario func(w checkedWorkload)) {
	annotations = maps.Clone(annotations)
	annotations["check"] = checkName
	forKinds(t, allKinds(), annotations, func(w *steppedWorkload) { scenario(withCheck(w)) })
}

func withCheck(stepped *steppedWorkload) checkedWorkload {
	w := checkedWorkload{stepped, harness.CronJob(checkName, "@yearly", harness.RestartPolicy(corev1.RestartPolicyNever))}
	w.cronJob.Spec.Suspend, w.cronJob.Spec.JobTemplate.Spec.BackoffLimit = new(true), new(int32(0))
	w.SetFate(simnode.Ready())
	return w
}

// release creates the CronJob, unless it is nil, and the workload. Then it sets the image v2.
func (w checkedWorkload) release() {
	w.t.Helper()
	if w.cronJob != nil {
		w.Create(w.cronJob)
	}
	w.create().setImage("v2")
}

func (w checkedWorkload) webPods() harness.Pods { return w.Pods().WithLabel("app", "web") }

// awaitWeb is awaitImages without the pods of checks.
func (w checkedWorkload) awaitWeb(want string) harness.Pods {
	w.t.Helper()
	return w.AwaitPods(want, func(pods harness.Pods) bool {
		web := pods.WithLabel("app", "web")
		return len(web.Ready()) == len(web) && countImages(web) == want
	}).WithLabel("app", "web")
}

// holds checks that the workload's pods stay as they are, and that the rollout has not failed.
func (w checkedWorkload) holds(want string) {
	w.t.Helper()
	before := w.awaitWeb(want)
	w.Settle(w.object)
	harness.Equal(w.t, "pods", uidsOf(w.webPods()), uidsOf(before))
	harness.Equal(w.t, "failed", hasEvent(w.Scenario, w.object, "RolloutFailed") || hasEvent(w.Scenario, w.object, "RolloutAborted"), false)
}

// awaitCheck waits for a running pod of a check that is none of the earlier ones, and returns it with its Job.
func (w checkedWorkload) awaitCheck(earlier ...*corev1.Pod) (*corev1.Pod, *batchv1.Job) {
	w.t.Helper()
	isNew := func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(earlier, func(other *corev1.Pod) bool { return other.UID == pod.UID })
	}
	running := func(pods harness.Pods) harness.Pods { return pods.WithLabel("app", checkName).Ready().Where(isNew) }
	pod := running(w.AwaitPods("a check", func(pods harness.Pods) bool { return len(running(pods)) > 0 }))[0]
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: metav1.GetControllerOf(pod).Name}}
	w.Get(job)
	return pod, job
}

func (w checkedWorkload) jobsCreated() int {
	return countWrites(w.Scenario, func(r controlplane.Request) bool { return r.Resource == "jobs" && r.Code == http.StatusCreated })
}

func hashOf(pod *corev1.Pod) string {
	return cmp.Or(pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey], pod.Labels[appsv1.ControllerRevisionHashLabelKey])
}

func TestCheckThatCompletesPassesEachStepOnceItsWaitIsOver(t *testing.T) {
	forEachCheckedKind(t, map[string]string{"steps": "0:0s,1:1h,2:manual,all:0s", "label-canary": "true"}, func(w checkedWorkload) {
		spec := &w.cronJob.Spec.JobTemplate.Spec
		spec.TTLSecondsAfterFinished = new(int32(0))
		spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "ROLLOUT_STEP", Value: "by hand"}, {Name: "OWN", Value: "$(ROLLOUT_NEW)"}}
		w.Always("the canary has its label while a check runs", func(pods harness.Pods) bool {
			return len(pods.WithLabel("app", checkName).Active()) == 0 || len(pods.WithImage("v2").WithLabel(canaryLabel, "true")) > 0
		})
		w.release()

		first, job := w.awaitCheck()
		pods := w.awaitWeb("v1:3 v2:1")
		harness.Equal(w.t, "environment", first.Spec.Containers[0].Env, []corev1.EnvVar{
			{Name: "ROLLOUT_WORKLOAD", Value: "web"}, {Name: "ROLLOUT_STEP", Value: "2"}, {Name: "ROLLOUT_WAIT_SECONDS", Value: "3600"},
			{Name: "ROLLOUT_NEW", Value: hashOf(pods.WithImage("v2")[0])}, {Name: "ROLLOUT_OLD", Value: hashOf(pods.WithImage("v1")[0])},
			{Name: "OWN", Value: "$(ROLLOUT_NEW)"},
		})
		harness.Equal(w.t, "labelled pods", pods.WithLabel(canaryLabel, "true").Names(), pods.WithImage("v2").Names())
		w.run("explain "+w.name(), 0, "for its check", "Job "+job.Name+" has no verdict yet", "kubectl logs -l batch.kubernetes.io/job-name="+job.Name)
		w.run("plan --to stock", 1, "would not run or heed: the check smoke", "the canary label on 1 pod")

		// The verdict outlasts its Job, and does not end the wait.
		w.SetPodFate(simnode.Exit(0), first)
		w.Eventually("the verdict to be stored", func() bool {
			return slices.ContainsFunc(w.revisions(), func(r client.Object) bool {
				return strings.Contains(r.GetAnnotations()[ourPrefix+"rollout-progress"], "Passed")
			})
		})
		w.Delete(job)
		w.holds("v1:3 v2:1")
		w.annotate("steps", "0:0s,1:0s,2:manual,all:0s")

		// A manual step is no hold for a pipeline until its check has passed, and needs its promotion after that.
		second, _ := w.awaitCheck(first)
		w.run("explain "+w.name()+" -o json", 0, `"awaitsCheck": true`)
		w.SetPodFate(simnode.Exit(0), second)
		w.run("explain "+w.name()+" --watch --until=held --timeout=1m", 0)
		w.holds("v1:2 v2:2")
		w.run("promote "+w.name(), 0)

		third, _ := w.awaitCheck(first, second)
		harness.Equal(w.t, "labelled pods at all", len(w.awaitWeb("v2:4").WithLabel(canaryLabel, "true")), 4)
		w.SetPodFate(simnode.Exit(0), third)
		w.run("explain "+w.name()+" --watch --timeout=1m", 0)
		w.AwaitPods("the labels to go", func(pods harness.Pods) bool { return len(pods.WithLabel(canaryLabel, "true")) == 0 })
		harness.Equal(w.t, "Jobs created, and left", []int{w.jobsCreated(), len(w.Jobs())}, []int{3, 2})
	})
}

func TestCheckThatFailsAbortsAndRetryRunsItAgain(t *testing.T) {
	forEachCheckedKind(t, map[string]string{"steps": "1:1h", "abort-on-failure": "true", "label-canary": "true"}, func(w checkedWorkload) {
		w.cronJob.Spec.JobTemplate.Spec.BackoffLimit = new(int32(5))
		w.cronJob.Spec.JobTemplate.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
			Action:      batchv1.PodFailurePolicyActionFailJob,
			OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{Operator: batchv1.PodFailurePolicyOnExitCodesOpIn, Values: []int32{42}},
		}}}
		w.release()
		first, job := w.awaitCheck()
		w.SetPodFate(simnode.Exit(42).WithMessage("every request\ngot a 500"), first)
		w.AwaitEvent(w.object, "RolloutAborted", "has failed its check at step 1 of 1")
		w.AwaitEvent(w.object, "RolloutAborted", "exit 42: every request got a 500")
		harness.Equal(w.t, "labelled pods", len(w.awaitWeb("v1:4").WithLabel(canaryLabel, "true")), 0)
		w.run("explain "+w.name(), 0, "Job "+job.Name+" has failed", "every request got a 500", "kubectl logs")
		w.run("explain", 0, "1 unhealthy")

		// This time it fails by its back-off limit, and stays where it is.
		w.Edit(w.cronJob, func() { w.cronJob.Spec.JobTemplate.Spec.BackoffLimit = new(int32(0)) })
		w.annotate("abort-on-failure", "")
		w.run("retry "+w.name(), 0)
		second, _ := w.awaitCheck(first)
		w.SetPodFate(simnode.Exit(1), second)
		w.AwaitEvent(w.object, "RolloutFailed", "exit 1")
		w.awaitWeb("v1:3 v2:1")
	})
}

func TestCheckThatCannotTellYetOrIsEvictedTriesAgain(t *testing.T) {
	for name, fate := range map[string]simnode.Fate{"exit 75: no data": simnode.Exit(75).WithMessage("no data"), "was evicted": simnode.Evicted()} {
		t.Run(name, func(t *testing.T) {
			forEachCheckedKind(t, map[string]string{"steps": "1:0s", "abort-on-failure": "true"}, func(w checkedWorkload) {
				w.release()
				first, _ := w.awaitCheck()
				w.SetPodFate(fate, first)
				w.AwaitEvent(w.object, "CheckUndecided", name)
				second, _ := w.awaitCheck(first)
				w.holds("v1:3 v2:1")
				w.SetPodFate(simnode.Exit(0), second)
				w.awaitWeb("v2:4")
				harness.Equal(w.t, "Jobs created", w.jobsCreated(), 1)
			})
		})
	}
}

func TestCheckThatCannotBeMadeHoldsAndSaysWhatToChange(t *testing.T) {
	forEachCheckedKind(t, map[string]string{"steps": "1:0s", "abort-on-failure": "true"}, func(w checkedWorkload) {
		cronJob, spec := w.cronJob, &w.cronJob.Spec.JobTemplate.Spec
		undecided := func(cause string) {
			w.t.Helper()
			w.AwaitEvent(w.object, "CheckUndecided", cause)
			w.holds("v1:3 v2:1")
			w.run("explain "+w.name(), 0, "undecided", cause)
		}
		w.cronJob = nil
		w.release()
		undecided("this namespace has no CronJob smoke; create it")
		w.annotate("check", "cronjob/smoke")
		undecided(`"cronjob/smoke" is not the name of a CronJob`)
		w.annotate("check", " Smoke\n")

		spec.Template.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
		w.Create(cronJob)
		undecided("needs restartPolicy: Never")

		// The server allows 20 rules, so it refuses the Job once ours are added.
		rule := batchv1.PodFailurePolicyRule{Action: batchv1.PodFailurePolicyActionCount, OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: "Other", Status: "True"}}}
		w.Edit(cronJob, func() {
			cronJob.Spec.JobTemplate.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
			cronJob.Spec.JobTemplate.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: slices.Repeat([]batchv1.PodFailurePolicyRule{rule}, 20)}
		})
		undecided("its Job cannot be created")

		w.Edit(cronJob, func() { cronJob.Spec.JobTemplate.Spec.PodFailurePolicy = nil })
		pod, _ := w.awaitCheck()
		w.SetPodFate(simnode.Exit(0), pod)
		w.awaitWeb("v2:4")
	})
}

func TestCheckThatCannotRunHoldsUntilItsJobIsDeleted(t *testing.T) {
	forEachCheckedKind(t, map[string]string{"steps": "1:0s", "abort-on-failure": "true"}, func(w checkedWorkload) {
		template := &w.cronJob.Spec.JobTemplate.Spec.Template
		template.Annotations = map[string]string{ourPrefix + "fate": "image-pull-failure"}
		w.release()
		w.AwaitEvent(w.object, "CheckUndecided", "ImagePull")
		w.holds("v1:3 v2:1")

		// Deleting the Job runs the check again, from the template as it is now.
		w.Edit(w.cronJob, func() { w.cronJob.Spec.JobTemplate.Spec.Template.Annotations = nil })
		w.Delete(w.Jobs()[0])
		pod, job := w.awaitCheck()
		w.Edit(job, func() { job.Spec.ActiveDeadlineSeconds = new(int64(1)) })
		w.AwaitEvent(w.object, "CheckUndecided", "has passed its activeDeadlineSeconds")
		w.holds("v1:3 v2:1")

		// The Job counts a deleted pod as a failure, but that pod has judged nothing.
		w.Delete(job)
		deleted, job := w.awaitCheck(pod)
		w.Delete(deleted)
		w.Await(job, "its failure", func() bool { return slim.NewJob(job).Ending() != nil })
		w.AwaitEvent(w.object, "CheckUndecided", "Job "+job.Name+" has failed")
		w.holds("v1:3 v2:1")

		w.Delete(job)
		last, _ := w.awaitCheck(pod, deleted)
		w.SetPodFate(simnode.Exit(0), last)
		w.awaitWeb("v2:4")
	})
}

func TestCheckThatIsRunningEndsWithAPromotionANewTemplateOrAnAbort(t *testing.T) {
	forEachCheckedKind(t, map[string]string{"steps": "1:0s,2:0s"}, func(w checkedWorkload) {
		w.release()
		first, job := w.awaitCheck()
		w.run("promote "+w.name(), 0)
		w.AwaitEvent(w.object, "RolloutPromoted", "before its check had passed")
		w.AwaitGone(job)

		second, job := w.awaitCheck(first)
		w.setImage("v3")
		w.AwaitGone(job)

		_, job = w.awaitCheck(first, second)
		w.run("abort "+w.name(), 0)
		w.AwaitGone(job)
		w.awaitWeb("v1:4")
	})
}

func TestCheckRunsAgainIfTheClusterTakesTheCanary(t *testing.T) {
	forEachCheckedKind(t, map[string]string{"steps": "1:0s", "abort-on-failure": "true"}, func(w checkedWorkload) {
		w.release()
		first, job := w.awaitCheck()
		w.Delete(w.awaitWeb("v1:3 v2:1").WithImage("v2")[0])
		w.SetPodFate(simnode.Exit(1), first)
		second, again := w.awaitCheck(first)
		if again.Name == job.Name {
			w.t.Errorf("Job %s, which ran while the canary was gone, still counts", job.Name)
		}
		w.holds("v1:3 v2:1")
		w.SetPodFate(simnode.Exit(0), second)
		w.awaitWeb("v2:4")
	})
}

func TestCheckStillHoldsAManualStepAfterAScaleDownHasTakenTheCanary(t *testing.T) {
	forKinds(t, []string{kindStatefulSet}, map[string]string{"steps": "1:manual", "check": checkName}, func(stepped *steppedWorkload) {
		w := withCheck(stepped)
		w.release()
		_, job := w.awaitCheck()
		w.Kubectl("scale", w.name(), "--replicas=3")
		w.AwaitGone(job)
		w.AwaitEvent(w.object, "CheckUndecided", "no updated pod is left")
		w.run("explain "+w.name()+" -o json", 0, `"awaitsCheck": true`)
	})
}

func TestCheckWithoutStepsOrRoomRunsOnceAllPodsAreUpdated(t *testing.T) {
	for name, steps := range map[string]map[string]string{"no steps": {}, "no room": {"steps": "1:1h,50%:1h"}} {
		t.Run(name, func(t *testing.T) {
			steps["abort-on-failure"] = "true"
			forEachCheckedKind(t, steps, func(w checkedWorkload) {
				pods := 4
				if name == "no room" {
					switch workload := w.object.(type) {
					case *appsv1.Deployment:
						workload.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
					case *appsv1.StatefulSet:
						pods, workload.Spec.Replicas = 1, new(int32(1))
					case *appsv1.DaemonSet:
						pods = 1
						harness.NodeSelector(corev1.LabelHostname, w.nodes[0].Name)(&workload.Spec.Template)
					}
				}
				w.release()
				pod, _ := w.awaitCheck()
				harness.Equal(w.t, "images", countImages(w.webPods().Active()), fmt.Sprint("v2:", pods))
				w.SetPodFate(simnode.Exit(1), pod)
				w.awaitWeb(fmt.Sprint("v1:", pods))

				// A return skips the steps, and so the check. Neither had the first install one.
				w.setImage("v1")
				w.run("explain "+w.name()+" --watch --timeout=1m", 0)
				harness.Equal(w.t, "Jobs created", w.jobsCreated(), 1)
			})
		})
	}
}

func TestCheckHasOneVerdictThroughLostRepliesAndRestarts(t *testing.T) {
	if harness.NotForStock(t, ourAnnotations) {
		return
	}
	p := harness.NewProxied(t)
	manager := p.StartServed()
	w := withCheck(newSteppedWorkload(t, p.Scenario, kindDeployment, map[string]string{"steps": "1:0s", "check": checkName}))
	cronJob := w.cronJob
	w.cronJob = nil
	w.release()
	const gauge = "rollout_undecided_since_timestamp_seconds{"
	manager.AwaitAnswer("/metrics", http.StatusOK, gauge)

	p.Proxy.SetLag("jobs", 2*time.Second)
	p.Proxy.SetRule(func(r faultproxy.Request) faultproxy.Fault {
		if r.Verb == "create" && r.Resource == "jobs" {
			return faultproxy.StoreThenHangUp
		}
		return faultproxy.None
	})
	w.Create(cronJob)
	pod, _ := w.awaitCheck()
	p.Eventually("the gauge to go", func() bool {
		_, metrics := manager.Get(p.ControlPlane.Config, "/metrics")
		return !strings.Contains(metrics, gauge)
	})
	p.Crash(manager.Manager)
	w.SetPodFate(simnode.Exit(0), pod)
	p.StartManager()
	w.awaitWeb("v2:4")
	harness.Equal(t, "Jobs created", w.jobsCreated(), 1)
	harness.Equal(t, "replies lost", p.Proxy.Injected()[faultproxy.StoreThenHangUp], 1)
}
