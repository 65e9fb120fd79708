package snapshot

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/podstate"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/inspect/workload"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Pod is a pod that the user has asked about.
type Pod struct {
	podstate.Pod
	Object object.API
	// Workload is nil if the pod belongs to none. Claims and Nodes then serve to explain the pod alone.
	Workload *Workload
	Claims   Claims
	Nodes    []Node
	Gaps     Gaps
}

// Pod loads a pod, and the workload that it belongs to.
func (s *Snapshot) Pod(ctx context.Context, name string) (p Pod, err error) {
	if p.Object, err = s.find(ctx, object.Pod, name); err != nil {
		return p, err
	} else if p.Object == nil {
		return p, s.notFound(ctx, object.Pod, name)
	}
	if err := s.loadWarnings(ctx, &p.Gaps); err != nil {
		return p, err
	}
	pods := []podstate.Pod{podstate.Of(p.Object.(*corev1.Pod), s.now)}
	if nodeMayBeToBlame(pods[0]) {
		if err := s.loadIfAllowed(ctx, &Gaps{}, object.Node); err != nil {
			return p, err
		}
	}
	p.Pod, p.Nodes = s.withEventsAndNodes(pods)[0], s.nodes
	top, err := s.topOwner(ctx, p.Object, &p.Gaps)
	if err != nil {
		return p, err
	}
	if top == p.Object {
		p.Claims, err = s.claimsOf(ctx, s.namespace, pods, &p.Gaps)
		return p, err
	}
	w, err := s.NamedWorkload(ctx, object.KindOf(top), top.GetName())
	p.Workload = &w
	return p, err
}

// NamedWorkload loads the workload that the user has named.
func (s *Snapshot) NamedWorkload(ctx context.Context, kind object.Kind, name string) (Workload, error) {
	obj, err := s.Named(ctx, kind, name)
	if err != nil {
		return Workload{}, err
	}
	return s.Workload(ctx, obj)
}

// topOwner follows controller references for as long as they lead to a workload. It returns obj itself if no workload controls it.
func (s *Snapshot) topOwner(ctx context.Context, obj object.API, gaps *Gaps) (object.API, error) {
	// A pod's workload is at most two steps up. References could also go round in a circle.
	for range 2 {
		ref := object.OwnerOf(obj)
		if !slices.ContainsFunc(workload.Kinds(), ref.Is) {
			break
		}
		owner, err := s.find(ctx, ref.Kind, ref.Name)
		if err != nil || owner == nil || owner.GetUID() != ref.UID {
			return obj, gaps.tolerate(ref.Kind.Resource(), err)
		}
		obj = owner
	}
	return obj, nil
}
