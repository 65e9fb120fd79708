package deployment

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"hash/fnv"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
)

// alteredKey marks a ReplicaSet whose template was changed by admission as we stored it. Its value is
// the fingerprint of what we asked for. Without it the set would never match, and we would make another, without end.
const alteredKey = optin.AlteredFrom

// lastWrite is the planner's latest write to the current ReplicaSet. If that set's template
// differs right afterwards, admission changed it. If it differs later, somebody edited it.
type lastWrite struct {
	name       string
	generation int64
	template   slim.Template
}

// matchesTemplate reports whether set was made from the Deployment's present template.
// Hashes cannot tell: stock's differ from ours, and from one of its releases to the next.
func (r *snapshot) matchesTemplate(set *slim.ReplicaSet) bool {
	if mark, marked := set.Annotations[alteredKey]; marked && mark == fingerprint(&r.deployment.Spec.Template, set.Name) {
		return true
	}
	last := r.memory.last
	lastWrittenByUs := set.Name == last.name && set.Generation <= last.generation+1
	return r.hasTemplate(set) || r.justMade(set) || (lastWrittenByUs && r.sameTemplate(last.template))
}

// justMade recognises the present template's ReplicaSet when a crash right after its creation has cost us
// lastWrite: it has the name that we would choose, nobody has edited it, and the Deployment has yet to take its revision.
func (r *snapshot) justMade(set *slim.ReplicaSet) bool {
	return set.Generation == 1 && set.Annotations[revisionKey] != r.deployment.Annotations[revisionKey] && set.Name == r.newReplicaSet().Name
}

// alteredFrom returns the value of alteredKey for a current ReplicaSet whose template admission has changed, or else "".
func (r *snapshot) alteredFrom() string {
	current, template := r.current, &r.deployment.Spec.Template
	if current == nil {
		return ""
	}
	mayDiffer := current.Name == r.memory.last.name || current.Annotations[alteredKey] != "" || r.justMade(current.ReplicaSet)
	if !mayDiffer || r.sameTemplate(current.Spec.Template) {
		return ""
	}
	return fingerprint(template, current.Name)
}

// hasTemplate is sameTemplate with a shortcut, since old sets are many and decoding them is slow. While a set with replicas has
// the template byte for byte, an empty set matches only byte for byte too: going back to it would just replace pods by equal ones.
func (r *snapshot) hasTemplate(set *slim.ReplicaSet) bool {
	if r.templateInUse && ptr.Deref(set.Spec.Replicas, 1) == 0 {
		return set.Spec.Template.IdenticalButForHash(r.template)
	}
	return r.sameTemplate(set.Spec.Template)
}

// sameTemplate reports whether other means the same as the Deployment's template. The bytes may differ, as with 1Gi and 1073741824.
func (r *snapshot) sameTemplate(other slim.Template) bool {
	return other.IdenticalButForHash(r.template) || equality.Semantic.DeepEqual(withoutHash(other.Decode()), withoutHash(&r.deployment.Spec.Template))
}

func withoutHash(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	stripped := *template
	stripped.Labels = rules.Merged(template.Labels)
	delete(stripped.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	return &stripped
}

// fingerprint identifies the template that a ReplicaSet was made from. It includes the set's name
// because "kubectl rollout undo" and stock copy annotations to other ReplicaSets.
func fingerprint(template *corev1.PodTemplateSpec, name string) string {
	digest := sha256.Sum256(append(encode(template), name...))
	return hex.EncodeToString(digest[:16])
}

func templateHash(template *corev1.PodTemplateSpec, collisions *int32) string {
	data := encode(template)
	if collisions != nil {
		data = binary.LittleEndian.AppendUint64(data, uint64(*collisions))
	}
	hash := fnv.New32a()
	_, _ = hash.Write(data)
	return rand.SafeEncodeString(strconv.FormatUint(uint64(hash.Sum32()), 10))
}

// encode uses JSON, which leaves out unset fields, so that a new field in the API changes no result.
func encode(template *corev1.PodTemplateSpec) []byte {
	data, _ := json.Marshal(template) // A template that the server has stored can always be encoded.
	return data
}

func (r *snapshot) setToCreate() *replicaSet {
	return &replicaSet{ReplicaSet: slim.NewReplicaSet(r.newReplicaSet())}
}

// newReplicaSet returns the ReplicaSet for the Deployment's template, as yet without size and annotations.
func (r *snapshot) newReplicaSet() *appsv1.ReplicaSet {
	d := r.deployment
	hash := templateHash(&d.Spec.Template, d.Status.CollisionCount)
	hashLabel := map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: hash}
	template, selector := d.Spec.Template, *d.Spec.Selector
	template.Labels = rules.Merged(template.Labels, hashLabel)
	selector.MatchLabels = rules.Merged(selector.MatchLabels, hashLabel)
	prefix := d.Name[:min(len(d.Name), validation.DNS1123SubdomainMaxLength-len("-"+hash))]
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: d.Namespace, Name: strings.TrimSuffix(prefix, ".") + "-" + hash,
			Labels: template.Labels, OwnerReferences: []metav1.OwnerReference{object.ControllerRef(d)},
		},
		Spec: appsv1.ReplicaSetSpec{MinReadySeconds: d.Spec.MinReadySeconds, Selector: &selector, Template: template},
	}
}
