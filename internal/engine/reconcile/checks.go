package reconcile

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// errCheckFailed holds a write back whose condition turned out false: the cache was behind.
var errCheckFailed = errors.New("the server shows something newer than the plan assumed")

// checked returns the writes whose conditions the server confirms, and holds back the others.
func (o *owner) checked(ctx context.Context, runtime *Runtime, writes []plan.Write) []plan.Write {
	var ownerErr error
	if slices.ContainsFunc(writes, func(write plan.Write) bool { return write.IfOwnerAlive }) {
		ownerErr = o.checkAlive(ctx, runtime)
	}
	var passed []plan.Write
	for _, write := range writes {
		var err error
		switch {
		case write.IfOwnerAlive && ownerErr != nil:
			err = ownerErr
		case write.IfDrained != nil:
			err = o.checkDrained(ctx, runtime, write.IfDrained)
		}
		if err != nil {
			o.backoffs.add(write, err, false, runtime.Clock.Now())
			o.tellOfFailure(ctx, runtime, write, err, !errors.Is(err, errCheckFailed) && ctx.Err() == nil)
			continue
		}
		passed = append(passed, write)
	}
	return passed
}

func (o *owner) checkAlive(ctx context.Context, runtime *Runtime) error {
	read := answer{ref: plan.Ref{Kind: o.loop.Kind, Name: o.key.Name}, before: o.view.Peek(o.loop.Kind, o.key.Name)}
	read.ask(ctx, runtime, o.key.Namespace)
	if read.err != nil {
		return read.err
	}
	if current := read.current; current == nil || current.GetUID() != o.key.UID || current.GetDeletionTimestamp() != nil {
		o.learn(read)
		return errCheckFailed
	}
	return nil
}

func (o *owner) checkDrained(ctx context.Context, runtime *Runtime, drained *plan.Drained) error {
	var remaining error
	matching := metav1.ListOptions{LabelSelector: drained.Selector.String()}
	check := func(pod object.API) {
		phase := pod.(*corev1.Pod).Status.Phase
		if phase != corev1.PodSucceeded && phase != corev1.PodFailed && slices.Contains(drained.Owners, object.OwnerOf(pod).UID) {
			remaining = errCheckFailed
		}
	}
	_, err := runtime.request(ctx, plan.Read, func() error {
		_, err := runtime.Client.List(ctx, object.Pod, o.key.Namespace, matching, check)
		return err
	})
	return errors.Join(err, remaining)
}
