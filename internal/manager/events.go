package manager

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// eventBudget returns the key under which client-go's spam filter counts an event. The filter drops an object's events of one type after
// the first 25. Each reason of a rollout gets a key of its own, or the events about its pods would crowd it out.
func eventBudget(event *corev1.Event) string {
	about := event.InvolvedObject
	key := []string{about.Kind, about.Namespace, about.Name, string(about.UID), event.Type}
	if strings.HasPrefix(event.Reason, "Rollout") || strings.HasPrefix(event.Reason, "Steps") || strings.HasPrefix(event.Reason, "Check") {
		key = append(key, event.Reason)
	}
	return strings.Join(key, "/")
}
