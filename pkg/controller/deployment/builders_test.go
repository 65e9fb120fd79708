package deployment

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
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
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// web wants the image v2, with maxSurge and maxUnavailable of 25%.
func web(replicas int32, options ...func(*appsv1.Deployment)) *appsv1.Deployment {
	quarter := new(intstr.FromString("25%"))
	d := &appsv1.Deployment{ObjectMeta: pt.Meta("web"), Spec: appsv1.DeploymentSpec{
		Replicas: &replicas, Selector: pt.Selector(), Template: pt.Template("v2"), ProgressDeadlineSeconds: new(int32(600)),
		Strategy: appsv1.DeploymentStrategy{RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: quarter, MaxUnavailable: quarter}},
	}}
	return pt.With(d, options...)
}

func recreate(d *appsv1.Deployment) { d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType }
func paused(d *appsv1.Deployment)   { d.Spec.Paused = true }

// rs is the ReplicaSet named vN, with the image vN and revision N.
func rs(name string, options ...func(*slim.ReplicaSet)) *slim.ReplicaSet {
	set := &slim.ReplicaSet{
		ObjectMeta: pt.Meta(name),
		Spec:       slim.ReplicaSetSpec{Template: template(name)},
		Status:     appsv1.ReplicaSetStatus{ObservedGeneration: 1},
	}
	set.OwnerReferences = []metav1.OwnerReference{object.ControllerRef(web(0))}
	set.Annotations = map[string]string{revisionKey: strings.TrimPrefix(name, "v")}
	return pt.With(set, options...)
}

func template(image string) slim.Template { return slim.NewTemplate(new(pt.Template(image))) }

// replicas sets the size, and a status in which that many pods exist and are available. Later options can change the status.
func replicas(n int32) func(*slim.ReplicaSet) {
	return func(set *slim.ReplicaSet) {
		set.Spec.Replicas = &n
		pt.With(set, hasPods(n), available(n))
	}
}

func available(pods int32) func(*slim.ReplicaSet) {
	return func(set *slim.ReplicaSet) { set.Status.ReadyReplicas, set.Status.AvailableReplicas = pods, pods }
}

// unreported leaves the status one generation behind the spec.
func unreported(set *slim.ReplicaSet) { set.Generation++ }

func hasPods(pods int32) func(*slim.ReplicaSet) {
	return func(set *slim.ReplicaSet) { set.Status.Replicas = pods }
}

// stamp is the annotations desired-replicas and max-replicas.
type stamp struct{ desired, max string }

func sizedFor(s stamp) func(*slim.ReplicaSet) {
	return func(set *slim.ReplicaSet) {
		set.Annotations[desiredReplicasKey], set.Annotations[maxReplicasKey] = s.desired, s.max
	}
}

func seeing(d *appsv1.Deployment, sets ...*slim.ReplicaSet) observed {
	selector := rules.OrNothing(metav1.LabelSelectorAsSelector(d.Spec.Selector))
	return observed{deployment: d, template: slim.NewTemplate(&d.Spec.Template), selector: selector, sets: sets}
}

func (o observed) withPod(options ...pt.PodOption) observed {
	o.pods = []*slim.Pod{pt.Pod(o.sets[0], "old", options...)}
	return o
}

func planFor(o observed) plan.Plan {
	p, _ := decide(o, pt.Now())
	return p
}

// shortWrites shortens the writes to "create 3 (Rollout)", "v1 replicas=8 (ScaleDown)" and "v1 annotations".
func shortWrites(p plan.Plan) (lines []string) {
	for i, line := range pt.Writes(p) {
		if set, creates := p.Writes[i].Body.(*appsv1.ReplicaSet); creates {
			line = "create " + strconv.Itoa(int(*set.Spec.Replicas))
		}
		if code := p.Writes[i].Reason.Code; code != "" {
			line += " (" + string(code) + ")"
		}
		lines = append(lines, regexp.MustCompile(`(patch )?ReplicaSet |:`).ReplaceAllString(line, ""))
	}
	return lines
}

type writeCases map[string]struct {
	observed observed
	want     []string
}

func (cases writeCases) run(t *testing.T) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, shortWrites(planFor(tc.observed))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func abortOnFailure(value string) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) {
		d.Annotations = map[string]string{optin.AbortOnFailure: value, revisionKey: "2"}
	}
}

func timedOutOn(set string) func(*appsv1.Deployment) {
	return func(d *appsv1.Deployment) {
		d.Status.Conditions = []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentProgressing, Reason: reasonTimedOut, Message: failedOn(set)},
		}
	}
}

// after gives the Deployment the counts of its sets, and a Progressing condition that is half an hour old.
func (o observed) after(reason, message string) observed {
	o.deployment.Status = newSnapshot(o, o.sets, pt.Now()).counts()
	o.deployment.Status.Conditions = []appsv1.DeploymentCondition{
		{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: reason, Message: message, LastUpdateTime: pt.Ago(30 * time.Minute)},
	}
	return o
}

// stored returns the Deployment as p leaves it.
func (o observed) stored(p plan.Plan) *appsv1.Deployment {
	if p.Status == nil {
		return o.deployment
	}
	return p.Status.Body.(*appsv1.Deployment)
}

func (o observed) reasonAfter(p plan.Plan) string {
	return conditions(o.stored(p).Status.Conditions).progressingReason()
}

func finishedOn(set string) string {
	return fmt.Sprintf("ReplicaSet %q has successfully progressed.", set)
}

func failedOn(set string) string { return fmt.Sprintf("ReplicaSet %q has timed out progressing.", set) }

// served marks a set as the base of revision 2, in format 1 of the rollout record.
func served(set *slim.ReplicaSet) { set.Annotations[optin.ServedBefore] = "2" }
