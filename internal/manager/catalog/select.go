package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager"
)

// Select returns the controllers that a --controllers list turns on. An empty list means "*", which leaves out the additions and the housekeeping.
func Select(list []string) ([]manager.Definition, error) {
	selected, err := SelectLikeStock(list)
	return slices.DeleteFunc(selected, func(d manager.Definition) bool { return d.OptIn && !slices.ContainsFunc(list, d.Called) }), err
}

// SelectLikeStock is Select with a "*" that stands for the housekeeping too.
func SelectLikeStock(list []string) ([]manager.Definition, error) {
	all := All()
	for _, entry := range list {
		if entry != "*" && !slices.ContainsFunc(all, func(d manager.Definition) bool { return d.Called(strings.TrimPrefix(entry, "-")) }) {
			var names []string
			for _, definition := range all {
				names = append(names, definition.Alias)
			}
			return nil, fmt.Errorf("unknown controller %q: the controllers are %s", entry, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(all, func(d manager.Definition) bool {
		return len(list) > 0 && !d.EnabledBy(list) || d.Addition && !slices.ContainsFunc(list, d.Called)
	}), nil
}
