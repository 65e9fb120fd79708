package simulation

import (
	"math"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

func (n named) jobSpec(completions int32) batchv1.JobSpec {
	spec := batchv1.JobSpec{
		Completions: &completions, Parallelism: new(1 + n.random.Int32N(3)), BackoffLimit: new(pick[int32](n.world, 1, math.MaxInt32)),
		CompletionMode: new(pick(n.world, batchv1.NonIndexedCompletion, batchv1.IndexedCompletion)), Suspend: new(false),
		PodReplacementPolicy: new(pick(n.world, batchv1.TerminatingOrFailed, batchv1.Failed)), Template: template(n.name, "v1"),
	}
	if *spec.CompletionMode == batchv1.IndexedCompletion && n.chance(0.4) {
		spec.BackoffLimit, spec.BackoffLimitPerIndex = new(int32(math.MaxInt32)), new(n.random.Int32N(3))
	}
	spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return spec
}

type job struct{ named }

func newJob(n named) workload {
	j := job{n}
	n.server.Create(&batchv1.Job{ObjectMeta: n.meta(), Spec: j.jobSpec(2 + n.random.Int32N(8))})
	return j
}

func (j job) get() *batchv1.Job { return j.find(object.Job, j.name).(*batchv1.Job) }

func (j job) edit() {
	switch {
	case finished(j.get()) || j.chance(0.1):
		j.remake(j.get())
	case j.chance(0.5):
		j.harmPod()
	default:
		change(j.world, j.get(), func(obj *batchv1.Job) {
			obj.Spec.Parallelism, obj.Spec.Suspend = new(j.random.Int32N(4)), new(j.chance(0.2))
		})
		j.note("%s has parallelism %d, suspended: %t @%d", j, *j.get().Spec.Parallelism, *j.get().Spec.Suspend, j.server.Version)
	}
}

func (j job) checkWrite(l landed) { j.checkJobWrite(l) }

func (j job) unblock() {
	change(j.world, j.get(), func(obj *batchv1.Job) {
		obj.Spec.Parallelism, obj.Spec.Suspend = new(max(1, *obj.Spec.Parallelism)), new(false)
	})
}

func (j job) checkAtRest() { j.checkJobAtRest(j.get()) }

func hasCondition(obj *batchv1.Job, kinds ...batchv1.JobConditionType) bool {
	return slices.ContainsFunc(obj.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Status == corev1.ConditionTrue && slices.Contains(kinds, c.Type)
	})
}

func finished(obj *batchv1.Job) bool {
	return hasCondition(obj, batchv1.JobComplete, batchv1.JobFailed)
}

// results reads from the server's log what became of a Job's pods while they had its finalizer.
func (n named) results(owner types.UID) (succeeded, failed []*corev1.Pod) {
	// A terminating pod has failed, unless replacement waits and the Job is not failing.
	latest := states[*batchv1.Job](n.world, object.Job, owner, n.server.Version)[0]
	waits := *latest.Spec.PodReplacementPolicy == batchv1.Failed && !hasCondition(latest, batchv1.JobFailureTarget)
	classified := map[types.UID]bool{}
	for _, e := range n.server.Log[object.Pod] {
		pod := e.Object.(*corev1.Pod)
		switch {
		case classified[pod.UID] || len(pod.Finalizers) == 0 || object.OwnerOf(pod).UID != owner:
		case pod.Status.Phase == corev1.PodSucceeded:
			classified[pod.UID], succeeded = true, append(succeeded, pod)
		case pod.Status.Phase == corev1.PodFailed, pod.DeletionTimestamp != nil && !waits:
			classified[pod.UID], failed = true, append(failed, pod)
		}
	}
	return succeeded, failed
}

func (n named) checkJobWrite(l landed) {
	if created := l.createdPod(n.name); created != nil {
		n.checkJobPod(created, states[*batchv1.Job](n.world, object.Job, l.from.UID, l.seen[object.Job]))
	}
	after, ok := l.after.(*batchv1.Job)
	if !ok || l.Verb != plan.UpdateStatus || after.Spec.Template.Labels["app"] != n.name {
		return
	}
	succeeded, failed := n.results(after.UID)
	s, before := after.Status, l.before.(*batchv1.Job)
	if int(s.Succeeded)+len(s.UncountedTerminatedPods.Succeeded) > len(succeeded) || int(s.Failed)+len(s.UncountedTerminatedPods.Failed) > len(failed) {
		n.fail("%s counts a pod twice: %d succeeded and %d failed, but the status is %v", after.Name, len(succeeded), len(failed), &s)
	}
	uncounted := len(s.UncountedTerminatedPods.Succeeded) + len(s.UncountedTerminatedPods.Failed)
	wentDown := s.Succeeded < before.Status.Succeeded || s.Failed < before.Status.Failed
	finishedTooEarly := finished(after) && (s.Active > 0 || uncounted > 0 || *s.Terminating > 0)
	if wentDown || *s.Ready > s.Active || finished(before) || finishedTooEarly {
		n.fail("the server would reject the status of %s: %v", after.Name, &s)
	}
	if finished(after) && slices.ContainsFunc(n.podsOf(after.UID), active) {
		n.fail("%s has finished with a pod still active", after.Name)
	}
}

func (n named) checkJobPod(created *corev1.Pod, specs []*batchv1.Job) {
	owner := specs[0]
	running := where(n.podsOf(owner.UID), func(pod *corev1.Pod) bool { return active(pod) && len(pod.Finalizers) > 0 })
	succeeded, _ := n.results(owner.UID)
	parallelism := maxOf(specs, func(obj *batchv1.Job) int { return int(*obj.Spec.Parallelism) })
	if len(running) > parallelism || len(running)+len(succeeded) > int(*owner.Spec.Completions) {
		n.fail("%s runs %d pods after %d successes, with parallelism %d and %d completions", owner.Name, len(running), len(succeeded), parallelism, *owner.Spec.Completions)
	}
	index, indexed := created.Annotations[batchv1.JobCompletionIndexAnnotation]
	for _, pod := range slices.Concat(running, succeeded) {
		if indexed && pod.UID != created.UID && pod.Annotations[batchv1.JobCompletionIndexAnnotation] == index {
			n.fail("%s runs index %s twice", owner.Name, index)
		}
	}
}

func (n named) checkJobAtRest(obj *batchv1.Job) {
	succeeded, failed := n.results(obj.UID)
	expect(n.world, obj.Name+" has finished", finished(obj), true)
	expect(n.world, obj.Name+"'s succeeded, failed", [2]int{int(obj.Status.Succeeded), int(obj.Status.Failed)}, [2]int{len(succeeded), len(failed)})
	if hasCondition(obj, batchv1.JobComplete) {
		expect(n.world, obj.Name+"'s successes", obj.Status.Succeeded, *obj.Spec.Completions)
	}
}

type cronJob struct{ named }

func newCronJob(n named) workload {
	c := cronJob{n}
	n.server.Create(&batchv1.CronJob{ObjectMeta: n.meta(), Spec: batchv1.CronJobSpec{
		Schedule: "* * * * *", TimeZone: new("UTC"), JobTemplate: batchv1.JobTemplateSpec{Spec: c.jobSpec(1)},
		ConcurrencyPolicy:          pick(n.world, batchv1.AllowConcurrent, batchv1.ForbidConcurrent, batchv1.ReplaceConcurrent),
		SuccessfulJobsHistoryLimit: new(n.random.Int32N(2)), FailedJobsHistoryLimit: new(n.random.Int32N(2)),
	}})
	return c
}

func (c cronJob) get() *batchv1.CronJob {
	return c.find(object.CronJob, c.name).(*batchv1.CronJob)
}

func (c cronJob) suspend(on bool) {
	change(c.world, c.get(), func(obj *batchv1.CronJob) { obj.Spec.Suspend = &on })
}

func (c cronJob) edit()    { c.suspend(c.chance(0.1)) }
func (c cronJob) unblock() { c.suspend(true) }

func (c cronJob) jobs() []*batchv1.Job {
	return where(apimodel.List[*batchv1.Job](c.server, object.Job), func(obj *batchv1.Job) bool { return object.OwnerOf(obj).UID == c.get().UID })
}

func (c cronJob) checkWrite(l landed) {
	c.checkJobWrite(l)
	if l.Verb != plan.Create || l.from.UID != c.get().UID {
		return
	}
	if slices.ContainsFunc(c.server.Log[object.Job], func(e apimodel.Event) bool { return e.Gone && qualified(e.Object) == qualified(l.after) }) {
		c.fail("the run %s happens twice", l.Name)
	}
	unfinished := where(c.jobs(), func(obj *batchv1.Job) bool { return !finished(obj) })
	if c.get().Spec.ConcurrencyPolicy != batchv1.AllowConcurrent && len(unfinished) > 1 {
		c.fail("%s has %d runs at once", c.name, len(unfinished))
	}
}

func (c cronJob) checkAtRest() {
	expect(c.world, c.name+"'s active runs", len(c.get().Status.Active), 0)
	for _, obj := range c.jobs() {
		c.checkJobAtRest(obj)
	}
}
