package commands

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/render"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
)

const toStock = "stock"

type planOptions struct {
	*cluster
	output      format
	to          string
	controllers []string
}

func newPlanCommand(c *cluster) *cobra.Command {
	o := &planOptions{cluster: c}
	command := &cobra.Command{
		Use:   "plan",
		Short: "List what would change if this manager took over now, or handed back",
		Long: `List what would be created, deleted or changed if this manager took over now, and of status only the counts of budgets.
With --to stock, list each workload whose pods kube-controller-manager would change at once, because it ignores
this manager's annotations.
It looks at the whole cluster, unless --namespace is given. For one namespace it also says whether that can opt in. Nothing is written.

The exit status is 0 for no changes, 1 for some or for an obstacle, and 2 for an error.`,
		Example:           "  PROGRAM plan\n  PROGRAM plan -n shop\n  PROGRAM plan --to stock",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	o.output.addFlagTo(command)
	flags := command.Flags()
	flags.StringVar(&o.to, "to", "", "stock, to plan handing back to kube-controller-manager.")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("to", cobra.FixedCompletions([]string{toStock}, cobra.ShellCompDirectiveNoFileComp)))
	flags.StringSliceVar(&o.controllers, "controllers", []string{"*"},
		"The controllers to plan for, read as the manager reads its flag. Off unless named: "+catalog.NamesOf(catalog.Optional())+".")
	// These flags of the manager change what a controller plans.
	for name, controller := range map[string]string{"max-endpoints-per-slice": "endpointslice", "terminated-pod-gc-threshold": "podgc"} {
		flags.String(name, "", "The manager's flag of this name, if it has it. It counts only if "+controller+" is named. The default is stock's value.")
	}
	return command
}

func (o *planOptions) run(command *cobra.Command, _ []string) error {
	if o.to != "" && o.to != toStock {
		return fmt.Errorf("--to must be %s, not %q", toStock, o.to)
	}
	if err := o.output.check(); err != nil {
		return err
	}
	controllers, err := o.chooseControllers()
	if err != nil {
		return err
	}
	now := time.Now()
	result, count, err := o.plan(command.Context(), controllers, now)
	if err != nil {
		return err
	}
	if err := o.output.print(command.OutOrStdout(), result, now); err != nil || count == 0 {
		return err
	}
	return errVerdict
}

// plan also returns how many things the result lists.
func (o *planOptions) plan(ctx context.Context, controllers []catalog.Definition, now time.Time) (render.Result, int, error) {
	source, query, err := o.connect()
	if err != nil {
		return nil, 0, err
	}
	// A migration is of the whole cluster, so the context's namespace does not count.
	if o.flags.Lookup(clientcmd.FlagNamespace).Value.String() == "" {
		query.Namespace = metav1.NamespaceAll
	}
	optIn, err := snapshot.LoadOptInNamespaces(ctx, source, query.Namespace, now)
	if err != nil {
		return nil, 0, err
	}
	oneNamespace := query.Namespace != metav1.NamespaceAll
	if optIn.Installed() && oneNamespace && !o.flags.Changed("controllers") {
		controllers = catalog.ForOptInNamespaces()
	}
	whoRuns := preview.WhoRuns(optIn, query.Shell)

	if o.to == toStock {
		handback, err := preview.PlanHandback(ctx, source, controllers, query.Shell, now)
		if err != nil {
			return nil, 0, err
		}
		handback.Note(whoRuns...)
		return render.Handback{Handback: handback}, len(handback.Affected), nil
	}
	takeover, err := preview.PlanTakeover(ctx, source, controllers, catalog.GivenIn(o.flags), query.Namespace, now)
	if err != nil {
		return nil, 0, err
	}
	takeover.Note(whoRuns...)
	if oneNamespace {
		identity, err := snapshot.LoadStockIdentity(ctx, source, now)
		if err != nil {
			return nil, 0, err
		}
		takeover.CheckOptIn(optIn, identity)
	} else {
		takeover.CheckStaticPod(optIn)
	}
	return render.Takeover{Takeover: takeover}, len(takeover.Changes) + len(takeover.Obstacles), nil
}

func (o *planOptions) chooseControllers() ([]catalog.Definition, error) {
	controllers, _, err := stock.SelectControllers(o.controllers)
	if err != nil {
		return nil, fmt.Errorf("--controllers: %w", err)
	}
	if len(controllers) == 0 {
		return nil, fmt.Errorf("--controllers=%s leaves none of our controllers on", strings.Join(o.controllers, ","))
	}
	for _, controller := range controllers {
		if err := controller.Flags.Apply(catalog.GivenIn(o.flags)); err != nil {
			return nil, err
		}
	}
	return controllers, nil
}
