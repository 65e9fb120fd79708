package volumes

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	binding "k8s.io/component-helpers/storage/volume"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

type (
	claimOption  = func(*corev1.PersistentVolumeClaim)
	volumeOption = func(*corev1.PersistentVolume)
)

func storage(size string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}
}

func claim(options ...claimOption) *corev1.PersistentVolumeClaim {
	return plantest.With(&corev1.PersistentVolumeClaim{
		ObjectMeta: plantest.Meta("data"), Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimPending},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}, Resources: corev1.VolumeResourceRequirements{Requests: storage("2Gi")},
		},
	}, options...)
}

func volume(name, size string, options ...volumeOption) *corev1.PersistentVolume {
	return plantest.With(&corev1.PersistentVolume{
		ObjectMeta: plantest.Meta(name), Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumePending},
		Spec: corev1.PersistentVolumeSpec{Capacity: storage(size), AccessModes: claim().Spec.AccessModes},
	}, options...)
}

func isNew(c *corev1.PersistentVolumeClaim)  { c.CreationTimestamp = plantest.Ago(0) }
func namesA(c *corev1.PersistentVolumeClaim) { c.Spec.VolumeName = "a" }
func boundToA(c *corev1.PersistentVolumeClaim) {
	c.Spec.VolumeName, c.Annotations = "a", map[string]string{binding.AnnBindCompleted: "yes"}
}

func has(size string) claimOption {
	return func(c *corev1.PersistentVolumeClaim) {
		c.Status.Phase, c.Status.Capacity = corev1.ClaimBound, storage(size)
	}
}

func taken(v *corev1.PersistentVolume) { v.Spec.ClaimRef = referenceTo(claim()) }

func in(phase corev1.PersistentVolumePhase) volumeOption {
	return func(v *corev1.PersistentVolume) { v.Status.Phase = phase }
}

func describe(p plan.Plan) string {
	words := plantest.Writes(p)
	if p.Status != nil {
		switch body := p.Status.Body.(type) {
		case *corev1.PersistentVolumeClaim:
			words = append(words, fmt.Sprint(body.Status.Phase, " ", body.Status.Capacity.Storage()))
		case *corev1.PersistentVolume:
			words = append(words, string(body.Status.Phase))
		}
	}
	if !p.WakeAt.IsZero() {
		words = append(words, "waits")
	}
	return strings.Join(words, ", ")
}

func TestDecideOnClaim(t *testing.T) {
	const provisions = "create PersistentVolume pvc-uid-data"
	readOnly := func(v *corev1.PersistentVolume) {
		v.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadOnlyMany}
	}
	ofEarlierClaim := func(v *corev1.PersistentVolume) { v.Spec.ClaimRef.UID = "earlier" }
	manual := func(c *corev1.PersistentVolumeClaim) { c.Annotations[simnode.FateAnnotation] = " Manual" }
	type volumes = []*corev1.PersistentVolume
	for name, c := range map[string]struct {
		in   claimInput
		want string
	}{
		"of a class":                {claimInput{claim: claim(isNew), class: &storagev1.StorageClass{}}, provisions},
		"of no class, and new":      {claimInput{claim: claim(isNew)}, "waits"},
		"of no class":               {claimInput{claim: claim()}, provisions},
		"takes the smallest fit":    {claimInput{claim: claim(), volumes: volumes{volume("a", "1Gi"), volume("b", "9Gi"), volume("c", "3Gi")}}, "update PersistentVolume c"},
		"no volume fits":            {claimInput{claim: claim(), volumes: volumes{volume("a", "2Gi", readOnly), volume("b", "2Gi", taken, ofEarlierClaim)}}, provisions},
		"names a missing volume":    {claimInput{claim: claim(namesA), volumes: volumes{volume("b", "2Gi")}}, ""},
		"a volume names it":         {claimInput{claim: claim(), volumes: volumes{volume("b", "2Gi"), volume("a", "5Gi", taken)}}, "update PersistentVolumeClaim data"},
		"is a copy of a bound one":  {claimInput{claim: claim(boundToA, func(c *corev1.PersistentVolumeClaim) { c.Spec.VolumeName = "" }), volumes: volumes{volume("a", "5Gi", taken)}}, "update PersistentVolumeClaim data"},
		"each names the other":      {claimInput{claim: claim(boundToA), volumes: volumes{volume("a", "5Gi", taken)}}, "Bound 5Gi"},
		"is bound":                  {claimInput{claim: claim(boundToA, has("5Gi")), volumes: volumes{volume("a", "5Gi", taken)}}, ""},
		"asks for more":             {claimInput{claim: claim(boundToA, has("1Gi")), volumes: volumes{volume("a", "1Gi", taken)}}, "update PersistentVolume a"},
		"its volume has grown":      {claimInput{claim: claim(boundToA, has("1Gi")), volumes: volumes{volume("a", "2Gi", taken)}}, "Bound 2Gi"},
		"is grown by the suite":     {claimInput{claim: claim(boundToA, has("1Gi"), manual), volumes: volumes{volume("a", "1Gi", taken)}}, ""},
		"has lost its volume":       {claimInput{claim: claim(boundToA, has("2Gi"))}, "Lost 2Gi"},
		"was bound by someone else": {claimInput{claim: claim(namesA, has("2Gi"))}, ""},
	} {
		c.in.now = plantest.Now()
		if got := describe(decideOnClaim(c.in)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDecideOnVolume(t *testing.T) {
	deleted := func(v *corev1.PersistentVolume) {
		v.DeletionTimestamp, v.Finalizers = new(plantest.Ago(0)), []string{finalizer}
	}
	disposable := func(v *corev1.PersistentVolume) {
		v.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
	}
	justMade := func(v *corev1.PersistentVolume) { v.CreationTimestamp = plantest.Ago(0) }
	namesake := claim(func(c *corev1.PersistentVolumeClaim) { c.UID = "later" })
	for name, c := range map[string]struct {
		volume *corev1.PersistentVolume
		claim  *corev1.PersistentVolumeClaim
		want   string
	}{
		"free":                        {volume("a", "1", disposable), nil, "Available"},
		"taken":                       {volume("a", "1", taken), claim(), "Bound"},
		"its claim may be on the way": {volume("a", "1", taken, justMade, disposable), nil, "waits"},
		"its claim was made anew":     {volume("a", "1", taken, in(corev1.VolumeBound)), namesake, "Released"},
		"its claim took another":      {volume("b", "1", taken, in(corev1.VolumeBound)), claim(namesA), "Released"},
		"released, to be kept":        {volume("a", "1", taken, in(corev1.VolumeReleased)), nil, ""},
		"released, to be deleted":     {volume("a", "1", taken, in(corev1.VolumeReleased), disposable), nil, "delete PersistentVolume a"},
		"deleted while bound":         {volume("a", "1", taken, in(corev1.VolumeBound), deleted), claim(), ""},
		"deleted while free":          {volume("a", "1", in(corev1.VolumeAvailable), deleted), nil, "patch PersistentVolume a: -finalizer"},
	} {
		if got := describe(decideOnVolume(c.volume, c.claim, plantest.Now())); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
