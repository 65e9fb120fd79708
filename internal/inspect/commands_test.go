package inspect_test

import (
	"context"
	"slices"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/render"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Each function here loads and judges, and returns a result that can print itself.

func in(namespace string) words.Shell { return words.Shell{Namespace: namespace} }

func explained(ctx context.Context, c *cluster, query explain.Query, now time.Time) (render.Explanation, error) {
	e, err := explain.Explain(ctx, c, query, now)
	return render.Explanation{Explanation: e}, err
}

func unhealthy(ctx context.Context, c *cluster, query explain.Query, now time.Time) (render.Overview, error) {
	o, err := explain.Unhealthy(ctx, c, query, now)
	return render.Overview{Overview: o}, err
}

func takeover(ctx context.Context, c *cluster, controllers []catalog.Definition, namespace string, now time.Time) (render.Takeover, error) {
	t, err := preview.PlanTakeover(ctx, c, controllers, nil, namespace, now)
	return render.Takeover{Takeover: t}, err
}

func planHandback(ctx context.Context, c *cluster, controllers []catalog.Definition, shell words.Shell, now time.Time) (render.Handback, error) {
	h, err := preview.PlanHandback(ctx, c, controllers, shell, now)
	return render.Handback{Handback: h}, err
}

func hasReason(e render.Explanation, reason string) bool {
	return slices.ContainsFunc(e.Causes, func(cause explain.Cause) bool { return cause.Reason == reason })
}
