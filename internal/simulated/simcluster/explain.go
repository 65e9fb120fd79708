package simcluster

import (
	"context"
	"strings"
	"time"

	"github.com/go-logr/logr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
)

const explainTimeout = 15 * time.Second

// Explain says why each unhealthy workload of a namespace, or with "" of all, is stuck. If it cannot, it says why not.
func (c *Cluster) Explain(ctx context.Context, namespace string) string {
	if ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx) // It is often the one whose timeout is to be explained.
	}
	ctx, cancel := context.WithTimeout(logr.NewContext(ctx, c.options.Logger), explainTimeout)
	defer cancel()
	var text strings.Builder
	config, err := shareTransport(apiclient.CloseConnectionsWith(ctx, c.config))
	if err == nil {
		err = inspect.WriteUnhealthy(ctx, config, namespace, &text)
	}
	if err != nil {
		return "cannot explain the workloads: " + err.Error() + "\n"
	}
	return text.String()
}
