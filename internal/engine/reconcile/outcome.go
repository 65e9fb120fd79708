package reconcile

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions"
)

// errNoEffect starts a back-off for a write that the server accepted and ignored, which would otherwise be repeated without end.
var errNoEffect = errors.New("the server stored no change; an admission webhook may have undone it")

// record takes in the outcomes of one batch.
func (o *ownerState) record(ctx context.Context, runtime *Runtime, results []Result) {
	now := runtime.Clock.Now()
	fail := func(result Result) {
		reported := o.recordFailure(result, now)
		o.reportFailure(ctx, runtime, result.Write, result.Err, reported)
	}
	// The order matters. A stored create ends the back-off of an isolated failure for the same slot, and that of no other failure.
	for _, result := range results {
		if result.isolated {
			fail(result)
			o.backoffs.isolate(result.planned())
		}
	}
	for _, result := range results {
		if result.Err == nil {
			o.recordSuccess(ctx, runtime, result)
		}
	}
	for _, result := range results {
		switch {
		case result.altered != nil:
			o.recordAltered(ctx, runtime, result.planned(), result.altered, now)
		case result.Err != nil && !result.isolated:
			fail(result)
		}
	}
}

func (o *ownerState) recordAltered(ctx context.Context, runtime *Runtime, planned plan.Write, altered error, now time.Time) {
	o.backoffs.addAltered(planned, altered, now)
	logFailure(ctx, planned, altered, true)
	o.sendEvent(runtime, plan.Warning("AlteredOnCreate", "Delaying further creates, as admission alters them: %v", altered))
}

func (o *ownerState) reportFailure(ctx context.Context, runtime *Runtime, write plan.Write, err error, reported bool) {
	logFailure(ctx, write, err, reported)
	if reported {
		o.sendEvent(runtime, write.Failure(err))
	}
}

func (o *ownerState) recordSuccess(ctx context.Context, runtime *Runtime, result Result) {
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
		o.backoffs.add(write, errNoEffect, false, runtime.Clock.Now())
		// An older server drops the status fields that it does not know, which is nobody's fault.
		o.reportFailure(ctx, runtime, write, errNoEffect, write.Verb == plan.Patch || write.Verb == plan.Update)
		return
	case o.hasStoreFor(reply):
		o.view.Saw(reply)
	default:
		o.replies = append(o.replies, reply)
	}
	if result.altered == nil {
		o.backoffs.endAfterSuccess(result.planned())
	}
	if result.altered == nil && write.UndoesAlteration {
		o.backoffs.endAltered(write.Kind)
	}
	if write.Verb == plan.Create {
		o.unknown.endReservation(write.Ref())
	}
	if write.Verb == plan.Create && !result.generated {
		o.created = append(o.created, write.Ref())
	}
	if write.Verb == plan.UpdateStatus {
		o.statusDue = time.Time{}
	}
	o.logStored(ctx, write)
	for _, event := range write.Success {
		if result.generated {
			event.Message += write.Name
		}
		o.sendEvent(runtime, event)
	}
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
	stored := r.Write.Verb == plan.Create || r.Write.IfUnchanged && version != r.Write.Version
	return stored && !versions.Older(r.cacheVersion, version)
}

// removed reports whether a write made the server remove the object. The reply is then its last state, and may have an old
// version.
func removed(reply object.API) bool {
	return reply.GetDeletionTimestamp() != nil && len(reply.GetFinalizers()) == 0 && ptr.Deref(reply.GetDeletionGracePeriodSeconds(), 0) == 0
}

// recordFailure starts a failed write's back-off, and asks for a read if the object's state is now unknown. It reports
// whether the user should hear of the failure, which is not so for a cache that is behind or a busy server.
func (o *ownerState) recordFailure(result Result, now time.Time) (reported bool) {
	write, err := result.Write, result.Err
	switch {
	case deniedByAdmission(err) && !outcomeUnknown(err):
		reported = true
	case apierrors.IsTooManyRequests(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		// Nothing is wrong with this write, and the back-off is all that is needed.
	case outcomeUnknown(err):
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
	o.backoffs.add(result.planned(), err, reported, now)
	// A taken name is for the planner to resolve.
	return reported && !apierrors.IsAlreadyExists(err)
}

// outcomeUnknown reports whether the write may have been stored, or may yet be.
func outcomeUnknown(err error) bool {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return true
	}
	if webhookFailed(err) {
		return false
	}
	code := status.Status().Code
	return code < http.StatusBadRequest || code >= http.StatusInternalServerError || code == http.StatusRequestTimeout
}

// deniedByAdmission goes by the server's wording, since a webhook or a policy chooses the code of its denial.
func deniedByAdmission(err error) bool {
	return strings.Contains(err.Error(), " denied the request") || strings.Contains(err.Error(), " denied request")
}

// webhookFailed reports whether the server itself says that it could not consult a webhook, which it does before it stores anything.
// The same words in the body of a proxy's answer prove nothing.
func webhookFailed(err error) bool {
	return apierrors.IsInternalError(err) && !apierrors.IsUnexpectedServerError(err) && strings.Contains(err.Error(), "failed calling webhook")
}

// planned returns the write as the plan had it.
func (r Result) planned() plan.Write {
	if r.generated {
		r.Write.Name = ""
	}
	return r.Write
}
