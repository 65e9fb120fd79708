// Command operator runs a Deployment and a Job for each App. Its tests show how to use package testcluster.
package main

import (
	"context"
	"log"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func main() {
	ctrl.SetLogger(klog.Background())
	if err := run(ctrl.SetupSignalHandler(), ctrl.GetConfigOrDie()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, config *rest.Config) error {
	scheme, err := newScheme()
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(config, ctrl.Options{
		Scheme: scheme, Metrics: metricsserver.Options{BindAddress: "0"},
		Controller: ctrlconfig.Controller{SkipNameValidation: new(true)}, // Both forms of the suite run it, in one process.
	})
	if err != nil {
		return err
	}
	err = ctrl.NewControllerManagedBy(manager).For(&App{}).Owns(&appsv1.Deployment{}).Owns(&batchv1.Job{}).
		Complete(reconcile.AsReconciler(manager.GetClient(), reconciler{manager.GetClient()}))
	if err != nil {
		return err
	}
	return manager.Start(ctx)
}
