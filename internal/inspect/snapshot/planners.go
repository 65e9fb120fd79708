package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

type controller struct {
	catalog.Definition
	caches *informer.Caches
	loops  []*reconcile.Loop
}

func (c controller) needs(kind object.Kind) bool {
	return slices.ContainsFunc(c.caches.Needed(), func(sink *informer.Sink) bool { return sink.Kind() == kind })
}

func (c controller) hasOwners() bool {
	return slices.ContainsFunc(c.loops, func(loop *reconcile.Loop) bool { return len(loop.Keys()) > 0 })
}

// planFor returns all that the controllers would do for obj. More than one may act on it, as the Job and TTL controllers do
// on a Job. A controller that reads a kind which has not been loaded is skipped, as it would conclude that no such objects exist.
// planned is false if no controller was asked.
func (s *Snapshot) planFor(ctx context.Context, obj object.Object) (all plan.Plan, planned bool) {
	for _, c := range s.controllers {
		for _, loop := range c.loops {
			if loop.Kind != object.KindOf(obj) || c.caches.Stale(obj.GetNamespace()) {
				continue
			}
			p := s.preview(ctx, loop, object.KeyOf(obj))
			all.Add(p.Writes...)
			all.Notices, all.WaitingFor = append(all.Notices, p.Notices...), append(all.WaitingFor, p.WaitingFor...)
			all.Findings = append(all.Findings, p.Findings...)
			all.Status, all.Progress, planned = cmp.Or(p.Status, all.Status), cmp.Or(p.Progress, all.Progress), true
		}
	}
	return all, planned
}

func (s *Snapshot) preview(ctx context.Context, loop *reconcile.Loop, key object.Key) plan.Plan {
	p, _ := loop.Preview(key, s.now, s.serverMinor, func(namespace string, question plan.Question) plan.Answer { return s.answer(ctx, namespace, question) })
	return p
}

// answer takes a pod from those already listed, which needs no further request or permission. Other questions go to the server.
func (s *Snapshot) answer(ctx context.Context, namespace string, question plan.Question) (answer plan.Answer) {
	if wanted, isPod := question.(rules.WholePod); isPod {
		if pod := s.podsWithEphemeralVolumes[types.NamespacedName{Namespace: namespace, Name: wanted.Name}]; pod != nil {
			return plan.Answer{Value: pod}
		}
		return plan.Answer{Err: apierrors.NewNotFound(corev1.Resource(object.Pod.Resource()), wanted.Name)}
	}
	if answer.Value, answer.Err = s.source.Answer(ctx, namespace, question); apierrors.IsForbidden(answer.Err) {
		s.deniedRead = answer.Err
	}
	return answer
}

// HideOurAnnotations makes all later plans see a workload as stock does. It returns the keys that it has hidden.
func (s *Snapshot) HideOurAnnotations(obj object.API) (hidden []string) {
	for _, member := range append([]object.API{obj}, s.children[obj.GetUID()]...) {
		if keys := OurAnnotations(member); len(keys) > 0 {
			bare := member.DeepCopyObject().(object.API)
			maps.DeleteFunc(bare.GetAnnotations(), func(key, _ string) bool { return slices.Contains(keys, key) })
			s.sinkFor(object.KindOf(member)).Put(bare)
			hidden = append(hidden, keys...)
		}
	}
	slices.Sort(hidden)
	return slices.Compact(hidden)
}

// OurAnnotations returns the keys under our prefix, in order. It leaves out the mark of a hand-back, which means nothing to either manager.
func OurAnnotations(obj object.API) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(obj.GetAnnotations())), func(key string) bool {
		return !strings.HasPrefix(key, object.AnnotationPrefix) || key == optin.HandedBack
	})
}

// inheritFlags gives a controller the flags that the manager would take from stock. note tells the user which, or that they are unknown.
func (s *Snapshot) inheritFlags(ctx context.Context, controller catalog.Definition, given catalog.FlagValues) (note string, err error) {
	if len(controller.Flags.All()) == 0 {
		return "", nil
	}
	if err := s.loadManagers(ctx); err != nil {
		return "", err
	}
	inherited := s.managers.glance(s.now).Inheritance(controller, given)
	if flags := inherited.Words(); len(flags) > 0 {
		note = fmt.Sprintf("Taken from pod %s: %s.", inherited.Pod, strings.Join(flags, " "))
	} else if s.managers.podsForbidden {
		note = "The pods in kube-system may not be listed, so the flags of " + object.StockManager + " are not known."
	}
	return note, inherited.Apply(controller, given)
}

func (c controller) actsOn(kind object.Kind) bool {
	return slices.ContainsFunc(c.loops, func(loop *reconcile.Loop) bool { return loop.Kind == kind })
}
