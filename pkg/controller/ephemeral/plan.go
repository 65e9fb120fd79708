package ephemeral

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

const reasonFailed = "FailedBinding"

// observed is all that the planner knows.
type observed struct {
	pod *slim.PodVolumes
	// claim finds a claim by its name, whoever owns it.
	claim    func(name string) (*corev1.PersistentVolumeClaim, bool)
	feedback plan.Feedback
	failed   failedReads
	now      time.Time
}

// needsClaims reports whether a pod should have claims. It should even if it has finished, or has no node.
func needsClaims(pod *slim.PodVolumes) bool { return len(pod.Ephemeral) > 0 && !pod.Deleting }

// decide only ever creates. The garbage collector deletes a claim after its pod.
func decide(o observed) (plan.Plan, failedReads) {
	var p plan.Plan
	var unclaimed []string
	for _, volume := range o.pod.Ephemeral {
		switch claim, exists := o.claim(o.pod.EphemeralClaim(volume)); {
		case !exists:
			unclaimed = append(unclaimed, volume)
		case object.OwnerOf(claim).UID != o.pod.UID:
			p.Notice(plan.Warning(reasonFailed, "ephemeral volume %s: PVC %s was not created for pod %s (pod is not owner)",
				volume, object.NameOf(claim), object.NameOf(o.pod)).As(plan.Blocking))
			p.Await(plan.Wait{What: fmt.Sprintf("the claim %s, which is not this pod's, to be deleted", claim.Name)})
		}
	}
	if len(unclaimed) == 0 {
		return p, failedReads{}
	}
	pod, failed := readPod(&p, o)
	if failed.cause != "" {
		p.Notice(plan.Warning(reasonFailed, "ephemeral volume %s: read the claim template: %s", unclaimed[0], failed.cause).As(plan.Blocking))
	}
	if pod == nil || pod.DeletionTimestamp != nil {
		return p, failed
	}
	needsClaim, most := sets.New(unclaimed...), o.feedback.MaxCreates()
	for i := range pod.Spec.Volumes {
		if volume := &pod.Spec.Volumes[i]; needsClaim.Has(volume.Name) && len(p.Writes) < most {
			p.Add(createClaim(pod, volume, o.pod.EphemeralClaim(volume.Name)))
		}
	}
	return p, failed
}

func createClaim(pod *corev1.Pod, volume *corev1.Volume, name string) plan.Write {
	template := volume.Ephemeral.VolumeClaimTemplate
	return plan.CreateObject(&corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: pod.Namespace, Name: name, Labels: template.Labels, Annotations: template.Annotations,
			OwnerReferences: []metav1.OwnerReference{object.ControllerRef(pod)},
		},
		Spec: template.Spec,
	}).Expecting(rules.SameOwner).OrWarn(reasonFailed, fmt.Sprintf("ephemeral volume %s: create PVC %s: ", volume.Name, name))
}
