package simcluster

import (
	"context"
	"time"

	"github.com/go-logr/logr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/render"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
)

const explainTimeout = 15 * time.Second

// Explain says why each unhealthy workload of a namespace is stuck; "" means all namespaces. Its own failure is returned as text too.
func (c *Cluster) Explain(ctx context.Context, namespace string) string {
	if ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx) // Callers often pass the very context whose timeout they want explained.
	}
	ctx, cancel := context.WithTimeout(logr.NewContext(ctx, c.options.Logger), explainTimeout)
	defer cancel()
	text, err := c.listUnhealthy(ctx, namespace)
	if err != nil {
		return "cannot explain the workloads: " + err.Error() + "\n"
	}
	return text
}

func (c *Cluster) listUnhealthy(ctx context.Context, namespace string) (string, error) {
	config, err := shareTransport(apiclient.CloseConnectionsWith(ctx, c.config))
	if err != nil {
		return "", err
	}
	source, err := snapshot.Connect(config)
	if err != nil {
		return "", err
	}
	now := time.Now()
	overview, err := explain.Unhealthy(ctx, source, explain.Query{Shell: words.Shell{Namespace: namespace}}, now)
	if err != nil {
		return "", err
	}
	return render.Overview{Overview: overview}.Text(now, false), nil
}
