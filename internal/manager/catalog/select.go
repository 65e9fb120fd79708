package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// Select returns the controllers that a --controllers list turns on. An empty list means "*", which stands for the workload controllers.
func Select(list []string) ([]Definition, error) {
	selected, err := SelectLikeStock(list)
	return slices.DeleteFunc(selected, func(d Definition) bool { return d.Group == HousekeepingGroup && !slices.ContainsFunc(list, d.Called) }), err
}

// SelectLikeStock is Select with a "*" that stands for the housekeeping too.
func SelectLikeStock(list []string) ([]Definition, error) {
	all := All()
	for _, entry := range list {
		if entry != "*" && !slices.ContainsFunc(all, func(d Definition) bool { return d.Called(strings.TrimPrefix(entry, "-")) }) {
			var names []string
			for _, definition := range all {
				names = append(names, definition.Alias)
			}
			return nil, fmt.Errorf("unknown controller %q: the controllers are %s", entry, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(all, func(d Definition) bool {
		turnedOff := len(list) > 0 && !d.EnabledBy(list)
		return turnedOff || (d.Group == OptionalGroup && !slices.ContainsFunc(list, d.Called))
	}), nil
}

// NamesOf lists controllers with their aliases, for help.
func NamesOf(controllers []Definition) string {
	var names []string
	for _, controller := range controllers {
		names = append(names, fmt.Sprintf("%s (%s)", controller.Name, controller.Alias))
	}
	return strings.Join(names, ", ")
}
