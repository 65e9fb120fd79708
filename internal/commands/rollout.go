package commands

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	typedappsv1 "k8s.io/client-go/kubernetes/typed/apps/v1"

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
	lookPause          = 200 * time.Millisecond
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

// newRolloutCommand returns the subcommand called name. chosen says which command its flags make of it.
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
			s := rolloutCommand{cluster: c, command: chosen(), out: command.OutOrStdout()}
			if s.source, s.query, err = c.connect(); err != nil {
				return err
			}
			s.query.Kind, s.query.Name = kind, name
			return s.run(command.Context())
		},
	}
}

// rolloutCommand is one command to one rollout.
type rolloutCommand struct {
	*cluster
	command rollout.Command
	source  snapshot.Source
	query   explain.Query
	out     io.Writer
}

func (s rolloutCommand) run(ctx context.Context) error {
	before, err := s.lookUntil(ctx, func(r snapshot.Rollout) bool {
		return r.Report != nil && (!r.Unrecorded || r.Deferred || r.RunBy.IsStock())
	})
	switch {
	case err != nil:
		return err
	case before.RunBy.IsStock():
		return fmt.Errorf("%s runs %s (%s), and would ignore the command", object.StockManager, s.workload(), before.RunBy.Evidence)
	case before.Report == nil:
		return fmt.Errorf("cannot tell where the rollout of %s stands; explain says why", s.workload())
	}
	value, whyNot := s.command.For(before.Report)
	if errors.Is(whyNot, rollout.ErrNoBase) {
		return fmt.Errorf("cannot abort %s: %w", s.workload(), whyNot)
	} else if whyNot != nil {
		return s.say("nothing to do: %v", whyNot)
	}
	if err := s.annotate(ctx, value); err != nil {
		return fmt.Errorf("annotating %s: %w", s.workload(), err)
	}
	after, err := s.lookUntil(ctx, func(r snapshot.Rollout) bool { return r.Report == nil || r.Pending == "" || r.Paused })
	done := map[rollout.Command]string{rollout.Promote: "promoted", rollout.PromoteFull: "promoted in full", rollout.Abort: "aborted", rollout.Retry: "retried"}[s.command]
	switch {
	case err != nil || after.Report == nil:
		return s.say("%s was given for revision %d", s.command, before.Revision)
	case after.Pending == "":
		return s.say("%s: %s", done, after.Summary)
	case after.Paused:
		return s.say("%s was given, and will be obeyed once the Deployment is resumed", s.command)
	default:
		return s.say("%s was given, and is yet to be obeyed: %s", s.command, after.Summary)
	}
}

func (s rolloutCommand) workload() string {
	return strings.ToLower(string(s.query.Kind)) + "/" + s.query.Name
}

func (s rolloutCommand) say(format string, args ...any) error {
	_, err := fmt.Fprintln(s.out, s.workload()+":", render.OneLine(fmt.Sprintf(format, args...)))
	return err
}

// lookUntil returns the first look that is enough or, once its patience has run out, the latest.
func (s rolloutCommand) lookUntil(ctx context.Context, enough func(snapshot.Rollout) bool) (r snapshot.Rollout, err error) {
	for deadline := time.Now().Add(controllerPatience); ; {
		now := time.Now()
		listed, err := snapshot.New(ctx, s.source, catalog.Workloads(), s.query.Namespace, now)
		if err == nil {
			r, err = listed.Rollout(ctx, s.query.Kind, s.query.Name)
		}
		if err != nil || enough(r) || now.After(deadline) {
			return r, err
		}
		select {
		case <-ctx.Done():
			return r, ctx.Err()
		case <-time.After(max(lookPause, time.Since(now))):
		}
	}
}

// annotate needs no precondition, as the value names the rollout that it is for.
func (s rolloutCommand) annotate(ctx context.Context, value string) error {
	config, _, err := s.config()
	if err != nil {
		return err
	}
	apps, err := typedappsv1.NewForConfig(config)
	if err != nil {
		return err
	}
	patch, err := json.Marshal(map[string]map[string]map[string]string{"metadata": {"annotations": {s.command.Key(): value}}})
	if err != nil {
		return err
	}
	return apps.RESTClient().Patch(types.MergePatchType).Namespace(s.query.Namespace).Resource(s.query.Kind.Resource()).Name(s.query.Name).
		Param("fieldManager", "kubectl-workloads").Body(patch).Do(ctx).Error()
}
