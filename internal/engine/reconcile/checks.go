package reconcile

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/retry"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// errCheckFailed delays a write whose condition turned out false: the cache was behind.
var errCheckFailed = errors.New("the server shows something newer than the plan assumed")

// checkPreconditions asks the server about each write's IfOwnerAlive and IfNone. It returns the writes that may be sent, and
// starts a back-off for the others.
func (o *ownerState) checkPreconditions(ctx context.Context, runtime *Runtime, writes []plan.Write) []plan.Write {
	var ownerErr error
	if slices.ContainsFunc(writes, func(write plan.Write) bool { return write.IfOwnerAlive }) {
		ownerErr = o.checkAlive(ctx, runtime)
	}
	var confirmed []plan.Write
	for _, write := range writes {
		var err error
		switch {
		case write.IfOwnerAlive && ownerErr != nil:
			err = ownerErr
		case write.IfNone != nil:
			err = o.checkNone(ctx, runtime, write.IfNone)
		}
		if err != nil {
			o.retries.Record(runtime.Clock.Now(), retry.Outcome{Write: write, Err: err, FromRead: true})
			o.reportFailure(ctx, runtime, write, err, !errors.Is(err, errCheckFailed) && ctx.Err() == nil)
			continue
		}
		confirmed = append(confirmed, write)
	}
	return confirmed
}

func (o *ownerState) checkAlive(ctx context.Context, runtime *Runtime) error {
	fresh := read{ref: plan.Ref{Kind: o.loop.Kind, Name: o.key.Name}, before: o.view.Peek(o.loop.Kind, o.key.Name)}
	fresh.send(ctx, runtime, o.view.Namespace())
	if fresh.err != nil {
		return fresh.err
	}
	current := fresh.current
	if alive := current != nil && current.GetUID() == o.key.UID && current.GetDeletionTimestamp() == nil; !alive {
		o.recordRead(fresh)
		return errCheckFailed
	}
	return nil
}

func (o *ownerState) checkNone(ctx context.Context, runtime *Runtime, search *plan.Search) error {
	if search.Name != "" {
		named := read{ref: plan.Ref{Kind: search.Kind, Name: search.Name}}
		named.send(ctx, runtime, o.view.Namespace())
		if exists := named.err == nil && named.current != nil; exists && search.Matches(named.current) {
			return errCheckFailed
		}
		return named.err
	}
	var found error
	check := func(obj object.API) {
		if search.Matches(obj) {
			found = errCheckFailed
		}
	}
	err := runtime.request(ctx, plan.Read, func() error {
		_, err := runtime.Client.List(ctx, search.Kind, o.view.Namespace(), metav1.ListOptions{LabelSelector: search.Selector.String()}, check)
		return err
	})
	return errors.Join(err, found)
}
