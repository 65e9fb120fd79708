package deployment

import (
	"math"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

func TestNothingGrowsWhileAnEarlierSetMayStillLand(t *testing.T) {
	mayLand := func(o observed, name string) observed {
		o.feedback.MayLand = []plan.Ref{{Kind: object.ReplicaSet, Name: name}}
		return o
	}
	writeCases{
		"no new set":                    {mayLand(seeing(web(10)), "v1"), nil},
		"nor under Recreate":            {mayLand(seeing(web(10, recreate)), "v1"), nil},
		"no resize":                     {mayLand(seeing(web(10), rs("v2", replicas(3))), "v1"), nil},
		"the same create is sent again": {mayLand(seeing(web(10)), planFor(seeing(web(10))).Writes[0].Name), []string{"create 10 (Rollout)"}},
	}.run(t)
}

func TestRollingUpdate(t *testing.T) {
	writeCases{
		"the first set starts at full size":     {seeing(web(10)), []string{"create 10 (Rollout)"}},
		"a new set starts at maxSurge":          {seeing(web(10), rs("v1", replicas(10))), []string{"create 3 (Rollout)"}},
		"the old set gives up maxUnavailable":   {seeing(web(10), rs("v1", replicas(10)), rs("v2", replicas(3), available(0))), []string{"v1 replicas=8 (Rollout)"}},
		"the new set takes the room":            {seeing(web(10), rs("v1", replicas(8)), rs("v2", replicas(3), available(0))), []string{"v2 replicas=5 (Rollout)"}},
		"then both wait for availability":       {seeing(web(10), rs("v1", replicas(8)), rs("v2", replicas(5), available(0))), nil},
		"pods not yet deleted leave no room":    {seeing(web(10), rs("v1", replicas(8), available(10), hasPods(10)), rs("v2", replicas(3), available(0))), nil},
		"an unreported size leaves no room":     {seeing(web(10), rs("v1", replicas(8), unreported), rs("v2", replicas(3), available(0))), nil},
		"unreported availability is not spent":  {seeing(web(10), rs("v1", replicas(8)), rs("v2", replicas(5), unreported)), nil},
		"unavailable old replicas go first":     {seeing(web(10), rs("v0", replicas(8)), rs("v1", replicas(5), available(0)), rs("v2", replicas(0))), []string{"v1 replicas=0 (Rollout)"}},
		"a broken old set is not emptied early": {seeing(web(10), rs("v1", replicas(10), available(0)), rs("v2", replicas(3), available(0))), []string{"v1 replicas=8 (Rollout)"}},
		"refused pods have spent the budget":    {seeing(web(10), rs("v1", replicas(8), available(7), hasPods(7)), rs("v2", replicas(5), available(0), hasPods(0))), nil},
		"an oversized new set is cut":           {seeing(web(10), rs("v2", replicas(12))), []string{"v2 replicas=10 (ScaleDown)"}},
		"undo renumbers the set":                {seeing(web(1), rs("v2", replicas(1)), rs("v3", replicas(0))), []string{"v2 annotations"}},
		"the largest size does not overflow":    {seeing(web(math.MaxInt32), rs("v1", replicas(math.MaxInt32), available(0))), []string{"create 536870912 (Rollout)"}},
	}.run(t)
}

func TestRecreate(t *testing.T) {
	writeCases{
		"old sets go first":          {seeing(web(3, recreate), rs("v1", replicas(3))), []string{"v1 replicas=0 (Rollout)"}},
		"their status must agree":    {seeing(web(3, recreate), rs("v1", replicas(0), hasPods(1))), nil},
		"a terminating pod blocks":   {seeing(web(3, recreate), rs("v1", replicas(0))).withPod(pt.Deleting), nil},
		"a failed pod does not":      {seeing(web(3, recreate), rs("v1", replicas(0))).withPod(pt.In(corev1.PodFailed)), []string{"create 3 (Rollout)"}},
		"pausing is no way round it": {seeing(web(3, recreate, paused), rs("v1", replicas(0)), rs("v2", replicas(0))).withPod(pt.Deleting), nil},
	}.run(t)
}

func TestScaling(t *testing.T) {
	ten := sizedFor(stamp{desired: "10", max: "13"})
	surge3 := func(d *appsv1.Deployment) { d.Spec.Strategy.RollingUpdate.MaxSurge = new(intstr.FromInt32(3)) }
	writeCases{
		"one live set follows":         {seeing(web(15), rs("v1", replicas(10), ten)), []string{"v1 replicas=15 (ScaleUp)"}},
		"two grow in proportion":       {seeing(web(15, surge3), rs("v1", replicas(8), ten), rs("v2", replicas(5), available(0), ten)), []string{"v1 replicas=11 (ScaleUp)", "v2 replicas=7 (ScaleUp)"}},
		"two shrink in proportion":     {seeing(web(5, surge3), rs("v1", replicas(8), ten), rs("v2", replicas(5), available(0), ten)), []string{"v1 replicas=5 (ScaleDown)", "v2 replicas=3 (ScaleDown)"}},
		"zero leaves no surge":         {seeing(web(0, surge3), rs("v1", replicas(8), ten), rs("v2", replicas(5), available(0), ten)), []string{"v1 replicas=0 (ScaleDown)", "v2 replicas=0 (ScaleDown)"}},
		"a stale annotation is healed": {seeing(web(3), rs("v1", replicas(3), sizedFor(stamp{desired: "4", max: "4"}))), []string{"v1 annotations"}},
		"an unreadable one is ignored": {seeing(web(3), rs("v2", replicas(3), sizedFor(stamp{desired: "many", max: "-"}))), nil},
		"paused makes no set":          {seeing(web(3, paused)), nil},
		"paused still scales":          {seeing(web(5, paused), rs("v1", replicas(3))), []string{"v1 replicas=5 (ScaleUp)"}},
	}.run(t)
}

func TestScalingSparesSetsThatAreGivenUp(t *testing.T) {
	one, eight, ten := sizedFor(stamp{desired: "1", max: "1"}), sizedFor(stamp{desired: "8", max: "8"}), sizedFor(stamp{desired: "10", max: "13"})
	aborted := func(d *appsv1.Deployment) { abortOnFailure("true")(d); timedOutOn("v2")(d) }
	writeCases{
		"Recreate with a new template":  {seeing(web(5, recreate), rs("v1", replicas(1), one)), []string{"v1 annotations"}},
		"Recreate with an earlier one":  {seeing(web(5, recreate), rs("v1", replicas(1), one), rs("v2", replicas(0))), []string{"v1 annotations"}},
		"paused, the old set is kept":   {seeing(web(5, recreate, paused), rs("v1", replicas(1), one)), []string{"v1 replicas=5 (ScaleUp)"}},
		"a parked Recreate is left":     {seeing(web(16, recreate, paused), rs("v1", replicas(6), eight), rs("v2", replicas(4), eight)), nil},
		"until it is resumed":           {seeing(web(16, recreate), rs("v1", replicas(6), eight), rs("v2", replicas(4), eight)), []string{"v1 annotations", "v2 annotations"}},
		"an old set that serves nobody": {seeing(web(5), rs("v1", replicas(1), available(0), one)), []string{"v1 annotations"}},
		"it still shrinks":              {seeing(web(5), rs("v1", replicas(10), available(0), ten)), []string{"v1 replicas=5 (ScaleDown)"}},
		"one that was rolled over":      {seeing(web(20), rs("v0", replicas(8), ten), rs("v1", replicas(5), available(0), ten)), []string{"v0 replicas=20 (ScaleUp)", "v1 annotations"}},
		"its share makes no surplus":    {seeing(web(20), rs("v1", replicas(1), available(0), ten), rs("v2", replicas(10), available(5), ten)), []string{"v1 annotations", "v2 replicas=20 (ScaleUp)"}},
		"an aborted one":                {seeing(web(20, aborted), rs("v1", replicas(8), ten, served), rs("v2", replicas(5), available(1), ten)), []string{"v1 replicas=20 (ScaleUp)", "v2 annotations"}},
	}.run(t)
}

func TestHistory(t *testing.T) {
	keepOne := func(d *appsv1.Deployment) { d.Spec.RevisionHistoryLimit = new(int32(1)) }
	rollBack := func(d *appsv1.Deployment) { d.Annotations = map[string]string{appsv1.DeprecatedRollbackTo: "0"} }
	writeCases{
		"the lowest revision goes":              {seeing(web(1, keepOne), rs("v0", replicas(0)), rs("v1", replicas(0)), rs("v2", replicas(1))), []string{"delete v0 (HistoryLimit)"}},
		"not before the rollout is done":        {seeing(web(1, keepOne), rs("v0", replicas(0)), rs("v1", replicas(0)), rs("v2", replicas(1), available(0))), nil},
		"not while it may have pods":            {seeing(web(1, keepOne), rs("v0", replicas(0), unreported), rs("v1", replicas(0)), rs("v2", replicas(1))), nil},
		"nor while Recreate must wait for them": {seeing(web(0, keepOne, recreate), rs("v0", replicas(0)), rs("v1", replicas(0)), rs("v2", replicas(0))).withPod(pt.Deleting), nil},
		"the rollback annotation":               {seeing(web(1, rollBack), rs("v1", replicas(0)), rs("v2", replicas(1))), []string{"update Deployment web"}},
	}.run(t)
}

func created(t *testing.T, p plan.Plan) *slim.ReplicaSet {
	t.Helper()
	if len(p.Writes) != 1 || p.Writes[0].Verb != plan.Create {
		t.Fatalf("want one create, got %v", shortWrites(p))
	}
	set := slim.NewReplicaSet(p.Writes[0].Body.(*appsv1.ReplicaSet).DeepCopy())
	set.Generation = 1
	return set
}

func TestEditedSetIsACollision(t *testing.T) {
	set := created(t, planFor(seeing(web(1))))
	set.Spec.Template, set.Generation = template("edited"), 2
	p := planFor(seeing(web(1), set))
	if got := p.Status.Body.(*appsv1.Deployment).Status.CollisionCount; len(p.Writes) > 0 || got == nil || *got != 1 {
		t.Fatalf("writes %v and collisionCount %v, want none and 1", shortWrites(p), got)
	}
	if next := created(t, planFor(seeing(p.Status.Body.(*appsv1.Deployment), set))); next.Name == set.Name {
		t.Errorf("the name %s is tried again", set.Name)
	}
}

func TestSetAlteredByAdmissionIsKept(t *testing.T) {
	p, remembered := decide(seeing(web(1)), pt.Now())
	set := created(t, p)
	set.Spec.Template = template("mirror/v2")
	o := seeing(web(1), set)
	o.memory = remembered
	if p = planFor(o); len(p.Writes) != 1 || p.Writes[0].Changes == nil || len(p.Notices) != 1 {
		t.Fatalf("got %v and %v, want the set marked and a warning", shortWrites(p), p.Notices)
	}
	set.Annotations = rules.Merged(set.Annotations, p.Writes[0].Changes.Annotations)
	if p = planFor(seeing(web(1), set)); len(p.Writes) > 0 || p.Status.Body.(*appsv1.Deployment).Status.CollisionCount != nil {
		t.Errorf("after a restart: %v and a collision", shortWrites(p))
	}
}

func TestSetAlteredByAdmissionIsKeptAfterACrashBeforeItsMark(t *testing.T) {
	set := created(t, planFor(seeing(web(1))))
	set.Spec.Template = template("mirror/v2")
	p := planFor(seeing(web(1), set))
	if len(p.Writes) != 1 || p.Writes[0].Changes == nil || p.Writes[0].Changes.Annotations[alteredKey] == "" {
		t.Fatalf("got %v, want the set marked", shortWrites(p))
	}
	// Only the status is stored before the next crash.
	if p = planFor(seeing(p.Status.Body.(*appsv1.Deployment), set)); len(p.Writes) != 1 || p.Writes[0].Changes == nil {
		t.Errorf("after another crash: got %v, want the set marked", shortWrites(p))
	}
}

func TestProgressing(t *testing.T) {
	was := func(reason string, ago time.Duration, updated int32) func(*appsv1.Deployment) {
		return func(d *appsv1.Deployment) {
			d.Annotations = map[string]string{revisionKey: "2"}
			d.Status = appsv1.DeploymentStatus{Replicas: updated, UpdatedReplicas: updated, Conditions: []appsv1.DeploymentCondition{
				{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: reason, LastUpdateTime: pt.Ago(ago)},
			}}
		}
	}
	reused := func(set *slim.ReplicaSet) {
		set.Annotations[revisionKey], set.Annotations[revisionHistoryKey] = "3", "1"
	}
	for name, tc := range map[string]struct {
		observed observed
		want     string
	}{
		"created":                         {seeing(web(2), rs("v2", replicas(2), available(0), hasPods(0))), reasonCreated},
		"progress":                        {seeing(web(2, was(reasonCreated, time.Hour, 0)), rs("v2", replicas(2), available(0))), reasonProgressing},
		"within the deadline":             {seeing(web(2, was(reasonProgressing, time.Minute, 2)), rs("v2", replicas(2), available(0))), reasonProgressing},
		"past the deadline":               {seeing(web(2, was(reasonProgressing, time.Hour, 2)), rs("v2", replicas(2), available(0))), reasonTimedOut},
		"progress after a timeout":        {seeing(web(2, was(reasonTimedOut, time.Hour, 2)), rs("v2", replicas(2), available(1))), reasonProgressing},
		"complete":                        {seeing(web(2, was(reasonProgressing, time.Hour, 2)), rs("v2", replicas(2))), reasonComplete},
		"pod loss does not reopen":        {seeing(web(2, was(reasonComplete, time.Hour, 2)), rs("v2", replicas(2), available(0))), reasonComplete},
		"undo reopens a finished rollout": {seeing(web(2, was(reasonComplete, time.Hour, 2)), rs("v1", replicas(2), available(0), hasPods(0)), rs("v2", replicas(1), available(0), reused)), reasonProgressing},
		"paused":                          {seeing(web(2, paused, was(reasonProgressing, time.Hour, 2)), rs("v2", replicas(2), available(0))), reasonPaused},
		"resuming resets the time":        {seeing(web(2, was(reasonPaused, time.Hour, 2)), rs("v2", replicas(2), available(0))), reasonResumed},
	} {
		t.Run(name, func(t *testing.T) {
			if got := conditions(planFor(tc.observed).Status.Body.(*appsv1.Deployment).Status.Conditions).progressingReason(); got != tc.want {
				t.Errorf("reason %s, want %s", got, tc.want)
			}
		})
	}
}

func TestSetWithAnEqualQuantityInOtherUnitsIsCurrent(t *testing.T) {
	requesting := func(memory string) corev1.PodTemplateSpec {
		template := pt.Template("v2")
		template.Spec.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memory)}
		return template
	}
	for _, size := range []int32{0, 2} {
		d, set := web(2), rs("v2", replicas(size))
		d.Spec.Template, set.Spec.Template = requesting("1Gi"), slim.NewTemplate(new(requesting("1073741824")))
		o := seeing(d, rs("v1", replicas(0)), set)
		if r := newSnapshot(o, o.sets, pt.Now()); r.current == nil || r.current.Name != set.Name {
			t.Errorf("at size %d the current set is %v, want %s", size, r.current, set.Name)
		}
	}
	// Stock rolls toward the older of two such sets, and a takeover must not turn that rollout round.
	d, older, identical := web(2), rs("v2", replicas(1)), rs("v3", replicas(1))
	d.Spec.Template, older.Spec.Template = requesting("1Gi"), slim.NewTemplate(new(requesting("1073741824")))
	identical.Spec.Template = slim.NewTemplate(&d.Spec.Template)
	o := seeing(d, older, identical)
	if r := newSnapshot(o, o.sets, pt.Now()); r.current.Name != older.Name {
		t.Errorf("of two live sets the current one is %s, want %s", r.current.Name, older.Name)
	}
}

func TestNoSetIsMadeThatTheSelectorWouldLose(t *testing.T) {
	const key = appsv1.DefaultDeploymentUniqueLabelKey
	selecting := func(operator metav1.LabelSelectorOperator, values ...string) func(*appsv1.Deployment) {
		return func(d *appsv1.Deployment) {
			d.Spec.Selector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: key, Operator: operator, Values: values}}
		}
	}
	noHash := selecting(metav1.LabelSelectorOpDoesNotExist)
	writeCases{
		"a selector with a hash of its own": {seeing(web(2, selecting(metav1.LabelSelectorOpIn, "mine"))), nil},
		"one that excludes every hash":      {seeing(web(2, noHash)), nil},
		"Recreate keeps the old pods":       {seeing(web(2, noHash, recreate), rs("v1", replicas(2))), nil},
		"the old set is still scaled":       {seeing(web(3, noHash), rs("v1", replicas(2))), []string{"v1 replicas=3 (ScaleUp)"}},
		"one that admits every hash":        {seeing(web(2, selecting(metav1.LabelSelectorOpExists))), []string{"create 2 (Rollout)"}},
	}.run(t)
	if notices := planFor(seeing(web(2, noHash))).Notices; len(notices) != 1 || !strings.Contains(notices[0].Message, key) {
		t.Errorf("got the notices %v, want one that names the label", notices)
	}
}
