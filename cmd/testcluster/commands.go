package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/assets"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/cluster"
)

func newRunCommand() *cobra.Command {
	var flags cluster.Flags
	var download assets.Download
	command := &cobra.Command{
		Use:   "run [flags] -- CMD [ARG...]",
		Short: "Run a command against a new cluster, and then remove that",
		Long: `run starts a cluster, runs CMD with KUBECONFIG set and kubectl on its PATH, and exits with CMD's code.
If CMD fails, it prints why each unhealthy workload is stuck. It leaves no process or file behind.
Its own failures exit with 125, a CMD that cannot run with 126, and one that is not found with 127.`,
		DisableFlagsInUseLine: true,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("run needs a command, as in: testcluster run -- kubectl get nodes")
			}
			return cluster.Run(command.Context(), flags, download, args)
		},
	}
	command.Flags().SetInterspersed(false)
	addClusterFlags(command.Flags(), &flags)
	addServerFlags(command.Flags(), &flags, &download)
	return command
}

func newUpCommand() *cobra.Command {
	var flags cluster.Flags
	var download assets.Download
	var kubeconfigOut string
	command := &cobra.Command{
		Use:   "up",
		Short: "Keep a new cluster running until interrupted",
		Long:  `up starts a cluster, prints "ready", and stays in the foreground. When it ends, the cluster and its kubeconfig are gone.`,
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return cluster.Up(command.Context(), flags, download, kubeconfigOut)
		},
	}
	command.Flags().StringVar(&kubeconfigOut, "kubeconfig-out", "", "Write an administrator's kubeconfig to `FILE`, and take it out again at the end.")
	addClusterFlags(command.Flags(), &flags)
	addServerFlags(command.Flags(), &flags, &download)
	return command
}

func newAttachCommand() *cobra.Command {
	var flags cluster.Flags
	var kubeconfig string
	command := &cobra.Command{
		Use:   "attach --kubeconfig FILE",
		Short: "Serve somebody else's bare API server until interrupted",
		Long: `attach runs the controllers and the simulated nodes on an API server that has neither, such as envtest's,
prints "ready", and stays in the foreground. It refuses a server that shows signs of a kubelet or
of kube-controller-manager, or has a Node that attach did not make.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if kubeconfig == "" {
				return errors.New("attach needs --kubeconfig FILE. It never reads $KUBECONFIG or ~/.kube/config, which may lead to a real cluster")
			}
			return cluster.Attach(command.Context(), flags, kubeconfig)
		},
	}
	command.Flags().StringVar(&kubeconfig, "kubeconfig", "", "An administrator's kubeconfig `FILE`.")
	addClusterFlags(command.Flags(), &flags)
	return command
}

func addClusterFlags(flags *pflag.FlagSet, f *cluster.Flags) {
	flags.IntVar(&f.Nodes, "nodes", 3, "Register `N` simulated nodes, from node-1 on.")
	flags.StringSliceVar(&f.Controllers, "controllers", []string{"all"}, "Run these `CONTROLLERS`: names, all or none. \"all,-job\" leaves one out.")
	flags.StringSliceVar(&f.Without, "without", nil, "Turn off these simulated `PARTS`: "+cluster.Parts()+".")
	flags.StringArrayVar(&f.CRDs, "crds", nil, "Install the CustomResourceDefinitions in `DIR`, or in a file. May be repeated.")
	flags.StringArrayVar(&f.Webhooks, "webhooks", nil, "Install the webhook configurations in `FILE`, or in a folder, pointed at a loopback port. May be repeated.")
	flags.StringVar(&f.Fates, "fates", "", "Decide what becomes of pods by the rules in `FILE`, such as: label app=web -> exit=1, after=2s; or: image */operator -> run=bin/manager")
	flags.BoolVarP(&f.Verbose, "verbose", "v", false, "Print the logs of the controllers and the nodes.")
}

// addServerFlags is for the subcommands that start their own API server.
func addServerFlags(flags *pflag.FlagSet, shape *cluster.Flags, f *assets.Download) {
	flags.StringArrayVar(&shape.APIServerArgs, "apiserver-arg", nil, "Pass `FLAG` to the API server, such as --feature-gates=Name=true. May be repeated.")
	index, isSet := os.LookupEnv("TESTCLUSTER_DOWNLOAD_INDEX")
	if !isSet {
		index = envtest.DefaultBinaryAssetsIndexURL
	}
	flags.StringVar(&f.Index, "download-index", index,
		"If neither $KUBEBUILDER_ASSETS nor PATH has the programs, download them by the envtest index at `URL`; \"\" never does. Also $TESTCLUSTER_DOWNLOAD_INDEX.")
	flags.StringVar(&f.Version, "download-version", "",
		"The `VERSION` of Kubernetes, such as 1.33 or 1.33.0. Programs of another are an error. Without it, any will do, and "+assets.DefaultVersion+" is downloaded.")
}
