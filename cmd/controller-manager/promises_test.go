package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/component-base/metrics"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/promises"
)

// wholeCommand includes the subcommands that cobra adds only as it runs.
func wholeCommand() *cobra.Command {
	command := newCommand()
	command.InitDefaultHelpCmd()
	command.InitDefaultCompletionCmd()
	return command
}

// commandLines returns a line for the command, for each way to write each of its flags, and the same for its subcommands.
func commandLines(t *testing.T, command *cobra.Command) []string {
	path := command.CommandPath()
	lines := []string{path}
	command.InitDefaultHelpFlag()
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		value := sampleValue(t, flag)
		lines = append(lines, path+" --"+flag.Name+"="+value)
		if flag.NoOptDefVal != "" {
			lines = append(lines, path+" --"+flag.Name)
		}
		if flag.Shorthand != "" {
			lines = append(lines, path+" -"+flag.Shorthand+"="+value)
		}
	})
	for _, subcommand := range command.Commands() {
		lines = append(lines, commandLines(t, subcommand)...)
	}
	return lines
}

func sampleValue(t *testing.T, flag *pflag.Flag) string {
	for _, value := range []string{"x", "true", "1.5", "1", "1s", "x=1", "x,y", "127.0.0.1"} {
		if flag.Value.Set(value) == nil {
			return value
		}
	}
	t.Fatalf("no sample value suits --%s", flag.Name)
	return ""
}

func parseCommandLine(line string) error {
	command, args, err := wholeCommand().Find(strings.Fields(line)[1:])
	if err != nil {
		return err
	}
	command.InitDefaultHelpFlag()
	if err := command.ParseFlags(args); err != nil {
		return err
	}
	if left := command.Flags().Args(); len(left) > 0 {
		return fmt.Errorf("unknown command %q", left[0])
	}
	return nil
}

func TestPromisedCommandLinesParse(t *testing.T) {
	if promises.Recording() {
		promises.CommandLines.Record(t, commandLines(t, wholeCommand()))
	}
	for _, line := range promises.CommandLines.Promised(t) {
		if err := parseCommandLine(line); err != nil {
			t.Errorf("an earlier release took %q: %v", line, err)
		}
	}
}

func TestPromisedControllersCanBeNamed(t *testing.T) {
	entries := stock.OtherControllers()
	for _, controller := range catalog.All() {
		entries = append(entries, controller.Name, controller.Alias)
	}
	var offered []string
	for _, entry := range entries {
		selected, _, err := stock.SelectControllers([]string{entry})
		if err != nil {
			t.Fatal(err)
		}
		offered = append(offered, entry)
		for _, controller := range selected {
			offered = append(offered, entry+" "+controller.Name)
		}
	}
	promises.Controllers.Check(t, offered)
}

// A scrape cannot show a metric that has no value yet, so this asks each one to describe itself.
func TestPromisedMetricsAreRegistered(t *testing.T) {
	var registered []metrics.Registerable
	// New does not contact the server.
	_, err := manager.New(manager.Options{
		Config: &rest.Config{}, Controllers: catalog.All(),
		Register: func(more ...metrics.Registerable) { registered = append(registered, more...) },
	})
	if err != nil {
		t.Fatal(err)
	}
	metrics.NewKubeRegistry().MustRegister(registered...)
	var offered []string
	for _, metric := range registered {
		offered = append(offered, promises.Metric(metric.FQName(), labelsOf(t, metric.Describe)))
	}
	promises.RegisteredMetrics.Check(t, offered)
}

// labelsOf reads a metric's description as text, which is the only form in which it shows its labels.
func labelsOf[Description fmt.Stringer](t *testing.T, describe func(chan<- Description)) []string {
	descriptions := make(chan Description, 1)
	describe(descriptions)
	text := (<-descriptions).String()
	match := regexp.MustCompile(`variableLabels: \{(.*?)\}`).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("cannot find the labels in %s", text)
	}
	return strings.Split(match[1], ",")
}
