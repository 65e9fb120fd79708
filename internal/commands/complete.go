package commands

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// completionTimeout keeps a cluster that is down from freezing the shell.
const completionTimeout = 5 * time.Second

// completeObject completes KIND/NAME and KIND NAME, for a command that takes those kinds.
func (c *cluster) completeObject(kindNames []string) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
		kindText, _, named := strings.Cut(typed, "/")
		prefix := kindText + "/"
		switch {
		case len(args) == 1 && !strings.Contains(args[0], "/"):
			kindText, prefix = args[0], ""
		case len(args) > 0:
			return nil, cobra.ShellCompDirectiveNoFileComp
		case !named:
			for _, name := range kindNames {
				choices = append(choices, name+"/")
			}
			return startingWith(typed, choices), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		kind, err := explain.ParseKind(kindText)
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return c.completeName(command.Context(), kind, prefix, typed)
	}
}

func (c *cluster) completeNamespace(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return c.completeName(command.Context(), object.Namespace, "", typed)
}

func (c *cluster) completeName(ctx context.Context, kind object.Kind, prefix, typed string) (choices []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	source, query, err := c.connect()
	if err == nil {
		err = source.List(ctx, kind, query.Namespace, metav1.ListOptions{}, func(obj object.API) {
			// The names of some kinds may hold anything, and a shell prints its choices as they are.
			if name := obj.GetName(); words.Quote(name) == name {
				choices = append(choices, prefix+name)
			}
		})
	}
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return startingWith(typed, choices), cobra.ShellCompDirectiveNoFileComp
}

func (c *cluster) completeContext(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	raw, err := c.kubeconfig.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return startingWith(typed, slices.Sorted(maps.Keys(raw.Contexts))), cobra.ShellCompDirectiveNoFileComp
}

func startingWith(typed string, choices []string) []string {
	return slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, typed) })
}
