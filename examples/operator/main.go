// Command operator runs a Deployment and a Job for each App. Its tests show how to use package testcluster,
// and those of test/e2e how to run it as a Deployment under the testcluster command.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// deployment is what only an operator in a pod has. With a namespace, it serves its webhook.
type deployment struct {
	namespace, probeAddress string
	elects                  bool
}

func main() {
	deployed := deployment{namespace: os.Getenv("POD_NAMESPACE")}
	flag.BoolVar(&deployed.elects, "leader-elect", false, "Work only while holding the lease.")
	flag.StringVar(&deployed.probeAddress, "health-probe-bind-address", "", "Serve /healthz and /readyz here.")
	flag.Parse()
	ctrl.SetLogger(klog.Background())
	if err := run(ctrl.SetupSignalHandler(), ctrl.GetConfigOrDie(), deployed); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, config *rest.Config, deployed deployment) error {
	scheme, err := newScheme()
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(config, ctrl.Options{
		Scheme: scheme, Metrics: metricsserver.Options{BindAddress: "0"}, HealthProbeBindAddress: deployed.probeAddress,
		LeaderElection: deployed.elects, LeaderElectionID: "operator.example.com", LeaderElectionReleaseOnCancel: true,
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
	if deployed.namespace != "" {
		if err := errors.Join(addWebhook(ctx, manager, deployed.namespace), manager.AddHealthzCheck("ping", healthz.Ping)); err != nil {
			return err
		}
	}
	return manager.Start(ctx)
}
