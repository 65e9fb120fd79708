package inspect

import (
	"context"
	"fmt"
	"slices"
	"time"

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
	now      time.Time
	// pods are those that it selects, and facts has the same ones in the same order.
	pods  []*slim.PodAddresses
	facts []podFacts
	// lists are its Endpoints and its slices, and generated those of them that a controller made from its pods.
	lists, generated []object.API
}

func (l *serviceListing) keep(obj object.API) {
	if pod, isPod := obj.(*corev1.Pod); isPod {
		if l.selector.Matches(labels.Set(pod.Labels)) {
			l.pods, l.facts = append(l.pods, slim.AddressesOf(pod)), append(l.facts, factsOf(pod, l.now))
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

func (e *explainer) explainService(ctx context.Context) error {
	named, err := e.loadNamed(ctx, object.Service, e.query.Name)
	if err != nil {
		return err
	}
	service := named.(*corev1.Service)
	listing := &serviceListing{service: service, selector: services.Selector(service), now: e.now}
	if err := e.load(ctx, listing.keep, object.Pod, object.Endpoints, object.EndpointSlice); err != nil {
		return err
	}
	if err := e.loadWarnings(ctx); err != nil {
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
		e.result.Children = append(e.result.Children, branchOf(list))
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
		member, facts := rules.of(pod), &listing.facts[i]
		if member.In {
			countIn++
		}
		if facts.Message != "" {
			facts.Message = facts.state + ": " + facts.Message
		}
		facts.state, facts.fine = member.state(), member.state() == in
		e.result.Members = append(e.result.Members, member)
	}
	if len(listing.pods) == 0 {
		e.addCause(Cause{Object: nameOf(service), Reason: "NoPods", Message: fmt.Sprintf("no pod in this namespace has the labels %s", listing.selector)})
	}
	e.addPlan(service)
	e.result.Branch = e.branch(service, listing.facts)
	e.result.Summary += fmt.Sprintf(", %d in, %d out", countIn, len(listing.pods)-countIn)
	return nil
}

// loadNodes returns a test of whether a node exists. For a user who may not list nodes, every one that is named does.
func (e *explainer) loadNodes(ctx context.Context) (hasNode func(name string) bool, err error) {
	err = e.load(ctx, nil, object.Node)
	if apierrors.IsForbidden(err) {
		e.addForbidden(object.Node.Resource(), "a missing node goes unnoticed here, and no write to a slice is shown")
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
	e.result.Branch = e.branch(listing.service, nil)
	for _, list := range listing.generated {
		e.addCause(Cause{Object: nameOf(list), Reason: "Frozen",
			Message: "it is left from when the Service selected pods, and no longer follows them; delete it, or keep it up to date yourself"})
	}
}
