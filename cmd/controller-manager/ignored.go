package main

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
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
func ignoredFlags(flags *pflag.FlagSet, selected []manager.Definition) (given []string) {
	for _, name := range slices.Sorted(slices.Values(append(ignorableFlags(), flagsOfAdditionsThatAreOff(selected)...))) {
		if flags.Changed(name) {
			given = append(given, "--"+name)
		}
	}
	return given
}

// selectControllers reads --controllers, and sets aside the entries for controllers that only stock has.
func selectControllers(list []string) (selected []manager.Definition, ignored []string, err error) {
	var ours []string
	for _, entry := range list {
		if slices.Contains(stock.OtherControllers(), strings.TrimPrefix(entry, "-")) {
			ignored = append(ignored, entry)
		} else {
			ours = append(ours, entry)
		}
	}
	if len(ours) > 0 {
		selected, err = catalog.Select(ours)
	}
	return selected, ignored, err
}
