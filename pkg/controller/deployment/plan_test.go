package deployment

import (
	"math"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// web wants the image v2, with maxSurge and maxUnavailable of 25%.
func web(replicas int32, changes ...func(*appsv1.Deployment)) *appsv1.Deployment {
	quarter := new(intstr.FromString("25%"))
	d := &appsv1.Deployment{ObjectMeta: pt.Meta("web"), Spec: appsv1.DeploymentSpec{
		Replicas: &replicas, Selector: pt.Selector(), Template: pt.Template("v2"), ProgressDeadlineSeconds: new(int32(600)),
		Strategy: appsv1.DeploymentStrategy{RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: quarter, MaxUnavailable: quarter}},
	}}
	for _, change := range changes {
		change(d)
	}
	return d
}

func recreate(d *appsv1.Deployment) { d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType }
func paused(d *appsv1.Deployment)   { d.Spec.Paused = true }

// rs is the ReplicaSet vN, with the image vN and revision N, and a status that agrees with its size.
func rs(n int, size, available int32, changes ...func(*appsv1.ReplicaSet)) *appsv1.ReplicaSet {
	name := "v" + strconv.Itoa(n)
	set := &appsv1.ReplicaSet{
		ObjectMeta: pt.Meta(name),
		Spec:       appsv1.ReplicaSetSpec{Replicas: &size, Template: pt.Template(name)},
		Status:     appsv1.ReplicaSetStatus{ObservedGeneration: 1, Replicas: size, ReadyReplicas: available, AvailableReplicas: available},
	}
	set.OwnerReferences = []metav1.OwnerReference{object.ControllerRef(web(0))}
	set.Annotations = map[string]string{revisionKey: strconv.Itoa(n)}
	for _, change := range changes {
		change(set)
	}
	return set
}

func unreported(set *appsv1.ReplicaSet) { set.Generation++ }

func stillHas(pods int32) func(*appsv1.ReplicaSet) {
	return func(set *appsv1.ReplicaSet) { set.Status.Replicas = pods }
}

func sizedFor(desired, most string) func(*appsv1.ReplicaSet) {
	return func(set *appsv1.ReplicaSet) {
		set.Annotations[desiredReplicasKey], set.Annotations[maxReplicasKey] = desired, most
	}
}

func seeing(d *appsv1.Deployment, sets ...*appsv1.ReplicaSet) observed {
	selector, _ := rules.Selector(d.Spec.Selector)
	return observed{deployment: d, selector: selector, sets: sets}
}

func (o observed) withPod(options ...pt.PodOption) observed {
	o.pods = []*slim.Pod{pt.Pod(o.sets[0], "old", options...)}
	return o
}

func planFor(o observed) plan.Plan {
	p, _ := decide(o, pt.Now())
	return p
}

// steps shortens the writes to "create 3", "v1 replicas=8" and "delete v1".
func steps(p plan.Plan) (steps []string) {
	for i, line := range pt.Writes(p) {
		if set, creates := p.Writes[i].Body.(*appsv1.ReplicaSet); creates {
			line = "create " + strconv.Itoa(int(*set.Spec.Replicas))
		}
		steps = append(steps, regexp.MustCompile(`(patch )?ReplicaSet |:`).ReplaceAllString(line, ""))
	}
	return steps
}

type stepCases map[string]struct {
	observed observed
	want     []string
}

func (cases stepCases) run(t *testing.T) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, steps(planFor(tc.observed))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestNothingGrowsWhileAnEarlierSetMayStillLand(t *testing.T) {
	mayLand := func(o observed, name string) observed {
		o.feedback.MayLand = []plan.Ref{{Kind: object.ReplicaSet, Name: name}}
		return o
	}
	stepCases{
		"no new set":                    {mayLand(seeing(web(10)), "v1"), nil},
		"nor under Recreate":            {mayLand(seeing(web(10, recreate)), "v1"), nil},
		"no resize":                     {mayLand(seeing(web(10), rs(2, 3, 3)), "v1"), nil},
		"the same create is sent again": {mayLand(seeing(web(10)), planFor(seeing(web(10))).Writes[0].Name), []string{"create 10"}},
	}.run(t)
}

func TestRollingUpdate(t *testing.T) {
	stepCases{
		"the first set starts at full size":     {seeing(web(10)), []string{"create 10"}},
		"a new set starts at maxSurge":          {seeing(web(10), rs(1, 10, 10)), []string{"create 3"}},
		"the old set gives up maxUnavailable":   {seeing(web(10), rs(1, 10, 10), rs(2, 3, 0)), []string{"v1 replicas=8"}},
		"the new set takes the room":            {seeing(web(10), rs(1, 8, 8), rs(2, 3, 0)), []string{"v2 replicas=5"}},
		"then both wait for availability":       {seeing(web(10), rs(1, 8, 8), rs(2, 5, 0)), nil},
		"pods not yet deleted leave no room":    {seeing(web(10), rs(1, 8, 10, stillHas(10)), rs(2, 3, 0)), nil},
		"an unreported size leaves no room":     {seeing(web(10), rs(1, 8, 8, unreported), rs(2, 3, 0)), nil},
		"unreported availability is not spent":  {seeing(web(10), rs(1, 8, 8), rs(2, 5, 5, unreported)), nil},
		"unavailable old replicas go first":     {seeing(web(10), rs(0, 8, 8), rs(1, 5, 0), rs(2, 0, 0)), []string{"v1 replicas=0"}},
		"a broken old set is not emptied early": {seeing(web(10), rs(1, 10, 0), rs(2, 3, 0)), []string{"v1 replicas=8"}},
		"refused pods have spent the budget":    {seeing(web(10), rs(1, 8, 7, stillHas(7)), rs(2, 5, 0, stillHas(0))), nil},
		"an oversized new set is cut":           {seeing(web(10), rs(2, 12, 12)), []string{"v2 replicas=10"}},
		"undo renumbers the set":                {seeing(web(1), rs(2, 1, 1), rs(3, 0, 0)), []string{"v2 annotations"}},
		"the largest size does not overflow":    {seeing(web(math.MaxInt32), rs(1, math.MaxInt32, 0)), []string{"create 536870912"}},
	}.run(t)
}

func TestRecreate(t *testing.T) {
	stepCases{
		"old sets go first":          {seeing(web(3, recreate), rs(1, 3, 3)), []string{"v1 replicas=0"}},
		"their status must agree":    {seeing(web(3, recreate), rs(1, 0, 0, stillHas(1))), nil},
		"a terminating pod blocks":   {seeing(web(3, recreate), rs(1, 0, 0)).withPod(pt.Deleting), nil},
		"a failed pod does not":      {seeing(web(3, recreate), rs(1, 0, 0)).withPod(pt.In(corev1.PodFailed)), []string{"create 3"}},
		"pausing is no way round it": {seeing(web(3, recreate, paused), rs(1, 0, 0), rs(2, 0, 0)).withPod(pt.Deleting), nil},
	}.run(t)
}

func TestScaling(t *testing.T) {
	ten := sizedFor("10", "13")
	surge3 := func(d *appsv1.Deployment) { d.Spec.Strategy.RollingUpdate.MaxSurge = new(intstr.FromInt32(3)) }
	stepCases{
		"one live set follows":         {seeing(web(15), rs(1, 10, 10, ten)), []string{"v1 replicas=15"}},
		"two grow in proportion":       {seeing(web(15, surge3), rs(1, 8, 8, ten), rs(2, 5, 0, ten)), []string{"v1 replicas=11", "v2 replicas=7"}},
		"two shrink in proportion":     {seeing(web(5, surge3), rs(1, 8, 8, ten), rs(2, 5, 0, ten)), []string{"v1 replicas=5", "v2 replicas=3"}},
		"zero leaves no surge":         {seeing(web(0, surge3), rs(1, 8, 8, ten), rs(2, 5, 0, ten)), []string{"v1 replicas=0", "v2 replicas=0"}},
		"a stale annotation is healed": {seeing(web(3), rs(1, 3, 3, sizedFor("4", "4"))), []string{"v1 annotations"}},
		"a garbage one is passed over": {seeing(web(3), rs(2, 3, 3, sizedFor("many", "-"))), nil},
		"paused makes no set":          {seeing(web(3, paused)), nil},
		"paused still scales":          {seeing(web(5, paused), rs(1, 3, 3)), []string{"v1 replicas=5"}},
	}.run(t)
}

func TestScalingSparesSetsThatAreGivenUp(t *testing.T) {
	one, eight, ten := sizedFor("1", "1"), sizedFor("8", "8"), sizedFor("10", "13")
	aborted := func(d *appsv1.Deployment) { abortOnFailure("true")(d); timedOutOn("v2")(d) }
	served := func(set *appsv1.ReplicaSet) { set.Annotations[servedKey] = "2" }
	stepCases{
		"Recreate with a new template":  {seeing(web(5, recreate), rs(1, 1, 1, one)), []string{"v1 annotations"}},
		"Recreate with an earlier one":  {seeing(web(5, recreate), rs(1, 1, 1, one), rs(2, 0, 0)), []string{"v1 annotations"}},
		"paused, the old set is kept":   {seeing(web(5, recreate, paused), rs(1, 1, 1, one)), []string{"v1 replicas=5"}},
		"a parked Recreate is left":     {seeing(web(16, recreate, paused), rs(1, 6, 6, eight), rs(2, 4, 4, eight)), nil},
		"until it is resumed":           {seeing(web(16, recreate), rs(1, 6, 6, eight), rs(2, 4, 4, eight)), []string{"v1 annotations", "v2 annotations"}},
		"an old set that serves nobody": {seeing(web(5), rs(1, 1, 0, one)), []string{"v1 annotations"}},
		"it still shrinks":              {seeing(web(5), rs(1, 10, 0, ten)), []string{"v1 replicas=5"}},
		"one that was rolled over":      {seeing(web(20), rs(0, 8, 8, ten), rs(1, 5, 0, ten)), []string{"v0 replicas=20", "v1 annotations"}},
		"its share makes no surplus":    {seeing(web(20), rs(1, 1, 0, ten), rs(2, 10, 5, ten)), []string{"v1 annotations", "v2 replicas=20"}},
		"an aborted one":                {seeing(web(20, aborted), rs(1, 8, 8, ten, served), rs(2, 5, 1, ten)), []string{"v1 replicas=20", "v2 annotations"}},
	}.run(t)
}

func TestHistory(t *testing.T) {
	keepOne := func(d *appsv1.Deployment) { d.Spec.RevisionHistoryLimit = new(int32(1)) }
	rollBack := func(d *appsv1.Deployment) { d.Annotations = map[string]string{appsv1.DeprecatedRollbackTo: "0"} }
	stepCases{
		"the lowest revision goes":              {seeing(web(1, keepOne), rs(0, 0, 0), rs(1, 0, 0), rs(2, 1, 1)), []string{"delete v0"}},
		"not before the rollout is done":        {seeing(web(1, keepOne), rs(0, 0, 0), rs(1, 0, 0), rs(2, 1, 0)), nil},
		"not while it may have pods":            {seeing(web(1, keepOne), rs(0, 0, 0, unreported), rs(1, 0, 0), rs(2, 1, 1)), nil},
		"nor while Recreate must wait for them": {seeing(web(0, keepOne, recreate), rs(0, 0, 0), rs(1, 0, 0), rs(2, 0, 0)).withPod(pt.Deleting), nil},
		"the rollback annotation":               {seeing(web(1, rollBack), rs(1, 0, 0), rs(2, 1, 1)), []string{"update Deployment web"}},
	}.run(t)
}

func created(t *testing.T, p plan.Plan) *appsv1.ReplicaSet {
	t.Helper()
	if len(p.Writes) != 1 || p.Writes[0].Verb != plan.Create {
		t.Fatalf("want one create, got %v", steps(p))
	}
	set := p.Writes[0].Body.(*appsv1.ReplicaSet).DeepCopy()
	set.Generation = 1
	return set
}

func TestEditedSetIsACollision(t *testing.T) {
	set := created(t, planFor(seeing(web(1))))
	set.Spec.Template, set.Generation = pt.Template("edited"), 2
	p := planFor(seeing(web(1), set))
	if got := p.Status.Body.(*appsv1.Deployment).Status.CollisionCount; len(p.Writes) > 0 || got == nil || *got != 1 {
		t.Fatalf("writes %v and collisionCount %v, want none and 1", steps(p), got)
	}
	if next := created(t, planFor(seeing(p.Status.Body.(*appsv1.Deployment), set))); next.Name == set.Name {
		t.Errorf("the name %s is tried again", set.Name)
	}
}

func TestSetAlteredByAdmissionIsKept(t *testing.T) {
	p, remembered := decide(seeing(web(1)), pt.Now())
	set := created(t, p)
	set.Spec.Template.Spec.Containers[0].Image = "mirror/v2"
	o := seeing(web(1), set)
	o.memory = remembered
	if p = planFor(o); len(p.Writes) != 1 || p.Writes[0].Changes == nil || len(p.Notices) != 1 {
		t.Fatalf("got %v and %v, want the set marked and a warning", steps(p), p.Notices)
	}
	set.Annotations = rules.Merged(set.Annotations, p.Writes[0].Changes.Annotations)
	if p = planFor(seeing(web(1), set)); len(p.Writes) > 0 || p.Status.Body.(*appsv1.Deployment).Status.CollisionCount != nil {
		t.Errorf("after a restart: %v and a collision", steps(p))
	}
}

func TestSetAlteredByAdmissionIsKeptAfterACrashBeforeItsMark(t *testing.T) {
	set := created(t, planFor(seeing(web(1))))
	set.Spec.Template.Spec.Containers[0].Image = "mirror/v2"
	p := planFor(seeing(web(1), set))
	if len(p.Writes) != 1 || p.Writes[0].Changes == nil || p.Writes[0].Changes.Annotations[alteredKey] == "" {
		t.Fatalf("got %v, want the set marked", steps(p))
	}
	// Only the status is stored before the next crash.
	if p = planFor(seeing(p.Status.Body.(*appsv1.Deployment), set)); len(p.Writes) != 1 || p.Writes[0].Changes == nil {
		t.Errorf("after another crash: got %v, want the set marked", steps(p))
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
	reused := func(set *appsv1.ReplicaSet) {
		set.Annotations[revisionKey], set.Annotations[revisionHistoryKey] = "3", "1"
	}
	for name, tc := range map[string]struct {
		observed observed
		want     string
	}{
		"created":                         {seeing(web(2), rs(2, 2, 0, stillHas(0))), reasonCreated},
		"progress":                        {seeing(web(2, was(reasonCreated, time.Hour, 0)), rs(2, 2, 0)), reasonProgressing},
		"within the deadline":             {seeing(web(2, was(reasonProgressing, time.Minute, 2)), rs(2, 2, 0)), reasonProgressing},
		"past the deadline":               {seeing(web(2, was(reasonProgressing, time.Hour, 2)), rs(2, 2, 0)), reasonTimedOut},
		"progress after a timeout":        {seeing(web(2, was(reasonTimedOut, time.Hour, 2)), rs(2, 2, 1)), reasonProgressing},
		"complete":                        {seeing(web(2, was(reasonProgressing, time.Hour, 2)), rs(2, 2, 2)), reasonComplete},
		"pod loss does not reopen":        {seeing(web(2, was(reasonComplete, time.Hour, 2)), rs(2, 2, 0)), reasonComplete},
		"undo reopens a finished rollout": {seeing(web(2, was(reasonComplete, time.Hour, 2)), rs(1, 2, 0, stillHas(0)), rs(2, 1, 0, reused)), reasonProgressing},
		"paused":                          {seeing(web(2, paused, was(reasonProgressing, time.Hour, 2)), rs(2, 2, 0)), reasonPaused},
		"resuming resets the time":        {seeing(web(2, was(reasonPaused, time.Hour, 2)), rs(2, 2, 0)), reasonResumed},
	} {
		t.Run(name, func(t *testing.T) {
			if got := conditions(planFor(tc.observed).Status.Body.(*appsv1.Deployment).Status.Conditions).progress(); got != tc.want {
				t.Errorf("reason %s, want %s", got, tc.want)
			}
		})
	}
}
