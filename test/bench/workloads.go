package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

type runFunc = func(context.Context, *trial) (sample, error)

// rollout creates Deployments of ten pods and, once all are available, updates them all.
func rollout(deployments int) runFunc {
	const replicas = 10
	return func(ctx context.Context, t *trial) (sample, error) {
		count := t.scaled(deployments)
		create := func(name string) error { return t.create(ctx, workSpace, newDeployment(name, replicas)) }
		update := func(name string) error { return t.patch(ctx, object.Deployment, workSpace, name, imagePatch(2)) }
		return t.measure(ctx, func() error {
			if err := t.changeDeployments(ctx, count, create, rolledOut(1)); err != nil {
				return err
			}
			return t.changeDeployments(ctx, count, update, rolledOut(2))
		})
	}
}

// changeDeployments makes a change to each of count Deployments, and waits until all are done.
func (t *trial) changeDeployments(ctx context.Context, count int, change func(name string) error, done func(*appsv1.Deployment) bool) error {
	if err := forEach(count, func(i int) error { return change(numbered("web", i)) }); err != nil {
		return err
	}
	return await(ctx, t.cluster, goal{namespace: workSpace, count: count}, done)
}

// rolledOut tells whether a Deployment has all its pods available, and no others, at that generation.
func rolledOut(generation int64) func(*appsv1.Deployment) bool {
	return func(d *appsv1.Deployment) bool {
		s, replicas := d.Status, *d.Spec.Replicas
		return s.ObservedGeneration >= generation && s.Replicas == replicas && s.UpdatedReplicas == replicas && s.AvailableReplicas == replicas
	}
}

// createAndUpdate creates a workload and gives it a new image that many times, each once the one before has rolled out.
func createAndUpdate[T any, P pointerTo[T]](ctx context.Context, c *cluster, namespace string, workload P, updates int, done func(generation int64) func(P) bool) error {
	if err := c.create(ctx, namespace, workload); err != nil {
		return err
	}
	for generation := int64(1); ; generation++ {
		err := await(ctx, c, goal{namespace: namespace, name: workload.GetName()}, done(generation))
		if err != nil || generation > int64(updates) {
			return err
		}
		if err := c.patch(ctx, object.KindOf(workload), namespace, workload.GetName(), imagePatch(generation+1)); err != nil {
			return err
		}
	}
}

// oneByOne creates a Deployment, and replaces its pods one at a time.
func oneByOne(ctx context.Context, t *trial) (sample, error) {
	d := newDeployment("web", int32(t.scaled(100)))
	d.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromInt32(1)), MaxUnavailable: new(intstr.FromInt32(0))}
	return t.measure(ctx, func() error { return createAndUpdate(ctx, t.cluster, workSpace, d, 1, rolledOut) })
}

// smallRollouts updates one small Deployment again and again.
func smallRollouts(ctx context.Context, t *trial) (sample, error) {
	return t.measure(ctx, func() error {
		return createAndUpdate(ctx, t.cluster, workSpace, newDeployment("web", 10), t.scaled(20), rolledOut)
	})
}

// ordered creates a StatefulSet and updates it, both of which go pod by pod.
func ordered(ctx context.Context, t *trial) (sample, error) {
	replicas := int32(t.scaled(100))
	done := func(generation int64) func(*appsv1.StatefulSet) bool {
		return func(set *appsv1.StatefulSet) bool {
			s := set.Status
			return s.ObservedGeneration >= generation && s.UpdatedReplicas == replicas && s.AvailableReplicas == replicas && s.CurrentRevision == s.UpdateRevision
		}
	}
	return t.measure(ctx, func() error {
		return createAndUpdate(ctx, t.cluster, workSpace, newStatefulSet("db", replicas), 1, done)
	})
}

// A jobLoad is some Jobs whose pods succeed at once.
type jobLoad struct{ jobs, completions, parallelism int }

// run scales the number of Jobs or, for a lone Job, its completions.
func (l jobLoad) run(ctx context.Context, t *trial) (sample, error) {
	count, size := t.scaled(l.jobs), int32(l.completions)
	if l.jobs == 1 {
		count, size = 1, int32(t.scaled(l.completions))
	}
	return t.measure(ctx, func() error {
		err := forEach(count, func(i int) error {
			return t.create(ctx, workSpace, newJob(numbered("batch", i), size, int32(l.parallelism)))
		})
		if err != nil {
			return err
		}
		return await(ctx, t.cluster, goal{namespace: workSpace, count: count}, func(job *batchv1.Job) bool {
			return job.Status.CompletionTime != nil && job.Status.Succeeded >= size
		})
	})
}

// daemons creates a DaemonSet and, once it is available on every node, updates it.
func daemons(ctx context.Context, t *trial) (sample, error) {
	done := func(generation int64) func(*appsv1.DaemonSet) bool {
		return func(set *appsv1.DaemonSet) bool {
			s, nodes := set.Status, int32(t.nodes)
			return s.ObservedGeneration >= generation && s.UpdatedNumberScheduled == nodes && s.NumberAvailable == nodes
		}
	}
	return t.measure(ctx, func() error { return createAndUpdate(ctx, t.cluster, workSpace, newDaemonSet("agent"), 1, done) })
}

// fairness scales five Deployments to 2,000 pods each, and meanwhile adds one of a single pod every two seconds.
// It ends when all the small ones have reported their pod. The rate of pods shows that the large ones were not starved meanwhile.
func fairness(ctx context.Context, t *trial) (sample, error) {
	const large = 5
	if _, err := t.startWorking(ctx); err != nil {
		return nil, err
	}
	if err := forEach(large, func(i int) error { return t.createAndAwaitPod(ctx, workSpace, numbered("large", i)) }); err != nil {
		return nil, err
	}
	began, scaleUp := time.Now(), fmt.Sprintf(`{"spec":{"replicas":%d}}`, t.scaled(2000))
	if err := forEach(large, func(i int) error { return t.patch(ctx, object.Deployment, workSpace, numbered("large", i), scaleUp) }); err != nil {
		return nil, err
	}
	waits, err := t.waitsOfSmallDeployments(ctx, workSpace, t.scaled(10))
	if err != nil {
		return nil, err
	}
	took := time.Since(began)
	requests, err := t.Requests()
	return sample{worstWait: slices.Max(waits), podRate: countWrites(requests, began)[podsMade] / took.Seconds()}, err
}

// waitsOfSmallDeployments creates a Deployment of one pod every two seconds, and returns how many seconds each waited for its status.
func (t *trial) waitsOfSmallDeployments(ctx context.Context, namespace string, count int) ([]float64, error) {
	const interval = 2 * time.Second
	waits, errs := make([]float64, count), make([]error, count)
	var probes sync.WaitGroup
	for i := range count {
		probes.Go(func() {
			if errs[i] = pause(ctx, interval/2+time.Duration(i)*interval); errs[i] == nil {
				asked := time.Now()
				errs[i] = t.createAndAwaitPod(ctx, namespace, numbered("small", i))
				waits[i] = time.Since(asked).Seconds()
			}
		})
	}
	probes.Wait()
	return waits, errors.Join(errs...)
}

// createAndAwaitPod creates a Deployment of one pod, and waits until its status counts that pod.
func (t *trial) createAndAwaitPod(ctx context.Context, namespace, name string) error {
	if err := t.create(ctx, namespace, newDeployment(name, 1)); err != nil {
		return err
	}
	return await(ctx, t.cluster, goal{namespace: namespace, name: name}, func(d *appsv1.Deployment) bool { return d.Status.Replicas > 0 })
}

// handover stops a leader, and waits for its standby to make a pod.
func handover(ctx context.Context, t *trial) (sample, error) {
	t.profileFrom = 1 // The leader is gone by the time that the profiles are fetched.
	leader, err := t.startWorking(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := t.start(ctx, t.who); err != nil {
		return nil, err
	}
	// The standby settles in, and the signal falls anywhere between two of its tries for the lease.
	if err := pause(ctx, wait.Jitter(3*time.Second, 1)); err != nil {
		return nil, err
	}
	began := time.Now()
	leader.mayExit.Store(true)
	// The pod is asked for only once the leader cannot make it.
	if err := errors.Join(leader.Stop(), t.create(ctx, workSpace, newReplicaSet("new", 1))); err != nil {
		return nil, err
	}
	err = t.firstPod(ctx)
	return sample{elapsed: time.Since(began).Seconds()}, err
}

func (t *trial) firstPod(ctx context.Context) error {
	return await(ctx, t.cluster, goal{namespace: workSpace, count: 1}, func(pod *corev1.Pod) bool { return pod.GenerateName == "new-" })
}
