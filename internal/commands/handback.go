package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/preview"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/render"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/namespaces"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// admissionDelay lets the removal of the label reach the admission of every API server. A stock that is woken
// before that would be refused once more, and go back to a wait of many minutes.
const admissionDelay = 2 * time.Second

type handBackOptions struct {
	*cluster
	force bool
}

func newHandBackCommand(c *cluster) *cobra.Command {
	o := &handBackOptions{cluster: c}
	command := &cobra.Command{
		Use:   "hand-back --namespace NAME",
		Short: "Give a namespace that has opted in back to kube-controller-manager",
		Long: `Give a namespace that has opted in back to kube-controller-manager. It works while this manager is down, too.

It stops if "plan --to stock" lists anything there, since kube-controller-manager resumes every held or aborted rollout.
Then it removes the label ` + namespaces.Label + `, and sets the annotation ` + optin.HandedBack + `
on each workload: kube-controller-manager has given up on some of them, and only a change makes it look again.
Run it again if it was interrupted, or if the label was removed by hand.

The exit status is 0 if the namespace was handed back, and 1 if not.`,
		Example:           "  PROGRAM hand-back -n shop",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	command.Flags().BoolVar(&o.force, "force", false, "Go on even if kube-controller-manager will resume a rollout.")
	return command
}

func (o *handBackOptions) run(command *cobra.Command, _ []string) error {
	if o.flags.Lookup(clientcmd.FlagNamespace).Value.String() == "" {
		return errors.New("name the namespace, with --namespace")
	}
	source, query, err := o.connect()
	if err != nil {
		return err
	}
	w, err := o.writer()
	if err != nil {
		return err
	}
	ctx, out, namespace := command.Context(), command.OutOrStdout(), query.Namespace
	switch found, err := source.Find(ctx, object.Namespace, "", namespace); {
	case err != nil:
		return fmt.Errorf("reading namespace %s: %w", namespace, err)
	case found == nil:
		return fmt.Errorf("namespace %q not found", namespace)
	case namespaces.OptedIn(found.(*corev1.Namespace)):
		if err := o.check(ctx, source, query.Shell, out); err != nil {
			return err
		}
		if err := w.removeNamespaceLabel(ctx, namespace, namespaces.Label); err != nil {
			return fmt.Errorf("removing the label of namespace %s: %w", namespace, err)
		}
		fmt.Fprintf(out, "Removed the label %s from namespace %s.\n", namespaces.Label, namespace)
	default:
		fmt.Fprintf(out, "Namespace %s has not opted in, so there is no label to remove.\n", namespace)
	}

	woken, err := wakeStock(ctx, source, w, namespace)
	if err != nil {
		return fmt.Errorf("%s may not notice all of its work in namespace %s until you run this again: %w", object.StockManager, namespace, err)
	}
	_, err = fmt.Fprintf(out, "Annotated %s, so that %s looks at each again.\n", words.Counted(woken, "object"), object.StockManager)
	return err
}

// check prints what stock would change, and fails if that is anything. With --force nothing stands in the way, not even a failure to tell.
func (o *handBackOptions) check(ctx context.Context, source snapshot.Source, shell words.Shell, out io.Writer) error {
	now := time.Now()
	handback, err := preview.PlanHandback(ctx, source, catalog.ForOptInNamespaces(), shell, now)
	var optIn snapshot.OptInNamespaces
	if err == nil {
		optIn, err = snapshot.LoadOptInNamespaces(ctx, source, shell.Namespace, now)
	}
	if err == nil {
		err = asText.print(out, render.Handback{Handback: handback}, now)
	}
	switch {
	case o.force:
		return nil
	case err != nil:
		return fmt.Errorf("cannot tell what %s would change, so nothing was done; --force goes on anyway: %w", object.StockManager, err)
	case len(handback.Affected) > 0 && optIn.IsDown():
		return errors.New("nothing was done, and no rollout can end while " + optIn.WhyDown() + ": undo those that you do not want, and then give --force")
	case len(handback.Affected) > 0:
		return errors.New("nothing was done: let what is listed end or undo it first, or give --force")
	}
	return nil
}

// wakeStock annotates every object that one of stock's four controllers may have given up on, or be backing off from.
// A refusal for one object does not keep the others from being annotated.
func wakeStock(ctx context.Context, source snapshot.Source, w writer, namespace string) (woken int, err error) {
	select {
	case <-time.After(admissionDelay):
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	now := time.Now().UTC().Format(time.RFC3339Nano)
	var problems []error
	for _, controller := range catalog.ForOptInNamespaces() {
		err := source.List(ctx, controller.Owns, namespace, metav1.ListOptions{}, func(obj object.API) {
			if isEmptyReplicaSet(obj) {
				return
			}
			if err := w.annotate(ctx, controller.Owns, namespace, obj.GetName(), optin.HandedBack, now); err == nil {
				woken++
			} else if !apierrors.IsNotFound(err) {
				problems = append(problems, fmt.Errorf("annotating %s: %w", words.NameOf(obj), err))
			}
		})
		problems = append(problems, err)
	}
	return woken, errors.Join(problems...)
}

// isEmptyReplicaSet is true of an old revision, for which stock has nothing to do until its Deployment changes it.
func isEmptyReplicaSet(obj object.API) bool {
	set, isSet := obj.(*appsv1.ReplicaSet)
	return isSet && *set.Spec.Replicas == 0 && set.Status.Replicas == 0 && set.Status.ObservedGeneration == set.Generation
}
