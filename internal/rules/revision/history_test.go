package revision_test

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision/revisiontest"
)

func TestRecordAndTrim(t *testing.T) {
	name := created(stateful()).Name
	create := "create ControllerRevision " + name
	tooLong := strings.Repeat("a", 64)
	old := revisions{rev("a", 1), rev("b", 2), rev("c", 3), rev("v1", 4)}
	for name, test := range map[string]struct {
		owner     revision.Owner
		revisions revisions
		inUse     string
		latest    string
		collided  bool
		writes    []string
	}{
		"a new template":                        {owner: stateful(), revisions: revisions{rev("v0", 1)}, writes: []string{create}},
		"settled":                               {owner: stateful(), revisions: old, latest: "v1"},
		"the other encoding":                    {owner: stateful(), revisions: revisions{rev("v1", 1, legacy)}, latest: "legacy"},
		"the highest of equals":                 {owner: daemonKeeping(0), revisions: revisions{rev("v1", 2), rev("v1", 1, legacy)}, latest: "v1"},
		"the reported one of equals":            {owner: stateful(reporting("legacy"), outdatedStatus), revisions: revisions{rev("v1", 2), rev("v1", 1, legacy)}, latest: "legacy"},
		"an undo":                               {owner: stateful(), revisions: revisions{rev("v1", 1), rev("v2", 2)}, latest: "v1", writes: []string{"patch ControllerRevision v1: revision=3"}},
		"no higher number":                      {owner: stateful(), revisions: revisions{rev("v1", math.MaxInt64), rev("v2", math.MaxInt64)}, latest: "v1"},
		"new defaults in an unchanged template": {owner: stateful(reporting("v0")), revisions: revisions{rev("v0", 1)}, latest: "v0"},
		"content beats the status":              {owner: stateful(reporting("a")), revisions: old, latest: "v1"},
		"an outdated status":                    {owner: stateful(reporting("v0"), outdatedStatus), revisions: revisions{rev("v0", 1)}, writes: []string{create}},
		"a name that no pod can carry":          {owner: stateful(reporting(tooLong)), revisions: revisions{rev("v1", 1, named(tooLong))}, writes: []string{create}},
		"a corrupt one":                         {owner: stateful(), revisions: revisions{rev("v1", 1, corrupt)}, writes: []string{create}},
		"a collision":                           {owner: stateful(), revisions: revisions{rev("v0", 1, named(name))}, collided: true},
		"altered by admission":                  {owner: stateful(), revisions: revisions{created(stateful(), corrupt)}, latest: name},
		"a predecessor's equal one":             {owner: stateful(), revisions: revisions{rev("v1", 1, named(name), foreign)}, latest: name},
		"an orphan": {
			owner: stateful(), writes: []string{"patch ControllerRevision v1: adopt"},
			revisions: revisions{rev("v1", 1, func(r *slim.Revision) { r.OwnerReferences = nil })},
		},
		"no hash label": {
			owner: daemonKeeping(10), latest: "v1", writes: []string{"patch ControllerRevision v1: controller-revision-hash=v1"},
			revisions: revisions{rev("v1", 1, func(r *slim.Revision) { r.Labels = plantest.Selector().MatchLabels })},
		},
		"an owner being deleted": {owner: stateful(func(set *appsv1.StatefulSet) { set.DeletionTimestamp = new(plantest.Ago(0)) })},
		"a DaemonSet counts one in use": {
			owner: daemonKeeping(1), revisions: old, inUse: "a", latest: "v1",
			writes: []string{"delete ControllerRevision b", "delete ControllerRevision c"},
		},
		"a StatefulSet counts none in use": {owner: stateful(keeping(1)), revisions: old, inUse: "a", latest: "v1", writes: []string{"delete ControllerRevision b"}},
		"the highest number stays until an undo has a higher one": {
			owner: stateful(keeping(0)), revisions: revisions{rev("v1", 1), rev("v2", 2)}, latest: "v1",
			writes: []string{"patch ControllerRevision v1: revision=3"},
		},
		"a negative limit": {owner: stateful(keeping(-1)), revisions: old, latest: "v1"},
	} {
		t.Run(name, func(t *testing.T) {
			p, history := recordIn(test.owner, revisiontest.Observed(test.revisions...))
			var latest string
			if history.Latest != nil {
				latest = history.Latest.Name
				p.Add(history.Trim([]*slim.Pod{plantest.Pod(nil, "pod", plantest.Labelled(appsv1.ControllerRevisionHashLabelKey, test.inUse))})...)
			}
			if latest != test.latest || (history.Collisions != nil) != test.collided {
				t.Errorf("latest %q and collisions %v, want %q and %v", latest, history.Collisions, test.latest, test.collided)
			}
			if diff := cmp.Diff(test.writes, plantest.Writes(p)); diff != "" {
				t.Errorf("writes (-want +got):\n%s", diff)
			}
			for _, write := range p.Writes {
				if write.Verb == plan.Delete && write.Reason.Code != rules.HistoryLimit {
					t.Errorf("%s has the reason %q, want %s", write, write.Reason.Code, rules.HistoryLimit)
				}
			}
		})
	}
}

func TestRevisionNamedByStatusStaysUntilTemplateChanges(t *testing.T) {
	observed := revisiontest.Observed(rev("v0", 1))
	_, history := recordIn(stateful(reporting("v0")), observed)
	observed.Memory = history.Memory

	if _, scaled := recordIn(stateful(reporting("v0"), outdatedStatus), observed); scaled.Latest == nil {
		t.Error("a change of scale gave up the revision")
	}
	edited := stateful(reporting("v0"), outdatedStatus, func(set *appsv1.StatefulSet) { set.Spec.Template = plantest.Template("v2") })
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
