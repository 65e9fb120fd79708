package check

import (
	"cmp"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// cannotTellYet is the exit code by which a check asks to be run again. It is EX_TEMPFAIL of sysexits.h.
const cannotTellYet = 75

// Start returns the create of a wish's Job, unless that name is taken or the CronJob is of no use. revision is to be its controller.
func (o *Observed) Start(w Wish, workload metav1.Object, revision metav1.OwnerReference) []plan.Write {
	cronJob, problem := o.template(w)
	if _, taken := o.Job(w.Job); taken || problem != "" || !o.Listed() {
		return nil
	}
	template := cronJob.Spec.JobTemplate.DeepCopy()
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: workload.GetNamespace(), Name: w.Job, OwnerReferences: []metav1.OwnerReference{revision},
			Labels: rules.Merged(template.Labels, map[string]string{Label: w.CronJob}), Annotations: template.Annotations,
		},
		Spec: template.Spec,
	}
	job.Spec.TTLSecondsAfterFinished = nil // The Job goes with its revision. Gone sooner, it might be run twice.
	ignoreWhatIsNoVerdict(&job.Spec)
	pod := &job.Spec.Template.Spec
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			containers[i].Env = withVariables(containers[i].Env, w.variables(workload.GetName()))
		}
	}

	create := plan.CreateObject(job).Expecting(rules.SameOwner).
		Announce(plan.Normal("CheckStarted", "Job %s checks step %d", w.Job, w.Step)).OrWarn(Undecided, "Cannot create the Job of the check: ")
	create.MadeFrom = cronJob
	return []plan.Write{create}
}

// ignoreWhatIsNoVerdict keeps an eviction and "cannot tell yet" from counting as failures. The template's own rules come first.
func ignoreWhatIsNoVerdict(spec *batchv1.JobSpec) {
	spec.PodFailurePolicy = cmp.Or(spec.PodFailurePolicy, &batchv1.PodFailurePolicy{})
	spec.PodFailurePolicy.Rules = append(spec.PodFailurePolicy.Rules,
		batchv1.PodFailurePolicyRule{Action: batchv1.PodFailurePolicyActionIgnore, OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{
			Operator: batchv1.PodFailurePolicyOnExitCodesOpIn, Values: []int32{cannotTellYet},
		}},
		batchv1.PodFailurePolicyRule{Action: batchv1.PodFailurePolicyActionIgnore, OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{
			{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue},
		}})
	spec.PodReplacementPolicy = new(batchv1.Failed) // The server allows no other beside a failure policy.
}

func (w Wish) variables(workload string) []corev1.EnvVar {
	return []corev1.EnvVar{
		{Name: "ROLLOUT_WORKLOAD", Value: workload},
		{Name: "ROLLOUT_STEP", Value: strconv.Itoa(w.Step)},
		{Name: "ROLLOUT_WAIT_SECONDS", Value: strconv.FormatInt(w.WaitSeconds, 10)},
		{Name: "ROLLOUT_NEW", Value: w.New},
		{Name: "ROLLOUT_OLD", Value: w.Old},
	}
}

// withVariables puts ours first, so that the template's can refer to them. They replace any of the same name,
// which a template may have for running the Job by hand.
func withVariables(templates, ours []corev1.EnvVar) []corev1.EnvVar {
	isOurs := func(v corev1.EnvVar) bool {
		return slices.ContainsFunc(ours, func(our corev1.EnvVar) bool { return our.Name == v.Name })
	}
	return slices.Concat(ours, slices.DeleteFunc(templates, isOurs))
}

// Stop returns the deletes of a revision's checks that are still running, but for those that are named. A finished one stays for its log.
func (o *Observed) Stop(revision types.UID, wanted ...string) (writes []plan.Write) {
	for _, job := range o.JobsOf(revision) {
		running := job.Labels[Label] != "" && job.Ending() == nil && job.DeletionTimestamp == nil
		if running && !slices.Contains(wanted, job.Name) {
			writes = append(writes, plan.DeleteObject(job).Propagate(metav1.DeletePropagationBackground).
				Because(rules.Unused, "the rollout no longer waits for this check"))
		}
	}
	return writes
}
