package simulation

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

type statefulSet struct{ named }

func newStatefulSet(n named) workload {
	s := statefulSet{n}
	retention := func() appsv1.PersistentVolumeClaimRetentionPolicyType {
		return pick(n.world, appsv1.RetainPersistentVolumeClaimRetentionPolicyType, appsv1.DeletePersistentVolumeClaimRetentionPolicyType)
	}
	n.server.Create(&appsv1.StatefulSet{ObjectMeta: s.optingIn(optin.ReplaceStuckPods, "true"), Spec: appsv1.StatefulSetSpec{
		Replicas: s.someReplicas(), Selector: selector(n.name), Template: template(n.name, "v1"), RevisionHistoryLimit: new(n.random.Int32N(3)),
		PodManagementPolicy:  pick(n.world, appsv1.OrderedReadyPodManagement, appsv1.ParallelPodManagement),
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}}},
		UpdateStrategy: appsv1.StatefulSetUpdateStrategy{
			Type: appsv1.RollingUpdateStatefulSetStrategyType, RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{
				Partition: new(int32(0)), MaxUnavailable: pick(n.world, nil, nil, new(intstr.FromInt(1)), new(intstr.FromInt(2))),
			},
		},
		PersistentVolumeClaimRetentionPolicy: &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{WhenDeleted: retention(), WhenScaled: retention()},
	}})
	return s
}

func (s statefulSet) get() *appsv1.StatefulSet {
	return s.find(object.StatefulSet, s.name).(*appsv1.StatefulSet)
}

func (s statefulSet) edit() {
	change(s.world, s.get(), func(set *appsv1.StatefulSet) {
		switch {
		case s.chance(0.3):
			set.Spec.Replicas, s.round.resized = s.someReplicas(), true
		case s.chance(0.2):
			set.Spec.UpdateStrategy.RollingUpdate.Partition = s.someReplicas()
		case set.Annotations[optin.ReplaceStuckPods] == "true" && s.round.start > 0:
			set.Spec.Template = template(s.name, s.someImage())
		default:
			set.Spec.Template = template(s.name, pick(s.world, "v1", "v2", "v3"))
		}
	})
	spec := s.get().Spec
	s.note("%s (%s) wants %d of %s from %d @%d", s, spec.PodManagementPolicy,
		*spec.Replicas, spec.Template.Spec.Containers[0].Image, *spec.UpdateStrategy.RollingUpdate.Partition, s.server.Version)
}

func (s statefulSet) identities(replicas int) (names []string) {
	for ordinal := range replicas {
		names = append(names, fmt.Sprint(s.name, "-", ordinal))
	}
	return names
}

func (s statefulSet) checkWrite(l landed) {
	set := s.get()
	if created := l.createdPod(s.name); created != nil {
		// The server keeps names unique, so an identity is safe as long as its pod has that name and is never forced out.
		specs := states[*appsv1.StatefulSet](s.world, object.StatefulSet, set.UID, l.seen[object.StatefulSet])
		wanted := s.identities(maxOf(specs, func(set *appsv1.StatefulSet) int { return int(*set.Spec.Replicas) }))
		if !slices.Contains(wanted, created.Name) || created.Spec.Hostname != created.Name {
			s.fail("%s made pod %s with hostname %s, which is not among %v", s.name, created.Name, created.Spec.Hostname, wanted)
		}
		if claim := "data-" + created.Name; s.find(object.PersistentVolumeClaim, claim) == nil && !s.round.resized {
			s.fail("pod %s came before its claim", created.Name)
		}
	}
	serves := func(pod *corev1.Pod) bool { return s.available(pod, 0) }
	if deleted := l.deletedPod(s.name); deleted != nil && s.available(deleted, set.Spec.MinReadySeconds) && !s.round.resized {
		guarded := s.identities(int(*set.Spec.Replicas))
		budget := set.Spec.UpdateStrategy.RollingUpdate.MaxUnavailable
		if budget == nil && set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement {
			guarded = guarded[slices.Index(guarded, deleted.Name):] // Kubernetes looks only at the higher ordinals then.
		}
		up := where(s.podsOf(set.UID), func(pod *corev1.Pod) bool { return serves(pod) && slices.Contains(guarded, pod.Name) })
		if len(guarded)-len(up) > max(1, cmp.Or(budget, &intstr.IntOrString{}).IntValue())+s.round.losses {
			s.fail("%s has only %d of %v available", s.name, len(up), guarded)
		}
	}
}

func (s statefulSet) slots() []string {
	if set := s.get(); set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement {
		return s.identities(int(*set.Spec.Replicas))
	}
	return nil
}

func (s statefulSet) unblock() {
	change(s.world, s.get(), func(set *appsv1.StatefulSet) {
		if set.Spec.UpdateStrategy.RollingUpdate.Partition = new(int32(0)); set.Spec.Template.Spec.Containers[0].Image == brokenImage {
			set.Spec.Template = template(s.name, "v1")
		}
	})
}

func (s statefulSet) checkAtRest() {
	set := s.get()
	var names []string
	for _, pod := range s.podsOf(set.UID) {
		names = append(names, pod.Name)
		expect(s.world, pod.Name+"'s image", imageOf(pod), set.Spec.Template.Spec.Containers[0].Image)
		expect(s.world, pod.Name+" has its claim", s.find(object.PersistentVolumeClaim, "data-"+pod.Name) != nil, true)
	}
	replicas := *set.Spec.Replicas
	expect(s.world, s.name+"'s pods", fmt.Sprint(names), fmt.Sprint(s.identities(int(replicas))))
	expect(s.world, s.name+"'s updated, available", [2]int32{set.Status.UpdatedReplicas, set.Status.AvailableReplicas}, [2]int32{replicas, replicas})
	expect(s.world, s.name+"'s current revision", set.Status.CurrentRevision, set.Status.UpdateRevision)
}
