package job

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/intervals"
)

const indexVariable = "JOB_COMPLETION_INDEX"

// createPods creates up to room pods, unless terminating pods or a back-off delay them.
func createPods(p *plan.Plan, s situation, room int) {
	job, terminating := s.job, s.tally.terminating
	if awaitsTermination := replacementWaits(job) && len(terminating) > 0; awaitsTermination && room > 0 {
		p.Await(plan.Wait{What: "deleted pods to terminate before they are replaced", Pods: plan.FirstNames(terminating)})
		room -= len(terminating)
	}
	switch {
	case room <= 0:
		// The Job has all the pods that it may have.
	case !limitedPerIndex(job) && s.now.Before(s.streak.until()):
		p.Await(plan.Wait{What: "the back-off after failed pods", Pods: plan.FirstNames(s.streak.failed), Until: s.streak.until()})
	case indexed(job):
		createIndexedPods(p, s, room)
	default:
		p.Add(slices.Repeat([]plan.Write{createPod(s.observed, newPod(job), "")}, min(room, plan.MaxListed))...)
	}
}

// createIndexedPods creates pods for the lowest indexes that need one. An index that is in its back-off
// uses up room all the same, so that no higher index takes its place.
func createIndexedPods(p *plan.Plan, s situation, room int) {
	job, pods := s.job, s.tally
	idle := intervals.Below(completionsOf(job)).Minus(pods.completedIndexes).Minus(pods.failedIndexes).Minus(indexesOf(job, pods.active))
	if replacementWaits(job) {
		idle = idle.Minus(indexesOf(job, pods.terminating))
	}
	// A create of unknown outcome may still be stored. So its index is served before any other, and uses up room even if it
	// no longer needs a pod.
	reserved := intervals.Parse(strings.Join(s.feedback.Reserved, ","))
	room -= reserved.Minus(idle).Len()
	most := s.feedback.MaxCreates()
	room = min(room, most+len(pods.retries))

	var creates []plan.Write
	var delayed []*slim.Pod
	var soonest time.Time
	for _, indexes := range []intervals.Set{idle.Intersect(reserved), idle.Minus(reserved)} {
		for index := range indexes.All() {
			if len(creates)+len(delayed) >= room || len(creates) == most {
				break
			}
			last := pods.retries[index]
			if until := s.streak.retryAt(last); s.now.Before(until) {
				delayed, soonest = append(delayed, last.pod), plan.Earliest(soonest, until)
			} else {
				creates = append(creates, createPod(s.observed, newIndexedPod(job, index, last), strconv.Itoa(index)))
			}
		}
	}
	p.Add(creates...)
	if len(delayed) > 0 {
		p.Await(plan.Wait{What: "the back-off of indexes whose pods failed", Pods: plan.FirstNames(delayed), Until: soonest})
	}
}

func createPod(o observed, pod *corev1.Pod, slot string) plan.Write {
	checks := []plan.Check{rules.Adoptable, rules.SelectedBy(o.selector), stillTracked}
	if indexed(o.job) {
		checks = append(checks, rules.SameIndex)
	}
	return rules.CreatePod(pod, slot).Expecting(checks...)
}

// stillTracked checks that a pod has kept its finalizer. Otherwise its result is never counted, and its work would be repeated without end.
func stillTracked(_, stored object.API) error {
	if !slices.Contains(stored.GetFinalizers(), batchv1.JobTrackingFinalizer) {
		return errors.New("has lost the finalizer " + batchv1.JobTrackingFinalizer)
	}
	return nil
}

func newPod(job *batchv1.Job) *corev1.Pod {
	pod := rules.NewPod(job, &job.Spec.Template)
	if !slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer) {
		pod.Finalizers = append(pod.Finalizers, batchv1.JobTrackingFinalizer)
	}
	return pod
}

// newIndexedPod returns the pod for an index. predecessor is the failure that it replaces, and is zero if there is none.
func newIndexedPod(job *batchv1.Job, index int, predecessor failure) *corev1.Pod {
	pod, number := newPod(job), strconv.Itoa(index)
	suffix := "-" + number + "-"
	// A name cut right after a dot would be invalid.
	pod.GenerateName = strings.TrimSuffix(job.Name[:min(len(job.Name), plan.LongestPrefix-len(suffix))], ".") + suffix
	pod.Labels[batchv1.JobCompletionIndexAnnotation] = number
	pod.Annotations[batchv1.JobCompletionIndexAnnotation] = number
	pod.Spec.Hostname = job.Name + "-" + number
	pod.Spec.InitContainers = withIndexVariable(pod.Spec.InitContainers)
	pod.Spec.Containers = withIndexVariable(pod.Spec.Containers)
	if limitedPerIndex(job) {
		inheritFailures(pod, predecessor)
	}
	return pod
}

func withIndexVariable(containers []corev1.Container) []corev1.Container {
	variable := corev1.EnvVar{Name: indexVariable, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{
		FieldPath: fmt.Sprintf("metadata.labels['%s']", batchv1.JobCompletionIndexAnnotation),
	}}}
	containers = slices.Clone(containers)
	for i := range containers {
		env := containers[i].Env
		if !slices.ContainsFunc(env, func(v corev1.EnvVar) bool { return v.Name == indexVariable }) {
			containers[i].Env = append(slices.Clip(env), variable)
		}
	}
	return containers
}

// inheritFailures annotates a pod with how often its index has failed so far.
func inheritFailures(pod *corev1.Pod, predecessor failure) {
	var counted, ignored int64
	if predecessor.pod != nil {
		counted, ignored = int64(predecessor.pod.Index.Failures), int64(predecessor.pod.Index.IgnoredFailures)
		if predecessor.ignored() {
			ignored++
		} else {
			counted++
		}
	}
	pod.Annotations[batchv1.JobIndexFailureCountAnnotation] = fmt.Sprint(rules.Int32(counted))
	delete(pod.Annotations, batchv1.JobIndexIgnoredFailureCountAnnotation)
	if ignored > 0 {
		pod.Annotations[batchv1.JobIndexIgnoredFailureCountAnnotation] = fmt.Sprint(rules.Int32(ignored))
	}
}
