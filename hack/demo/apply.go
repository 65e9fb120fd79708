package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/manifests"
)

const updatedImage = "nginx:1.28"

type manifest = manifests.Manifest

func isWorkload(m manifest) bool {
	_, found := workloadKindOf(m.Unstructured)
	return found
}

// apply creates the objects, with whatever they assume a cluster has, and returns the workloads.
func (c *cluster) apply(ctx context.Context, objects []manifest, out *screen) ([]*unstructured.Unstructured, error) {
	objects = slices.Clone(objects)
	slices.SortStableFunc(objects, func(a, b manifest) int { return cmp.Compare(applyOrder(a), applyOrder(b)) })
	var workloads []*unstructured.Unstructured
	for _, m := range objects {
		object, err := c.applyOne(ctx, m, out)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", m.Source, m, err)
		}
		if isWorkload(m) {
			// An object that is listed twice is watched once, in its last form.
			workloads = slices.DeleteFunc(workloads, func(w *unstructured.Unstructured) bool { return w.GetUID() == object.GetUID() })
			workloads = append(workloads, object)
		}
	}
	return workloads, nil
}

func applyOrder(m manifest) int {
	switch {
	case m.GetKind() == "Namespace" || m.GetKind() == "CustomResourceDefinition":
		return 0
	case isWorkload(m) || m.GetKind() == "Pod":
		return 2
	}
	return 1
}

// whyLeaveOut recognises the objects that only work while a container or a stock controller runs.
func whyLeaveOut(m manifest) string {
	switch m.GetKind() {
	case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration", "APIService":
		return "no container runs here to answer it"
	case "ResourceQuota":
		return "no controller here counts its usage"
	}
	return ""
}

// applyOne returns no object for one that it leaves out, which is never a workload.
func (c *cluster) applyOne(ctx context.Context, m manifest, out *screen) (*unstructured.Unstructured, error) {
	gvk := m.GroupVersionKind()
	why := whyLeaveOut(m)
	mapping, err := c.mapper.RESTMapping(gvk.GroupKind(), gvk.Version)
	// A group without a dot is a built-in one, where an unknown kind is a mistake.
	if meta.IsNoMatchError(err) && strings.Contains(gvk.Group, ".") {
		why = "nothing here defines that kind"
	}
	if why != "" {
		out.note("left out %s: %s", m, why)
		return nil, nil
	} else if err != nil {
		return nil, err
	}

	var client dynamic.ResourceInterface = c.dynamic.Resource(mapping.Resource)
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		m.SetNamespace(cmp.Or(m.GetNamespace(), metav1.NamespaceDefault))
		client = c.dynamic.Resource(mapping.Resource).Namespace(m.GetNamespace())
		if err := c.supplyNeeds(ctx, m, out); err != nil {
			return nil, err
		}
	}
	if m.GetKind() != "CustomResourceDefinition" {
		return createOrPatch(ctx, client, m.Unstructured)
	}
	unstructured.RemoveNestedField(m.Object, "spec", "conversion") // That would be another webhook.
	if _, err := createOrPatch(ctx, client, m.Unstructured); err != nil {
		return nil, err
	}
	return nil, c.awaitDefinition(ctx, m)
}

func createOrPatch(ctx context.Context, client dynamic.ResourceInterface, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	// The output of kubectl get has these.
	object.SetResourceVersion("")
	object.SetUID("")
	stored, err := client.Create(ctx, object, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	if !apierrors.IsAlreadyExists(err) {
		return stored, err
	}
	patch, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return client.Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict})
}

func (c *cluster) awaitDefinition(ctx context.Context, definition manifest) error {
	resource := schema.ParseGroupResource(definition.GetName()).WithVersion("")
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
		c.mapper.Reset()
		_, err := c.mapper.KindFor(resource)
		return err == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the server to offer it: %w", err)
	}
	return nil
}

// supplyNeeds creates what the object takes for granted: its namespace and, for
// a pod or a workload, the things without which its pods would be refused.
func (c *cluster) supplyNeeds(ctx context.Context, m manifest, out *screen) error {
	namespace := m.GetNamespace()
	_, err := c.client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, metav1.CreateOptions{})
	if err == nil {
		out.note("added the missing Namespace %s", namespace)
	} else if !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("adding its Namespace: %w", err)
	}
	kind, found := workloadKindOf(m.Unstructured)
	if m.GetKind() == "Pod" {
		kind.podSpecPath = "spec"
	} else if !found {
		return nil
	}
	podField := func(name string) string {
		value, _, _ := unstructured.NestedString(m.Object, strings.Split(kind.podSpecPath+"."+name, ".")...) // The server will judge a wrong type.
		return value
	}
	added := func(what, name string, err error) error {
		if err == nil {
			out.note("added the missing %s %s for %s", what, name, m)
		} else if !apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("adding its %s: %w", what, err)
		}
		return nil
	}
	if name := podField("priorityClassName"); name != "" && !strings.HasPrefix(name, "system-") {
		class := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}}
		_, err := c.client.SchedulingV1().PriorityClasses().Create(ctx, class, metav1.CreateOptions{})
		if err := added("PriorityClass", name, err); err != nil {
			return err
		}
	}
	name := cmp.Or(podField("serviceAccountName"), podField("serviceAccount"), "default")
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}
	_, err = c.client.CoreV1().ServiceAccounts(namespace).Create(ctx, account, metav1.CreateOptions{})
	return added("ServiceAccount", name, err)
}

// updateExample starts a rolling update of the Deployment in examples/.
func (c *cluster) updateExample(ctx context.Context) (*unstructured.Unstructured, error) {
	patch := fmt.Appendf(nil, `[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":%q}]`, updatedImage)
	return c.dynamic.Resource(appsv1.SchemeGroupVersion.WithResource("deployments")).Namespace(metav1.NamespaceDefault).
		Patch(ctx, "web", types.JSONPatchType, patch, metav1.PatchOptions{})
}
