package main

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/stock"
)

// addIgnoredFlags lets a list of flags that was written for stock work unchanged. Any other flag is still an error.
func addIgnoredFlags(flags *pflag.FlagSet) {
	for _, name := range stock.OtherSwitches() {
		flags.Bool(name, false, "")
	}
	for _, name := range stock.OtherFlags() {
		flags.String(name, "", "")
	}
	for _, name := range ignorableFlags() {
		flags.Lookup(name).Hidden = true
	}
}

func ignorableFlags() []string {
	return slices.Sorted(slices.Values(slices.Concat(stock.OtherSwitches(), stock.OtherFlags())))
}

// ignoredFlags returns the flags that were given, and mean nothing to the selected controllers.
func ignoredFlags(flags *pflag.FlagSet, selected []catalog.Definition) (given []string) {
	for _, name := range slices.Sorted(slices.Values(append(ignorableFlags(), flagsOfOptionalControllersThatAreOff(selected)...))) {
		if flags.Changed(name) {
			given = append(given, "--"+name)
		}
	}
	return given
}
