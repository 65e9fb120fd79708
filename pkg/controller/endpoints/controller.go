// Package endpoints lists the pods of each Service in the Endpoints of its name.
// To run it, use package controller.
package endpoints

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/setting"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

// endpoints is the API type. It is deprecated, but the server still serves it and programs still read it.
type (
	endpoints = corev1.Endpoints      //nolint:staticcheck // See above.
	subset    = corev1.EndpointSubset //nolint:staticcheck // See above.
)

// New returns the Endpoints controller: one loop over Services, and one over the Endpoints whose Service is gone.
func New(env reconcile.Env, settings *setting.Value[services.Settings]) []*reconcile.Loop {
	return []*reconcile.Loop{newServiceLoop(env, settings), newLeftoverLoop(env)}
}

func newServiceLoop(env reconcile.Env, settings *setting.Value[services.Settings]) *reconcile.Loop {
	owners, allEndpoints, pods := informer.Whole[*corev1.Service](env.Caches), informer.Whole[*endpoints](env.Caches), env.Caches.PodAddresses()
	podsByLabel := informer.IndexByLabel(pods)
	loop := reconcile.NewLoop(env, reconcile.Spec[*corev1.Service, reconcile.NoMemory]{
		Queue: "endpoint", Owners: owners, Wants: services.Selects,
		Plan: func(pass reconcile.Pass, service *corev1.Service, none reconcile.NoMemory) (plan.Plan, reconcile.NoMemory) {
			stored, _ := allEndpoints.Get(pass.View, service.Name)
			return decide(observed{
				service: service, stored: stored, pods: podsByLabel.Select(pass.View, services.Selector(service)),
				serverMinor: pass.ServerMinor, seenBefore: pass.Feedback.Continued,
			}), none
		},
	})
	wake := reconcile.Batched(loop.Wake, func() time.Duration { return settings.Get().BatchPeriod })
	reconcile.WakeOnSelected(wake, informer.IndexBySelector(owners, services.LabelSelector), pods)
	wakeNamesake(loop, owners, allEndpoints)
	return loop
}

func newLeftoverLoop(env reconcile.Env) *reconcile.Loop {
	owners, allEndpoints := informer.Whole[*corev1.Service](env.Caches), informer.Whole[*endpoints](env.Caches)
	loop := reconcile.NewLoop(env, reconcile.Spec[*endpoints, reconcile.NoMemory]{
		Queue: "endpoint_leftover", Owners: allEndpoints,
		Wants: func(stored *endpoints) bool {
			_, hasService := owners.Lookup(stored.Namespace, stored.Name)
			return !hasService && stored.DeletionTimestamp == nil && madeByController(stored)
		},
		Plan: func(pass reconcile.Pass, stored *endpoints, none reconcile.NoMemory) (plan.Plan, reconcile.NoMemory) {
			return decideLeftover(stored, pass.Now), none
		},
	})
	wakeNamesake(loop, allEndpoints, owners)
	return loop
}

// wakeNamesake wakes the owner that has the name of a changed object.
func wakeNamesake[O, C informer.Item](loop *reconcile.Loop, owners *informer.Store[O], changing *informer.Store[C]) {
	changing.OnChange(func(change informer.Change[C]) {
		changed := change.States()[0]
		if owner, found := owners.Lookup(changed.GetNamespace(), changed.GetName()); found {
			loop.Wake(object.KeyOf(owner))
		}
	})
}
