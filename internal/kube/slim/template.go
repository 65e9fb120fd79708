package slim

import (
	"fmt"
	"maps"
	"weak"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Template is a pod template that is kept encoded. Decoded, it would take several times the memory, and share none.
type Template struct {
	// encoded lacks the label pod-template-hash, whose value is in hash if there is one.
	encoded Bytes
	hash    *string
}

// NewTemplate encodes template.
func NewTemplate(template *corev1.PodTemplateSpec) Template {
	var t Template
	rest := *template
	if hash, labelled := template.Labels[appsv1.DefaultDeploymentUniqueLabelKey]; labelled {
		t.hash, rest.Labels = &hash, maps.Clone(template.Labels)
		delete(rest.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	}
	data, _ := rest.Marshal() // It cannot fail for a type of the API.
	t.encoded = NewBytes(data)
	return t
}

// Decode returns a new copy of the template.
func (t Template) Decode() *corev1.PodTemplateSpec {
	var template corev1.PodTemplateSpec
	if err := template.Unmarshal(t.encoded.Raw()); err != nil {
		panic(fmt.Sprintf("decoding a pod template that we encoded: %v", err))
	}
	if t.hash != nil {
		if template.Labels == nil {
			template.Labels = map[string]string{}
		}
		template.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = *t.hash
	}
	return &template
}

// IdenticalButForHash reports whether the two are the same, byte for byte, without their pod-template-hash.
// Templates that differ may still mean the same, as 1Gi and 1073741824 do.
func (t Template) IdenticalButForHash(other Template) bool { return t.encoded.Equal(other.encoded) }

// TemplateCache keeps one decoded template until the next garbage collection. That spares a burst of passes the decoding,
// and takes no lasting memory however many sets are busy at once. The zero TemplateCache is empty.
type TemplateCache struct {
	of      Template
	decoded weak.Pointer[corev1.PodTemplateSpec]
}

func (c *TemplateCache) decode(t Template) *corev1.PodTemplateSpec {
	decoded := c.decoded.Value()
	if decoded == nil || !c.of.IdenticalButForHash(t) || !ptr.Equal(c.of.hash, t.hash) {
		decoded = t.Decode()
		c.of, c.decoded = t, weak.Make(decoded)
	}
	return decoded
}
