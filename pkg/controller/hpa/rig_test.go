package hpa

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/autoscaling"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
)

// rig plays the engine and the server for one autoscaler, whose target is read from the watch.
type rig struct {
	autoscaler  *autoscalingv2.HorizontalPodAutoscaler
	settings    autoscaling.Settings
	serverMinor int
	now         time.Time
	memory      memory

	scale      *object.Scale
	watched    *object.Scale // If set, the watch lags, and shows this.
	others     map[string]*object.Scale
	pods       []*slim.PodRequests
	neighbours []neighbour
	usage      metric.Samples
	// totals has the value of each External metric. One that is missing fails.
	totals map[string]slim.Milli
	// latencies are how long the next reads of a metric take.
	latencies []time.Duration
	// onWrite, if set, is called before a scale is stored, and may refuse it.
	onWrite func() error

	log    []string
	events []plan.Event
}

func newRig(replicas int32, metrics ...autoscalingv2.MetricSpec) *rig {
	settings := autoscaling.DefaultSettings()
	settings.DownscaleStabilization = 0
	return &rig{
		autoscaler: &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: plantest.Meta("web"), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}, MaxReplicas: 1000, Metrics: metrics,
		}},
		settings: settings, serverMinor: 34, now: plantest.Now(), scale: newScale("web", replicas, "app=web"),
		usage: metric.Samples{Pods: map[string]metric.PodSample{}}, totals: map[string]slim.Milli{},
	}
}

func newScale(name string, replicas int32, selector string) *object.Scale {
	return &object.Scale{Scale: autoscalingv1.Scale{
		ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: "1"},
		Spec:       autoscalingv1.ScaleSpec{Replicas: replicas}, Status: autoscalingv1.ScaleStatus{Replicas: replicas, Selector: selector},
	}}
}

func (r *rig) setReplicas(replicas int32) {
	version, _ := strconv.Atoi(r.scale.ResourceVersion)
	r.scale = newScale("web", replicas, r.scale.Status.Selector)
	r.scale.ResourceVersion = strconv.Itoa(version + 1)
}

// edit changes the spec as the store would show it: in a new object.
func (r *rig) edit(change func(*autoscalingv2.HorizontalPodAutoscalerSpec)) *rig {
	r.autoscaler = r.autoscaler.DeepCopy()
	change(&r.autoscaler.Spec)
	return r
}

// using is a pod's sample: its CPU in millicores, and also its value of a Pods metric.
type using slim.Milli

const (
	// noSample is for a pod that the adapter has no sample of.
	noSample using = -1
	// fails, in place of a count of replicas, makes the read of the metric fail.
	fails slim.Milli = -1
)

// addPods adds ready pods that are an hour old, with a container "app" that requests 100m.
func (r *rig) addPods(n int, sample using, options ...plantest.PodOption) *rig {
	for range n {
		pod := plantest.With(&corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("web-", len(r.pods)), Labels: map[string]string{"app": "web"}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{container("app", "100m")}},
			Status: corev1.PodStatus{Phase: corev1.PodRunning, StartTime: new(plantest.Ago(time.Hour)), Conditions: []corev1.PodCondition{
				{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: plantest.Ago(time.Hour)},
			}},
		})
		for _, option := range options {
			option(pod)
		}
		r.pods = append(r.pods, slim.RequestsOf(pod))
		if cpu := slim.Milli(sample); sample != noSample {
			r.usage.Pods[pod.Name] = metric.PodSample{
				Value: cpu, Containers: map[string]map[corev1.ResourceName]slim.Milli{"app": {corev1.ResourceCPU: cpu}}, Timestamp: r.now, Window: 30 * time.Second,
			}
		}
	}
	return r
}

func container(name, cpu string) corev1.Container {
	c := corev1.Container{Name: name}
	if cpu != "" {
		c.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu)}
	}
	return c
}

func cpuAt(percent int32) autoscalingv2.MetricSpec {
	return autoscalingv2.MetricSpec{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
		Name: corev1.ResourceCPU, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &percent},
	}}
}

func externalMetric(name string, target autoscalingv2.MetricTarget) autoscalingv2.MetricSpec {
	return autoscalingv2.MetricSpec{Type: autoscalingv2.ExternalMetricSourceType, External: &autoscalingv2.ExternalMetricSource{
		Metric: autoscalingv2.MetricIdentifier{Name: name}, Target: target,
	}}
}

func averageOf(target slim.Milli) autoscalingv2.MetricTarget {
	return autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: target.Quantity(resource.DecimalSI)}
}

func valueOf(target slim.Milli) autoscalingv2.MetricTarget {
	return autoscalingv2.MetricTarget{Type: autoscalingv2.ValueMetricType, Value: target.Quantity(resource.DecimalSI)}
}

// newQueueRig has the one metric "queue", whose value is the replicas that it asks for.
func newQueueRig(replicas int32) *rig {
	r := newRig(replicas, externalMetric("queue", averageOf(1)))
	r.settings.Tolerance = 0
	return r
}

// measuring sets the value of the metric "queue".
func (r *rig) measuring(value slim.Milli) *rig {
	r.totals["queue"] = value
	return r
}

// asking runs a sync for each count that the metric asks for, and returns the replicas after each.
func (r *rig) asking(counts ...slim.Milli) (replicas []int32) {
	for _, count := range counts {
		if r.totals["queue"] = count; count == fails {
			delete(r.totals, "queue")
		}
		replicas = append(replicas, r.sync())
	}
	return replicas
}

// sync runs passes until the autoscaler rests, lets a period pass, and returns the replicas.
func (r *rig) sync() int32 {
	feedback := plan.Feedback{}
	for range 100 {
		var p plan.Plan
		p, r.memory = decide(r.observe(feedback), r.memory)
		r.events = append(r.events, p.Notices...)
		if len(p.Questions)+len(p.Writes) == 0 && p.Status == nil && p.WakeAt.After(r.now) {
			r.now = p.WakeAt
			return r.scale.Spec.Replicas
		}
		feedback = r.apply(p, feedback.Answers)
	}
	panic("the sync does not end")
}

func (r *rig) observe(feedback plan.Feedback) observed {
	return observed{
		autoscaler: r.autoscaler, settings: r.settings, feedback: feedback, now: r.now, serverMinor: r.serverMinor,
		watchedScale: func(rules.ScaleOf) *object.Scale {
			if r.watched != nil {
				return r.watched
			}
			return r.scale
		},
		pods:       func(labels.Selector) []*slim.PodRequests { return r.pods },
		neighbours: func([]*slim.PodRequests) []neighbour { return r.neighbours },
	}
}

func (r *rig) apply(p plan.Plan, earlier map[plan.Question]plan.Answer) plan.Feedback {
	feedback := plan.Feedback{Answers: map[plan.Question]plan.Answer{}}
	for _, question := range p.Questions {
		if _, repeated := feedback.Answers[question]; repeated {
			continue
		}
		answer, known := earlier[question]
		if !known {
			answer = r.answer(question)
		}
		feedback.Answers[question] = answer
	}
	if p.Status != nil {
		r.autoscaler = p.Status.Body.(*autoscalingv2.HorizontalPodAutoscaler).DeepCopy()
		r.log = append(r.log, "status")
	}
	for _, write := range p.Writes {
		var err error
		if r.onWrite != nil {
			err = r.onWrite()
		}
		switch {
		case apierrors.IsTooManyRequests(err):
			r.log = append(r.log, "busy") // The engine does not tell planners of a busy server.
		case err != nil:
			feedback.Failures = []plan.Failure{{Verb: write.Verb, Kind: write.Kind, Err: err}}
		case write.Version != r.scale.ResourceVersion:
			r.log = append(r.log, "conflict")
		default:
			r.setReplicas(write.Body.(*autoscalingv1.Scale).Spec.Replicas)
			feedback.Replies, r.events = []object.API{&r.scale.Scale}, append(r.events, write.Success...)
			r.log = append(r.log, fmt.Sprint("scale to ", r.scale.Spec.Replicas))
		}
	}
	return feedback
}

func (r *rig) answer(question plan.Question) plan.Answer {
	if target, ok := question.(rules.ScaleOf); ok {
		r.log = append(r.log, "get scale "+target.Name)
		if target.Name == "web" {
			return plan.Answer{Value: r.scale}
		}
		if scale := r.others[target.Name]; scale != nil {
			return plan.Answer{Value: scale}
		}
		return plan.Answer{Err: errors.New("not found")}
	}
	query := question.(metric.Query)
	r.log = append(r.log, "get "+string(query.Source))
	if len(r.latencies) > 0 {
		r.now, r.latencies = r.now.Add(r.latencies[0]), r.latencies[1:]
	}
	if query.PodSelector != "" {
		return plan.Answer{Value: &r.usage}
	}
	if total, found := r.totals[query.Name]; found {
		return plan.Answer{Value: &metric.Samples{Total: total}}
	}
	return plan.Answer{Err: errors.New("the adapter is down")}
}

// reasons returns the reasons of the conditions, in order.
func (r *rig) reasons() (reasons []string) {
	for _, c := range r.autoscaler.Status.Conditions {
		reasons = append(reasons, c.Reason)
	}
	return reasons
}
