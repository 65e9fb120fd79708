// Package quota keeps the status of ResourceQuotas, without which admission enforces none.
package quota

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/ask"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// New returns the controller. Its Answerer is ListObjects.
func New(env reconcile.Env) []*reconcile.Loop {
	quotas := informer.Whole[*corev1.ResourceQuota](env.Caches)
	pods, services, claims := informer.Whole[*corev1.Pod](env.Caches), informer.Whole[*corev1.Service](env.Caches), env.Caches.Claims()
	configMaps, secrets := env.Caches.Stubs(object.ConfigMap), env.Caches.Stubs(object.Secret)
	loop := reconcile.NewLoop(env, reconcile.Spec[*corev1.ResourceQuota, memory]{
		Owners: quotas,
		Plan: func(pass reconcile.Pass, quota *corev1.ResourceQuota, before memory) (plan.Plan, memory) {
			return decide(input{
				quota: quota, pods: pods.InNamespace(quota.Namespace), services: services.InNamespace(quota.Namespace), claims: claims.InNamespace(quota.Namespace),
				numbers: map[corev1.ResourceName]int{
					corev1.ResourceConfigMaps: len(configMaps.InNamespace(quota.Namespace)), corev1.ResourceSecrets: len(secrets.InNamespace(quota.Namespace)),
				},
				feedback: pass.Feedback, now: pass.Now,
			}, before)
		},
	})
	wakeOn(loop, quotas, pods)
	wakeOn(loop, quotas, services)
	wakeOn(loop, quotas, claims)
	wakeOn(loop, quotas, configMaps)
	wakeOn(loop, quotas, secrets)
	return []*reconcile.Loop{loop}
}

func wakeOn[T informer.Item](loop *reconcile.Loop, quotas *informer.Store[*corev1.ResourceQuota], counted *informer.Store[T]) {
	counted.OnChange(func(change informer.Change[T]) {
		for _, quota := range quotas.InNamespace(change.States()[0].GetNamespace()) {
			loop.Wake(object.KeyOf(quota))
		}
	})
}

// ListObjects lists the metadata of any resource. A quota may count custom ones too, so no store could serve it.
func ListObjects(config *rest.Config) (ask.Answerer, error) {
	client, clientErr := apiclient.New(config)
	lister, listerErr := metadata.NewForConfig(config)
	served := apiclient.NewDiscovery(client)
	return func(ctx context.Context, namespace string, question plan.Question) (list runtime.Object, err error) {
		resource := question.(listQuestion).resource
		versions, err := served.Versions(ctx, resource.Group)
		for _, version := range versions {
			if list, err = lister.Resource(version.WithResource(resource.Resource)).Namespace(namespace).List(ctx, metav1.ListOptions{}); !apierrors.IsNotFound(err) {
				break
			}
		}
		return list, err
	}, errors.Join(clientErr, listerErr)
}
