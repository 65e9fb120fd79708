package deployment

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestRevisionAnnotationDecidesNothing(t *testing.T) {
	reused := func(set *slim.ReplicaSet) { set.Annotations[revisionHistoryKey] = "1" }
	justCreated := func(set *slim.ReplicaSet) { set.CreationTimestamp = pt.Ago(0) }
	aborting := func(d *appsv1.Deployment) { d.Annotations = map[string]string{optin.AbortOnFailure: "true"} }
	for name, tc := range map[string]struct {
		observed observed
		want     string
	}{
		"finished":            {seeing(web(2), rs("v1", replicas(0)), rs("v2", replicas(2), available(1))).after(reasonComplete, finishedOn("v2")), reasonComplete},
		"finished by an undo": {seeing(web(2), rs("v1", replicas(0)), rs("v2", replicas(2), available(1), reused)).after(reasonComplete, finishedOn("v2")), reasonComplete},
		"stock's old message": {seeing(web(2), rs("v1", replicas(0)), rs("v2", replicas(2), available(1), reused)).after(reasonComplete, finishedOn("v1")), reasonComplete},
		"failed":              {seeing(web(2), rs("v1", replicas(2)), rs("v2", replicas(1), available(0))).after(reasonTimedOut, failedOn("v2")), reasonTimedOut},
		"aborted":             {seeing(web(2, aborting), rs("v1", replicas(2)), rs("v2", replicas(0))).after(reasonTimedOut, failedOn("v2")), reasonTimedOut},
		"overdue":             {seeing(web(2), rs("v2", replicas(2), available(0))).after(reasonCreated, `Created new replica set "v2"`), reasonTimedOut},
		"overdue on resuming": {seeing(web(2), rs("v2", replicas(2), available(0))).after(reasonResumed, "Deployment is resumed"), reasonTimedOut},
		"a new set":           {seeing(web(2), rs("v1", replicas(2)), rs("v2", replicas(1), available(0), justCreated)).after(reasonTimedOut, failedOn("v1")), reasonCreated},
		"an undo":             {seeing(web(2), rs("v2", replicas(0)), rs("v3", replicas(2))).after(reasonComplete, finishedOn("v3")), reasonProgressing},
	} {
		for _, revision := range []string{"", "1", "2", "9"} {
			t.Run(name+"/"+revision, func(t *testing.T) {
				d := tc.observed.deployment
				d.Annotations = rules.Merged(d.Annotations, map[string]string{revisionKey: revision})
				if got := tc.observed.reasonAfter(planFor(tc.observed)); got != tc.want {
					t.Errorf("reason %s, want %s", got, tc.want)
				}
			})
		}
	}
}

func TestRecreateDrainHasADeadline(t *testing.T) {
	for name, o := range map[string]observed{
		"after a success": seeing(web(1, recreate), rs("v1", replicas(0))).after(reasonComplete, finishedOn("v1")),
		"after a failure": seeing(web(1, recreate), rs("v1", replicas(0))).after(reasonTimedOut, failedOn("v1")),
		"of an undo":      seeing(web(1, recreate), rs("v3", replicas(0)), rs("v2", replicas(0))).after(reasonComplete, finishedOn("v3")),
		"with no replica": seeing(web(0, recreate), rs("v1", replicas(0))).after(reasonComplete, finishedOn("v1")),
	} {
		t.Run(name, func(t *testing.T) {
			o = o.withPod(pt.Deleting)
			p := planFor(o)
			if got := o.reasonAfter(p); got != reasonProgressing || p.WakeAt.IsZero() {
				t.Fatalf("reason %s and a pass at %v, want the clock started", got, p.WakeAt)
			}
			o.deployment = o.stored(p)
			if p, _ = decide(o, p.WakeAt); o.reasonAfter(p) != reasonTimedOut {
				t.Errorf("at the deadline: reason %s", o.reasonAfter(p))
			}
		})
	}
}

func TestCountsThatMayStillChangeDoNotCompleteARollout(t *testing.T) {
	for name, o := range map[string]observed{
		"an old set is yet to get its pods": seeing(web(2), rs("v1", replicas(1), available(0), hasPods(0)), rs("v2", replicas(2))),
		"an old set has not reported":       seeing(web(2), rs("v1", replicas(0), unreported), rs("v2", replicas(2))),
		"the pods are on their way out":     seeing(web(2), rs("v2", replicas(0), available(2), hasPods(2))),
	} {
		t.Run(name, func(t *testing.T) {
			o = o.after(reasonProgressing, `ReplicaSet "v2" is progressing.`)
			if got := o.reasonAfter(planFor(o)); got != reasonProgressing {
				t.Errorf("reason %s, want %s", got, reasonProgressing)
			}
		})
	}
}

func TestCountsThatOnlyLookCompleteAcknowledgeNoGeneration(t *testing.T) {
	undone := func(d *appsv1.Deployment) { d.Generation, d.Status.ObservedGeneration = 3, 2 }
	for name, c := range map[string]struct {
		old  *slim.ReplicaSet
		want int64
	}{
		"an old set is making its pods": {rs("v1", replicas(1), available(0), hasPods(0)), 2},
		"an old set has not reported":   {rs("v1", replicas(0), unreported), 2},
		"an old set counts its pod":     {rs("v1", replicas(1), available(0)), 3},
		"an old set is empty":           {rs("v1", replicas(0)), 3},
	} {
		o := seeing(web(2, undone), c.old, rs("v2", replicas(2)))
		if got := o.stored(planFor(o)).Status.ObservedGeneration; got != c.want {
			t.Errorf("%s: observedGeneration is %d, want %d", name, got, c.want)
		}
	}
}

func TestTimeoutWaitsAWhileForAStaleReplicaSetStatus(t *testing.T) {
	o := seeing(web(1), rs("v2", replicas(1), available(0))).after(reasonProgressing, `ReplicaSet "v2" is progressing.`)
	if unready := o.withPod(pt.Unready); o.reasonAfter(planFor(unready)) != reasonTimedOut {
		t.Error("no timeout, although the status is true")
	}
	o = o.withPod()
	p, remembered := decide(o, pt.Now())
	if got := o.reasonAfter(p); got != reasonProgressing {
		t.Fatalf("reason %s, although the pod is ready", got)
	}
	o.memory = remembered
	if p, _ = decide(o, p.WakeAt); o.reasonAfter(p) != reasonTimedOut {
		t.Error("a status that never comes holds the timeout off for good")
	}
}

func TestTerminatingReplicas(t *testing.T) {
	if o := seeing(web(1), rs("v2", replicas(1))); o.stored(planFor(o)).Status.TerminatingReplicas != nil {
		t.Error("reported, although no ReplicaSet has it")
	}
	o := seeing(web(1), rs("v1", replicas(0)), rs("v2", replicas(1)))
	o.deployment = o.stored(planFor(o))
	o.sets[1].Status.TerminatingReplicas = new(int32(1))
	p, remembered := decide(o, pt.Now())
	if got := ptr.Deref(o.stored(p).Status.TerminatingReplicas, -1); got != 1 {
		t.Errorf("beside an idle set without it: got %d, want 1", got)
	}
	if o.memory = remembered; planFor(o).Status != nil {
		t.Error("written again after the server dropped it")
	}
}
