package hpa

import (
	"errors"
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/versions"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

var errNoSelector = errors.New("the target's scale has no selector; a custom resource needs labelSelectorPath")

// reading is what a read of a target's scale has shown.
type reading struct {
	target      autoscalingv2.CrossVersionObjectReference
	replicas    int32
	selector    labels.Selector
	selectorErr error
}

// readingOf returns a reading that selects no pod if scale is nil, which means that it could not be read.
func readingOf(autoscaler *autoscalingv2.HorizontalPodAutoscaler, scale *object.Scale) *reading {
	r := &reading{target: autoscaler.Spec.ScaleTargetRef, selector: labels.Nothing(), selectorErr: errNoSelector}
	if scale == nil {
		return r
	}
	r.replicas = scale.Spec.Replicas
	if selector, err := labels.Parse(scale.Status.Selector); err != nil {
		r.selectorErr = fmt.Errorf("the selector of the target's scale is invalid: %w", err)
	} else if !selector.Empty() {
		r.selector, r.selectorErr = selector, nil
	}
	return r
}

// targetOf ignores the version that the autoscaler names, as stock does.
func targetOf(autoscaler *autoscalingv2.HorizontalPodAutoscaler) (rules.ScaleOf, error) {
	ref := autoscaler.Spec.ScaleTargetRef
	api, err := schema.ParseGroupVersion(ref.APIVersion)
	if err != nil {
		return rules.ScaleOf{}, fmt.Errorf("invalid apiVersion in scaleTargetRef: %w", err)
	}
	return rules.ScaleOf{Group: api.Group, Kind: ref.Kind, Name: ref.Name}, nil
}

// readScale returns the target's scale, from the watch if that is up to date and else from the server. It sets lastRead once it has an answer.
func (p *planner) readScale() (scale *object.Scale, answered bool, err error) {
	target, err := targetOf(p.autoscaler)
	if err == nil {
		scale = p.watchedScale(target)
	}
	// The watch may not have shown a new target yet, or our last write, or the change that a write has just run into.
	watchLags := scale == nil || versions.Older(scale.ResourceVersion, p.writtenVersion) || p.tries > 0
	if err == nil && watchLags {
		if scale, answered, err = p.askScale(target); !answered {
			return nil, false, nil
		}
	}
	// A failed read keeps the last reading, unless that was of another target.
	if sameTarget := p.lastRead != nil && p.lastRead.target == p.spec.ScaleTargetRef; err == nil || !sameTarget {
		p.lastRead = readingOf(p.autoscaler, scale)
	}
	return scale, true, err
}

func (p *planner) askScale(target rules.ScaleOf) (scale *object.Scale, answered bool, err error) {
	target.Attempt = p.rereads
	answer, answered := p.plan.Ask(p.feedback, target)
	if !answered || answer.Err != nil {
		return nil, answered, answer.Err
	}
	return answer.Value.(*object.Scale), true, nil
}

// neighbour is another autoscaler of the namespace. Its reading is nil if its target has not been read.
type neighbour struct {
	autoscaler *autoscalingv2.HorizontalPodAutoscaler
	reading    *reading
}

// findRival looks for another autoscaler that selects one of pods. The two would undo each other's work, so neither scales.
func (p *planner) findRival(pods []*slim.PodRequests) (rival *problem, unread []neighbour) {
	pods = oneOfEachLabelSet(pods)
	if len(pods) == 0 {
		return nil, nil
	}
	for _, other := range p.neighbours(pods) {
		if other.reading == nil || other.reading.target != other.autoscaler.Spec.ScaleTargetRef {
			unread = append(unread, other)
		} else if rival = p.rivalry(other, pods); rival != nil {
			return rival, nil
		}
	}
	return nil, unread
}

// readRivals is findRival for the neighbours that have not read their own targets yet, as after a start.
func (p *planner) readRivals(unread []neighbour, pods []*slim.PodRequests) (rival *problem, allAnswered bool) {
	allAnswered = true
	for _, other := range unread {
		target, err := targetOf(other.autoscaler)
		if err != nil {
			continue
		}
		// If the neighbour's scale cannot be read, the neighbour cannot scale either, and is no rival.
		scale, answered, _ := p.askScale(target)
		other.reading, allAnswered = readingOf(other.autoscaler, scale), allAnswered && answered
		if rival = p.rivalry(other, pods); rival != nil {
			return rival, true
		}
	}
	return nil, allAnswered
}

func (p *planner) rivalry(other neighbour, pods []*slim.PodRequests) *problem {
	selected := slices.ContainsFunc(pods, func(pod *slim.PodRequests) bool { return other.reading.selector.Matches(pod.Labels) })
	if !selected || paused(other.autoscaler, other.reading.replicas, p.serverMinor) {
		return nil
	}
	p.note("Autoscaler %s selects some of the same pods, so neither scales.", other.autoscaler.Name)
	return newProblem(autoscalingv2.ScalingActive, "AmbiguousSelector",
		fmt.Errorf("pods by selector %s are also controlled by autoscaler %s", p.lastRead.selector, other.autoscaler.Name))
}

func oneOfEachLabelSet(pods []*slim.PodRequests) (distinct []*slim.PodRequests) {
	seen := map[slim.Labels]bool{}
	for _, pod := range pods {
		if !seen[pod.Labels] {
			seen[pod.Labels], distinct = true, append(distinct, pod)
		}
	}
	return distinct
}
