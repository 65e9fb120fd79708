package manager

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// eventBudget names the budget that an event is charged to. client-go drops an object's events of one type after the first 25.
// What becomes of a rollout has budgets of its own, or the events of its pods would leave no room for it.
func eventBudget(event *corev1.Event) string {
	about := event.InvolvedObject
	key := []string{about.Kind, about.Namespace, about.Name, string(about.UID), event.Type}
	if strings.HasPrefix(event.Reason, "Rollout") || strings.HasPrefix(event.Reason, "Steps") {
		key = append(key, event.Reason)
	}
	return strings.Join(key, "/")
}
