package revision_test

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision/revisiontest"
)

type revisions = []*slim.Revision

func statefulSet(options ...func(*appsv1.StatefulSet)) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{ObjectMeta: plantest.Meta("web"), Spec: appsv1.StatefulSetSpec{Template: plantest.Template("v1")}}
	return plantest.With(set, options...)
}

func daemonKeeping(limit int32) revision.Owner {
	return revision.OfDaemonSet(&appsv1.DaemonSet{
		ObjectMeta: plantest.Meta("web"), Spec: appsv1.DaemonSetSpec{Template: plantest.Template("v1"), RevisionHistoryLimit: &limit},
	})
}

func stateful(options ...func(*appsv1.StatefulSet)) revision.Owner {
	return revision.OfStatefulSet(statefulSet(options...))
}

// reporting has an up-to-date status name the revision as its updateRevision.
func reporting(name string) func(*appsv1.StatefulSet) {
	return func(set *appsv1.StatefulSet) {
		set.Status.UpdateRevision, set.Status.ObservedGeneration = name, set.Generation
	}
}

func outdatedStatus(set *appsv1.StatefulSet) { set.Status.ObservedGeneration = set.Generation - 1 }

func keeping(limit int32) func(*appsv1.StatefulSet) {
	return func(set *appsv1.StatefulSet) { set.Spec.RevisionHistoryLimit = &limit }
}

func rev(image string, number int64, options ...func(*slim.Revision)) *slim.Revision {
	made := revisiontest.Of(statefulSet(), image, number)
	return plantest.With(made, options...)
}

func named(name string) func(*slim.Revision) {
	return func(r *slim.Revision) { r.Name, r.UID = name, plantest.Meta(name).UID }
}

// legacy gives the revision the template v1 as Kubernetes 1.33 encodes it.
func legacy(r *slim.Revision) {
	named("legacy")(r)
	r.Data = slim.NewBytes(revision.Encode(new(plantest.Template("v1")), 33))
}

func corrupt(r *slim.Revision) { r.Data = slim.NewBytes([]byte("[]")) }
func foreign(r *slim.Revision) { r.OwnerReferences[0].UID = "other" }

func recordIn(owner revision.Owner, observed revision.Observed) (plan.Plan, revision.History) {
	var p plan.Plan
	history := revision.Record(&p, owner, labels.SelectorFromSet(plantest.Selector().MatchLabels), observed)
	return p, history
}

// created returns the revision that owner makes when it has none.
func created(owner revision.Owner, options ...func(*slim.Revision)) *slim.Revision {
	p, _ := recordIn(owner, revisiontest.Observed())
	made := slim.NewRevision(p.Writes[0].Body.(*appsv1.ControllerRevision))
	made.UID = "created"
	return plantest.With(made, options...)
}
