// Package serviceaccount keeps a ServiceAccount named default in every namespace.
package serviceaccount

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/housekeeping"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
)

const accountName = "default"

// Run runs the controller for one term.
func Run(ctx context.Context, term manager.Term) error {
	clients, err := housekeeping.Connect(term)
	if err != nil {
		return err
	}
	logger, core := klog.FromContext(ctx), corev1.SchemeGroupVersion
	queue := housekeeping.NewQueue[string]("serviceaccount")
	namespaces := housekeeping.NewWatcher(logger, clients.Watching, core.WithResource("namespaces"), func(_, next *housekeeping.Object) {
		if next != nil {
			queue.Add(next.Name)
		}
	})
	accounts := housekeeping.NewWatcher(logger, clients.Watching, core.WithResource("serviceaccounts"), func(old, next *housekeeping.Object) {
		if next == nil && old.Name == accountName {
			queue.Add(old.Namespace)
		}
	})
	queue.Work(ctx, term.Workers, func(ctx context.Context, namespace string) error {
		if !accounts.HasSynced() {
			return housekeeping.ErrWaiting
		}
		if !needsAccount(namespaces.Find(cache.ObjectName{Name: namespace}), accounts.Find(cache.NewObjectName(namespace, accountName))) {
			return nil
		}
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: accountName}}
		_, err := clients.Core.ServiceAccounts(namespace).Create(ctx, account, metav1.CreateOptions{FieldManager: object.OurManager})
		if apierrors.IsAlreadyExists(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return housekeeping.ErrWaiting // A cache is behind: ours, or that of admission.
		}
		return err
	}, namespaces, accounts)
	return nil
}

// needsAccount takes nil for what does not exist.
func needsAccount(namespace, account *housekeeping.Object) bool {
	return namespace != nil && namespace.DeletionTimestamp == nil && account == nil
}
