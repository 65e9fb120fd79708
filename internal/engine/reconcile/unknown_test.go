package reconcile_test

import (
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

func TestStoredCreateIsFoundAndNotSentAgain(t *testing.T) {
	for name, err := range map[string]error{
		"504": apierrors.NewTimeoutError("", 0), "500": apierrors.NewInternalError(io.EOF), "broken connection": io.ErrUnexpectedEOF,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 2)
			r.writeErr, r.storesAnyway = err, true
			r.expect(0, "create web-1", "find web-1", "create web-2", "find web-2")
			r.expect(time.Hour)
			equal(t, "reserved slots", r.feedback.Reserved, nil)
		})
	}
}

// rigWithUnknownCreate has lost its create of web-1, and the server is well again.
func rigWithUnknownCreate(t *testing.T) *rig {
	r := newRig(t, 1)
	r.writeErr = io.ErrUnexpectedEOF
	r.expect(0, "create web-1", "find web-1")
	equal(t, "reserved slots", r.feedback.Reserved, []string{""})
	r.writeErr = nil
	return r
}

func TestLostCreateIsSentAgainUnderItsNameOnlyIfAbsent(t *testing.T) {
	r := rigWithUnknownCreate(t)
	r.expect(2*time.Second, "find web-1", "create web-1")
	equal(t, "reserved slots", r.feedback.Reserved, nil)
}

func TestCreateThatLandsLateIsNotSentAgain(t *testing.T) {
	r := rigWithUnknownCreate(t)
	r.store("web-1", object.ControllerRef(r.owner))
	r.expect(2*time.Second, "find web-1")
	r.expect(time.Hour)
}

func TestCreateThatLandsJustBeforeItsRepeatIsOnePod(t *testing.T) {
	r := rigWithUnknownCreate(t)
	r.store("web-1", object.ControllerRef(r.owner))
	r.expect(500*time.Millisecond, "create web-1", "find web-1")
	r.expect(time.Hour)
}

func TestReservedNameThatAStrangerTakesIsGivenUp(t *testing.T) {
	r := rigWithUnknownCreate(t)
	r.store("web-1")
	r.expect(2*time.Second, "find web-1", "create web-2")
}

func TestReservationEndsOnlyWithAReadAfterTheRequestTimeout(t *testing.T) {
	r := rigWithUnknownCreate(t)
	r.wanted = 0
	r.expect(reconcile.WriteTimeout)
	equal(t, "reserved slots", r.feedback.Reserved, []string{""})
	equal(t, "writes may land", r.loop.WritesMayLand(), true)

	r.expect(r.run(0), "find web-1")
	equal(t, "reserved slots", r.feedback.Reserved, nil)
	equal(t, "writes may land", r.loop.WritesMayLand(), false)
}

func TestNothingIsWrittenUntilADeleteOfUnknownOutcomeIsReadBack(t *testing.T) {
	r := newRig(t, 1)
	r.expect(0, "create web-1")
	r.wanted, r.writeErr, r.storesAnyway, r.readErr = 0, io.ErrUnexpectedEOF, true, io.ErrUnexpectedEOF
	r.expect(0, "delete web-1", "find web-1")

	r.wanted, r.writeErr = 2, nil
	r.expect(0)
	r.expect(time.Hour, "find web-1")

	r.readErr = nil
	r.expect(time.Hour, "find web-1", "create web-2", "create web-3")
}

func TestCreateThatLandsWhileItsAbsenceIsReportedStaysVisible(t *testing.T) {
	r := newRig(t, 1)
	r.writeErr = apierrors.NewTimeoutError("", 0)
	r.duringRead = func() {
		r.writeErr, r.duringRead = nil, nil
		r.caches.Pods().Put(r.store("web-1", object.ControllerRef(r.owner)))
	}
	r.expect(0, "create web-1", "find web-1")
	r.expect(time.Hour)
}

func TestReservedNameOutlastsAHoldBack(t *testing.T) {
	r := rigWithUnknownCreate(t)
	detach := r.loop.Attach(func(object.Key) {})
	detach()
	equal(t, "writes may land", r.loop.WritesMayLand(), true)
	r.expect(2*time.Second, "find web-1", "create web-1")
}

func TestOnlyTheServersWordOnAWebhookProvesThatNothingWasStored(t *testing.T) {
	const words = `failed calling webhook "a.example.com"`
	r := newRig(t, 1)
	r.writeErr = apierrors.NewInternalError(errors.New(words))
	r.expect(0, "create web-1")
	equal(t, "writes may land", r.loop.WritesMayLand(), false)

	r.writeErr = apierrors.NewGenericServerResponse(http.StatusInternalServerError, "POST", schema.GroupResource{}, "", words, 0, true)
	r.expect(time.Second, "create web-2", "find web-2")
	equal(t, "writes may land", r.loop.WritesMayLand(), true)
}

func TestPanicInABatchLosesNoOtherReply(t *testing.T) {
	r := newRig(t, 3)
	r.duringWrite = func() {
		if len(r.requests) == 3 {
			panic("bug")
		}
	}
	next := r.loop.Pass(t.Context(), r.runtime, object.KeyOf(r.owner))
	equal(t, "error", next.Err.Error(), "panic: bug")
	r.duringWrite = nil
	r.expect(time.Second, "find web-3", "create web-3")
}

func TestAlteredCreateBacksOffAlsoIfItsReplyIsLost(t *testing.T) {
	r := newRig(t, 2)
	r.verify = func(object.API) error { return errors.New("altered") }
	r.writeErr, r.storesAnyway = apierrors.NewTimeoutError("", 0), true
	r.expect(0, "create web-1", "find web-1")
	r.expect(999 * time.Millisecond)
}
