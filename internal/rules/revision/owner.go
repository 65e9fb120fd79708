// Package revision plans the ControllerRevisions in which DaemonSets and StatefulSets record their templates.
// Like the planners that call it, it is pure.
package revision

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"hash/fnv"
	"maps"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rollout"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

const (
	statefulHashLabel = "controller.kubernetes.io/hash"

	// digestKey tells which template a revision was made for. Without it, a revision whose data is changed by
	// admission would never match, and we would make another, without end.
	digestKey = optin.TemplateDigest

	defaultLimit = 10
)

// Owner is a DaemonSet or a StatefulSet, as far as its revisions go.
type Owner struct {
	object     metav1.Object
	template   *corev1.PodTemplateSpec
	collisions int32
	limit      int32
	stateful   bool

	// updateRevision and currentRevision are from a StatefulSet's status.
	updateRevision, currentRevision string
	// statusIsCurrent is true if that status was written for the present generation.
	statusIsCurrent bool
}

// OfDaemonSet returns set as an Owner.
func OfDaemonSet(set *appsv1.DaemonSet) Owner {
	return Owner{
		object: set, template: &set.Spec.Template,
		collisions: ptr.Deref(set.Status.CollisionCount, 0), limit: ptr.Deref(set.Spec.RevisionHistoryLimit, defaultLimit),
	}
}

// OfStatefulSet returns set as an Owner.
func OfStatefulSet(set *appsv1.StatefulSet) Owner {
	return Owner{
		object: set, template: &set.Spec.Template, stateful: true,
		collisions: ptr.Deref(set.Status.CollisionCount, 0), limit: ptr.Deref(set.Spec.RevisionHistoryLimit, defaultLimit),
		updateRevision: set.Status.UpdateRevision, currentRevision: set.Status.CurrentRevision,
		statusIsCurrent: set.Status.ObservedGeneration == set.Generation,
	}
}

// podLabel is the controller-revision-hash of the pods made from revision.
func (o Owner) podLabel(revision *slim.Revision) string {
	if o.stateful {
		return revision.Name
	}
	return cmp.Or(revision.Labels[appsv1.ControllerRevisionHashLabelKey], revision.Name)
}

// usable is false for a revision whose name is too long for a pod's label. Stock makes those for a StatefulSet with a long name.
func (o Owner) usable(revision *slim.Revision) bool {
	return len(o.podLabel(revision)) <= validation.LabelValueMaxLength
}

// newRevision returns the revision for the template, as yet without a number. A StatefulSet's has the name that stock would give it,
// unless that is too long for a label.
func (o Owner) newRevision(serverMinor int) *appsv1.ControllerRevision {
	data := Encode(o.template, serverMinor)
	sum := fnv.New32()
	_, _ = sum.Write(data)
	_, _ = sum.Write([]byte(strconv.Itoa(int(o.collisions))))
	hash := rand.SafeEncodeString(strconv.FormatUint(uint64(sum.Sum32()), 10))

	hashLabel, longest := appsv1.ControllerRevisionHashLabelKey, validation.DNS1123SubdomainMaxLength
	if o.stateful {
		hashLabel, longest = statefulHashLabel, validation.LabelValueMaxLength
	}
	annotations := rules.Merged(o.object.GetAnnotations(), map[string]string{digestKey: o.digest()})
	maps.DeleteFunc(annotations, func(key, _ string) bool { return rollout.StaysPut(key) })
	prefix := o.object.GetName()
	prefix = strings.TrimSuffix(prefix[:min(len(prefix), longest-len("-"+hash))], ".")
	return &appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: o.object.GetNamespace(), Name: prefix + "-" + hash,
			Labels:          rules.Merged(o.template.Labels, map[string]string{hashLabel: hash}),
			Annotations:     annotations,
			OwnerReferences: []metav1.OwnerReference{object.ControllerRef(o.object)},
		},
		Data: runtime.RawExtension{Raw: data},
	}
}

// digest identifies the template. It includes the owner's UID, so that a revision made for another owner is not mistaken for this one's.
func (o Owner) digest() string {
	sum := sha256.Sum256(append(Encode(o.template, firstWithoutNullTimestamps), o.object.GetUID()...))
	return hex.EncodeToString(sum[:16])
}
