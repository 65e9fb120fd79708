package inspect

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services"
)

// serviceListing is what the cluster has of one Service.
type serviceListing struct {
	service  *corev1.Service
	selector labels.Selector
	// pods are those that it selects, and facts has the same ones in the same order.
	pods  []*slim.PodAddresses
	facts []podFacts
	// lists are its Endpoints and its slices, and generated those of them that a controller made from its pods.
	lists, generated []object.API
}

func (l *serviceListing) keep(obj object.API) {
	if pod, isPod := obj.(*corev1.Pod); isPod {
		if l.selector.Matches(labels.Set(pod.Labels)) {
			l.pods, l.facts = append(l.pods, slim.AddressesOf(pod)), append(l.facts, factsOf(pod))
		}
		return
	}
	if serviceName, generated := originOf(obj); serviceName == l.service.Name {
		l.lists = append(l.lists, obj)
		if generated {
			l.generated = append(l.generated, obj)
		}
	}
}

// originOf returns the Service of a slice or an Endpoints, and whether a controller made it from that Service's pods.
func originOf(list object.API) (serviceName string, generated bool) {
	if slice, isSlice := list.(*discoveryv1.EndpointSlice); isSlice {
		return slice.Labels[discoveryv1.LabelServiceName], slice.Labels[discoveryv1.LabelManagedBy] == object.SliceController
	}
	// An Endpoints has a label for this only from 1.33.
	return list.GetName(), slices.ContainsFunc(list.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == object.StockManager || entry.Manager == object.OurManager
	})
}

func (e *explainer) explainService(ctx context.Context, service *corev1.Service) error {
	listing := &serviceListing{service: service, selector: services.Selector(service)}
	if err := e.load(ctx, listing.keep, readsOf(object.Service)...); err != nil {
		return err
	}
	if services.Selects(service) {
		if err := e.explainMembers(ctx, listing); err != nil {
			return err
		}
	} else {
		e.explainLeftovers(listing)
	}
	for _, list := range listing.lists {
		e.result.Children = append(e.result.Children, Branch{Kind: string(object.KindOf(list)), Name: list.GetName(), Summary: summaryOf(list)})
		// The failure to write an Endpoints is filed under that object.
		if warning := e.latestWarning(list.GetUID()); warning != nil && len(e.result.Next) > 0 {
			e.addCause(Cause{Object: nameOf(list), Reason: warning.Reason, Message: warning.Message})
		}
	}
	return nil
}

func (e *explainer) explainMembers(ctx context.Context, listing *serviceListing) error {
	service := listing.service
	hasNode, err := e.loadNodes(ctx)
	if err != nil {
		return err
	}
	rules, countIn := membership{service: service, resolver: services.NewResolver(service), hasNode: hasNode}, 0
	for i, pod := range listing.pods {
		member, facts := rules.of(pod), listing.facts[i]
		if member.In {
			countIn++
		}
		if facts.why != "" {
			facts.why = facts.state + ": " + facts.why
		}
		facts.state = member.state()
		e.result.Members, e.pods = append(e.result.Members, member), append(e.pods, facts)
	}
	if len(listing.pods) == 0 {
		e.addCause(Cause{Object: nameOf(service), Reason: "NoPods", Message: fmt.Sprintf("no pod in this namespace has the labels %s", listing.selector)})
	}
	e.addPlan(service)
	e.result.Branch = e.branch(service, func(podFacts) bool { return true })
	e.result.Summary += fmt.Sprintf(", %d in, %d out", countIn, len(listing.pods)-countIn)
	return nil
}

// loadNodes returns a test of whether a node exists. For a user who may not list nodes, every one that is named does.
func (e *explainer) loadNodes(ctx context.Context) (hasNode func(name string) bool, err error) {
	err = e.load(ctx, nil, object.Node)
	if apierrors.IsForbidden(err) {
		e.addCause(Cause{Object: object.Node.Resource(), Reason: "Forbidden",
			Message: "they may not be listed, so a missing node goes unnoticed here, and no write to a slice is shown"})
		// With no nodes, the planner would empty every slice.
		e.controllers = slices.DeleteFunc(e.controllers, controller.needsNodes)
		return func(name string) bool { return name != "" }, nil
	}
	nodes := e.caches.NodeTopologies()
	return func(name string) bool {
		_, found := nodes.Lookup("", name)
		return found
	}, err
}

// explainLeftovers points at what a Service kept when it stopped selecting.
func (e *explainer) explainLeftovers(listing *serviceListing) {
	e.result.Branch = e.branch(listing.service, func(podFacts) bool { return false })
	for _, list := range listing.generated {
		e.addCause(Cause{Object: nameOf(list), Reason: "Frozen",
			Message: "it is left from when the Service selected pods, and no longer follows them; delete it, or keep it up to date yourself"})
	}
}
