package statefulset

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/revision/revisiontest"
)

type option = func(*appsv1.StatefulSet)

// newSet is on its way from revision v1 to v2.
func newSet(replicas int32, options ...func(*appsv1.StatefulSet)) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{
		ObjectMeta: plantest.Meta("web"),
		Spec: appsv1.StatefulSetSpec{
			Replicas: &replicas, Selector: plantest.Selector(), Template: plantest.Template("v2"), MinReadySeconds: 10,
			UpdateStrategy: appsv1.StatefulSetUpdateStrategy{
				Type: appsv1.RollingUpdateStatefulSetStrategyType, RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{},
			},
		},
		Status: appsv1.StatefulSetStatus{CurrentRevision: "v1"},
	}
	return plantest.With(set, options...)
}

func parallel(set *appsv1.StatefulSet) { set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement }
func deleting(set *appsv1.StatefulSet) { set.DeletionTimestamp = new(plantest.Ago(0)) }

func replacingStuckPods(set *appsv1.StatefulSet) {
	set.Annotations = map[string]string{optin.ReplaceStuckPods: "true"}
}

func startOrdinal(start int32) option {
	return func(set *appsv1.StatefulSet) { set.Spec.Ordinals = &appsv1.StatefulSetOrdinals{Start: start} }
}

func partition(n int32) option {
	return func(set *appsv1.StatefulSet) { set.Spec.UpdateStrategy.RollingUpdate.Partition = &n }
}

func maxUnavailable(value string) option {
	return func(set *appsv1.StatefulSet) {
		set.Spec.UpdateStrategy.RollingUpdate.MaxUnavailable = new(intstr.Parse(value))
	}
}

func strategy(name appsv1.StatefulSetUpdateStrategyType) option {
	return func(set *appsv1.StatefulSet) { set.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{Type: name} }
}

// observe builds web-0, web-1 and so on from one word each: the pod's revision, then traits after commas. "_" is no pod.
func observe(set *appsv1.StatefulSet, pods string, claims ...*corev1.PersistentVolumeClaim) observed {
	traits := map[string]plantest.PodOption{
		"unready": plantest.Unready, "warming": plantest.ReadyFor(time.Second), "deleting": plantest.Deleting,
		"pending": plantest.In(corev1.PodPending), "failed": plantest.In(corev1.PodFailed), "succeeded": plantest.In(corev1.PodSucceeded),
		"young":    plantest.Aged(0),
		"nameless": plantest.Labelled(appsv1.StatefulSetPodNameLabel, ""),
		"padded":   func(pod *corev1.Pod) { pod.Name = strings.Replace(pod.Name, "-", "-0", 1) },
		"orphan":   func(pod *corev1.Pod) { pod.OwnerReferences = nil },
		"foreign":  func(pod *corev1.Pod) { pod.OwnerReferences[0].UID = "other" },
	}
	selector := rules.OrNothing(metav1.LabelSelectorAsSelector(set.Spec.Selector))
	o := observed{
		set: set, selector: selector, claimNamed: plantest.Finder(claims),
		ownedClaims: slices.DeleteFunc(slices.Clone(claims), func(claim *corev1.PersistentVolumeClaim) bool { return object.OwnerOf(claim).UID != set.UID }),
		revisions:   revisiontest.Observed(revisiontest.Of(set, "v1", 1), revisiontest.Of(set, "v2", 2)),
	}
	for ordinal, word := range strings.Fields(pods) {
		name, parts := fmt.Sprint("web-", ordinal), strings.Split(word, ",")
		options := []plantest.PodOption{plantest.Labelled(appsv1.StatefulSetRevisionLabel, parts[0]), plantest.Labelled(appsv1.StatefulSetPodNameLabel, name)}
		for _, trait := range parts[1:] {
			options = append(options, traits[trait])
		}
		if word != "_" {
			o.pods = append(o.pods, plantest.Pod(set, name, options...))
		}
	}
	o.podNamed = plantest.Finder(o.pods)
	return o
}

// brief writes the creation of a pod as +ordinal:image, and a deletion as -ordinal:reason.
func brief(p plan.Plan) string {
	lines := plantest.Writes(p)
	for i, write := range p.Writes {
		if pod, ok := write.Body.(*corev1.Pod); ok {
			lines[i] += ":" + pod.Spec.Containers[0].Image
		}
		if write.Verb == plan.Delete {
			lines[i] += ":" + string(write.Reason.Code)
		}
	}
	return strings.NewReplacer("create Pod web-", "+", "delete Pod web-", "-", "PersistentVolumeClaim ", "").Replace(strings.Join(lines, " "))
}

// retention gives the set one claim template and a policy, as whenScaled/whenDeleted.
func retention(policy string) option {
	type policyType = appsv1.PersistentVolumeClaimRetentionPolicyType
	scaled, deleted, _ := strings.Cut(policy, "/")
	return func(set *appsv1.StatefulSet) {
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}}}
		set.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
			WhenScaled: policyType(scaled), WhenDeleted: policyType(deleted),
		}
	}
}

// claimWith returns the claim of web-0, with an owner for each word. "none" is no claim at all.
func claimWith(words string) []*corev1.PersistentVolumeClaim {
	if words == "none" {
		return nil
	}
	set := object.ControllerRef(newSet(1))
	weakSet := set
	weakSet.Controller = nil
	refs := map[string]metav1.OwnerReference{
		"set": set, "weakSet": weakSet, "pod": podRef("web-0", "uid-web-0"), "oldPod": podRef("web-0", "old"),
		"bystander": {Name: "bystander", UID: "bystander"}, "rival": {Name: "rival", UID: "rival", Controller: new(true)},
	}
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: plantest.Meta("data-web-0")}
	for word := range strings.FieldsSeq(words) {
		if word == "deleting" {
			claim.DeletionTimestamp = new(plantest.Ago(0))
		} else {
			claim.OwnerReferences = append(claim.OwnerReferences, refs[word])
		}
	}
	return []*corev1.PersistentVolumeClaim{claim}
}

func currentRevision(name string) option {
	return func(set *appsv1.StatefulSet) { set.Status.CurrentRevision = name }
}
