package simnode

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/script"
)

// fateOfCommands gives each container whose command can be acted out the fate that running it would bring.
func fateOfCommands(pod *corev1.Pod) (fate Fate) {
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		switch result := actOut(container); {
		case result.Known && result.Took == script.Forever:
			fate = fate.WithContainer(container.Name, Ready())
		case result.Known:
			fate = fate.WithContainer(container.Name, Exit(result.ExitCode).After(result.Took))
		}
	}
	return fate
}

func actOut(container corev1.Container) script.Result {
	return script.Act(slices.Concat(container.Command, container.Args))
}

// isHelmHook tells whether Helm waits for a pod to succeed, as "helm test" does.
func isHelmHook(pod *corev1.Pod) bool {
	return metav1.HasAnnotation(pod.ObjectMeta, "helm.sh/hook") && metav1.GetControllerOfNoCopy(pod) == nil && pod.Spec.RestartPolicy != corev1.RestartPolicyAlways
}
