package namespaces

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/workloadcontrollermanager/workload-controller-manager/deploy"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// The names of the two policies. Each has a binding of the same name.
const (
	KeepStockOut = object.OurManager + "-keep-stock-out"
	KeepOursIn   = object.OurManager + "-keep-ours-in"
)

// PolicyNames returns both names.
func PolicyNames() []string { return []string{KeepStockOut, KeepOursIn} }

// Policies has our admission policies and their bindings, by name, as far as they exist.
type Policies struct {
	Policies map[string]*admissionv1.ValidatingAdmissionPolicy
	Bindings map[string]*admissionv1.ValidatingAdmissionPolicyBinding
}

// NoPolicies returns a Policies that is ready to be filled.
func NoPolicies() Policies {
	return Policies{Policies: map[string]*admissionv1.ValidatingAdmissionPolicy{}, Bindings: map[string]*admissionv1.ValidatingAdmissionPolicyBinding{}}
}

// Shipped returns the policies of the manifest that this program was built with.
func Shipped() Policies {
	shipped := NoPolicies()
	documents := yaml.NewYAMLReader(bufio.NewReader(strings.NewReader(deploy.OptInNamespaces())))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return shipped
		}
		decoded, _, decodeErr := scheme.Codecs.UniversalDeserializer().Decode(document, nil, nil)
		if err := errors.Join(err, decodeErr); err != nil {
			panic(fmt.Sprintf("the built-in manifest is broken: %v", err))
		}
		switch obj := decoded.(type) {
		case *admissionv1.ValidatingAdmissionPolicy:
			shipped.Policies[obj.Name] = obj
		case *admissionv1.ValidatingAdmissionPolicyBinding:
			shipped.Bindings[obj.Name] = obj
		}
	}
}

// Installed reports whether any of the policies or bindings exists.
func (p Policies) Installed() bool { return len(p.Policies)+len(p.Bindings) > 0 }

// KeepsStockOut reports whether the policy for stock exists and is bound.
func (p Policies) KeepsStockOut() bool {
	return p.Policies[KeepStockOut] != nil && p.Bindings[KeepStockOut] != nil
}

// Difference names the first policy or binding that is missing or differs from the shipped one, or is "".
func (p Policies) Difference(shipped Policies) string {
	const missing, changed = " does not exist", " differs from the one that this version was shipped with"
	for _, name := range PolicyNames() {
		switch policy, binding := p.Policies[name], p.Bindings[name]; {
		case policy == nil:
			return "ValidatingAdmissionPolicy " + name + missing
		case !equality.Semantic.DeepEqual(policy.Spec, shipped.Policies[name].Spec):
			return "ValidatingAdmissionPolicy " + name + changed
		case binding == nil:
			return "ValidatingAdmissionPolicyBinding " + name + missing
		case !equality.Semantic.DeepEqual(binding.Spec, shipped.Bindings[name].Spec):
			return "ValidatingAdmissionPolicyBinding " + name + changed
		}
	}
	return ""
}
