// Package hpa scales the targets of HorizontalPodAutoscalers.
// To run it, use package controller.
package hpa

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/setting"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/autoscaling"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// New returns the autoscaler. Its plans ask the questions rules.ScaleOf and metric.Query.
func New(env reconcile.Env, settings *setting.Value[autoscaling.Settings]) []*reconcile.Loop {
	autoscalers := informer.Whole[*autoscalingv2.HorizontalPodAutoscaler](env.Caches)
	// An autoscaler looks at pods and targets only once a period, so their changes wake nobody.
	pods := informer.IndexByLabel(informer.StoreOf(env.Caches, informer.Shape[*slim.PodRequests]{
		Kind: object.Pod, Convert: slim.RequestsOf, PodSelection: slim.RequestsSelection(),
	}))
	targets, meters := newTargets(env.Caches, autoscalers), newMeters(env)
	return []*reconcile.Loop{reconcile.NewLoop(env, reconcile.Spec[*autoscalingv2.HorizontalPodAutoscaler, memory]{
		Queue: "horizontalpodautoscaler", Owners: autoscalers, Check: optin.Mistakes[*autoscalingv2.HorizontalPodAutoscaler],
		Plan: func(pass reconcile.Pass, autoscaler *autoscalingv2.HorizontalPodAutoscaler, last memory) (plan.Plan, memory) {
			return decide(observed{
				autoscaler: autoscaler, settings: settings.Get(),
				feedback: pass.Feedback, now: pass.Now, serverMinor: pass.ServerMinor, preview: pass.Preview,
				watchedScale: func(target rules.ScaleOf) *object.Scale { return targets.watchedScale(autoscaler.Namespace, target) },
				pods:         func(selector labels.Selector) []*slim.PodRequests { return pods.Select(pass.View, selector) },
				neighbours:   func(pods []*slim.PodRequests) []neighbour { return targets.neighbours(autoscaler, pods) },
			}, last)
		},
		Report: func(autoscaler *autoscalingv2.HorizontalPodAutoscaler, planned memory, report reconcile.Report) {
			targets.remember(object.KeyOf(autoscaler), planned.lastRead)
			meters.countSync(object.KeyOf(autoscaler), planned, report)
		},
		Forget: func(autoscaler object.Key) {
			targets.remember(autoscaler, nil)
			meters.forget(autoscaler)
		},
	})}
}
