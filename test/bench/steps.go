package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

const (
	// statusLag is the most that a Deployment's status is put off.
	statusLag = 3 * time.Second
	// holdFor outlasts the 15 s for which a rollout may keep what it has seen in memory.
	holdFor = 20 * time.Second
)

// steppedRollout is rollout with canary steps. The update is held at half of the pods for a while, and then promoted.
func steppedRollout(ctx context.Context, t *trial) (sample, error) {
	const replicas = 10
	count := t.scaled(100)
	create := func(name string) error {
		d := newDeployment(name, replicas)
		d.Annotations = map[string]string{optin.Steps: "1:0s,50%:manual"}
		return t.create(ctx, workSpace, d)
	}
	patch := func(text string) func(string) error {
		return func(name string) error { return t.patch(ctx, object.Deployment, workSpace, name, text) }
	}
	isHeld := func(d *appsv1.Deployment) bool {
		return d.Status.UpdatedReplicas == replicas/2 && slices.ContainsFunc(d.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Reason == "Held" })
	}
	var whileHeld sample
	figures, err := t.measure(ctx, func() (err error) {
		if err := t.changeDeployments(ctx, count, create, rolledOut(1)); err != nil {
			return err
		}
		if err := t.changeDeployments(ctx, count, patch(imagePatch(2)), isHeld); err != nil {
			return err
		}
		if whileHeld, err = t.writesDuringHold(ctx); err != nil {
			return err
		}
		return t.changeDeployments(ctx, count, patch(fmt.Sprintf(`{"metadata":{"annotations":{%q:"revision=2,attempt=1,step=2"}}}`, optin.Promote)), rolledOut(3))
	})
	if err == nil {
		figures[heldWrites], figures[heldEvents] = whileHeld[writes], whileHeld[events]
		delete(figures, elapsed) // Most of it is the hold.
	}
	return figures, err
}

func (t *trial) writesDuringHold(ctx context.Context) (sample, error) {
	since := time.Now().Add(statusLag)
	if err := pause(ctx, statusLag+holdFor); err != nil {
		return nil, err
	}
	requests, err := t.Requests()
	return countWrites(requests, since), err
}
