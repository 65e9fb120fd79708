package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/term"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

const (
	watchWeb = "kubectl workloads explain deploy/web --watch --timeout=2m"
	showSets = "kubectl get replicasets --selector=app=web --sort-by=.metadata.creationTimestamp " +
		"--output=custom-columns=IMAGE:..image,PODS:.spec.replicas"
)

func show(ctx context.Context, o options) error {
	path := cmp.Or(o.manifests, "examples")
	heading("Applying " + path)
	if err := apply(ctx, path); err != nil {
		return err
	}
	err := scene(ctx, "The controllers bring the workloads up.",
		"kubectl workloads explain --all-namespaces --watch --until=held --timeout=5m",
		"kubectl get deployments,statefulsets,daemonsets,jobs,cronjobs --all-namespaces")
	if err != nil || o.manifests != "" || o.keep {
		return err
	}
	err = scene(ctx, "A rolling update, with at most one pod extra and one unavailable.", "kubectl set image deploy/web nginx=nginx:1.28", watchWeb)
	if err != nil || o.manager == "stock" {
		return err
	}
	return showCanaries(ctx)
}

func showCanaries(ctx context.Context) error {
	const annotate, awaitAll = "kubectl annotate deploy/web --overwrite ", "kubectl wait deploy/web --for=jsonpath={.status.availableReplicas}=8"
	if err := scene(ctx, "A canary: one pod until a smoke test has passed, and then half of them until somebody promotes it.",
		"kubectl apply -f examples/checks",
		annotate+optin.Steps+"=1:0s,50%:manual "+optin.Check+"=web-smoke-test "+optin.LabelCanary+"=true",
		"kubectl set image deploy/web nginx=nginx:1.29",
		watchWeb+" --until=held", showSets,
		"kubectl workloads promote deploy/web",
		watchWeb,
	); err != nil {
		return err
	}
	// fates.txt lets this image run for a moment, and then crash. It also fails the check of the error rate.
	if err := scene(ctx, "A canary that crashes is taken back, while the other pods go on serving.",
		annotate+optin.Steps+"=1:10m "+optin.AbortOnFailure+"=true",
		"kubectl set image deploy/web nginx=nginx:crashes",
		"! "+watchWeb, awaitAll, showSets,
	); err != nil {
		return err
	}
	return scene(ctx, "So is one that is ready, but answers with errors: its check stops it.",
		annotate+optin.Check+"=web-error-rate",
		"kubectl set image deploy/web nginx=nginx:errors",
		"! "+watchWeb, awaitAll, showSets)
}

// scene shows each command and runs it, until one fails. A command that begins with "!" is expected to fail, as in a shell.
func scene(ctx context.Context, title string, commands ...string) error {
	heading(title)
	for _, command := range commands {
		fmt.Println(styled(cyan, "$ "+strings.TrimPrefix(command, "! ")))
		shell := exec.CommandContext(ctx, "sh", "-c", command)
		shell.Stdout, shell.Stderr = os.Stdout, os.Stderr
		if err := shell.Run(); err != nil {
			return fmt.Errorf("%s: %w", command, err)
		}
	}
	return nil
}

// These are a terminal's codes for styles.
const bold, cyan = 1, 36

func heading(text string) { fmt.Println("\n" + styled(bold, text)) }

func styled(style int, text string) string {
	if !term.IsTerminal(int(os.Stdout.Fd())) || os.Getenv("TERM") == "dumb" || os.Getenv("NO_COLOR") != "" {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", style, text)
}
