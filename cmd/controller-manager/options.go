package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-base/config"
	configoptions "k8s.io/component-base/config/options"
	"k8s.io/component-base/featuregate"
	"k8s.io/component-base/logs"
	logsapi "k8s.io/component-base/logs/api/v1"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/namespaces"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/serving"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
)

// options are the flags of the manager itself.
type options struct {
	controllers     []string
	workers         map[string]*int32
	stockGuard      bool
	optInNamespaces bool

	kubeconfig, master string
	contentType        string
	qps                float32
	burst              int32
	serviceAccounts    bool

	election config.LeaderElectionConfiguration
	serving  *serving.Options
	metrics  *metrics.Options
	logs     *logs.Options
	version  string
}

func newOptions() *options {
	return &options{
		workers: map[string]*int32{},
		election: config.LeaderElectionConfiguration{
			LeaderElect:   true,
			LeaseDuration: metav1.Duration{Duration: 15 * time.Second},
			RenewDeadline: metav1.Duration{Duration: 10 * time.Second},
			RetryPeriod:   metav1.Duration{Duration: 2 * time.Second},
			ResourceLock:  resourcelock.LeasesResourceLock, ResourceName: object.OurManager, ResourceNamespace: metav1.NamespaceSystem,
		},
		serving: serving.NewOptions(), metrics: metrics.NewOptions(), logs: logs.NewOptions(),
	}
}

func (o *options) flagSets() (sets cliflag.NamedFlagSets) {
	flags := sets.FlagSet("controller")
	for _, controller := range catalog.All() {
		if controller.WorkersFlag != "" && controller.Group != catalog.OptionalGroup {
			o.workers[controller.Name] = addWorkersFlag(flags, controller)
		}
	}
	addOptionalFlags(flags)
	flags.StringSliceVar(&o.controllers, "controllers", []string{"*"},
		"The controllers to run: 'foo' turns foo on, '-foo' turns it off, and '*' stands for the rest. Names and aliases: "+catalog.NamesOf(catalog.Workloads())+
			". Off unless named, and their flags ignored: "+catalog.NamesOf(catalog.Optional())+
			". Off unless named, for a cluster without kube-controller-manager: "+catalog.NamesOf(catalog.Housekeeping())+".")
	flags.BoolVar(&o.stockGuard, "stock-guard", true, "Hold a controller back while kube-controller-manager is seen to run the one of that name.")
	flags.BoolVar(&o.optInNamespaces, optInFlag, false, "Run only the Deployments, ReplicaSets, StatefulSets and DaemonSets of namespaces with the label "+
		namespaces.Label+"=true, beside an unchanged kube-controller-manager. It needs the policies and the service account of deploy/opt-in-namespaces.yaml.")

	flags = sets.FlagSet("API server")
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "The kubeconfig file. Without it, $KUBECONFIG is used, or else the pod's service account.")
	flags.StringVar(&o.master, "master", "", "The address of the API server, in place of the one in the kubeconfig.")
	flags.StringVar(&o.contentType, "kube-api-content-type", runtime.ContentTypeProtobuf, "The content type of requests.")
	flags.Float32Var(&o.qps, "kube-api-qps", manager.DefaultQPS, "Requests per second, for each controller. A negative value means no limit.")
	flags.Int32Var(&o.burst, "kube-api-burst", manager.DefaultBurst, "Requests in a burst, for each controller.")
	flags.BoolVar(&o.serviceAccounts, "use-service-account-credentials", false,
		"Write as each controller's own service account in kube-system. The built-in roles need this.")

	configoptions.BindLeaderElectionFlags(&o.election, sets.FlagSet("leader election"))
	o.serving.AddFlags(&sets)
	o.metrics.AddFlags(sets.FlagSet("metrics"))
	logsapi.AddFlags(o.logs, sets.FlagSet("logs"))

	flags = sets.FlagSet("global")
	flags.StringVar(&o.version, "version", "false", "Print the version and exit.")
	flags.Lookup("version").NoOptDefVal = "true"
	return sets
}

func (o *options) validate() error {
	problems := o.metrics.Validate()
	for _, controller := range catalog.All() {
		if workers := o.workers[controller.Name]; workers != nil {
			problems = append(problems, checkWorkers(controller, *workers))
		}
	}
	if o.burst < 0 {
		problems = append(problems, fmt.Errorf("--kube-api-burst must not be negative, but is %d", o.burst))
	}
	if supported := []string{runtime.ContentTypeProtobuf, runtime.ContentTypeJSON}; !slices.Contains(supported, o.contentType) {
		problems = append(problems, fmt.Errorf("--kube-api-content-type must be %s, not %q", strings.Join(supported, " or "), o.contentType))
	}
	if o.election.LeaderElect && o.election.ResourceName == stock.LeaseName {
		problems = append(problems, errors.New("--leader-elect-resource-name must not be "+stock.LeaseName+
			": if we won its lease, garbage collection, node lifecycle and all its other controllers would stop"))
	}
	return errors.Join(problems...)
}

func (o *options) applyLogging() error {
	gates := featuregate.NewFeatureGate()
	if err := logsapi.AddFeatureGates(gates); err != nil {
		return err
	}
	// Our help lists the alpha logging flags, so their feature gate must be on.
	if err := gates.SetFromMap(map[string]bool{string(logsapi.LoggingAlphaOptions): true}); err != nil {
		return err
	}
	logs.InitLogs()
	return logsapi.ValidateAndApply(o.logs, gates)
}
