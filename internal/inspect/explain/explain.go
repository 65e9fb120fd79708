// Package explain says where an object stands, and why it goes no further.
//
// Only Explain and Unhealthy load anything. Every other function is a rule: it takes facts, and returns findings.
package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/snapshot"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/words"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
)

// Query is what the user asks about, in the namespace of the shell.
type Query struct {
	words.Shell
	// Kind and Name are the object to explain. An overview takes no name, and is narrowed by Kind and Selector if they are set.
	Kind     object.Kind
	Name     string
	Selector labels.Selector
}

// Explain explains the object that query names.
func Explain(ctx context.Context, source snapshot.Source, query Query, now time.Time) (*Explanation, error) {
	s, err := snapshot.New(ctx, source, slices.Concat(catalog.Workloads(), catalog.Optional()), query.Namespace, now)
	if err != nil {
		return nil, err
	}
	switch name, shell := query.Name, query.Shell; query.Kind {
	case object.Pod:
		return explainWith(ofPod, shell)(s.Pod(ctx, name))
	case object.Node:
		return explainWith(ofDrain, shell.In(""))(s.Drain(ctx, name))
	case object.Service:
		return explainWith(ofService, shell)(s.Service(ctx, name))
	case object.HorizontalPodAutoscaler:
		return explainWith(ofAutoscaler, shell)(s.Autoscaler(ctx, name))
	case object.PodDisruptionBudget:
		return explainWith(ofBudget, shell)(s.Budget(ctx, name))
	default:
		return explainWith(ofWorkload, shell)(s.NamedWorkload(ctx, query.Kind, name))
	}
}

// explainWith returns a function that takes the results of a loader, and applies rule to the facts unless loading has failed.
func explainWith[Facts any](rule func(Facts, words.Shell) *Explanation, shell words.Shell) func(Facts, error) (*Explanation, error) {
	return func(facts Facts, err error) (*Explanation, error) {
		if err != nil {
			return nil, err
		}
		return rule(facts, shell), nil
	}
}

func kinds() []object.Kind {
	return append(workload.Kinds(), object.Pod, object.Node, object.Service, object.HorizontalPodAutoscaler, object.PodDisruptionBudget)
}

// KindNames returns the singular name of each kind that can be explained.
func KindNames() (names []string) {
	for _, kind := range kinds() {
		names = append(names, strings.ToLower(string(kind)))
	}
	return names
}

// ParseKind reads a kind as kubectl does: singular, plural or short, with or without its group.
func ParseKind(text string) (object.Kind, error) {
	name, group, _ := strings.Cut(strings.ToLower(text), ".")
	for _, kind := range kinds() {
		api := kind.GroupVersion()
		named := name != "" && slices.Contains([]string{strings.ToLower(string(kind)), kind.Resource(), kind.ShortName()}, name)
		if named && slices.Contains([]string{"", api.Group, api.Version + "." + api.Group}, group) {
			return kind, nil
		}
	}
	return "", fmt.Errorf("cannot explain %q: the kinds are %s", text, strings.Join(KindNames(), ", "))
}
