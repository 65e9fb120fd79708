package simnode

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

var sleepTime = regexp.MustCompile(`^([0-9]*\.?[0-9]+)([smhd]?)$`)

// fateOfCommands gives each container whose whole command is sleep, exit, true or false the fate that running it would bring.
func fateOfCommands(pod *corev1.Pod) (fate Fate) {
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if own, known := fateOfCommand(slices.Concat(container.Command, container.Args)); known {
			fate = fate.WithContainer(container.Name, own)
		}
	}
	return fate
}

func fateOfCommand(words []string) (_ Fate, known bool) {
	isShellScript := len(words) == 3 && slices.Contains([]string{"sh", "bash", "ash", "dash"}, path.Base(words[0])) && words[1] == "-c"
	if isShellScript {
		script := strings.TrimSuffix(strings.TrimSpace(words[2]), ";")
		if strings.ContainsAny(script, "\n;&|") {
			return Fate{}, false
		}
		words = strings.Fields(script)
	}
	if len(words) == 0 {
		return Fate{}, false
	}
	switch program, args := path.Base(words[0]), words[1:]; {
	case program == "true" && len(args) == 0:
		return Exit(0), true
	case program == "false" && len(args) == 0:
		return Exit(1), true
	case program == "exit" && len(args) == 1:
		code, err := strconv.ParseUint(args[0], 10, 31)
		return Exit(int32(code % 256)), err == nil
	case program == "sleep" && len(args) == 1:
		return fateOfSleep(args[0])
	}
	return Fate{}, false
}

func fateOfSleep(argument string) (_ Fate, known bool) {
	if argument == "infinity" || argument == "inf" {
		return Ready(), true
	}
	match := sleepTime.FindStringSubmatch(argument)
	if match == nil {
		return Fate{}, false
	}
	const day, forever = 24 * time.Hour, 365 * 24 * time.Hour
	unit := map[string]time.Duration{"": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": day}[match[2]]
	// "sleep 9999999999" would overflow a Duration.
	if count, err := strconv.ParseFloat(match[1], 64); err == nil && count < float64(forever/unit) {
		return Exit(0).After(time.Duration(count * float64(unit))), true
	}
	return Ready(), true
}
