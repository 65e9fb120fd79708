package simulation

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/driver"
)

const (
	// warmUp is how long a container runs before it turns ready.
	warmUp      = 2 * time.Second
	gracePeriod = 30 * time.Second
	// reasonOfReboot is what a kubelet reports of a container that went down with its node.
	reasonOfReboot = "Unknown"
	crashLooping   = "CrashLoopBackOff"
	creating       = "ContainerCreating"
)

// runKubelets is the scheduler and the kubelets. Each pod takes the step that is due by its own status and its image.
func (r *rolloutWorld) runKubelets() {
	for _, pod := range r.pods() {
		switch {
		case pod.Spec.NodeName == "":
			r.bind(pod)
		case pod.Spec.NodeName == r.cluster.dead:
		case pod.DeletionTimestamp != nil:
			if r.clock.Since(pod.DeletionTimestamp.Add(-gracePeriod)) >= r.cluster.shutdown {
				r.server.Remove(pod, true)
				r.note("  pod %s is gone", pod.Name)
			}
		default:
			r.runContainer(pod)
		}
	}
}

func (r *rolloutWorld) bind(pod *corev1.Pod) {
	node := r.nodeFor(pod)
	if node == "" {
		if len(pod.Status.Conditions) == 0 {
			r.report(pod, "cannot be scheduled", func(s *corev1.PodStatus) {
				s.Conditions = []corev1.PodCondition{{
					Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, LastTransitionTime: r.server.Now(),
				}}
			})
		}
		return
	}
	if r.cluster.localDisks {
		r.cluster.diskOn[pod.Name] = node
	}
	change(r.world, pod, func(pod *corev1.Pod) { pod.Spec.NodeName, pod.Status.Conditions = node, nil })
}

// nodeFor returns the emptiest node that can take the pod, or "".
func (r *rolloutWorld) nodeFor(pod *corev1.Pod) (best string) {
	if node := apimodel.NodeOf(pod); node != "" {
		return node
	}
	load := func(node string) int {
		return len(where(r.pods(), func(other *corev1.Pod) bool { return other.Spec.NodeName == node }))
	}
	disk := r.cluster.diskOn[pod.Name]
	for _, node := range r.nodes() {
		usable := node.Name != r.cluster.dead && !node.Spec.Unschedulable
		if usable && (disk == "" || disk == node.Name) && (best == "" || load(node.Name) < load(best)) {
			best = node.Name
		}
	}
	return best
}

func (r *rolloutWorld) runContainer(pod *corev1.Pod) {
	if len(pod.Status.ContainerStatuses) == 0 {
		r.report(pod, "is on "+pod.Spec.NodeName, func(s *corev1.PodStatus) {
			s.StartTime = new(r.server.Now())
			s.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", Image: imageOf(pod), State: waiting(creating)}}
			r.setReady(s, false)
		})
		return
	}
	img, c := r.revisionOf(&pod.ObjectMeta).image, &pod.Status.ContainerStatuses[0]
	switch {
	case c.State.Running != nil:
		r.probe(pod, img, r.clock.Since(c.State.Running.StartedAt.Time))
	case c.LastTerminationState.Terminated != nil:
		if r.clock.Since(c.LastTerminationState.Terminated.FinishedAt.Time) >= restartDelay(c) {
			r.start(pod, img, c.RestartCount+1)
		}
	case c.State.Waiting.Reason != creating, r.clock.Since(pod.Status.StartTime.Time) < time.Second:
	case img.flaw == neverStarts:
		r.report(pod, "cannot pull its image", func(s *corev1.PodStatus) { s.ContainerStatuses[0].State = waiting("ImagePullBackOff") })
	default:
		r.start(pod, img, 0)
	}
}

func waiting(reason string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
}

// restartDelay is the kubelet's back-off, which spares the first restart.
func restartDelay(c *corev1.ContainerStatus) time.Duration {
	if c.RestartCount == 0 || c.State.Waiting.Reason != crashLooping {
		return time.Second
	}
	return min(5*time.Second<<min(c.RestartCount, 6), 5*time.Minute)
}

func (r *rolloutWorld) start(pod *corev1.Pod, img *image, restarts int32) {
	if img.flaw == migrates && r.kind == object.StatefulSet {
		r.cluster.dataFormat[pod.Name] = max(r.cluster.dataFormat[pod.Name], img.number)
	}
	r.report(pod, "starts", func(s *corev1.PodStatus) {
		c := &s.ContainerStatuses[0]
		s.Phase, c.RestartCount, c.Started = corev1.PodRunning, restarts, new(true)
		c.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: r.server.Now()}}
	})
}

func (r *rolloutWorld) probe(pod *corev1.Pod, img *image, age time.Duration) {
	if img.lifetime > 0 && age >= img.lifetime {
		r.terminate(pod, "Error", 1, crashLooping)
		return
	}
	flappedDown := img.flaw == flaps && (age-warmUp)/flapTime%2 == 1
	readsItsData := img.number >= r.cluster.dataFormat[pod.Name]
	passes := age >= warmUp && !flappedDown && readsItsData && !r.cluster.outage
	if passes != ready(pod) {
		r.report(pod, fmt.Sprint("is ready: ", passes), func(s *corev1.PodStatus) { r.setReady(s, passes) })
	}
}

// terminate ends a running container, which then waits for its restart.
func (r *rolloutWorld) terminate(pod *corev1.Pod, reason string, exitCode int32, waitsFor string) {
	r.report(pod, "exits with "+reason, func(s *corev1.PodStatus) {
		c := &s.ContainerStatuses[0]
		c.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
			Reason: reason, ExitCode: exitCode, StartedAt: c.State.Running.StartedAt, FinishedAt: r.server.Now(),
		}
		c.State, c.Started = waiting(waitsFor), new(false)
		r.setReady(s, false)
	})
}

func (r *rolloutWorld) setReady(s *corev1.PodStatus, isReady bool) {
	s.ContainerStatuses[0].Ready = isReady
	driver.SetReady(s, isReady, r.server.Now())
}

func (r *rolloutWorld) report(pod *corev1.Pod, what string, edit func(*corev1.PodStatus)) {
	change(r.world, pod, func(next *corev1.Pod) {
		if edit(&next.Status); ready(pod) && !ready(next) {
			r.round.losses++
		}
	})
	r.note("  pod %s (%s) %s", pod.Name, imageOf(pod), what)
}

func started(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning }

func running(pod *corev1.Pod) bool {
	return started(pod) && pod.Status.ContainerStatuses[0].State.Running != nil
}
