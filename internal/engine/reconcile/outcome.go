package reconcile

import (
	"context"
	"errors"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/retry"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions"
)

// errNoEffect starts a back-off for a write that the server accepted and ignored, which would otherwise be repeated without end.
var errNoEffect = errors.New("the server stored no change; an admission webhook may have undone it")

func (o *ownerState) recordBatch(ctx context.Context, runtime *Runtime, results []Result) {
	now, outcomes := runtime.Clock.Now(), make([]retry.Outcome, len(results))
	for i, result := range results {
		outcomes[i] = result.outcome()
		if result.Err == nil {
			outcomes[i].Err = o.recordSuccess(ctx, runtime, result)
		}
	}
	for i, result := range results {
		if result.altered != nil {
			o.reportAltered(ctx, runtime, result.planned(), result.altered)
		} else if result.Err != nil {
			outcomes[i].Reported = o.recordFailure(result, now)
			// A taken name is for the planner to resolve, and not for the user.
			o.reportFailure(ctx, runtime, result.Write, result.Err, outcomes[i].Reported && !apierrors.IsAlreadyExists(result.Err))
		}
	}
	o.retries.Record(now, outcomes...)
}

func (o *ownerState) reportAltered(ctx context.Context, runtime *Runtime, planned plan.Write, altered error) {
	logFailure(ctx, planned, altered, true)
	o.sendEvent(runtime, plan.Warning("AlteredOnCreate", "Delaying further creates, as admission alters them: %v", altered))
}

func (o *ownerState) reportFailure(ctx context.Context, runtime *Runtime, write plan.Write, err error, reported bool) {
	logFailure(ctx, write, err, reported)
	if reported {
		o.sendEvent(runtime, write.Failure(err))
	}
}

// recordSuccess enters a reply into the ledger. It returns errNoEffect if the server has stored nothing after all.
func (o *ownerState) recordSuccess(ctx context.Context, runtime *Runtime, result Result) error {
	write, reply := result.Write, result.reply
	if result.versionWentBack() {
		klog.FromContext(ctx).Info("The API server's versions have gone back, as after a restore from a backup; listing everything again")
		o.loop.caches.InvalidateAll()
	}
	switch {
	case reply == nil:
		o.view.Gone(write.Kind, write.Name, write.UID, write.Version)
	case removed(reply):
		o.view.Gone(write.Kind, write.Name, write.UID, reply.GetResourceVersion())
	case reply.GetResourceVersion() == write.Version:
		// An older server drops the status fields that it does not know, which is nobody's fault.
		o.reportFailure(ctx, runtime, write, errNoEffect, write.Verb == plan.Patch || write.Verb == plan.Update)
		return errNoEffect
	case o.hasStoreFor(reply):
		o.view.Saw(reply)
	default:
		o.replies = append(o.replies, reply)
	}
	if write.Verb == plan.Create {
		o.unknown.endReservation(write.Ref())
	}
	if write.Verb == plan.Create && !result.generated {
		o.created = append(o.created, write.Ref())
	}
	if write.Verb == plan.UpdateStatus {
		o.statusTimer.due = time.Time{}
	}
	o.logStored(ctx, write)
	for _, event := range write.Success {
		if result.generated {
			event.Message += write.Name
		}
		o.sendEvent(runtime, event)
	}
	return nil
}

// hasStoreFor reports whether the controller watches the kind of a reply.
func (o *ownerState) hasStoreFor(reply object.API) bool {
	kind, _ := object.LookupKind(reply)
	return o.view.Has(kind)
}

// readBack asks for the object of a failed write to be read from the server before the next plan, if the controller watches
// its kind.
func (o *ownerState) readBack(write plan.Write) {
	if o.view.Has(write.Kind) {
		o.unknown.readNext(write.Kind, write.Name)
	}
}

// versionWentBack reports whether a write that surely stored something got a version that the cache had already reached.
// That happens when etcd is restored from a backup. The informers usually notice a restore when they reconnect. If they miss
// it, every reply looks older than the cache and is ignored.
func (r Result) versionWentBack() bool {
	if r.reply == nil || removed(r.reply) {
		return false
	}
	version := r.reply.GetResourceVersion()
	stored := r.Write.Verb == plan.Create || (r.Write.IfUnchanged && version != r.Write.Version)
	return stored && !versions.Older(r.cacheVersion, version)
}

// removed reports whether a write made the server remove the object. The reply is then its last state, and may have an old
// version.
func removed(reply object.API) bool {
	return reply.GetDeletionTimestamp() != nil && len(reply.GetFinalizers()) == 0 && ptr.Deref(reply.GetDeletionGracePeriodSeconds(), 0) == 0
}

// recordFailure asks for a read if the object's state is now unknown. It reports
// whether the planner should hear of the failure, which it should not if the cache was behind or the server busy.
func (o *ownerState) recordFailure(result Result, now time.Time) (reported bool) {
	write, err := result.Write, result.Err
	switch {
	case deniedByAdmission(err) && !retry.OutcomeUnknown(err):
		reported = true
	case apierrors.IsTooManyRequests(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		// Nothing is wrong with this write, and the back-off is all that is needed.
	case retry.OutcomeUnknown(err):
		o.readBack(write)
		o.unknown.noteUnknown(result, now)
		reported = true
	case apierrors.IsAlreadyExists(err):
		o.readBack(write)
		reported = !result.generated
	case write.Verb == plan.Create:
		reported = true
	case apierrors.IsConflict(err) && write.IfUnchanged:
		// The watch is about to bring the newer version.
	case apierrors.IsNotFound(err), apierrors.IsConflict(err):
		o.readBack(write)
	default:
		// A patch for another UID is refused as invalid.
		if write.Verb == plan.Patch && apierrors.IsInvalid(err) {
			o.readBack(write)
		}
		reported = true
	}
	return reported
}

// deniedByAdmission goes by the server's wording, since a webhook or a policy chooses the code of its denial.
func deniedByAdmission(err error) bool {
	return strings.Contains(err.Error(), " denied the request") || strings.Contains(err.Error(), " denied request")
}

// planned returns the write as the plan had it.
func (r Result) planned() plan.Write {
	if r.generated {
		r.Write.Name = ""
	}
	return r.Write
}

func (r Result) outcome() retry.Outcome {
	return retry.Outcome{Write: r.planned(), Err: r.Err, Altered: r.altered, Isolated: r.isolated}
}
