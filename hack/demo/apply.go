package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/manifests"
)

// apply hands the manifests to kubectl. It adds what they take for granted, and leaves out what cannot work here.
func apply(ctx context.Context, path string) error {
	all, err := manifests.Load(path)
	if err != nil {
		return err
	}
	var definitions, others []manifests.Manifest
	for _, m := range all {
		if m.GetKind() == "CustomResourceDefinition" {
			unstructured.RemoveNestedField(m.Object, "spec", "conversion") // No container runs here to serve a conversion webhook.
			definitions = append(definitions, m)
		} else {
			others = append(others, m)
		}
	}
	// A definition or a ConfigMap can be too large for the annotation in which plain apply keeps a copy.
	if err := cmp.Or(kubectl(ctx, definitions, "apply", "--server-side"), kubectl(ctx, definitions, "wait", "--for=condition=Established")); err != nil {
		return err
	}
	served, err := servedKinds(ctx)
	if err != nil {
		return err
	}
	var namespaces, settings, withPods, unnamed []manifests.Manifest
	for _, m := range append(takenForGranted(others), others...) {
		switch why := whyLeaveOut(m, served); {
		case why != "":
			fmt.Printf("left out %s: %s\n", m, why)
		case m.GetName() == "":
			unnamed = append(unnamed, m)
		case m.GetKind() == "Namespace":
			namespaces = append(namespaces, m)
		case podSpecOf(m) != nil:
			withPods = append(withPods, m)
		default:
			settings = append(settings, m)
		}
	}
	// Pods come last, as admission looks for what they name. Server-side apply would refuse a pod that lists a variable twice.
	if err := kubectl(ctx, append(namespaces, settings...), "apply", "--server-side"); err != nil {
		return err
	}
	return errors.Join(kubectl(ctx, withPods, "apply"), kubectl(ctx, unnamed, "create"))
}

func servedKinds(ctx context.Context) ([]schema.GroupKind, error) {
	table, err := exec.CommandContext(ctx, "kubectl", "api-resources", "--no-headers").Output()
	if err != nil {
		return nil, fmt.Errorf("kubectl api-resources: %w", err)
	}
	var kinds []schema.GroupKind
	for row := range strings.Lines(string(table)) {
		cells := strings.Fields(row) // The last three are APIVERSION, NAMESPACED and KIND.
		kinds = append(kinds, schema.FromAPIVersionAndKind(cells[len(cells)-3], cells[len(cells)-1]).GroupKind())
	}
	return kinds, nil
}

func whyLeaveOut(m manifests.Manifest, served []schema.GroupKind) string {
	switch kind := m.GroupVersionKind().GroupKind(); {
	case strings.HasSuffix(kind.Kind, "WebhookConfiguration"), kind.Kind == "APIService":
		return "no container runs here to answer it"
	// A group without a dot is a built-in one, where an unknown kind is a mistake for kubectl to name.
	case strings.Contains(kind.Group, ".") && !slices.Contains(served, kind):
		return "nothing here defines that kind"
	}
	return ""
}

// podSpecOf returns the spec of a pod or of a workload's template, or nil.
func podSpecOf(m manifests.Manifest) *corev1.PodSpec {
	for _, path := range []string{"spec", "spec.template.spec", "spec.jobTemplate.spec.template.spec"} {
		var spec corev1.PodSpec
		fields, _, _ := unstructured.NestedMap(m.Object, strings.Split(path, ".")...) // The server will reject a wrong type.
		if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &spec) == nil && len(spec.Containers) > 0 {
			return &spec
		}
	}
	return nil
}

// takenForGranted returns the Namespaces, ServiceAccounts and PriorityClasses that the objects name, and that are not among them.
func takenForGranted(objects []manifests.Manifest) (missing []manifests.Manifest) {
	need := func(apiVersion, kind, namespace, name string) {
		isIt := func(m manifests.Manifest) bool {
			return m.GetKind() == kind && m.GetName() == name && (namespace == "" || namespace == namespaceOf(m))
		}
		if name != "" && !slices.ContainsFunc(objects, isIt) && !slices.ContainsFunc(missing, isIt) {
			m := manifests.Manifest{Unstructured: &unstructured.Unstructured{}}
			m.SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, kind))
			m.SetNamespace(namespace)
			m.SetName(name)
			missing = append(missing, m)
		}
	}
	for _, m := range objects {
		need("v1", "Namespace", "", m.GetNamespace())
		if spec := podSpecOf(m); spec != nil {
			need("v1", "ServiceAccount", namespaceOf(m), cmp.Or(spec.ServiceAccountName, spec.DeprecatedServiceAccount))
			if !strings.HasPrefix(spec.PriorityClassName, "system-") {
				need("scheduling.k8s.io/v1", "PriorityClass", "", spec.PriorityClassName)
			}
		}
	}
	return missing
}

func namespaceOf(m manifests.Manifest) string {
	return cmp.Or(m.GetNamespace(), metav1.NamespaceDefault)
}

// kubectl runs a subcommand on objects, if there are any.
func kubectl(ctx context.Context, objects []manifests.Manifest, args ...string) error {
	if len(objects) == 0 {
		return nil
	}
	var input bytes.Buffer
	for _, m := range objects {
		if err := json.NewEncoder(&input).Encode(m.Object); err != nil {
			return fmt.Errorf("%s: %s: %w", m.Source, m, err)
		}
	}
	command := exec.CommandContext(ctx, "kubectl", append(args, "--filename=-")...)
	command.Stdin, command.Stdout, command.Stderr = &input, os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("kubectl %s: %w", args[0], err)
	}
	return nil
}
