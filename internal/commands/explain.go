package commands

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/explain"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/render"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

const (
	watchFlag = "watch"
	untilFlag = "until"
)

type explainOptions struct {
	*cluster
	output               format
	allNamespaces, watch bool
	selector             string
	until                goal
	timeout              time.Duration
}

func newExplainCommand(c *cluster) *cobra.Command {
	o := &explainOptions{cluster: c}
	command := &cobra.Command{
		Use:   "explain [KIND[/NAME]]",
		Short: "Say which workloads are unhealthy, or why one object is as it is",
		Long: `With no name, list each unhealthy workload with its cause. With one, say what that workload is waiting for and why,
which workload a pod belongs to, what blocks the drain of a node, or which pods a Service reaches. Nothing is written.

The exit status is 0, or 1 for an error. With --watch it is 0 when healthy, 1 when failed or out of time, and 2 for an error.
With --until=held it is also 0 when the rollout waits for a person, as at a manual step.`,
		Example: `  PROGRAM explain -A
  PROGRAM explain deploy/web -n shop --watch
  PROGRAM explain deploy/web --watch --until=held
  PROGRAM explain node/worker-3`,
		ValidArgsFunction: c.completeObject(explain.KindNames()),
		RunE:              o.run,
	}
	o.output.addFlagTo(command)
	flags := command.Flags()
	flags.BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "List the unhealthy workloads of every namespace.")
	flags.StringVarP(&o.selector, "selector", "l", "", "List only workloads with these labels, such as app=web.")
	flags.BoolVarP(&o.watch, watchFlag, "w", false, "Follow a rollout until it is healthy or has failed.")
	flags.StringVar((*string)(&o.until), untilFlag, string(untilHealthy), "What --watch waits for: healthy, or held to stop also where a person must act. A timed wait is no such hold.")
	cobra.CheckErr(command.RegisterFlagCompletionFunc(untilFlag, cobra.FixedCompletions([]string{string(untilHealthy), string(untilHeld)}, cobra.ShellCompDirectiveNoFileComp)))
	flags.DurationVar(&o.timeout, "timeout", 0, "How long --watch waits. Zero means for ever.")
	return command
}

func (o *explainOptions) run(command *cobra.Command, args []string) error {
	kind, name, err := parseObject(args)
	if err != nil {
		return err
	}
	selector, err := labels.Parse(o.selector)
	if err != nil {
		return fmt.Errorf("--selector: %w", err)
	}
	// Accept Healthy and Held too, which is how the output spells them.
	o.until = goal(strings.ToLower(string(o.until)))
	if err := o.check(name); err != nil {
		return err
	}
	source, query, err := o.connect()
	if err != nil {
		return err
	}
	query.Kind, query.Name, query.Selector = kind, name, selector
	if o.allNamespaces {
		query.Namespace = metav1.NamespaceAll
	}
	look := func(ctx context.Context, now time.Time) (report, error) {
		if name == "" {
			overview, err := explain.Unhealthy(ctx, source, query, now)
			return render.Overview{Overview: overview}, err
		}
		explanation, err := explain.Explain(ctx, source, query, now)
		if err == nil {
			// A watch of a pod goes on with its workload, as a rollout is likely to replace the pod.
			query.Kind, query.Name = object.Kind(explanation.Kind), explanation.Name
		}
		return render.Explanation{Explanation: explanation}, err
	}
	if o.watch {
		return watcher{look: look, output: o.output, until: o.until, timeout: o.timeout, out: command.OutOrStdout(), errOut: command.ErrOrStderr()}.run(command.Context())
	}
	now := time.Now()
	result, err := look(command.Context(), now)
	if err != nil {
		return err
	}
	return o.output.print(command.OutOrStdout(), result, now)
}

func (o *explainOptions) check(name string) error {
	switch {
	case name != "" && (o.allNamespaces || o.selector != ""):
		return errors.New("a name cannot go with --all-namespaces or --selector")
	case o.timeout < 0:
		return fmt.Errorf("--timeout must not be negative, but is %s", o.timeout)
	case o.timeout > 0 && !o.watch:
		return errors.New("--timeout is for --watch; for one request, there is --request-timeout")
	case o.until != untilHealthy && o.until != untilHeld:
		return fmt.Errorf("--until must be %s or %s, not %q", untilHealthy, untilHeld, o.until)
	case o.flags.Changed(untilFlag) && !o.watch:
		return errors.New("--until is for --watch")
	}
	return o.output.check()
}

// parseObject reads KIND/NAME, KIND NAME, KIND or nothing.
func parseObject(args []string) (kind object.Kind, name string, err error) {
	if len(args) == 0 {
		return "", "", nil
	}
	kindText, name, named := strings.Cut(strings.Join(args, "/"), "/")
	if (named && name == "") || strings.Contains(name, "/") {
		return "", "", errors.New("name one object, such as deploy/web")
	}
	kind, err = explain.ParseKind(kindText)
	return kind, name, err
}
