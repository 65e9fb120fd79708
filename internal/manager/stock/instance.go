package stock

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// instance is one kube-controller-manager, as its pod shows it.
type instance struct {
	pod, node string
	// words are its command line, and controllers the entries of --controllers.
	words, controllers []string
	// usesLease is false if it does not wait for the usual lease, and so is always active.
	usesLease bool
	// variable, if set, is a word with an unexpanded variable that hides which controllers it runs.
	variable string
}

// mayRun is true also where the flags cannot be known.
func (i instance) mayRun(controller catalog.Definition) bool {
	return i.variable != "" || controller.EnabledBy(i.controllers)
}

// lacksServiceAccounts reports whether the flags show --use-service-account-credentials off. A variable shows nothing.
func (i instance) lacksServiceAccounts() bool {
	const flag = "--use-service-account-credentials"
	lacks := variableForFlags(i.words) == ""
	for _, word := range i.words {
		if name, value, _ := strings.Cut(word, "="); name == flag {
			on, err := strconv.ParseBool(value)
			lacks = err == nil && !on
		}
	}
	return lacks
}

// variableMarks begin what the kubelet or a shell replaces: $(VAR), $VAR, ${VAR} and `command`.
const variableMarks = "$`"

func instanceOf(pod *corev1.Pod) instance {
	words := commandLine(pod)
	i := instance{pod: pod.Name, node: pod.Spec.NodeName, words: words, usesLease: true}
	for _, list := range flagValues(words, "controllers") {
		i.controllers = append(i.controllers, strings.Split(list, ",")...)
		if strings.ContainsAny(list, variableMarks) {
			i.variable = list
		}
	}
	if len(i.controllers) == 0 {
		i.controllers = []string{"*"}
	}
	for _, word := range words {
		if value, found := strings.CutPrefix(word, "--leader-elect="); found {
			i.usesLease, _ = strconv.ParseBool(value) // A variable counts as false.
		}
	}
	if names := flagValues(words, "leader-elect-resource-name"); len(names) > 0 && names[len(names)-1] != LeaseName {
		i.usesLease = false
	}
	if word := variableForFlags(words); word != "" {
		i.variable, i.usesLease = word, false
	}
	return i
}

// variableForFlags returns the first word in which a variable may stand for a flag, and not just for a value.
func variableForFlags(words []string) string {
	for at, word := range words {
		mark := strings.IndexAny(word, variableMarks)
		// $@ stands for the container's arguments, which are among the words.
		isArgs := word == "$@" || word == "${@}"
		isValue := at > 0 && takesValue(words[at-1])
		if mark < 0 || isArgs || isValue {
			continue
		}
		inFlagName := strings.HasPrefix(word, "-") && !strings.Contains(word[:mark], "=")
		if mark == 0 || inFlagName {
			return word
		}
	}
	return ""
}

// takesValue reports whether word is known to be a flag whose value is the next word.
func takesValue(word string) bool {
	name, isFlag := strings.CutPrefix(word, "--")
	return isFlag && slices.Contains(append(OtherFlags(),
		"controllers", "leader-elect-resource-name", "kubeconfig", "authentication-kubeconfig", "authorization-kubeconfig", "master", "bind-address", "v"), name)
}

// commandLine returns the words of the manager's container, also where a shell wraps the command.
func commandLine(pod *corev1.Pod) []string {
	if len(pod.Spec.Containers) == 0 {
		return nil
	}
	at := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return strings.Contains(c.Name, "controller-manager") })
	container := pod.Spec.Containers[max(at, 0)]
	// In a script, a word that begins with # starts a comment.
	line := regexp.MustCompile(`(^|\s)#.*`).ReplaceAllString(strings.Join(slices.Concat(container.Command, container.Args), "\n"), "")
	words := strings.Fields(strings.NewReplacer(`"`, "", `'`, "").Replace(line))
	for at, word := range words {
		// Stock reads _ as - in the name of a flag.
		if name, _, _ := strings.Cut(word, "="); strings.HasPrefix(name, "--") {
			words[at] = strings.ReplaceAll(name, "_", "-") + word[len(name):]
		}
	}
	return words
}

// flagValues returns the value of each --name=value and --name value.
func flagValues(words []string, name string) (found []string) {
	for i, word := range words {
		if value, ok := strings.CutPrefix(word, "--"+name+"="); ok {
			found = append(found, value)
		} else if word == "--"+name && i+1 < len(words) {
			found = append(found, words[i+1])
		}
	}
	return found
}
