package main

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

const (
	promotedSteps, promotedImage = "1:2s,50%:manual", "nginx:1.29"
	// fates.txt lets this image run for a moment, and then crash.
	abortedSteps, crashingImage = "1:10m", "nginx:crashes"
)

// canary rolls the Deployment in examples/ out in steps, and tells what explain says of it.
type canary struct {
	*cluster
	out     *screen
	timeout time.Duration
}

func (c canary) show(ctx context.Context) error {
	c.out.heading("A canary of %s, with the annotation %s: %q", promotedImage, optin.Steps, promotedSteps)
	if err := c.rollOut(ctx, promotedSteps, promotedImage); err != nil {
		return err
	}
	held, err := c.follow(ctx, func(e *explain.Explanation) bool { return e.Health == workload.Held })
	if err != nil {
		return err
	}
	c.out.note("$ kubectl workloads promote deploy/web")
	value, err := rollout.Promote.For(held)
	if err != nil {
		return err
	}
	if err := c.patch(ctx, `{"metadata":{"annotations":{%q:%q}}}`, optin.Promote, value); err != nil {
		return err
	}
	if _, err := c.follow(ctx, func(e *explain.Explanation) bool { return e.State.Phase == progress.Complete && len(e.Next) == 0 }); err != nil {
		return err
	}

	c.out.heading("A canary of %s, with the steps %q and %s", crashingImage, abortedSteps, optin.AbortOnFailure)
	if err := c.rollOut(ctx, abortedSteps, crashingImage); err != nil {
		return err
	}
	if _, err := c.follow(ctx, func(e *explain.Explanation) bool { return e.State.Phase == progress.Aborted }); err != nil {
		return err
	}
	return c.awaitWayBack(ctx)
}

func (c canary) rollOut(ctx context.Context, list, image string) error {
	return c.patch(ctx, `{"metadata":{"annotations":{%q:%q,%q:"true"}},"spec":{"template":{"spec":{"containers":[{"name":"nginx","image":%q}]}}}}`,
		optin.Steps, list, optin.AbortOnFailure, image)
}

func (c canary) patch(ctx context.Context, format string, args ...any) error {
	_, err := c.client.AppsV1().Deployments(metav1.NamespaceDefault).
		Patch(ctx, "web", types.StrategicMergePatchType, fmt.Appendf(nil, format, args...), metav1.PatchOptions{})
	return err
}

// follow prints each change to the state of the rollout, until done.
func (c canary) follow(ctx context.Context, done func(*explain.Explanation) bool) (last *progress.Report, err error) {
	err = wait.PollUntilContextTimeout(ctx, refreshInterval, c.timeout, true, func(ctx context.Context) (bool, error) {
		e, err := explain.Explain(ctx, c.source, explain.Query{Namespace: metav1.NamespaceDefault, Kind: object.Deployment, Name: "web"}, time.Now())
		if err != nil || e.State == nil || e.State.Pending != "" {
			return false, err
		}
		if last == nil || last.Summary != e.State.Summary {
			c.out.note("%s", e.State.Summary)
			if e.State.Cause != "" {
				c.out.note("because of %s", e.State.Cause)
			}
		}
		last = e.State
		return done(e), nil
	})
	if err != nil {
		return nil, fmt.Errorf("following the canary: %w", err)
	}
	return last, nil
}

func (c canary) awaitWayBack(ctx context.Context) error {
	return wait.PollUntilContextTimeout(ctx, refreshInterval, c.timeout, true, func(ctx context.Context) (bool, error) {
		web, err := c.client.AppsV1().Deployments(metav1.NamespaceDefault).Get(ctx, "web", metav1.GetOptions{})
		if err != nil || web.Status.UpdatedReplicas > 0 || web.Status.AvailableReplicas != *web.Spec.Replicas {
			return false, err
		}
		c.out.note("all %d pods are available on %s again", web.Status.AvailableReplicas, promotedImage)
		return true, nil
	})
}
