// Package extensions reads and installs what --crds and --webhooks add to the API server.
package extensions

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/manifests"
)

// Extensions are CRDs and webhook configurations, each of a name of its own.
type Extensions struct {
	// Warnings name the fields that were left out as unknown.
	Warnings []error

	crds       []sourced[*apiextensionsv1.CustomResourceDefinition]
	mutating   []sourced[*admissionv1.MutatingWebhookConfiguration]
	validating []sourced[*admissionv1.ValidatingWebhookConfiguration]
	// hasEndpoint is true if the suite serves webhooks.
	hasEndpoint bool
}

// sourced is an object and the files that it came from.
type sourced[T client.Object] struct {
	object T
	source string
}

// Read reads the files and folders of --crds and --webhooks.
func Read(crdPaths, webhookPaths []string) (*Extensions, error) {
	e := &Extensions{hasEndpoint: len(webhookPaths) > 0}
	for _, path := range crdPaths {
		if err := e.readCRDs(path); err != nil {
			return nil, fmt.Errorf("--crds: %w", err)
		}
	}
	for _, path := range webhookPaths {
		if err := e.readWebhooks(path); err != nil {
			return nil, fmt.Errorf("--webhooks: %w", err)
		}
	}
	return e, nil
}

func (e *Extensions) readCRDs(path string) error {
	all, err := manifests.Load(path)
	if err != nil {
		return err
	}
	all = ofKind(slices.DeleteFunc(all, isStub), "CustomResourceDefinition")
	if len(all) == 0 {
		return fmt.Errorf("%s holds no CustomResourceDefinition", path)
	}
	return add(e, &e.crds, all, rules[*apiextensionsv1.CustomResourceDefinition]{
		api: apiextensionsv1.SchemeGroupVersion, required: []string{"spec.group", "spec.names", "spec.versions"},
		merge: func(_, _ *apiextensionsv1.CustomResourceDefinition) error { return errors.New("they differ") },
	})
}

// isStub recognizes what controller-gen writes for a type that has no API group, such as _.yaml.
func isStub(manifest manifests.Manifest) bool {
	group, _, _ := unstructured.NestedString(manifest.Object, "spec", "group")
	return group == "" && (manifest.GetName() == "" || strings.HasSuffix(manifest.GetName(), "."))
}

func (e *Extensions) readWebhooks(path string) error {
	all, err := manifests.Load(path)
	if err != nil && !errors.Is(err, manifests.ErrEmpty) {
		return err
	}
	mutating, validating := ofKind(all, "MutatingWebhookConfiguration"), ofKind(all, "ValidatingWebhookConfiguration")
	if len(mutating)+len(validating)+len(e.conversions()) == 0 {
		return fmt.Errorf("%s holds no webhook configuration, and no CRD of --crds has a conversion webhook", path)
	}
	// controller-gen gives every configuration the same name, so those of one name are joined.
	required := []string{"webhooks.clientConfig", "webhooks.sideEffects"}
	return errors.Join(add(e, &e.mutating, mutating, rules[*admissionv1.MutatingWebhookConfiguration]{
		api: admissionv1.SchemeGroupVersion, required: required,
		merge: func(first, second *admissionv1.MutatingWebhookConfiguration) error {
			return join(&first.Webhooks, second.Webhooks, func(webhook admissionv1.MutatingWebhook) string { return webhook.Name })
		},
	}), add(e, &e.validating, validating, rules[*admissionv1.ValidatingWebhookConfiguration]{
		api: admissionv1.SchemeGroupVersion, required: required,
		merge: func(first, second *admissionv1.ValidatingWebhookConfiguration) error {
			return join(&first.Webhooks, second.Webhooks, func(webhook admissionv1.ValidatingWebhook) string { return webhook.Name })
		},
	}))
}

func join[W admissionv1.MutatingWebhook | admissionv1.ValidatingWebhook](webhooks *[]W, more []W, nameOf func(W) string) error {
	for _, webhook := range more {
		i := slices.IndexFunc(*webhooks, func(other W) bool { return nameOf(other) == nameOf(webhook) })
		if i < 0 {
			*webhooks = append(*webhooks, webhook)
		} else if !equality.Semantic.DeepEqual((*webhooks)[i], webhook) {
			return fmt.Errorf("they differ in the webhook %s", nameOf(webhook))
		}
	}
	return nil
}

// ofKind includes a kind in the wrong letter case, so that it is refused and not passed over.
func ofKind(all []manifests.Manifest, kind string) []manifests.Manifest {
	return slices.DeleteFunc(slices.Clone(all), func(manifest manifests.Manifest) bool {
		return !strings.EqualFold(strings.TrimSpace(manifest.GetKind()), kind)
	})
}
