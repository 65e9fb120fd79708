package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/render"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
)

const (
	// controllerPatience is how long a command waits for the controller, both to take note of a new template and to obey.
	controllerPatience = 10 * time.Second
	pollInterval       = 200 * time.Millisecond
)

func newPromoteCommand(c *cluster) *cobra.Command {
	var full bool
	command := newRolloutCommand(c, rollout.Promote, "Let a stepped rollout go on to its next step", func() rollout.Command {
		if full {
			return rollout.PromoteFull
		}
		return rollout.Promote
	})
	command.Example += "\n  PROGRAM promote sts/db -n shop --full"
	command.Flags().BoolVar(&full, "full", false, "Skip all the steps that are left.")
	return command
}

func newAbortCommand(c *cluster) *cobra.Command {
	return newRolloutCommand(c, rollout.Abort, "Put the pods of a rollout back on the last good revision", func() rollout.Command { return rollout.Abort })
}

func newRetryCommand(c *cluster) *cobra.Command {
	return newRolloutCommand(c, rollout.Retry, "Start a failed or aborted rollout again, from its first step", func() rollout.Command { return rollout.Retry })
}

// newRolloutCommand returns the subcommand called name. chosen is called once the flags are parsed, since --full changes the command.
func newRolloutCommand(c *cluster, name rollout.Command, short string, chosen func() rollout.Command) *cobra.Command {
	return &cobra.Command{
		Use:   string(name) + " KIND/NAME",
		Short: short,
		Long: short + `. It takes a Deployment, StatefulSet or DaemonSet.
It sets the annotation ` + name.Key() + `, and changes nothing in the spec.

The exit status is 0 if the command was given or there was nothing to do, and 1 for an error.`,
		Example:           "  PROGRAM " + string(name) + " deploy/web",
		ValidArgsFunction: c.completeObject([]string{"daemonset", "deployment", "statefulset"}),
		RunE: func(command *cobra.Command, args []string) error {
			kind, name, err := parseObject(args)
			switch {
			case err != nil:
				return err
			case name == "":
				return errors.New("name one workload, such as deploy/web")
			case !slices.Contains([]object.Kind{object.Deployment, object.StatefulSet, object.DaemonSet}, kind):
				return fmt.Errorf("a %s has no rollout: name a Deployment, StatefulSet or DaemonSet", kind)
			}
			run := rolloutCommand{cluster: c, command: chosen(), out: command.OutOrStdout()}
			if run.source, run.query, err = c.connect(); err != nil {
				return err
			}
			run.query.Kind, run.query.Name = kind, name
			return run.execute(command.Context())
		},
	}
}

// rolloutCommand is one run of promote, abort or retry.
type rolloutCommand struct {
	*cluster
	command rollout.Command
	source  snapshot.Source
	query   explain.Query
	out     io.Writer
}

func (c rolloutCommand) execute(ctx context.Context) error {
	// A promotion is not obeyed if it comes before the controller has recorded the rollout, so wait for that unless it will not happen.
	before, err := c.pollUntil(ctx, func(r snapshot.RolloutReport) bool {
		return r.Report != nil && (!r.Unrecorded || r.Deferred || r.RunBy.IsStock())
	})
	switch {
	case err != nil:
		return err
	case before.RunBy.IsStock():
		return fmt.Errorf("%s runs %s (%s), and would ignore the command", object.StockManager, c.workload(), before.RunBy.Evidence)
	case before.Report == nil:
		return fmt.Errorf("cannot tell where the rollout of %s stands; explain says why", c.workload())
	}
	value, whyNot := c.command.For(before.Report)
	if errors.Is(whyNot, rollout.ErrNoBase) {
		return fmt.Errorf("cannot abort %s: %w", c.workload(), whyNot)
	} else if whyNot != nil {
		return c.say("nothing to do: %v", whyNot)
	}
	if err := c.annotate(ctx, value); err != nil {
		return fmt.Errorf("annotating %s: %w", c.workload(), err)
	}
	after, err := c.pollUntil(ctx, func(r snapshot.RolloutReport) bool { return r.Report == nil || r.Pending == "" || r.Paused })
	done := map[rollout.Command]string{rollout.Promote: "promoted", rollout.PromoteFull: "promoted in full", rollout.Abort: "aborted", rollout.Retry: "retried"}[c.command]
	switch {
	case err != nil || after.Report == nil:
		return c.say("%s was given for revision %d", c.command, before.Revision)
	case after.Pending == "":
		return c.say("%s: %s", done, after.Summary)
	case after.Paused:
		return c.say("%s was given, and will be obeyed once the Deployment is resumed", c.command)
	default:
		return c.say("%s was given, and is yet to be obeyed: %s", c.command, after.Summary)
	}
}

func (c rolloutCommand) workload() string {
	return strings.ToLower(string(c.query.Kind)) + "/" + c.query.Name
}

func (c rolloutCommand) say(format string, args ...any) error {
	_, err := fmt.Fprintln(c.out, c.workload()+":", render.OneLine(fmt.Sprintf(format, args...)))
	return err
}

// pollUntil reads the rollout until enough is true of it or controllerPatience has passed, and returns the last report.
func (c rolloutCommand) pollUntil(ctx context.Context, enough func(snapshot.RolloutReport) bool) (r snapshot.RolloutReport, err error) {
	for deadline := time.Now().Add(controllerPatience); ; {
		now := time.Now()
		listed, err := snapshot.New(ctx, c.source, catalog.Workloads(), c.query.Namespace, now)
		if err == nil {
			r, err = listed.RolloutReport(ctx, c.query.Kind, c.query.Name)
		}
		if err != nil || enough(r) || now.After(deadline) {
			return r, err
		}
		select {
		case <-ctx.Done():
			return r, ctx.Err()
		case <-time.After(max(pollInterval, time.Since(now))):
		}
	}
}

// annotate needs no precondition, as the value names the rollout that it is for.
func (c rolloutCommand) annotate(ctx context.Context, value string) error {
	w, err := c.writer()
	if err != nil {
		return err
	}
	return w.annotate(ctx, c.query.Kind, c.query.Namespace, c.query.Name, c.command.Key(), value)
}
