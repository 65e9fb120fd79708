// Package endpointslice lists the pods of Services in EndpointSlices.
// To run it, use package controller.
package endpointslice

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/setting"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

type controller struct {
	settings *setting.Value[services.Settings]
	loop     *reconcile.Loop

	services   *informer.Store[*corev1.Service]
	bySelector *informer.BySelector[*corev1.Service]
	// byAuto has the Services with topology mode Auto under the key true.
	byAuto      *informer.Index[bool, *corev1.Service]
	slices      *informer.Index[types.NamespacedName, *discoveryv1.EndpointSlice]
	podsByLabel informer.ByLabel[*slim.PodAddresses]
	podsByNode  *informer.Index[string, *slim.PodAddresses]
	nodes       *informer.Store[*slim.NodeTopology]
}

// New returns the EndpointSlice controller.
func New(env reconcile.Env, settings *setting.Value[services.Settings]) []*reconcile.Loop {
	pods, slices := env.Caches.PodAddresses(), informer.Whole[*discoveryv1.EndpointSlice](env.Caches)
	c := &controller{
		settings: settings, services: informer.Whole[*corev1.Service](env.Caches), nodes: env.Caches.NodeTopologies(),
		slices: informer.IndexOf(slices, "service", serviceOf), podsByLabel: informer.IndexByLabel(pods),
		podsByNode: informer.IndexOf(pods, "node", func(pod *slim.PodAddresses) []string { return []string{pod.Node} }),
	}
	c.bySelector = informer.IndexBySelector(c.services, services.LabelSelector)
	c.byAuto = informer.IndexOf(c.services, "auto", func(service *corev1.Service) []bool { return []bool{autoTopology(service)} })
	meters := newMeters(env)
	c.loop = reconcile.NewLoop(env, reconcile.Spec[*corev1.Service, memory]{
		Queue: "endpoint_slice", Owners: c.services, Wants: services.Selects, Check: optin.Mistakes[*corev1.Service],
		Plan: func(pass reconcile.Pass, service *corev1.Service, last memory) (plan.Plan, memory) {
			return decide(c.observe(pass, service, last))
		},
		Report: meters.countPass, Forget: meters.forget,
	})
	wake := reconcile.Batched(c.loop.Wake, func() time.Duration { return settings.Get().BatchPeriod })
	reconcile.WakeOnSelected(wake, c.bySelector, pods)
	slices.OnChange(c.wakeOnSlice)
	c.nodes.OnChange(c.wakeOnNode)
	return []*reconcile.Loop{c.loop}
}

func (c *controller) observe(pass reconcile.Pass, service *corev1.Service, last memory) observed {
	return observed{
		service: service, maxPerSlice: c.settings.Get().MaxEndpointsPerSlice, wasAuto: last.auto,
		pods:   c.podsByLabel.Select(pass.View, services.Selector(service)),
		slices: c.slices.Get(pass.View, object.NameOf(service)),
		nodes:  c.nodes.All,
		node: func(name string) *slim.NodeTopology {
			node, _ := c.nodes.Lookup("", name)
			return node
		},
	}
}

// serviceOf returns the Service of a slice, or nothing if another controller manages the slice. Only the labels count.
func serviceOf(slice *discoveryv1.EndpointSlice) []types.NamespacedName {
	if slice.Labels[discoveryv1.LabelManagedBy] != object.SliceController {
		return nil
	}
	return []types.NamespacedName{{Namespace: slice.Namespace, Name: slice.Labels[discoveryv1.LabelServiceName]}}
}

func (c *controller) wakeOnSlice(change informer.Change[*discoveryv1.EndpointSlice]) {
	for _, slice := range change.States() {
		for _, name := range serviceOf(slice) {
			if service, found := c.services.Lookup(name.Namespace, name.Name); found {
				c.loop.Wake(object.KeyOf(service))
			}
		}
	}
}

// wakeOnNode wakes the Services with topology mode Auto. If the node came, went or changed its zone, it also wakes those with a pod on it.
func (c *controller) wakeOnNode(change informer.Change[*slim.NodeTopology]) {
	woken := c.byAuto.Lookup(true)
	if change.Old == nil || change.New == nil || change.Old.Zone != change.New.Zone {
		for _, pod := range c.podsByNode.Lookup(change.States()[0].Name) {
			woken = append(woken, c.bySelector.Selecting(pod)...)
		}
	}
	for _, service := range woken {
		c.loop.Wake(object.KeyOf(service))
	}
}
