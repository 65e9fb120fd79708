package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
)

func TestFlagsOfAnOptionalControllerCountOnlyIfItIsNamed(t *testing.T) {
	for args, want := range map[string]string{
		"--max-endpoints-per-slice=lots --concurrent-endpoint-syncs=-1":           "ignored [--concurrent-endpoint-syncs --max-endpoints-per-slice]",
		"--controllers=*,-endpointslice --concurrent-service-endpoint-syncs=99":   "ignored [--concurrent-service-endpoint-syncs]",
		"--controllers=endpoint --max-endpoints-per-slice=0":                      "ignored [--max-endpoints-per-slice]",
		"--controllers=endpointslice --max-endpoints-per-slice=1000":              "ignored []",
		"--controllers=endpointslice --max-endpoints-per-slice=lots":              `invalid argument "lots" for "--max-endpoints-per-slice"`,
		"--controllers=endpointslice --max-endpoints-per-slice=1001":              "--max-endpoints-per-slice must be from 1 to 1000",
		"--controllers=endpointslice --concurrent-service-endpoint-syncs=51":      "--concurrent-service-endpoint-syncs must be at most 50",
		"--terminated-pod-gc-threshold=x --concurrent-disruption-syncs=0":         "ignored [--concurrent-disruption-syncs --terminated-pod-gc-threshold]",
		"--controllers=podgc --terminated-pod-gc-threshold=-1":                    "ignored []",
		"--controllers=podgc --terminated-pod-gc-threshold=x":                     `invalid argument "x" for "--terminated-pod-gc-threshold"`,
		"--controllers=disruption --concurrent-disruption-syncs=0":                "--concurrent-disruption-syncs must be at least 1",
		"--concurrent-ephemeralvolume-syncs=none":                                 "ignored [--concurrent-ephemeralvolume-syncs]",
		"--controllers=ephemeral-volume --concurrent-ephemeralvolume-syncs=0":     "--concurrent-ephemeralvolume-syncs must be at least 1",
		"--controllers=endpoints-controller --concurrent-endpoint-syncs=0":        "--concurrent-endpoint-syncs must be at least 1",
		"--controllers=endpoints-controller --endpoint-updates-batch-period=soon": `invalid argument "soon" for "--endpoint-updates-batch-period"`,
	} {
		o, flags := newOptions(), pflag.NewFlagSet("", pflag.ContinueOnError)
		for _, set := range o.flagSets().FlagSets {
			flags.AddFlagSet(set)
		}
		if err := flags.Parse(strings.Fields(args)); err != nil {
			t.Fatal(err)
		}
		selected, _, err := stock.SelectControllers(o.controllers)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint("ignored ", ignoredFlags(flags, selected))
		if err := o.configureOptional(selected, catalog.GivenIn(flags)); err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

func TestPlanChecksItsControllersBeforeItConnects(t *testing.T) {
	for args, want := range map[string]string{
		"--controllers=nonesuch":                                    `unknown controller "nonesuch"`,
		"--controllers=nodeipam":                                    "leaves none of our controllers on",
		"--controllers=*,endpointslice --max-endpoints-per-slice=0": "--max-endpoints-per-slice must be from 1 to 1000",
		"--controllers=*,nodeipam --max-endpoints-per-slice=0":      "missing.yaml",
	} {
		command := newCommand()
		command.SetArgs(append([]string{"plan", "--kubeconfig", t.TempDir() + "/missing.yaml"}, strings.Fields(args)...))
		if err := command.Execute(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
