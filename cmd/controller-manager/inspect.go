package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// errChangesFound is how plan, like kubectl diff, ends with 1 and no message.
var errChangesFound = errors.New("there are changes")

// inspection is the flags that explain and plan share with kubectl.
type inspection struct {
	kubeconfig, context, namespace, output string
}

func (i *inspection) addTo(command *cobra.Command, namespaceUsage string) *cobra.Command {
	flags := command.Flags()
	flags.StringVar(&i.kubeconfig, "kubeconfig", "", "The kubeconfig file. It defaults as for kubectl.")
	flags.StringVar(&i.context, "context", "", "The kubeconfig context to use.")
	flags.StringVarP(&i.namespace, "namespace", "n", "", namespaceUsage)
	flags.StringVarP(&i.output, "output", "o", "", "json, or empty for text.")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveNoFileComp)))
	return command
}

// connect also returns the namespace that kubectl would use.
func (i *inspection) connect() (source inspect.Source, namespace string, err error) {
	if i.output != "" && i.output != "json" {
		return nil, "", fmt.Errorf("--output must be json, not %q", i.output)
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = i.kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: i.context})
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", fmt.Errorf("no cluster to look at: the kubeconfig (%s) is missing or empty, or its context names no cluster",
			strings.Join(rules.GetLoadingPrecedence(), ", "))
	} else if err != nil {
		return nil, "", err
	}
	if namespace, _, err = loader.Namespace(); err != nil {
		return nil, "", err
	}
	config.QPS, config.Burst, config.UserAgent = manager.DefaultQPS, manager.DefaultBurst, manager.UserAgent()
	source, err = inspect.Connect(config)
	return source, cmp.Or(i.namespace, namespace), err
}

func show[T *inspect.Explanation | *inspect.Changes](i *inspection, out io.Writer, result T, text func(colour bool) string) (err error) {
	var rendered string
	if i.output == "json" {
		rendered, err = inspect.JSON(result)
	} else {
		file, isFile := out.(*os.File)
		rendered = text(isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
	}
	if err == nil {
		_, err = io.WriteString(out, rendered)
	}
	return err
}

func newExplainCommand() *cobra.Command {
	i := &inspection{}
	return i.addTo(&cobra.Command{
		Use:               "explain KIND/NAME",
		Short:             "Say what a workload is waiting for, or which pods a Service reaches, and why",
		Example:           "  controller-manager explain deploy/web -n shop\n  controller-manager explain svc/web -n shop",
		ValidArgsFunction: i.completeWorkload,
		RunE: func(command *cobra.Command, args []string) error {
			kindText, name, _ := strings.Cut(strings.Join(args, "/"), "/")
			if name == "" || strings.Contains(name, "/") {
				return errors.New("name one workload or Service, such as deploy/web")
			}
			kind, err := inspect.ParseKind(kindText)
			if err != nil {
				return err
			}
			source, namespace, err := i.connect()
			if err != nil {
				return err
			}
			now := time.Now()
			explanation, err := inspect.Explain(command.Context(), source, kind, namespace, name, now)
			if err != nil {
				return err
			}
			return show(i, command.OutOrStdout(), explanation, func(colour bool) string { return explanation.Text(now, colour) })
		},
	}, "The object's namespace. It defaults to the context's.")
}

func (i *inspection) completeWorkload(command *cobra.Command, args []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
	kindText, _, named := strings.Cut(typed, "/")
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	if !named {
		for _, name := range inspect.KindNames() {
			choices = append(choices, name+"/")
		}
		return choices, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	kind, badKind := inspect.ParseKind(kindText)
	source, namespace, err := i.connect()
	if badKind != nil || err != nil ||
		source.List(command.Context(), kind, namespace, func(obj object.API) { choices = append(choices, kindText+"/"+obj.GetName()) }) != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

func newPlanCommand() *cobra.Command {
	i, o := &inspection{}, newOptions()
	command := i.addTo(&cobra.Command{
		Use:   "plan",
		Short: "List what would be created, deleted or changed if this manager took over now",
		Long: `List what would be created, deleted or changed if this manager took over now, status aside. Nothing is written.
The exit status is 0 for no changes, 1 for some, and 2 for an error.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			controllers, _, err := o.chooseControllers(command.Flags())
			if err != nil {
				return err
			}
			source, _, err := i.connect()
			if err != nil {
				return err
			}
			changes, err := inspect.Plan(command.Context(), source, controllers, i.namespace, time.Now())
			if err != nil {
				return err
			}
			if err := show(i, command.OutOrStdout(), changes, changes.Text); err != nil || len(changes.Changes) == 0 {
				return err
			}
			return errChangesFound
		},
	}, "Look only at this namespace, and not at the whole cluster.")
	command.Flags().StringSliceVar(&o.controllers, "controllers", []string{"*"},
		"The controllers to plan for, read as the manager reads its flag. Off unless named: "+catalog.NamesOf(catalog.Additions())+".")
	ofAdditions := pflag.NewFlagSet("", pflag.ContinueOnError)
	addAdditionFlags(ofAdditions)
	command.Flags().AddFlag(ofAdditions.Lookup("max-endpoints-per-slice"))
	return command
}
