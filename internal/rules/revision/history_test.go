package revision_test

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision/revisiontest"
)

type revisions = []*appsv1.ControllerRevision

func statefulSet(edits ...func(*appsv1.StatefulSet)) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{ObjectMeta: plantest.Meta("web"), Spec: appsv1.StatefulSetSpec{Template: plantest.Template("v1")}}
	for _, edit := range edits {
		edit(set)
	}
	return set
}

func daemonSet(limit int32) revision.Owner {
	return revision.OfDaemonSet(&appsv1.DaemonSet{
		ObjectMeta: plantest.Meta("web"), Spec: appsv1.DaemonSetSpec{Template: plantest.Template("v1"), RevisionHistoryLimit: &limit},
	})
}

func stateful(edits ...func(*appsv1.StatefulSet)) revision.Owner {
	return revision.OfStatefulSet(statefulSet(edits...))
}

func reporting(name string, generation int64) func(*appsv1.StatefulSet) {
	return func(set *appsv1.StatefulSet) {
		set.Status.UpdateRevision, set.Status.ObservedGeneration = name, generation
	}
}

func keeping(limit int32) func(*appsv1.StatefulSet) {
	return func(set *appsv1.StatefulSet) { set.Spec.RevisionHistoryLimit = &limit }
}

func rev(image string, number int64, edits ...func(*appsv1.ControllerRevision)) *appsv1.ControllerRevision {
	made := revisiontest.Of(statefulSet(), image, number)
	for _, edit := range edits {
		edit(made)
	}
	return made
}

func named(name string) func(*appsv1.ControllerRevision) {
	return func(r *appsv1.ControllerRevision) { r.Name, r.UID = name, plantest.Meta(name).UID }
}

func legacy(r *appsv1.ControllerRevision) {
	named("legacy")(r)
	r.Data.Raw = revision.Encode(new(plantest.Template("v1")), 33)
}

func corrupt(r *appsv1.ControllerRevision) { r.Data.Raw = []byte("[]") }
func foreign(r *appsv1.ControllerRevision) { r.OwnerReferences[0].UID = "other" }

func recordIn(owner revision.Owner, observed revision.Observed) (plan.Plan, revision.History) {
	var p plan.Plan
	history := revision.Record(&p, owner, labels.SelectorFromSet(plantest.Selector().MatchLabels), observed)
	return p, history
}

// created returns the revision that owner makes when it has none.
func created(owner revision.Owner, edits ...func(*appsv1.ControllerRevision)) *appsv1.ControllerRevision {
	p, _ := recordIn(owner, revisiontest.Observed())
	made := p.Writes[0].Body.(*appsv1.ControllerRevision)
	made.UID = "created"
	for _, edit := range edits {
		edit(made)
	}
	return made
}

func TestRecordAndTrim(t *testing.T) {
	name := created(stateful()).Name
	create := "create ControllerRevision " + name
	tooLong := strings.Repeat("a", 64)
	old := revisions{rev("a", 1), rev("b", 2), rev("c", 3), rev("v1", 4)}
	for _, test := range []struct {
		name      string
		owner     revision.Owner
		revisions revisions
		inUse     string
		latest    string
		collided  bool
		writes    []string
	}{
		{name: "a new template", owner: stateful(), revisions: revisions{rev("v0", 1)}, writes: []string{create}},
		{name: "settled", owner: stateful(), revisions: old, latest: "v1"},
		{name: "the other encoding", owner: stateful(), revisions: revisions{rev("v1", 1, legacy)}, latest: "legacy"},
		{name: "the highest of equals", owner: daemonSet(0), revisions: revisions{rev("v1", 2), rev("v1", 1, legacy)}, latest: "v1"},
		{name: "the reported one of equals", owner: stateful(reporting("legacy", 0)), revisions: revisions{rev("v1", 2), rev("v1", 1, legacy)}, latest: "legacy"},
		{name: "an undo", owner: stateful(), revisions: revisions{rev("v1", 1), rev("v2", 2)}, latest: "v1", writes: []string{"patch ControllerRevision v1: revision=3"}},
		{name: "no higher number", owner: stateful(), revisions: revisions{rev("v1", math.MaxInt64), rev("v2", math.MaxInt64)}, latest: "v1"},
		{name: "new defaults in an unchanged template", owner: stateful(reporting("v0", 1)), revisions: revisions{rev("v0", 1)}, latest: "v0"},
		{name: "content beats the status", owner: stateful(reporting("a", 1)), revisions: old, latest: "v1"},
		{name: "an outdated status", owner: stateful(reporting("v0", 0)), revisions: revisions{rev("v0", 1)}, writes: []string{create}},
		{name: "a name that no pod can carry", owner: stateful(reporting(tooLong, 1)), revisions: revisions{rev("v1", 1, named(tooLong))}, writes: []string{create}},
		{name: "a corrupt one", owner: stateful(), revisions: revisions{rev("v1", 1, corrupt)}, writes: []string{create}},
		{name: "a collision", owner: stateful(), revisions: revisions{rev("v0", 1, named(name))}, collided: true},
		{name: "altered by admission", owner: stateful(), revisions: revisions{created(stateful(), corrupt)}, latest: name},
		{name: "a predecessor's equal one", owner: stateful(), revisions: revisions{rev("v1", 1, named(name), foreign)}, latest: name},
		{
			name: "an orphan", owner: stateful(), writes: []string{"patch ControllerRevision v1: adopt"},
			revisions: revisions{rev("v1", 1, func(r *appsv1.ControllerRevision) { r.OwnerReferences = nil })},
		},
		{
			name: "no hash label", owner: daemonSet(10), latest: "v1", writes: []string{"patch ControllerRevision v1: controller-revision-hash=v1"},
			revisions: revisions{rev("v1", 1, func(r *appsv1.ControllerRevision) { r.Labels = plantest.Selector().MatchLabels })},
		},
		{name: "an owner being deleted", owner: stateful(func(set *appsv1.StatefulSet) { set.DeletionTimestamp = new(plantest.Ago(0)) })},
		{
			name: "a DaemonSet counts one in use", owner: daemonSet(1), revisions: old, inUse: "a", latest: "v1",
			writes: []string{"delete ControllerRevision b", "delete ControllerRevision c"},
		},
		{name: "a StatefulSet does not", owner: stateful(keeping(1)), revisions: old, inUse: "a", latest: "v1", writes: []string{"delete ControllerRevision b"}},
		{name: "a negative limit", owner: stateful(keeping(-1)), revisions: old, latest: "v1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p, history := recordIn(test.owner, revisiontest.Observed(test.revisions...))
			var latest string
			if history.Latest != nil {
				latest = history.Latest.Name
				p.Add(history.Trim([]*slim.Pod{plantest.Pod(nil, "pod", plantest.Labelled(appsv1.ControllerRevisionHashLabelKey, test.inUse))}, nil)...)
			}
			if latest != test.latest || (history.Collisions != nil) != test.collided {
				t.Errorf("latest %q and collisions %v, want %q and %v", latest, history.Collisions, test.latest, test.collided)
			}
			if diff := cmp.Diff(test.writes, plantest.Writes(p)); diff != "" {
				t.Errorf("writes (-want +got):\n%s", diff)
			}
		})
	}
}

func TestRevisionStaysVouchedForUntilTemplateChanges(t *testing.T) {
	observed := revisiontest.Observed(rev("v0", 1))
	_, history := recordIn(stateful(reporting("v0", 1)), observed)
	observed.Memory = history.Memory

	if _, scaled := recordIn(stateful(reporting("v0", 0)), observed); scaled.Latest == nil {
		t.Error("a change of scale gave up the revision")
	}
	edited := stateful(reporting("v0", 0), func(set *appsv1.StatefulSet) { set.Spec.Template = plantest.Template("v2") })
	if _, history = recordIn(edited, observed); history.Latest != nil {
		t.Error("a change of template kept the revision")
	}
}

func TestNameIsCutOnlyToFitLabel(t *testing.T) {
	hash := created(stateful()).Labels["controller.kubernetes.io/hash"]
	room := 63 - len("-"+hash)
	for _, length := range []int{room, room + 1, 63} {
		owner := stateful(func(set *appsv1.StatefulSet) { set.Name = strings.Repeat("a", length) })
		if got, want := created(owner).Name, strings.Repeat("a", room)+"-"+hash; got != want {
			t.Errorf("a set name of %d characters gives %s, want %s", length, got, want)
		}
	}
}
