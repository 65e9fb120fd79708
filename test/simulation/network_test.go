package simulation

import (
	"cmp"
	"context"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// departure is when a request left the manager.
type departure struct {
	at       time.Time
	restores int
}

func (k *worker) depart() departure {
	if k.batch != nil {
		return *k.batch
	}
	return departure{k.clock.Now(), k.server.Restores}
}

// Together lets requests leave at once, and reach the server in any order.
func (k *worker) Together(n int, do func(int)) {
	k.batch = new(k.depart())
	for _, i := range k.random.Perm(n) {
		do(i)
	}
	k.batch = nil
}

// travel is a request's way to the server, or the reply's way back. The world and other passes may go on meanwhile.
func (k *worker) travel() {
	switch {
	case k.crashed:
	case !k.calm && len(k.late) > 0 && k.chance(0.2):
		// Left to the script, a whole chain of events would seldom fit into one request.
		k.note("the watches overtake a request of %s/%s", k.Key.Namespace, k.Key.Name)
		k.landLate()
		k.DeliverAll()
	case k.faulty() && k.chance(0.5):
		k.wait(k.clock.Now(), pick(k.world, 0, 1, 3, 10))
	}
}

func (k *worker) wait(until time.Time, steps int) {
	k.resumeAt, k.resumeStep = until, k.steps+steps
	k.noteDetail("the pass over %s/%s waits", k.Key.Namespace, k.Key.Name)
	k.yield(false)
	k.noteDetail("the pass over %s/%s goes on", k.Key.Namespace, k.Key.Name)
}

// cutOff reports whether the server will no longer act on a request.
func (k *worker) cutOff(left departure) bool {
	return k.crashed || left.restores != k.server.Restores || k.clock.Since(left.at) > apiclient.RequestTimeout
}

func timedOut() error { return apierrors.NewTimeoutError("lost", 0) }

func (k *worker) Send(_ context.Context, namespace string, write plan.Write) (reply object.API, err error) {
	defer func() { k.noteFailure(err) }()
	left := k.depart()
	k.travel()
	defer k.travel()
	if s := k.sickness; s.hits(namespace, write) {
		if admitted := left.at.Add(s.delay); k.clock.Now().Before(admitted) {
			k.wait(admitted, 0)
		}
		if s.refusal != nil {
			k.noteDetail("%s: %s: %v", namespace, write, s.refusal)
			return nil, s.refusal
		}
	}
	if k.cutOff(left) {
		k.leaveInFlight(write, left, true)
		return nil, timedOut()
	}
	fault := "none"
	if k.faulty() {
		fault = pick(k.world, "request lost", "reply lost", "reply lost", "late", "late", "refused", "webhook failed", "throttled", "crash")
		k.note("%s: %s: %s", namespace, write, fault)
	}
	switch fault {
	case "late", "request lost":
		k.leaveInFlight(write, left, fault != "late")
		return nil, timedOut()
	case "refused":
		return nil, forbidden()
	case "webhook failed":
		return nil, webhookFailed()
	case "throttled":
		return nil, apierrors.NewTooManyRequests("busy", 1)
	}
	reply, err = k.land(write, k.origin)
	if k.crashed = fault == "crash"; fault != "none" {
		return nil, timedOut()
	}
	return reply, err
}

func (k *worker) leaveInFlight(write plan.Write, left departure, lost bool) {
	if write.Verb == plan.Create {
		k.late = append(k.late, lateWrite{write: write, origin: k.origin, until: left.at.Add(apiclient.RequestTimeout), lost: lost})
	}
}

// read has the server answer at some moment between the request and its return.
func (k *worker) read(answer func()) (err error) {
	defer func() { k.noteFailure(err) }()
	left := k.depart()
	k.travel()
	defer k.travel()
	if k.cutOff(left) || k.faulty() {
		return apierrors.NewServiceUnavailable("lost")
	}
	answer()
	return nil
}

func (k *worker) Find(_ context.Context, kind object.Kind, namespace, name string) (found object.API, err error) {
	err = k.read(func() {
		found = k.server.Get(kind, namespace, name)
		k.noteDetail("%s: read %s %s, found: %t", namespace, kind, name, found != nil)
	})
	return found, err
}

func (k *worker) List(_ context.Context, kind object.Kind, namespace string, options metav1.ListOptions, each func(object.API)) (version string, err error) {
	var found []object.API
	var badSelector error
	err = k.read(func() {
		version = strconv.Itoa(k.server.Version)
		found, badSelector = k.server.Select(kind, namespace, options.LabelSelector)
	})
	for _, obj := range found {
		each(obj)
	}
	return version, cmp.Or(err, badSelector)
}
