package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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
	// A definition can be too large for the annotation in which plain apply keeps a copy.
	if err := cmp.Or(kubectl(ctx, definitions, "apply", "--server-side"), kubectl(ctx, definitions, "wait", "--for=condition=Established")); err != nil {
		return err
	}
	served, err := exec.CommandContext(ctx, "kubectl", "api-versions").Output()
	if err != nil {
		return fmt.Errorf("kubectl api-versions: %w", err)
	}
	others = slices.DeleteFunc(others, func(m manifests.Manifest) bool {
		why := whyLeaveOut(m, strings.Fields(string(served)))
		if why != "" {
			fmt.Printf("left out %s: %s\n", m, why)
		}
		return why != ""
	})
	if err := kubectl(ctx, takenForGranted(others), "apply", "--server-side"); err != nil {
		return err
	}
	return kubectl(ctx, others, "apply")
}

func whyLeaveOut(m manifests.Manifest, servedVersions []string) string {
	switch kind := m.GetKind(); {
	case strings.HasSuffix(kind, "WebhookConfiguration"), kind == "APIService":
		return "no container runs here to answer it"
	case kind == "ResourceQuota":
		return "no controller here counts its usage"
	// A group without a dot is a built-in one, where an unknown version is a mistake for kubectl to name.
	case strings.Contains(m.GroupVersionKind().Group, ".") && !slices.Contains(servedVersions, m.GetAPIVersion()):
		return "nothing here defines that kind"
	}
	return ""
}

// takenForGranted returns the objects' namespaces, and the ServiceAccounts and PriorityClasses without which their pods would be refused.
func takenForGranted(objects []manifests.Manifest) (needs []manifests.Manifest) {
	need := func(apiVersion, kind, namespace, name string) {
		m := manifests.Manifest{Unstructured: &unstructured.Unstructured{}}
		m.SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, kind))
		m.SetNamespace(namespace)
		m.SetName(name)
		same := func(other manifests.Manifest) bool {
			return other.String() == m.String() && other.GetNamespace() == namespace
		}
		// If the manifests define the object, their definition is used, since a PriorityClass's value cannot be changed later.
		if at := slices.IndexFunc(objects, same); at >= 0 {
			m = objects[at]
		}
		if name != "" && !slices.ContainsFunc(needs, same) {
			needs = append(needs, m)
		}
	}
	for _, m := range objects {
		need("v1", "Namespace", "", m.GetNamespace())
		for _, podSpec := range []string{"spec", "spec.template.spec", "spec.jobTemplate.spec.template.spec"} {
			field := func(name string) string {
				value, _, _ := unstructured.NestedString(m.Object, strings.Split(podSpec+"."+name, ".")...) // The server will reject a wrong type.
				return value
			}
			need("v1", "ServiceAccount", m.GetNamespace(), cmp.Or(field("serviceAccountName"), field("serviceAccount")))
			if class := field("priorityClassName"); !strings.HasPrefix(class, "system-") {
				need("scheduling.k8s.io/v1", "PriorityClass", "", class)
			}
		}
	}
	return needs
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
