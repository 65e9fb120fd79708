package transcript

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/apimodel"
)

// podStartInterval is how long the one kubelet takes over each pod, so that no two become ready or finish together.
const podStartInterval = 200 * time.Millisecond

// A costCase is some work, and the most writes that it may take. Each limit is a little above what the work takes.
type costCase struct {
	steps []string
	// start is what becomes of a new pod.
	start func(*story, *corev1.Pod)
	done  func(*story) bool
	// limits has the most writes allowed, for each duration of a write.
	limits map[time.Duration]int
}

func TestWritesOfARollout(t *testing.T) {
	// The floor is 30 writes of pods, and about ten of the ReplicaSets' specs.
	costCase{
		steps: []string{
			"create\n" + `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 10, selector: {matchLabels: {app: web}},
			strategy: {rollingUpdate: {maxSurge: 3, maxUnavailable: 2}},
			template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: v1}]}}}}`,
			"patch Deployment web\nspec: {template: {spec: {containers: [{name: main, image: v2}]}}}",
		},
		start: func(s *story, pod *corev1.Pod) { s.runPod(pod, true) },
		done: func(s *story) bool {
			d := apimodel.List[*appsv1.Deployment](s.server, object.Deployment)[0]
			return d.Status.ObservedGeneration == d.Generation && d.Status.Replicas == 10 && d.Status.UpdatedReplicas == 10 && d.Status.AvailableReplicas == 10
		},
		limits: map[time.Duration]int{0: 81, 200 * time.Millisecond: 87},
	}.run(t)
}

func TestWritesOfAJob(t *testing.T) {
	// The floor is 100: each pod is created, and loses its finalizer.
	costCase{
		steps: []string{"create\n" + `{apiVersion: batch/v1, kind: Job, metadata: {name: work}, spec: {completions: 50, parallelism: 10,
			template: {spec: {restartPolicy: Never, containers: [{name: main, image: v1}]}}}}`},
		start: func(s *story, pod *corev1.Pod) { s.endPod(pod, 0) },
		done: func(s *story) bool {
			return apimodel.List[*batchv1.Job](s.server, object.Job)[0].Status.CompletionTime != nil
		},
		limits: map[time.Duration]int{0: 115, 200 * time.Millisecond: 122},
	}.run(t)
}

func TestNoStatusIsLateBehindSlowWrites(t *testing.T) {
	const template = `template: {metadata: {labels: {app: web}}, spec: {restartPolicy: %s, containers: [{name: main, image: v1}]}}`
	for kind, c := range map[string]struct {
		manifest string
		ready    func(s *story) int32
		within   time.Duration
	}{
		"Job": {
			manifest: `{apiVersion: batch/v1, kind: Job, metadata: {name: web}, spec: {completions: 12, parallelism: 12, ` + fmt.Sprintf(template, "Never") + "}}",
			ready: func(s *story) int32 {
				return ptr.Deref(apimodel.List[*batchv1.Job](s.server, object.Job)[0].Status.Ready, 0)
			},
			within: time.Second,
		},
		"Deployment": {
			manifest: `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 12, selector: {matchLabels: {app: web}}, ` + fmt.Sprintf(template, "Always") + "}}",
			ready: func(s *story) int32 {
				return apimodel.List[*appsv1.Deployment](s.server, object.Deployment)[0].Status.ReadyReplicas
			},
			within: 3 * time.Second,
		},
	} {
		t.Run(kind, func(t *testing.T) {
			s := newStory()
			s.writeTime = 50 * time.Millisecond
			must := func(err error) {
				if err != nil {
					t.Fatal(err)
				}
			}
			must(s.startControllers([]string{"deployment", "replicaset", "job"}, ""))
			_, err := s.step([]string{"create", c.manifest})
			must(err)
			for i, pod := range apimodel.List[*corev1.Pod](s.server, object.Pod) {
				pod = apimodel.Clone(pod)
				s.runPod(pod, true)
				s.server.Update(pod)
				must(s.runUntil(s.clock.Now().Add(c.within)))
				if got := c.ready(s); int(got) != i+1 {
					t.Fatalf("%s after pod %d turned ready, the status has %d", c.within, i+1, got)
				}
			}
			if got := c.ready(s); got != 12 {
				t.Errorf("%d pods are ready, want 12", got)
			}
		})
	}
}

func (c costCase) run(t *testing.T) {
	for writeTime, limit := range c.limits {
		t.Run(fmt.Sprint("writes take ", writeTime), func(t *testing.T) {
			s := newStory()
			s.writeTime = writeTime
			if err := s.startControllers([]string{"deployment", "replicaset", "job"}, ""); err != nil {
				t.Fatal(err)
			}
			for _, step := range c.steps {
				if _, err := s.step(strings.Split(strings.ReplaceAll(step, "\t", " "), "\n")); err != nil {
					t.Fatal(err)
				}
				c.finish(t, s)
			}
			if s.writes > limit {
				t.Errorf("the work took %d writes, and may take %d", s.writes, limit)
			}
		})
	}
}

// finish starts the pods one by one until the work is done, and then lets every status that was put off be written.
func (c costCase) finish(t *testing.T, s *story) {
	wait := func(d time.Duration) {
		if err := s.runUntil(s.clock.Now().Add(d)); err != nil {
			t.Fatal(err)
		}
	}
	for deadline := s.clock.Now().Add(10 * time.Minute); !c.done(s); wait(podStartInterval) {
		if s.clock.Now().After(deadline) {
			t.Fatal("the work does not end")
		}
		pods := apimodel.List[*corev1.Pod](s.server, object.Pod)
		if at := slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodPending }); at >= 0 {
			pod := apimodel.Clone(pods[at])
			c.start(s, pod)
			s.server.Update(pod)
		}
	}
	wait(time.Minute)
}
