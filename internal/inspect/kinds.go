package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// explainedKind is a kind that can be explained.
type explainedKind struct {
	kind object.Kind
	// reads is what its planner, and those of its children, observe.
	reads []object.Kind
}

func explainedKinds() []explainedKind {
	return []explainedKind{
		{object.Deployment, []object.Kind{object.ReplicaSet, object.Pod}},
		{object.ReplicaSet, []object.Kind{object.Pod}},
		{object.ReplicationController, []object.Kind{object.Pod}},
		{object.StatefulSet, []object.Kind{object.ControllerRevision, object.PersistentVolumeClaim, object.Pod}},
		{object.DaemonSet, []object.Kind{object.ControllerRevision, object.Pod, object.Node}},
		{object.Job, []object.Kind{object.Pod}},
		{object.CronJob, []object.Kind{object.Job, object.Pod}},
		{object.Service, []object.Kind{object.Pod, object.Endpoints, object.EndpointSlice}},
	}
}

// KindNames returns the singular name of each kind that can be explained.
func KindNames() (names []string) {
	for _, w := range explainedKinds() {
		names = append(names, strings.ToLower(string(w.kind)))
	}
	return names
}

// ParseKind reads a kind as kubectl does: singular, plural or short, with or without its group.
func ParseKind(text string) (object.Kind, error) {
	name, group, _ := strings.Cut(strings.ToLower(text), ".")
	for _, w := range explainedKinds() {
		api := w.kind.GroupVersion()
		if slices.Contains([]string{strings.ToLower(string(w.kind)), w.kind.Resource(), w.kind.ShortName()}, name) && name != "" &&
			slices.Contains([]string{"", api.Group, api.Version + "." + api.Group}, group) {
			return w.kind, nil
		}
	}
	return "", fmt.Errorf("cannot explain %q: the kinds are %s", text, strings.Join(KindNames(), ", "))
}

func readsOf(kind object.Kind) []object.Kind {
	kinds := explainedKinds()
	return kinds[slices.IndexFunc(kinds, func(w explainedKind) bool { return w.kind == kind })].reads
}
