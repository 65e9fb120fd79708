package statefulset

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision/revisiontest"
)

// store plans for set with these pods and keeps the status, as the server would. It reports whether there was a write.
func store(set *appsv1.StatefulSet, pods string) (written bool) {
	p, _ := decide(observe(set, pods), plantest.Now())
	if p.Status != nil {
		set.Status = p.Status.Body.(*appsv1.StatefulSet).Status
	}
	return p.Status != nil
}

func TestStatusCounts(t *testing.T) {
	const pods = "v1 v1,deleting v2,warming v2,failed v0"
	set := newSet(4)
	store(set, pods)
	want := appsv1.StatefulSetStatus{
		ObservedGeneration: 1, Replicas: 5, ReadyReplicas: 4, AvailableReplicas: 3, CurrentReplicas: 1, UpdatedReplicas: 2,
		CurrentRevision: "v1", UpdateRevision: "v2", CollisionCount: new(int32(0)),
	}
	if diff := cmp.Diff(want, set.Status); diff != "" {
		t.Errorf("status (-want +got):\n%s", diff)
	}
	p, _ := decide(observe(set, pods), plantest.Now())
	if wake := p.WakeAt.Sub(plantest.Now()); p.Status != nil || wake != 9*time.Second {
		t.Errorf("got status %v and a wake after %s, want none and 9s", p.Status, wake)
	}
}

func TestRolloutEnds(t *testing.T) {
	for pods, want := range map[string]string{"v2 v2": "v2", "v2 v2,warming": "v1", "v2 v2,unready": "v1", "v1 v2": "v1", "v1 v2 v2": "v1"} {
		set := newSet(2)
		if store(set, pods); set.Status.CurrentRevision != want {
			t.Errorf("%s: currentRevision is %s, want %s", pods, set.Status.CurrentRevision, want)
		}
	}
}

func TestCurrentRevision(t *testing.T) {
	for name, test := range map[string]struct {
		set        *appsv1.StatefulSet
		pods, want string
	}{
		"a partition outlasts a scale to 0":                {newSet(0, partition(2)), "", "v1"},
		"without one, nothing is left to update":           {newSet(0), "", "v2"},
		"a surplus pod does not stand for a wanted one":    {newSet(1, partition(2)), "_ _ v2", "v1"},
		"a partition does not matter once all are updated": {newSet(2, partition(1)), "v2 v2", "v2"},
		"a set that is made again goes by its lowest pod":  {newSet(3, partition(2), currentRevision("")), "_ v1 v2", "v1"},
		"if that has a revision":                           {newSet(1, currentRevision("")), "lost", "v2"},
		"a rollout that ended unseen counts":               {newSet(2, partition(2), currentRevision("v0")), "v1 v1", "v1"},
		"but not one that was cut short":                   {newSet(2, partition(2), currentRevision("v0")), "v1 v1,unready", "v0"},
		"or half done":                                     {newSet(2, partition(2), currentRevision("v0")), "v1 v0", "v0"},
	} {
		t.Run(name, func(t *testing.T) {
			o := observe(test.set, test.pods)
			o.revisions.ChildrenAndOrphans = append(o.revisions.ChildrenAndOrphans, revisiontest.Of(test.set, "v0", 0))
			p, _ := decide(o, plantest.Now())
			if got := p.Status.Body.(*appsv1.StatefulSet).Status.CurrentRevision; got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestOnDeleteRolloutEndsOnlyWithAnotherChange(t *testing.T) {
	set := newSet(1, strategy("OnDelete"))
	if store(set, "v2"); set.Status.CurrentRevision != "v2" {
		t.Errorf("currentRevision is %s, want v2", set.Status.CurrentRevision)
	}
	set.Status.CurrentRevision, set.Status.CurrentReplicas = "v1", 0
	if store(set, "v2") {
		t.Error("the status that stock leaves is written again")
	}
}

func TestGenerationIsNotObservedBeforeItsRevisionExists(t *testing.T) {
	set := newSet(1)
	set.Spec.Template = plantest.Template("v3")
	o := observe(set, "v2")
	if p, _ := decide(o, plantest.Now()); p.Status != nil {
		t.Errorf("got status %v, want none", p.Status.Body)
	}
	o.revisions.Named = func(string) (*slim.Revision, bool) { return o.revisions.ChildrenAndOrphans[0], true }
	p, _ := decide(o, plantest.Now())
	want := appsv1.StatefulSetStatus{CurrentRevision: "v1", CollisionCount: new(int32(1))}
	if diff := cmp.Diff(want, p.Status.Body.(*appsv1.StatefulSet).Status); diff != "" {
		t.Errorf("status after a collision (-want +got):\n%s", diff)
	}
}

func TestRecreateCondition(t *testing.T) {
	set := newSet(1, strategy("Recreate"))
	for _, step := range []struct{ pods, want string }{
		{"v1", "True Deleting old revision pods"},
		{"", "True Waiting for new-revision pods to be created"},
		{"v2", "False All pods recreated successfully"},
		{"v2,unready", "False All pods recreated successfully"},
	} {
		store(set, step.pods)
		if c := set.Status.Conditions; len(c) != 1 || string(c[0].Status)+" "+c[0].Message != step.want {
			t.Errorf("with pods %q: got %v, want %s", step.pods, c, step.want)
		}
		if store(set, step.pods) {
			t.Errorf("with pods %q: the status is written twice", step.pods)
		}
	}
	strategy("OnDelete")(set)
	if store(set, "v2"); len(set.Status.Conditions) != 0 {
		t.Errorf("got %v under another strategy, want no condition", set.Status.Conditions)
	}
}
