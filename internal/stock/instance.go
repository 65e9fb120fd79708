package stock

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// instance is one kube-controller-manager, as its pod shows it.
type instance struct {
	pod, node   string
	controllers []string
	// elected is false if it does not wait for the usual lease, and so is always active.
	elected bool
}

func instanceOf(pod *corev1.Pod) instance {
	words := commandLine(pod)
	i := instance{pod: pod.Name, node: pod.Spec.NodeName, elected: true}
	for _, list := range values(words, "controllers") {
		i.controllers = append(i.controllers, strings.Split(list, ",")...)
	}
	if len(i.controllers) == 0 {
		i.controllers = []string{"*"}
	}
	for _, word := range words {
		if value, found := strings.CutPrefix(word, "--leader-elect="); found {
			i.elected, _ = strconv.ParseBool(value)
		}
	}
	if names := values(words, "leader-elect-resource-name"); len(names) > 0 && names[len(names)-1] != LeaseName {
		i.elected = false
	}
	return i
}

// commandLine returns the words of the manager's container, also where a shell wraps the command.
func commandLine(pod *corev1.Pod) []string {
	if len(pod.Spec.Containers) == 0 {
		return nil
	}
	at := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return strings.Contains(c.Name, "controller-manager") })
	container := pod.Spec.Containers[max(at, 0)]
	line := strings.Join(slices.Concat(container.Command, container.Args), " ")
	return strings.Fields(strings.NewReplacer(`"`, "", `'`, "", "_", "-").Replace(line))
}

// values returns the value of each --name=value and --name value.
func values(words []string, name string) (found []string) {
	for i, word := range words {
		if value, ok := strings.CutPrefix(word, "--"+name+"="); ok {
			found = append(found, value)
		} else if word == "--"+name && i+1 < len(words) {
			found = append(found, words[i+1])
		}
	}
	return found
}
