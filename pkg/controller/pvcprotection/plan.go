package pvcprotection

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

// Admission puts the finalizer on every new claim.
const finalizer = "kubernetes.io/pvc-protection"

func awaitsRelease(claim *corev1.PersistentVolumeClaim) bool {
	return claim.DeletionTimestamp != nil && slices.Contains(claim.Finalizers, finalizer)
}

// decide plans for a deleted claim that still has the finalizer. pods are the pods that name the claim.
func decide(claim *corev1.PersistentVolumeClaim, pods []*slim.PodVolumes) (p plan.Plan) {
	users := slices.DeleteFunc(slices.Clone(pods), func(pod *slim.PodVolumes) bool { return !uses(pod, claim) })
	if len(users) > 0 {
		p.Await(plan.Wait{What: "the pods that use the claim to be gone", Pods: plan.FirstNames(users)})
		return p
	}
	// The built-in role may update a claim, but not patch one.
	released := *claim
	released.Finalizers = slices.DeleteFunc(slices.Clone(claim.Finalizers), func(f string) bool { return f == finalizer })
	write := plan.UpdateObject(&released).Because(rules.Unused, "no pod uses the claim")
	// A pod may have been given a node so recently that the cache does not show it, so the server is searched too.
	write.IfNone = &plan.Search{Kind: object.Pod, Selector: labels.Everything(), Matches: func(pod object.API) bool {
		volumes := slim.VolumesOf(pod)
		return volumes != nil && uses(volumes, claim)
	}}
	p.Add(write)
	return p
}

// uses reports whether a pod keeps a claim in use. A finished pod does. A pod with no node does not, as it cannot start on a deleted claim.
func uses(pod *slim.PodVolumes, claim *corev1.PersistentVolumeClaim) bool {
	if !pod.Bound {
		return false
	}
	// A pod that is deleted in the foreground waits for its ephemeral claims, so they must not wait for the pod to go.
	ephemeral := slices.Contains(pod.AllClaims(), claim.Name) && object.OwnerOf(claim).UID == pod.UID && !pod.Stopped
	return ephemeral || slices.Contains(pod.Claims, claim.Name)
}
