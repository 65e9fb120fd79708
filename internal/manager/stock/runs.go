package stock

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Runs reports whether the holder of stock's lease runs a controller, by the flags of stock's pods.
// known is false if there is no pod, or if a variable hides its flags.
func Runs(controller catalog.Definition, pods []*corev1.Pod, holder string) (runs, known bool) {
	var instances []instance
	for _, pod := range pods {
		instances = append(instances, instanceOf(pod))
	}
	if leaders := onHost(instances, holder); len(leaders) > 0 {
		instances = leaders
	}
	known = len(instances) > 0 && !slices.ContainsFunc(instances, func(i instance) bool { return i.variable != "" })
	return known && slices.ContainsFunc(instances, func(i instance) bool { return i.mayRun(controller) }), known
}
