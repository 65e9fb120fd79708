package hpa

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestASyncCostsOneRequestAtRest(t *testing.T) {
	r := newRig(2, cpuAt(50), cpuAt(80)).addPods(2, using(50))
	r.sync()
	r.sync()
	equal(t, "requests", r.log, []string{"get Resource", "status", "get Resource"})
	equal(t, "time", r.now.Sub(plantest.Now()), 30*time.Second)
}

func TestAnEditStartsASyncAtOnce(t *testing.T) {
	r := newQueueRig(2)
	r.asking(2)
	r.now = r.now.Add(-10 * time.Second)
	equal(t, "replicas", r.between(3, 9).asking(2), []int32{3})
}

func TestStatusAfterARescale(t *testing.T) {
	r := newQueueRig(2)
	r.autoscaler.Generation = 0
	r.asking(3)
	status := r.autoscaler.Status
	equal(t, "current and desired", []int32{status.CurrentReplicas, status.DesiredReplicas}, []int32{2, 3})
	equal(t, "time", status.LastScaleTime.Time, plantest.Now())
	equal(t, "event", r.events[0].Message, "New size: 3; reason: external metric queue(nil) above target")
	equal(t, "generation", status.ObservedGeneration, nil)

	r.autoscaler.Generation = 7
	r.asking(fails)
	status = r.autoscaler.Status
	equal(t, "desired, after a failure", status.DesiredReplicas, 3)
	equal(t, "reasons", r.reasons(), []string{"SucceededGetScale", "FailedGetExternalMetric", "DesiredWithinRange"})
	equal(t, "generation", status.ObservedGeneration, new(int64(7)))
	r.log = nil
	r.asking(fails)
	equal(t, "requests of a sync that fails alike", r.log, []string{"get External"})
}

func TestAConflictIsPlannedAnew(t *testing.T) {
	r := newQueueRig(2)
	r.watched = r.scale
	r.setReplicas(0)
	equal(t, "replicas", r.asking(4), []int32{0})
	equal(t, "requests", r.log, []string{"get External", "conflict", "get scale web", "status"})
	equal(t, "reasons", r.reasons(), []string{"SucceededGetScale", "ScalingDisabled"})
}

func TestATargetThatKeepsChangingIsLeftForTheNextSync(t *testing.T) {
	r := newQueueRig(2)
	r.onWrite = func() error { r.setReplicas(2); return nil }
	r.asking(4)
	equal(t, "reasons", r.reasons(), []string{"FailedUpdateScale", "ValidMetricFound", "DesiredWithinRange"})
	r.onWrite = nil
	equal(t, "replicas", r.asking(4), []int32{4})
}

func TestARetryReadsOnlyTheScaleAgain(t *testing.T) {
	r := newQueueRig(2)
	r.watched = r.scale
	r.setReplicas(2)
	r.asking(4)
	equal(t, "requests", r.log, []string{"get External", "conflict", "get scale web", "scale to 4", "status"})
}

func TestABusyServerIsLeftAloneUntilTheNextSync(t *testing.T) {
	r := newQueueRig(2)
	r.onWrite = func() error { return apierrors.NewTooManyRequests("", 1) }
	r.asking(4)
	equal(t, "requests", r.log, []string{"get External", "busy", "get scale web", "status"})
	equal(t, "the event", r.events[0].Reason, "FailedRescale")
}

func TestAGapInSyncsHoldsAScaleDownAsAStartDoes(t *testing.T) {
	r := newQueueRig(9)
	r.settings.DownscaleStabilization = 20 * time.Second
	r.asking(9)
	r.now = r.now.Add(time.Hour)
	equal(t, "replicas", r.asking(1, 1, 1), []int32{9, 9, 1})
}

func TestAPolicyOfOnePeriodAllowsAStepInEachSync(t *testing.T) {
	r := newQueueRig(1).behaving(autoscalingv2.MaxChangePolicySelect, pods(1, 15*time.Second))
	r.latencies = []time.Duration{40 * time.Millisecond, 10 * time.Millisecond}
	equal(t, "replicas", r.asking(9, 9, 9), []int32{2, 3, 4})
}

func TestAWatchThatLagsOurWriteIsNotBelieved(t *testing.T) {
	r := newQueueRig(2)
	r.watched = r.scale
	r.asking(4, 2)
	equal(t, "requests", r.log, []string{"get External", "scale to 4", "status", "get scale web", "get External", "scale to 2", "status"})
}

func TestAWriteWithoutAReplyUsesUpThePolicyOnlyIfItWasStored(t *testing.T) {
	for _, stored := range []bool{true, false} {
		r := newQueueRig(2).behaving(autoscalingv2.MaxChangePolicySelect, pods(2, 10*time.Minute))
		r.onWrite = func() error {
			if stored {
				r.setReplicas(4)
			}
			return errors.New("timeout")
		}
		r.asking(50)
		equal(t, "desired replicas", r.autoscaler.Status.DesiredReplicas, 0)
		r.onWrite = nil
		equal(t, "replicas, which the policy lets grow once", r.asking(50), []int32{4})
	}
}

func TestZero(t *testing.T) {
	for _, minor := range []int{34, 36} {
		r := newQueueRig(2).between(0, 9)
		r.serverMinor = minor
		r.asking(0)
		equal(t, "requests", r.log, []string{"get External", "status", "scale to 0", "status"})
		equal(t, "replicas", r.asking(0, 3), []int32{0, 3})
		equal(t, "the condition", r.reasons()[0], "NotScaledToZero")

		r.setReplicas(0)
		equal(t, "replicas after a user's zero", r.asking(3), map[int][]int32{34: {3}, 36: {0}}[minor])

		r.setReplicas(1)
		r.asking(0)
		equal(t, "replicas after minReplicas was raised", r.between(2, 9).asking(0), map[int][]int32{34: {0}, 36: {2}}[minor])
	}
}

func TestNeighboursAreReadBeforeAWrite(t *testing.T) {
	for _, c := range []struct {
		name  string
		other *object.Scale
		want  int32
	}{
		{"one that selects our pods", newScale("other", 1, "app"), 2},
		{"one that selects others", newScale("other", 1, "app=other"), 4},
		{"one that is paused", newScale("other", 0, "app"), 4},
		{"one without a selector", newScale("other", 1, ""), 4},
		{"one without a target", nil, 4},
	} {
		r := newQueueRig(2).addPods(2, using(0))
		other := r.autoscaler.DeepCopy()
		other.Spec.ScaleTargetRef.Name = "other"
		r.neighbours, r.others = []neighbour{{autoscaler: other}}, map[string]*object.Scale{"other": c.other}
		r.asking(2)
		equal(t, c.name+": requests with nothing to write", r.log, []string{"get External", "status"})
		equal(t, c.name, r.asking(4), []int32{c.want})
	}
}
