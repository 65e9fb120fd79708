package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/faterules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simcluster"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// Kubernetes supports no more.
const mostNodes = 5000

// clusterFlags are those that every subcommand has.
type clusterFlags struct {
	nodes                int
	controllers, without []string
	crds, webhooks       []string
	fates                string
	verbose              bool
}

func (f *clusterFlags) addTo(flags *pflag.FlagSet) {
	flags.IntVar(&f.nodes, "nodes", 3, "Register `N` simulated nodes, from node-1 on.")
	flags.StringSliceVar(&f.controllers, "controllers", []string{"all"}, "Run these `CONTROLLERS`: names, all or none. \"all,-job\" leaves one out.")
	flags.StringSliceVar(&f.without, "without", nil, "Turn off these simulated `PARTS`: kubelets, scheduler, volumes, metrics.")
	flags.StringArrayVar(&f.crds, "crds", nil, "Install the CustomResourceDefinitions in `DIR`, or in a file. May be repeated.")
	flags.StringArrayVar(&f.webhooks, "webhooks", nil, "Install the webhook configurations in `FILE`, or in a folder, pointed at a loopback port. May be repeated.")
	flags.StringVar(&f.fates, "fates", "", "Decide what becomes of pods by the rules in `FILE`, such as: label app=web -> exit=1, after=2s")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "Print the logs of the controllers and the nodes.")
}

// A blueprint is what the flags ask for, with their files read, so that a mistake shows before any server starts.
type blueprint struct {
	simcluster.Options
	extensions
}

func (f *clusterFlags) read() (b blueprint, err error) {
	if f.nodes < 0 || f.nodes > mostNodes {
		return b, fmt.Errorf("--nodes must be from 0 to %d, not %d", mostNodes, f.nodes)
	}
	without := normalized(f.without)
	for _, part := range without {
		if !slices.Contains([]string{"kubelets", "scheduler", "volumes", "metrics"}, part) {
			return b, fmt.Errorf("--without: unknown part %q: the parts are kubelets, scheduler, volumes and metrics", part)
		}
	}
	b.Metrics, b.Logger = !slices.Contains(without, "metrics"), f.setUpLogs()
	b.Nodes = simnode.Options{
		Nodes: simnode.Nodes(f.nodes), ActOutCommands: true, OnInvalidFate: warnOfInvalidFate,
		NoKubelets: slices.Contains(without, "kubelets"), NoScheduler: slices.Contains(without, "scheduler"), NoVolumes: slices.Contains(without, "volumes"),
	}
	switch controllers := normalized(f.controllers); {
	case len(controllers) == 0:
		return b, errors.New("--controllers is empty: give names, all or none")
	case !slices.Equal(controllers, []string{"none"}):
		if b.Controllers, err = simcluster.SelectControllers(controllers); err != nil {
			return b, fmt.Errorf("--controllers: %w", err)
		}
		if len(b.Controllers) == 0 {
			return b, fmt.Errorf("--controllers=%s turns none on: put all before it, or say none", strings.Join(controllers, ","))
		}
	}
	if f.fates != "" {
		rules, err := faterules.Load(f.fates)
		if err != nil {
			return b, fmt.Errorf("--fates: %w", err)
		}
		b.Nodes.Fate = rules.FateOf
	}
	b.extensions, err = readExtensions(f.crds, f.webhooks)
	return b, err
}

func normalized(list []string) (words []string) {
	for _, word := range list {
		words = append(words, strings.Fields(strings.ToLower(word))...)
	}
	return words
}

// setUpLogs keeps the libraries' logs out of the suite's output, unless they are asked for.
func (f *clusterFlags) setUpLogs() logr.Logger {
	logger := logr.Discard()
	if f.verbose {
		logger = excerpt.Logger(textlogger.NewLogger(textlogger.NewConfig()))
	}
	klog.SetLogger(logger)
	ctrllog.SetLogger(logger)
	return logger
}

func warnOfInvalidFate(about object.API, problem error) {
	fmt.Fprintf(os.Stderr, "testcluster: Warning: %s %s: %v\n", object.KindOf(about), klog.KObj(about), problem)
}
