package main

import (
	"context"
	"errors"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// A manager has finished starting when it uses less than idleShare of a core over idlePeriod.
const (
	idlePeriod = 2 * time.Second
	idleShare  = 0.05
)

// footprint starts a manager on the fleet, with one pod to make.
func footprint(ctx context.Context, t *trial) (sample, error) {
	if err := t.create(ctx, workSpace, newReplicaSet("new", 1)); err != nil {
		return nil, err
	}
	began := time.Now()
	p, err := t.start(ctx, t.who)
	if err != nil {
		return nil, err
	}
	if err := t.firstPod(ctx); err != nil {
		return nil, err
	}
	took := time.Since(began)
	figures, err := usageOnceIdle(ctx, p)
	if err != nil {
		return nil, err
	}
	// More than the new pod and its owner's status would mean that the fleet is not at rest.
	requests, err := t.Requests()
	figures[elapsed], figures[writes] = took.Seconds(), countWrites(requests, began)[writes]
	return figures, err
}

// pair compares the memory of stock with all its default controllers, and of our manager beside a stock that runs only the rest.
func pair(ctx context.Context, t *trial) (sample, error) {
	var movedToUs []string
	var ours []*process
	if t.who.name == t.runner.ours.name {
		started, err := t.start(ctx, t.runner.ours, "--controllers=*")
		if err != nil {
			return nil, err
		}
		ours = append(ours, started)
		for _, controller := range catalog.Workloads() {
			movedToUs = append(movedToUs, controller.Name)
		}
	}
	if _, err := t.start(ctx, t.runner.stock, t.WholeStockFlags(movedToUs...)...); err != nil {
		return nil, err
	}
	if err := errors.Join(t.create(ctx, workSpace, newReplicaSet("new", 1)), t.firstPod(ctx), t.awaitOtherControllers(ctx)); err != nil {
		return nil, err
	}
	all, err := usageOnceIdle(ctx, t.processes...)
	if err != nil {
		return nil, err
	}
	part, err := usage(ours...)
	return sample{memory: all[memory], ourMemory: part[memory]}, err
}

// updateFleet gives every Deployment of the fleet a new template at once.
func updateFleet(ctx context.Context, t *trial) (sample, error) {
	nodes, err := simnode.Start(ctx, t.Config, simnode.Options{})
	if err != nil {
		return nil, err
	}
	defer nodes.Stop()
	p, err := t.start(ctx, t.who, "--controllers=*")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(t.create(ctx, workSpace, newReplicaSet("new", 1)), t.firstPod(ctx)); err != nil {
		return nil, err
	}
	before, err := usageOnceIdle(ctx, p)
	if err != nil {
		return nil, err
	}
	t.fleet.updates++
	generation, owners := int64(1+t.fleet.size.oldSetsEach+t.fleet.updates), t.fleet.size.owners
	if err := forEach(owners, func(i int) error {
		return t.patch(ctx, object.Deployment, fleetSpace, ownerName(i), imagePatch(generation))
	}); err != nil {
		return nil, err
	}
	if err := await(ctx, t.cluster, goal{namespace: fleetSpace, count: owners}, rolledOut(generation)); err != nil {
		return nil, err
	}
	after, err := usageOnceIdle(ctx, p)
	return sample{memory: after[memory], memoryAtRest: before[memory], cpu: after[cpu] - before[cpu]}, err
}

// awaitOtherControllers waits for the disruption controller, which writes nothing until stock has cached every pod.
func (t *trial) awaitOtherControllers(ctx context.Context) error {
	budgets := t.Client.PolicyV1().PodDisruptionBudgets(canarySpace)
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: "canary"}}
	if _, err := budgets.Create(ctx, budget, metav1.CreateOptions{}); err != nil {
		return err
	}
	return wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		current, err := budgets.Get(ctx, budget.Name, metav1.GetOptions{})
		return err == nil && current.Status.ObservedGeneration > 0, err
	})
}

func usageOnceIdle(ctx context.Context, processes ...*process) (figures sample, err error) {
	err = wait.PollUntilContextCancel(ctx, idlePeriod, true, func(context.Context) (_ bool, err error) {
		last := figures
		figures, err = usage(processes...)
		return last != nil && figures[cpu]-last[cpu] < idleShare*idlePeriod.Seconds(), err
	})
	return figures, err
}
