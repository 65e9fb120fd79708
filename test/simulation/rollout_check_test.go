package simulation

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/check"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout/progress"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/driver"
)

const (
	checkName = "smoke"
	// checkTime is how long the pod of a check runs.
	checkTime = 3 * time.Second
)

// checking is the part of a rollout world in which a Job judges each step. The real Job controller runs that Job.
type checking struct {
	// noData makes every check exit with "cannot tell yet".
	noData bool
	// awaitedSince is since when a check has been running with nothing in its way, or zero.
	awaitedSince time.Time
	// decided names the Jobs whose verdict the manager has had time to store. A user's edit forgets them.
	decided      map[string]bool
	decidedEdits int
}

func isCheckPod(pod *corev1.Pod) bool { return object.OwnerOf(pod).Kind == object.Job }

// pods are the workload's.
func (r *rolloutWorld) pods() []*corev1.Pod {
	return where(r.world.pods(), func(pod *corev1.Pod) bool { return !isCheckPod(pod) })
}

func (r *rolloutWorld) jobs() []*batchv1.Job {
	return apimodel.List[*batchv1.Job](r.server, object.Job)
}

func (r *rolloutWorld) checkActs() []func() {
	all := []func(){r.evictCheckPod, r.deleteCheckPod, r.deleteCheckJob, r.toggleData, r.toggleCronJob}
	return where(all, func(func()) bool { return r.chance(0.5) })
}

func (r *rolloutWorld) toggleCronJob() {
	if cronJob := r.find(object.CronJob, checkName); cronJob != nil {
		r.note("USER deletes the CronJob")
		r.server.Remove(cronJob, true)
		return
	}
	r.note("USER creates the CronJob")
	pod := template(checkName, checkName)
	pod.Spec.RestartPolicy = corev1.RestartPolicyNever
	r.server.Create(&batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: checkName}, Spec: batchv1.CronJobSpec{
		Schedule: "@yearly", Suspend: new(true),
		JobTemplate: batchv1.JobTemplateSpec{Spec: batchv1.JobSpec{
			Template: pod, BackoffLimit: new(int32(0)), Completions: new(int32(1)), Parallelism: new(int32(1)),
		}},
	}})
}

func (r *rolloutWorld) toggleData() {
	r.checking.noData = !r.checking.noData
	r.note("CLUSTER: the monitoring has no data: %t", r.checking.noData)
}

func (r *rolloutWorld) evictCheckPod() {
	for _, pod := range where(where(r.world.pods(), isCheckPod), active) {
		r.report(pod, "is evicted", func(s *corev1.PodStatus) {
			s.Conditions = append(s.Conditions, corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue})
		})
		r.server.Remove(r.find(object.Pod, pod.Name), false)
	}
}

// deleteCheckPod leaves no sign of a disruption, so the Job counts the pod as failed.
func (r *rolloutWorld) deleteCheckPod() {
	for _, pod := range where(where(r.world.pods(), isCheckPod), active) {
		r.note("USER deletes pod %s", pod.Name)
		r.server.Remove(pod, false)
	}
}

func (r *rolloutWorld) deleteCheckJob() {
	for _, job := range r.jobs() {
		r.note("USER deletes Job %s", job.Name)
		r.server.Remove(job, true)
	}
}

// runChecks is the kubelet of the checks' pods, and the garbage collector of those and of their Jobs.
func (r *rolloutWorld) runChecks() {
	for _, obj := range slices.Concat(r.server.Objects[object.Job], r.server.Objects[object.Pod]) {
		ref := object.OwnerOf(obj)
		owner := r.find(ref.Kind, ref.Name)
		isOrphan := (owner == nil || owner.GetUID() != ref.UID) && obj.GetDeletionTimestamp() == nil
		if isOrphan && (ref.Kind == object.Job || object.KindOf(obj) == object.Job) {
			r.server.Remove(obj, false)
		}
	}
	for _, pod := range where(r.world.pods(), isCheckPod) {
		switch {
		case apimodel.Terminal(pod) && pod.DeletionTimestamp != nil:
			if ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > 0 {
				r.server.Remove(pod, true)
			}
		case apimodel.Terminal(pod):
		case pod.DeletionTimestamp != nil:
			r.endCheck(pod, 143)
		case pod.Status.StartTime == nil:
			change(r.world, pod, func(pod *corev1.Pod) {
				pod.Spec.NodeName = "elsewhere"
				driver.Run(pod, true, r.server.Now())
			})
		case r.clock.Since(pod.Status.StartTime.Time) >= checkTime:
			r.endCheck(pod, r.exitOfCheck(pod))
		}
	}
}

func (r *rolloutWorld) endCheck(pod *corev1.Pod, exitCode int32) {
	r.note("  pod %s exits with %d", pod.Name, exitCode)
	change(r.world, pod, func(pod *corev1.Pod) {
		disruption := where(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.DisruptionTarget })
		driver.End(pod, exitCode, r.server.Now())
		pod.Status.Conditions = append(pod.Status.Conditions[:1], disruption...)
	})
}

// exitOfCheck calls the pods that the check's environment names. As a real smoke test does, it also fails if the cluster has taken them.
func (r *rolloutWorld) exitOfCheck(pod *corev1.Pod) int32 {
	env := map[string]string{}
	for _, variable := range pod.Spec.Containers[0].Env {
		env[variable.Name] = variable.Value
	}
	canaries := where(r.pods(), func(pod *corev1.Pod) bool {
		hash := cmp.Or(pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey], pod.Labels[appsv1.ControllerRevisionHashLabelKey])
		return hash == env["ROLLOUT_NEW"] && active(pod) && ready(pod)
	})
	switch {
	case r.checking.noData:
		return 75
	case len(canaries) == 0 || r.revisionOf(&canaries[0].ObjectMeta).flaw == failsCheck:
		return 1
	}
	if step, _ := strconv.Atoi(env["ROLLOUT_STEP"]); r.revisionOf(&canaries[0].ObjectMeta).image == r.history.revision.image {
		r.history.gate.checksPassed = append(r.history.gate.checksPassed, step)
	}
	return 0
}

// checkNewJob checks that no check runs again once it has decided. checkChecks sees to it that none runs beside another.
func (r *rolloutWorld) checkNewJob(job *batchv1.Job) {
	if r.checking.decided[job.Name] && r.checking.decidedEdits == r.edits && r.history.rulesApply {
		r.fail("Verdict: Job %s is made again, after its verdict", job.Name)
	}
}

// checkChecks runs once the manager has reacted to all that happened in this instant.
func (r *rolloutWorld) checkChecks() {
	c := r.checking
	if c.decidedEdits != r.edits || r.lagging {
		c.decided, c.decidedEdits = map[string]bool{}, r.edits
	}
	if !r.keepingUp() || r.shortOfQuota() {
		c.awaitedSince = time.Time{}
		return
	}
	var running []string
	for _, job := range r.jobs() {
		switch ending := slim.NewJob(job).Ending(); {
		case ending == nil && job.Labels[check.Label] != "":
			running = append(running, job.Name)
		case ending != nil && ending.Type == batchv1.JobComplete:
			c.decided[job.Name] = true
		}
	}
	if awaited := ptr.Deref(r.shown.Check, progress.Check{}).Job; len(running) > 0 && !slices.Equal(running, []string{awaited}) {
		r.fail("Verdict: the Jobs %v are running, and the rollout waits for %q", running, awaited)
	}

	// A check that nothing is wrong with must decide. Each back-off of its Job shows as undecided after 30 s.
	switch decides := r.shown.AwaitsCheck && r.shown.Cause == ""; {
	case !decides:
		c.awaitedSince = time.Time{}
	case c.awaitedSince.IsZero():
		c.awaitedSince = r.clock.Now()
	case r.clock.Since(c.awaitedSince) > time.Minute:
		r.fail("Verdict: the check has neither decided nor been called undecided for a minute")
	}
	r.checkCanaryLabel()
}

func (r *rolloutWorld) checkCanaryLabel() {
	atAWait := r.shown.Phase == progress.Held && r.shown.Promotable && r.now.annotations[optin.LabelCanary] != ""
	isOver := r.shown.Phase == progress.Complete || r.shown.Phase == progress.Aborted
	for _, pod := range r.now.pods {
		labelled, updated := pod.Labels[rollout.CanaryLabel] != "", pod.revision == r.history.revision
		if active(pod.Pod) && ((labelled && (isOver || !updated)) || (!labelled && atAWait && updated)) && r.history.rulesApply {
			r.fail("Label: pod %s of %s has the canary label: %t, while %s", pod.Name, pod.revision, labelled, r.shown.Summary)
		}
	}
}
