package reconcile

import (
	"context"

	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// logStored logs a stored write. Only writes with a reason, which take something away or resize it, show at the default verbosity.
func (o *ownerState) logStored(ctx context.Context, write plan.Write) {
	logger := klog.FromContext(ctx)
	if write.Reason.Code == "" {
		logger.V(3).Info("Wrote", "write", write)
		return
	}
	name := klog.KRef(o.view.Namespace(), write.Name)
	logger = logger.WithValues("owner", o.describe())
	switch code, detail := write.Reason.Code, write.Reason.Detail; {
	case write.Verb == plan.Delete && write.Kind == object.Pod:
		logger.Info("Deleted pod", "pod", name, "node", write.Node, "reason", code, "detail", detail)
	case write.Verb == plan.Delete:
		logger.Info("Deleted object", "kind", write.Kind, "name", name, "reason", code, "detail", detail)
	case write.Resize != nil:
		logger.Info("Resized", "kind", write.Resize.Kind, "name", name, "from", write.Resize.From, "to", write.Resize.To, "reason", code, "detail", detail)
	default:
		logger.Info("Changed object", "kind", write.Kind, "name", name, "reason", code, "detail", detail)
	}
}

// logFailure gives the reason too, since a delete whose reply was lost may have happened.
func logFailure(ctx context.Context, write plan.Write, err error, reported bool) {
	logger := klog.FromContext(ctx)
	switch {
	case !reported:
		logger.V(3).Info("Write not made", "write", write, "err", err)
	case write.Reason.Code == "":
		logger.Error(err, "Write failed; will retry", "write", write.String())
	default:
		logger.Error(err, "Write failed; will retry", "write", write.String(), "reason", write.Reason.Code, "detail", write.Reason.Detail)
	}
}

// describe names the owner as kubectl does. The logger adds the namespace.
func (o *ownerState) describe() string { return string(o.loop.Kind) + "/" + o.key.Name }
