package simulation

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

const unreadableSteps = "1:soon"

// strategy is how a workload of any kind replaces its pods.
type strategy struct {
	recreate, onDelete bool
	surge, unavailable int
}

func optedIn(obj object.API) bool {
	return obj.GetAnnotations()[optin.Steps] != "" || obj.GetAnnotations()[optin.Check] != "" || obj.GetAnnotations()[optin.AbortOnFailure] == "true"
}

func (r *rolloutWorld) get() object.API { return r.find(r.kind, r.name) }

func (r *rolloutWorld) someSteps() string {
	steps := pick(r.world, "1:manual", "25%:manual", "50%:manual", "1:manual,50%:manual", "1:4s", "1:10s", "1:20s,50%:manual",
		"25%:5s,2:45s", "0:manual,2:5s,100%:manual", "3:manual", "50%:30s,1:manual")
	return steps + pick(r.world, "", "", "", "", ",all:20s", ",all:manual")
}

func (r *rolloutWorld) someRollingStrategy() strategy {
	switch r.kind {
	case object.Deployment:
		return pick(r.world, strategy{surge: 1}, strategy{surge: 1, unavailable: 1}, strategy{unavailable: 1}, strategy{unavailable: 1}, strategy{surge: 2, unavailable: 2})
	case object.DaemonSet:
		return pick(r.world, strategy{surge: 1}, strategy{surge: 2}, strategy{unavailable: 1}, strategy{unavailable: 2})
	default:
		return pick(r.world, strategy{}, strategy{}, strategy{unavailable: 1}, strategy{unavailable: 2})
	}
}

func (r *rolloutWorld) install(first revision) {
	replicas, minReady := new(pick[int32](r.world, 1, 2, 3, 4, 4, 4, 5)), pick[int32](r.world, 0, 0, 2, 7)
	pods, kept, how := r.templateFor(first), new(pick[int32](r.world, 1, 10, 10, 10)), r.someRollingStrategy()
	var obj object.API
	switch r.kind {
	case object.Deployment:
		how.recreate = r.chance(0.15)
		obj = &appsv1.Deployment{ObjectMeta: r.meta(), Spec: appsv1.DeploymentSpec{
			Replicas: replicas, Selector: selector(r.name), Template: pods, MinReadySeconds: minReady, RevisionHistoryLimit: kept,
			ProgressDeadlineSeconds: new(int32(progressDeadline / time.Second)),
		}}
	case object.StatefulSet:
		order := pick(r.world, appsv1.OrderedReadyPodManagement, appsv1.ParallelPodManagement)
		r.note("the pods are managed %s", order)
		obj = &appsv1.StatefulSet{ObjectMeta: r.meta(), Spec: appsv1.StatefulSetSpec{
			Replicas: replicas, Selector: selector(r.name), Template: pods, MinReadySeconds: minReady, RevisionHistoryLimit: kept,
			PodManagementPolicy: order, VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}}},
		}}
	default:
		obj = &appsv1.DaemonSet{ObjectMeta: r.meta(), Spec: appsv1.DaemonSetSpec{
			Selector: selector(r.name), Template: pods, MinReadySeconds: minReady, RevisionHistoryLimit: kept,
		}}
	}
	setStrategy(obj, how)
	r.drawSettings(obj)
	r.server.Create(obj)
	r.note("USER installs a %s with minReadySeconds %d and a history of %d: %s", r.kind, minReady, *kept, r.describeWorkload())
}

// drawSettings gives a workload steps, abort-on-failure, both, or at times neither.
func (r *rolloutWorld) drawSettings(obj object.API) {
	setAnnotation(obj, optin.Steps, pick(r.world, r.someSteps(), r.someSteps(), r.someSteps(), ""))
	setAnnotation(obj, optin.AbortOnFailure, pick(r.world, "true", "true", "true", ""))
	setAnnotation(obj, optin.Tolerance, pick(r.world, "", "", "", "", "", "1", "50%"))
	r.setDeadline(obj)
	if r.checking != nil {
		setAnnotation(obj, optin.Check, checkName)
		setAnnotation(obj, optin.LabelCanary, pick(r.world, "true", ""))
	}
}

// setDeadline has nothing to do for a Deployment, whose deadline is in its spec.
func (r *rolloutWorld) setDeadline(obj object.API) {
	if r.kind != object.Deployment {
		setAnnotation(obj, optin.ProgressDeadline, progressDeadline.String())
	}
}

// setAnnotation removes the annotation if value is empty.
func setAnnotation(obj object.API, key, value string) {
	annotations := map[string]string{}
	maps.Copy(annotations, obj.GetAnnotations())
	if annotations[key] = value; value == "" {
		delete(annotations, key)
	}
	obj.SetAnnotations(annotations)
}

func setStrategy(obj object.API, s strategy) {
	surge, unavailable := new(intstr.FromInt(s.surge)), new(intstr.FromInt(s.unavailable))
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		obj.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
		if !s.recreate {
			obj.Spec.Strategy.Type = appsv1.RollingUpdateDeploymentStrategyType
			obj.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxSurge: surge, MaxUnavailable: unavailable}
		}
	case *appsv1.StatefulSet:
		obj.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType}
		if s.unavailable == 0 {
			unavailable = nil
		}
		if !s.onDelete {
			obj.Spec.UpdateStrategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
			obj.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(0)), MaxUnavailable: unavailable}
		}
	case *appsv1.DaemonSet:
		obj.Spec.UpdateStrategy = appsv1.DaemonSetUpdateStrategy{Type: appsv1.OnDeleteDaemonSetStrategyType}
		if !s.onDelete {
			obj.Spec.UpdateStrategy.Type = appsv1.RollingUpdateDaemonSetStrategyType
			obj.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateDaemonSet{MaxSurge: surge, MaxUnavailable: unavailable}
		}
	}
}

// spec is what the user has asked for, in the same terms for all kinds.
type spec struct {
	strategy
	template *corev1.PodTemplateSpec
	wanted   int
	minReady time.Duration
	paused   bool
}

func (r *rolloutWorld) specOf(obj object.API) (s spec) {
	var minReady int32
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		s.template, s.wanted, minReady, s.paused = &obj.Spec.Template, int(*obj.Spec.Replicas), obj.Spec.MinReadySeconds, obj.Spec.Paused
		rolling := obj.Spec.Strategy.RollingUpdate
		if s.recreate = rolling == nil; !s.recreate {
			s.surge, s.unavailable = rolling.MaxSurge.IntValue(), rolling.MaxUnavailable.IntValue()
		}
	case *appsv1.StatefulSet:
		s.template, s.wanted, minReady = &obj.Spec.Template, int(*obj.Spec.Replicas), obj.Spec.MinReadySeconds
		rolling := obj.Spec.UpdateStrategy.RollingUpdate
		if s.onDelete = rolling == nil; !s.onDelete && rolling.MaxUnavailable != nil {
			s.unavailable = rolling.MaxUnavailable.IntValue()
		}
	case *appsv1.DaemonSet:
		s.template, s.wanted, minReady = &obj.Spec.Template, len(r.server.Objects[object.Node]), obj.Spec.MinReadySeconds
		rolling := obj.Spec.UpdateStrategy.RollingUpdate
		if s.onDelete = rolling == nil; !s.onDelete {
			s.surge, s.unavailable = rolling.MaxSurge.IntValue(), rolling.MaxUnavailable.IntValue()
		}
	}
	s.minReady = time.Duration(minReady) * time.Second
	return s
}

func (r *rolloutWorld) describeWorkload() string {
	if !r.tracing {
		return ""
	}
	obj := r.get()
	s := r.specOf(obj)
	text := fmt.Sprintf("%d of %s, %+v, paused: %t", s.wanted, r.revisionOf(&s.template.ObjectMeta), s.strategy, s.paused)
	for _, key := range []string{optin.Steps, optin.Check, optin.LabelCanary, optin.AbortOnFailure, optin.Tolerance, optin.Promote, optin.Abort, optin.Retry} {
		if value := obj.GetAnnotations()[key]; value != "" {
			text += " " + strings.TrimPrefix(key, object.AnnotationPrefix) + ":" + value
		}
	}
	return text
}

// limitsOfKind returns the plain world's checks for this kind, since maxSurge and maxUnavailable hold during steps and aborts too.
func (r *rolloutWorld) limitsOfKind() workload {
	switch s := r.specOf(r.get()); {
	case r.kind == object.StatefulSet:
		return statefulSet{r.named}
	case r.kind == object.DaemonSet:
		return daemonSet{r.named, s.surge, s.unavailable}
	case s.recreate:
		return deployment{named: r.named, recreate: true}
	default:
		return deployment{named: r.named, surge: s.surge, unavailable: s.unavailable}
	}
}

func (r *rolloutWorld) revisionKind() object.Kind {
	if r.kind == object.Deployment {
		return object.ReplicaSet
	}
	return object.ControllerRevision
}

// storedRevisions returns the ReplicaSets or ControllerRevisions, in the order of kubectl rollout history.
func (r *rolloutWorld) storedRevisions() []object.API {
	return slices.SortedStableFunc(slices.Values(r.server.Objects[r.revisionKind()]), func(a, b object.API) int { return numberOf(a) - numberOf(b) })
}

func (r *rolloutWorld) isStored(v revision) bool {
	return slices.ContainsFunc(r.server.Objects[r.revisionKind()], func(obj object.API) bool { return r.revisionIn(obj) == v })
}

func (r *rolloutWorld) revisionIn(obj object.API) revision {
	if set, ok := obj.(*appsv1.ReplicaSet); ok {
		return r.revisionOf(&set.Spec.Template.ObjectMeta)
	}
	var patch appsv1.DaemonSet // Both kinds keep the template at the same path.
	if err := json.Unmarshal(obj.(*appsv1.ControllerRevision).Data.Raw, &patch); err != nil {
		panic(err)
	}
	return r.revisionOf(&patch.Spec.Template.ObjectMeta)
}

func numberOf(obj object.API) int {
	if stored, ok := obj.(*appsv1.ControllerRevision); ok {
		return int(stored.Revision)
	}
	number, _ := strconv.Atoi(obj.GetAnnotations()["deployment.kubernetes.io/revision"])
	return number
}
