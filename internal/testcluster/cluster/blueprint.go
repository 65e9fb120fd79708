package cluster

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/faterules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/parts"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simcluster"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/extensions"
)

// mostNodes is the size of the largest cluster that Kubernetes supports.
const mostNodes = 5000

// Flags are those that shape a cluster, as the user gave them.
type Flags struct {
	Nodes                int
	Controllers, Without []string
	CRDs, Webhooks       []string
	Fates                string
	Verbose              bool
	// APIServerArgs are not for attach.
	APIServerArgs []string
}

// A blueprint is what the flags ask for, with their files read, so that a mistake shows before any server starts.
type blueprint struct {
	simcluster.Options
	*extensions.Extensions
	apiServerArgs map[string][]string
	runsPods      bool
}

func (f Flags) read() (b blueprint, err error) {
	if f.Nodes < 0 || f.Nodes > mostNodes {
		return b, fmt.Errorf("--nodes must be from 0 to %d, not %d", mostNodes, f.Nodes)
	}
	without := normalized(f.Without)
	b.Parts = parts.All()
	for _, part := range without {
		if !slices.Contains(partNames(), part) {
			return b, fmt.Errorf("--without: unknown part %q: the parts are %s", part, Parts())
		}
		b.Parts.Delete(parts.Part(part))
	}
	if b.apiServerArgs, err = parseAPIServerArgs(f.APIServerArgs); err != nil {
		return b, err
	}
	b.Metrics, b.Logger = !slices.Contains(without, "metrics"), f.setUpLogs()
	b.Nodes = simnode.Options{
		Nodes: simnode.Nodes(f.Nodes), ActOutCommands: true, OnInvalidFate: warnOfInvalidFate,
		NoKubelets: slices.Contains(without, "kubelets"), NoScheduler: slices.Contains(without, "scheduler"), NoVolumes: slices.Contains(without, "volumes"),
	}
	switch controllers := normalized(f.Controllers); {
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
	if f.Fates != "" {
		rules, err := faterules.Load(f.Fates)
		if err != nil {
			return b, fmt.Errorf("--fates: %w", err)
		}
		b.Nodes.Fate, b.runsPods = rules.FateOf, rules.Run()
	}
	if b.Extensions, err = extensions.Read(f.CRDs, f.Webhooks); err != nil {
		return b, err
	}
	for _, warning := range b.Warnings {
		fmt.Fprintln(os.Stderr, "testcluster: Warning:", warning)
	}
	return b, nil
}

// Parts lists what --without can turn off.
func Parts() string { return strings.Join(partNames(), ", ") }

func partNames() []string {
	return append([]string{"kubelets", "scheduler", "volumes", "metrics"}, parts.Names()...)
}

func normalized(list []string) (words []string) {
	for _, word := range list {
		words = append(words, strings.Fields(strings.ToLower(word))...)
	}
	return words
}

// setUpLogs keeps the libraries' logs out of the suite's output, unless they are asked for.
func (f Flags) setUpLogs() logr.Logger {
	logger := logr.Discard()
	if f.Verbose {
		logger = excerpt.Logger(textlogger.NewLogger(textlogger.NewConfig()))
	}
	klog.SetLogger(logger)
	ctrllog.SetLogger(logger)
	return logger
}

func warnOfInvalidFate(about object.API, problem error) {
	fmt.Fprintf(os.Stderr, "testcluster: Warning: %s %s: %v\n", object.KindOf(about), klog.KObj(about), problem)
}
