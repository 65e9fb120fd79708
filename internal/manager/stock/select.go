package stock

import (
	"slices"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// SelectControllers reads our --controllers, and sets aside the entries for controllers that only stock has.
func SelectControllers(list []string) (selected []catalog.Definition, ignored []string, err error) {
	var ours []string
	for _, entry := range list {
		if slices.Contains(OtherControllers(), strings.TrimPrefix(entry, "-")) {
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
