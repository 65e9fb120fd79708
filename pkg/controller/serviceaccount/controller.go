// Package serviceaccount keeps a ServiceAccount named default in every namespace.
// To run it, use package controller.
package serviceaccount

import (
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// New returns the ServiceAccount controller.
func New(env reconcile.Env) []*reconcile.Loop {
	namespaces, accounts := env.Caches.Stubs(object.Namespace), env.Caches.Stubs(object.ServiceAccount)
	loop := reconcile.NewLoop(env, reconcile.Spec[*slim.Stub, reconcile.NoMemory]{
		Queue: "serviceaccount", Owners: namespaces,
		Plan: func(pass reconcile.Pass, namespace *slim.Stub, none reconcile.NoMemory) (plan.Plan, reconcile.NoMemory) {
			account, _ := accounts.Get(pass.View, accountName)
			return decide(namespace, account), none
		},
	})
	accounts.OnChange(func(change informer.Change[*slim.Stub]) {
		account := change.States()[0]
		if namespace, found := namespaces.Lookup("", account.Namespace); found && account.Name == accountName {
			loop.Wake(object.KeyOf(namespace))
		}
	})
	return []*reconcile.Loop{loop}
}
