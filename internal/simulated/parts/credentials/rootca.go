// Package credentials publishes what a pod needs to reach the API server: its certificate authority, and the tokens of ServiceAccounts.
package credentials

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// RootCAName is the name of the ConfigMap that has the certificate authority.
const RootCAName = "kube-root-ca.crt"

// NewRootCA returns the controller that keeps the certificate authority in every namespace.
func NewRootCA(env reconcile.Env, authority []byte) []*reconcile.Loop {
	namespaces, configMaps := env.Caches.Stubs(object.Namespace), informer.Whole[*corev1.ConfigMap](env.Caches)
	loop := reconcile.NewLoop(env, reconcile.Spec[*slim.Stub, reconcile.NoMemory]{
		Owners: namespaces, Wants: func(namespace *slim.Stub) bool { return !namespace.Deleting },
		Plan: func(pass reconcile.Pass, namespace *slim.Stub, none reconcile.NoMemory) (plan.Plan, reconcile.NoMemory) {
			published, _ := configMaps.Get(pass.View, RootCAName)
			return publish(namespace.Name, published, authority), none
		},
	})
	configMaps.OnChange(func(change informer.Change[*corev1.ConfigMap]) {
		configMap := change.States()[0]
		if namespace, found := namespaces.Lookup("", configMap.Namespace); found && configMap.Name == RootCAName {
			loop.Wake(object.KeyOf(namespace))
		}
	})
	return []*reconcile.Loop{loop}
}

// publish creates or mends the ConfigMap. published is nil if there is none.
func publish(namespace string, published *corev1.ConfigMap, authority []byte) (p plan.Plan) {
	data := map[string]string{corev1.ServiceAccountRootCAKey: string(authority)}
	if published == nil {
		p.Add(plan.CreateObject(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: RootCAName}, Data: data}))
	} else if !maps.Equal(published.Data, data) {
		mended := *published
		mended.Data = data
		p.Add(plan.UpdateObject(&mended))
	}
	return p
}
