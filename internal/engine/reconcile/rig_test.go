package reconcile_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/seats"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// A rig has one owner that wants a number of pods, and is its API server too. Its watch delivers nothing.
type rig struct {
	t       *testing.T
	clock   *clocktesting.FakePassiveClock
	caches  informer.Caches
	loop    *reconcile.Loop
	runtime *reconcile.Runtime
	events  *record.FakeRecorder
	owner   *appsv1.ReplicaSet
	seats   seats.Seats

	wanted   int
	feedback plan.Feedback

	pods           map[string]*corev1.Pod
	version, names int
	// writeErr and readErr are the server's answers. With storesAnyway, a write takes effect despite writeErr.
	writeErr, readErr error
	storesAnyway      bool
	requests          []string
	batches           []int
	// duringRead is called once the server has made its answer to a read, and duringWrite before it takes a write.
	duringRead, duringWrite func()
	// verify goes into each create.
	verify func(object.API) error
	// extraWrites and questions are in every plan.
	questions   []plan.Question
	extraWrites []plan.Write
}

func newRig(t *testing.T, wanted int) *rig {
	r := &rig{t: t, clock: clocktesting.NewFakePassiveClock(plantest.Now()), wanted: wanted, pods: map[string]*corev1.Pod{}, version: 1}
	r.owner = &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "web", UID: "web", ResourceVersion: "1"}}
	r.caches.Pods().Advance("1")
	informer.Whole[*appsv1.ReplicaSet](&r.caches).Put(r.owner)
	r.loop = reconcile.NewLoop(reconcile.Env{Caches: &r.caches, Seats: &r.seats},
		reconcile.Spec[*appsv1.ReplicaSet, reconcile.NoMemory]{Owners: informer.Whole[*appsv1.ReplicaSet](&r.caches), Plan: r.plan})
	reconcile.WakeOnAdmission(r.loop)
	r.events = record.NewFakeRecorder(10000)
	r.runtime = &reconcile.Runtime{
		Client: r, Events: r.events, Clock: r.clock, Together: r.together, ServerMinor: func() int { return 34 },
		RandomString: func(int) string {
			r.names++
			return strconv.Itoa(r.names)
		},
	}
	return r
}

func (r *rig) plan(pass reconcile.Pass, owner *appsv1.ReplicaSet, none reconcile.NoMemory) (p plan.Plan, _ reconcile.NoMemory) {
	r.feedback = pass.Feedback
	pods := r.caches.Pods().Children(pass.View, owner.UID)
	create := rules.CreatePod(rules.NewPod(owner, &owner.Spec.Template), "")
	create.Verify = r.verify
	p.Add(slices.Repeat([]plan.Write{create}, max(0, r.wanted-len(pods)))...)
	for _, pod := range pods[min(r.wanted, len(pods)):] {
		p.Add(rules.DeletePod(pod))
	}
	p.Add(r.extraWrites...)
	p.Questions = r.questions
	return p, none
}

func (r *rig) together(n int, do func(int)) {
	if n > 0 {
		r.batches = append(r.batches, n)
	}
	for i := range n {
		do(i)
	}
}

func (r *rig) Send(_ context.Context, _ string, write plan.Write) (reply object.API, err error) {
	r.requests = append(r.requests, fmt.Sprint(write.Verb, " ", write.Name))
	if r.duringWrite != nil {
		r.duringWrite()
	}
	switch {
	case r.writeErr != nil && !r.storesAnyway:
	case write.Verb == plan.Delete:
		delete(r.pods, write.Name)
	case r.pods[write.Name] != nil:
		return nil, apierrors.NewAlreadyExists(corev1.Resource("pods"), write.Name)
	default:
		reply = r.store(write.Name, write.Body.GetOwnerReferences()...)
	}
	if r.writeErr != nil {
		return nil, r.writeErr
	}
	return reply, nil
}

func (r *rig) store(name string, owners ...metav1.OwnerReference) *corev1.Pod {
	r.version++
	version := strconv.Itoa(r.version)
	r.pods[name] = &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: r.owner.Namespace, Name: name, UID: types.UID(version), ResourceVersion: version, OwnerReferences: owners,
	}}
	return r.pods[name]
}

func (r *rig) Find(_ context.Context, _ object.Kind, _, name string) (object.API, error) {
	r.requests = append(r.requests, "find "+name)
	if r.duringRead != nil {
		defer r.duringRead()
	}
	if r.readErr != nil || r.pods[name] == nil {
		return nil, r.readErr
	}
	return r.pods[name], nil
}

func (r *rig) List(context.Context, object.Kind, string, metav1.ListOptions, func(object.API)) (string, error) {
	return "", errors.New("no plan here needs a list")
}

// relist gives the caches the server's state.
func (r *rig) relist() {
	var pods []object.Object
	for _, pod := range r.pods {
		pods = append(pods, r.caches.Pods().Shrink(pod))
	}
	r.caches.Pods().Replace(pods, strconv.Itoa(r.version))
	informer.Whole[*appsv1.ReplicaSet](&r.caches).Replace([]object.Object{r.owner}, strconv.Itoa(r.version))
}

// expect calls run, and checks the requests that the server got.
func (r *rig) expect(after time.Duration, requests ...string) {
	r.t.Helper()
	r.run(after)
	equal(r.t, "requests", r.requests, requests)
}

// run lets time go by, and passes over the owner until it has no more to do at once. It returns the delay until the next pass.
func (r *rig) run(after time.Duration) time.Duration {
	r.t.Helper()
	r.requests, r.batches = nil, nil
	r.clock.SetTime(r.clock.Now().Add(after))
	for range 100 {
		if next := r.loop.Pass(r.t.Context(), r.runtime, object.KeyOf(r.owner)); !next.AtOnce {
			return next.At.Sub(r.clock.Now())
		}
	}
	r.t.Fatalf("the owner never rests: %v", r.requests)
	return 0
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}
