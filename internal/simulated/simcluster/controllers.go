package simcluster

import (
	"slices"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

const (
	// Autoscaler names the HorizontalPodAutoscaler controller, which is of no use without metrics.
	Autoscaler = "horizontalpodautoscaling"
	// A real cluster's 15 s would be most of a test's time.
	autoscalerPeriodFlag, autoscalerPeriod = "horizontal-pod-autoscaler-sync-period", "1s"
)

// SelectControllers is catalog.SelectLikeStock with one more word: "all" stands for every controller that no other entry names.
func SelectControllers(list []string) ([]catalog.Definition, error) {
	if slices.Contains(list, "all") {
		list = slices.DeleteFunc(slices.Clone(list), func(entry string) bool { return entry == "all" })
		for _, controller := range catalog.All() {
			list = append(list, controller.Name)
		}
	}
	selected, err := catalog.SelectLikeStock(list)
	if err != nil {
		return nil, err
	}
	for _, controller := range selected {
		if controller.Called(Autoscaler) {
			err = controller.Flags.Apply(catalog.FlagValues{autoscalerPeriodFlag: autoscalerPeriod})
		}
	}
	return selected, err
}

// Includes tells whether one of the controllers has that name or alias.
func Includes(controllers []catalog.Definition, name string) bool {
	return slices.ContainsFunc(controllers, func(controller catalog.Definition) bool { return controller.Called(name) })
}
