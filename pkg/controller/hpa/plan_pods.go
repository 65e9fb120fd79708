package hpa

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/metric"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

var errNoPods = errors.New("the target's selector matches no pod")

// tally sums the samples and the requests of some pods.
type tally struct {
	pods            []*slim.PodRequests
	used, requested big.Int
}

func (t *tally) add(pod *slim.PodRequests, used, requested slim.Milli) {
	t.pods = append(t.pods, pod)
	t.used.Add(&t.used, big.NewInt(int64(used)))
	t.requested.Add(&t.requested, big.NewInt(int64(requested)))
}

func (t *tally) plus(other *tally) *tally {
	sum := &tally{pods: slices.Concat(t.pods, other.pods)}
	sum.used.Add(&t.used, &other.used)
	sum.requested.Add(&t.requested, &other.requested)
	return sum
}

// utilization is a whole percentage of the summed requests, and not a mean of the pods' percentages.
func (t *tally) utilization() int64 {
	return quotient(new(big.Int).Mul(&t.used, big.NewInt(100)), &t.requested)
}

func (t *tally) mean() slim.Milli {
	return slim.Milli(quotient(&t.used, big.NewInt(int64(len(t.pods)))))
}

func (t *tally) ratioTo(s source) ratio {
	if s.mode == autoscalingv2.UtilizationMetricType {
		return ratioOf(t.utilization(), s.percent)
	}
	return ratioOf(t.mean(), s.target)
}

// podClasses sorts the selected pods by whether their samples are usable. Only counted has real samples; missing, unready and ignored have 0.
type podClasses struct {
	counted, missing, unready, ignored tally
	// missingAsBusy are the missing pods again, each as if it were fully busy.
	missingAsBusy tally
}

// fromPods calculates the proposal of a metric that has a sample for each pod.
func (p *planner) fromPods(s source, samples *metric.Samples, pods []*slim.PodRequests, current int32) (int32, autoscalingv2.MetricValueStatus, error) {
	classes, err := p.classify(s, samples, pods)
	if err != nil {
		return 0, autoscalingv2.MetricValueStatus{}, err
	}
	counted := &classes.counted
	status := p.podsStatus(s, counted)
	measured := counted.ratioTo(s)

	// Pods without a usable sample are assumed to speak against the move: idle before a scale-up, and busy before a scale-down.
	all, assumed := counted, ""
	switch measured.direction() {
	case 1:
		all, assumed = counted.plus(&classes.missing).plus(&classes.unready), "idle"
	case -1:
		all, assumed = counted.plus(&classes.missingAsBusy), "busy"
	}
	if len(all.pods) == len(counted.pods) {
		return p.replicasFor(measured, len(counted.pods), current), status, nil
	}
	cautious := all.ratioTo(s)
	p.note("  The ratio is %s without the %d pods that lack a usable sample. To be safe, they count as %s.",
		measured, len(all.pods)-len(counted.pods), assumed)
	if cautious.direction() != measured.direction() {
		p.note("  It is then %s, so the direction is in doubt.", cautious)
		return current, status, nil
	}
	return p.replicasFor(cautious, len(all.pods), current), status, nil
}

func (p *planner) podsStatus(s source, counted *tally) autoscalingv2.MetricValueStatus {
	format := resource.DecimalSI
	if s.resource == corev1.ResourceMemory {
		format = resource.BinarySI
	}
	status := autoscalingv2.MetricValueStatus{AverageValue: counted.mean().Quantity(format)}
	if s.mode == autoscalingv2.UtilizationMetricType {
		status.AverageUtilization = new(saturated(counted.utilization()))
		p.note("  %d pods use %d%% of their requests, and the target is %d%%.", len(counted.pods), *status.AverageUtilization, s.percent)
	} else {
		p.note("  %d pods have an average of %s, and the target is %s.", len(counted.pods), counted.mean().Quantity(format), s.target.Quantity(format))
	}
	return status
}

func (p *planner) classify(s source, samples *metric.Samples, pods []*slim.PodRequests) (*podClasses, error) {
	classes := &podClasses{}
	for _, pod := range pods {
		requested, err := s.requestOf(pod)
		if err != nil {
			return nil, fmt.Errorf("%w of Pod %s", err, pod.Name)
		}
		sample, found := samples.Pods[pod.Name]
		used, complete := s.usedIn(sample)
		switch {
		case pod.Deleting || pod.Phase == corev1.PodFailed:
			classes.ignored.add(pod, 0, requested)
		case pod.Phase == corev1.PodPending:
			classes.unready.add(pod, 0, requested)
		case !found || !complete:
			classes.missing.add(pod, 0, requested)
			classes.missingAsBusy.add(pod, s.busy(requested), requested)
		case s.resource == corev1.ResourceCPU && p.stillStarting(pod, sample):
			classes.unready.add(pod, 0, requested)
		default:
			classes.counted.add(pod, used, requested)
		}
	}
	p.notePods("Left out, as terminating or failed", classes.ignored.pods)
	p.notePods("Left out, as pending or still starting", classes.unready.pods)
	p.notePods("Left out, for lack of a sample", classes.missing.pods)
	switch {
	case len(pods) == 0:
		return nil, errNoPods
	case len(classes.counted.pods) == 0:
		return nil, errors.New("no metrics were returned for a pod that is ready")
	case s.mode == autoscalingv2.UtilizationMetricType && classes.counted.requested.Sign() == 0:
		return nil, fmt.Errorf("the pods request no %s", s.resource)
	}
	return classes, nil
}

// requestOf returns the pod's request, or 0 if the target is not a utilization.
func (s source) requestOf(pod *slim.PodRequests) (slim.Milli, error) {
	switch {
	case s.mode != autoscalingv2.UtilizationMetricType:
		return 0, nil
	case s.container != "":
		return pod.Requests.OfContainer(s.container, s.resource)
	default:
		return pod.Requests.OfPod(s.resource)
	}
}

func (s source) usedIn(sample metric.PodSample) (used slim.Milli, complete bool) {
	switch {
	case s.resource == "":
		return sample.Value, true
	case s.container != "":
		used, complete = sample.Containers[s.container][s.resource]
		return used, complete
	}
	for _, usage := range sample.Containers {
		amount, found := usage[s.resource]
		if !found {
			return 0, false
		}
		used = used.Plus(amount)
	}
	return used, len(sample.Containers) > 0
}

// busy is the sample of a pod that uses its whole request, or the target if that is more.
func (s source) busy(requested slim.Milli) slim.Milli {
	if s.mode != autoscalingv2.UtilizationMetricType {
		return s.target
	}
	return slim.Milli(quotient(new(big.Int).Mul(big.NewInt(int64(requested)), big.NewInt(max(100, s.percent))), big.NewInt(100)))
}

// stillStarting reports whether a sample may show the CPU that a pod burns while it starts.
func (p *planner) stillStarting(pod *slim.PodRequests, sample metric.PodSample) bool {
	if pod.Ready == "" || pod.Started == 0 {
		return true
	}
	started, changed, unready := pod.Started.Time(), pod.ReadyChanged.Time(), pod.Ready == corev1.ConditionFalse
	if p.now.Sub(started) < p.settings.CPUInitializationPeriod {
		return unready || sample.Timestamp.Before(changed.Add(sample.Window))
	}
	// An older pod counts unless it has never been ready.
	return unready && changed.Before(started.Add(p.settings.InitialReadinessDelay))
}

func (p *planner) notePods(what string, pods []*slim.PodRequests) {
	if !p.preview || len(pods) == 0 {
		return
	}
	names := strings.Join(plan.FirstNames(pods), ", ")
	if more := len(pods) - plan.MaxNames; more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	p.note("  %s: %s.", what, names)
}
