package rollout

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

// restartedAtKey is the annotation of a template that "kubectl rollout restart" sets.
const restartedAtKey = "kubectl.kubernetes.io/restartedAt"

// restartsAborted reports whether the current template is the aborted one but for its restartedAt.
func (m *machine) restartsAborted(last record) bool {
	// The digest is for an aborted revision that was deleted. It does not survive a server upgrade that adds defaults.
	return last.Phase == aborted && (m.onlyRestarts(m.old(last.Revision)) || last.Failure.Template == restartDigest(m.Current.Template()))
}

// restartsUnproven reports whether the current template restarts a revision that has all the pods, but has failed or is at its last wait.
func (m *machine) restartsUnproven(last *record) bool {
	return last != nil && (last.Phase == failed || last.Phase == waiting) && m.base != nil && m.base.is(last.Revision) && m.onlyRestarts(m.base)
}

// onlyRestarts reports whether the current template is that of a revision but for the mark of "kubectl rollout restart".
func (m *machine) onlyRestarts(of *Revision) bool {
	return of.usable() && equality.Semantic.DeepEqual(withoutRestart(of.Template()), withoutRestart(m.Current.Template()))
}

func withoutRestart(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	stripped := *template
	stripped.Labels, stripped.Annotations = maps.Clone(template.Labels), maps.Clone(template.Annotations)
	delete(stripped.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	delete(stripped.Annotations, restartedAtKey)
	return &stripped
}

func restartDigest(template *corev1.PodTemplateSpec) string {
	data, _ := json.Marshal(withoutRestart(template)) // Encoding an API type cannot fail.
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}
