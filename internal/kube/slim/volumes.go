package slim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/podwire"
)

// PodVolumes is the record of a pod that says which PersistentVolumeClaims it uses.
type PodVolumes struct {
	Identity
	// Claims names the claims that the pod's volumes refer to, and Ephemeral the volumes that get a claim of their own.
	Claims, Ephemeral []string

	Bound, Deleting bool
	// Stopped is true once the pod's deletion waits only for finalizers.
	Stopped bool
}

// VolumesSelection is what a PodVolumes is made from.
func VolumesSelection() podwire.Selection {
	return podwire.Selection{Name: "PodVolumes", Fields: func() podwire.Fields {
		return podwire.Fields{2: { // spec
			1: { // volumes
				1: nil, // name
				2: { // volumeSource
					10: {1: nil}, // persistentVolumeClaim: claimName
					29: {},       // ephemeral, without its template
				},
			},
			10: nil, // nodeName
		}}
	}}
}

// VolumesOf returns the record of a pod, or nil if none of its volumes has a claim.
func VolumesOf(pod object.API) *PodVolumes {
	return podwire.Read(pod, VolumesSelection(), newPodVolumes)
}

func newPodVolumes(pod *corev1.Pod) *PodVolumes {
	var claims, ephemeral []string
	for i := range pod.Spec.Volumes {
		switch volume := &pod.Spec.Volumes[i]; {
		case volume.Ephemeral != nil:
			ephemeral = append(ephemeral, volume.Name)
		case volume.PersistentVolumeClaim != nil:
			claims = append(claims, volume.PersistentVolumeClaim.ClaimName)
		}
	}
	if len(claims)+len(ephemeral) == 0 {
		return nil
	}
	deleting, grace := pod.DeletionTimestamp != nil, pod.DeletionGracePeriodSeconds
	return &PodVolumes{
		Identity: identityOf(pod), Claims: claims, Ephemeral: ephemeral,
		Bound: pod.Spec.NodeName != "", Deleting: deleting, Stopped: deleting && grace != nil && *grace == 0,
	}
}

// EphemeralClaim returns the name of the claim for one of the Ephemeral volumes.
func (p *PodVolumes) EphemeralClaim(volume string) string { return p.Name + "-" + volume }

// AllClaims returns the names of the claims of all volumes.
func (p *PodVolumes) AllClaims() []string {
	names := slices.Clone(p.Claims)
	for _, volume := range p.Ephemeral {
		names = append(names, p.EphemeralClaim(volume))
	}
	return names
}

// Kind implements object.Record.
func (*PodVolumes) Kind() object.Kind { return object.Pod }

// Meta implements object.Record. Nothing selects a pod by this record, so it has no labels.
func (p *PodVolumes) Meta() object.Meta { return object.Meta{Labels: Labels{}, Deleting: p.Deleting} }

// Same reports whether the two states differ in their version only. A pod's volumes never change.
func (p *PodVolumes) Same(other *PodVolumes) bool {
	return p.Bound == other.Bound && p.Deleting == other.Deleting && p.Stopped == other.Stopped
}
