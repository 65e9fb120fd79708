package integration

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const (
	fixtureNamespace = "fixture-namespace"
	fixtureSeparator = "---\n"
	fixtureHeader    = `# Stored format %d: what the binary of commit %s stored on a real API server for the workloads in
# release_workloads_test.go and release_rollouts_test.go, without managed fields, resource versions and some
# of what the kubelet reports. Do not edit: see CONTRIBUTING.md.
`
)

func fixturePath(format int) string { return fmt.Sprintf("testdata/format-%d.yaml", format) }

// recordedFormats counts the fixtures, which are numbered from 1.
func recordedFormats(t *testing.T) int {
	paths, err := filepath.Glob("testdata/format-*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatal("found no fixture:", err)
	}
	return len(paths)
}

// exportObjects returns the namespace's workloads and all that they own, owners first.
func exportObjects(s *harness.Scenario) (objects []*unstructured.Unstructured) {
	for _, kind := range []string{
		"batch/v1 CronJob", "batch/v1 Job", "apps/v1 Deployment", "apps/v1 ReplicaSet", "v1 ReplicationController",
		"apps/v1 DaemonSet", "apps/v1 StatefulSet", "apps/v1 ControllerRevision", "v1 PersistentVolumeClaim", "v1 Pod",
	} {
		apiVersion, name, _ := strings.Cut(kind, " ")
		list := &unstructured.UnstructuredList{}
		list.SetAPIVersion(apiVersion)
		list.SetKind(name + "List")
		s.List(list)
		for i := range list.Items {
			objects = append(objects, &list.Items[i])
		}
	}
	return objects
}

// writeFixture records the namespace's objects as the next format.
func writeFixture(t *testing.T, s *harness.Scenario) {
	commit, err := exec.CommandContext(t.Context(), "git", "rev-parse", "--short", "HEAD").Output()
	s.Must(err)
	format := recordedFormats(t) + 1
	text := fmt.Sprintf(fixtureHeader, format, strings.TrimSpace(string(commit)))
	for _, object := range exportObjects(s) {
		object.SetManagedFields(nil)
		object.SetResourceVersion("")
		for _, field := range []string{"containerStatuses", "hostIP", "hostIPs", "podIP", "podIPs"} {
			unstructured.RemoveNestedField(object.Object, "status", field)
		}
		document, err := yaml.Marshal(object.Object)
		s.Must(err)
		text += fixtureSeparator + strings.ReplaceAll(string(document), s.Namespace, fixtureNamespace)
	}
	s.Must(os.WriteFile(fixturePath(format), []byte(text), 0o644))
}

// loadFixture stores the fixture's objects in the scenario's namespace. The server gives each
// a new UID and a first generation, so whatever depends on those is rewritten to match.
func loadFixture(s *harness.Scenario, format int) {
	text, err := os.ReadFile(fixturePath(format))
	s.Must(err)
	documents := strings.Split(string(text), fixtureSeparator)[1:]
	oldAndNew := []string{fixtureNamespace, s.Namespace}
	decode := func(document string) *unstructured.Unstructured {
		object := &unstructured.Unstructured{}
		s.Must(yaml.Unmarshal([]byte(strings.NewReplacer(oldAndNew...).Replace(document)), object))
		return object
	}
	for _, document := range documents {
		recorded := decode(document)
		created := withoutServerFields(recorded)
		s.Create(created)
		oldAndNew = append(oldAndNew, string(recorded.GetUID()), string(created.GetUID()))
		if kind := recorded.GetKind(); kind == "DaemonSet" || kind == "StatefulSet" {
			oldAndNew = append(oldAndNew, templateDigest(s, recorded, recorded), templateDigest(s, recorded, created))
		}
	}
	// Statuses come last, because a CronJob's has the UID of its Job.
	for _, document := range documents {
		restoreStatus(s, decode(document))
	}
}

func withoutServerFields(recorded *unstructured.Unstructured) *unstructured.Unstructured {
	object := recorded.DeepCopy()
	object.SetUID("")
	delete(object.Object, "status")
	if object.GetKind() == "Job" {
		// The server derives these from the new UID.
		object.SetLabels(nil)
		unstructured.RemoveNestedField(object.Object, "spec", "selector")
		for _, label := range []string{batchv1.ControllerUidLabel, "controller-uid"} {
			unstructured.RemoveNestedField(object.Object, "spec", "template", "metadata", "labels", label)
		}
	}
	return object
}

// templateDigest is the template-digest that the release would give the template of recorded, if its UID were that of owner.
// It is written out here so that it does not follow a change in the product.
func templateDigest(s *harness.Scenario, recorded *unstructured.Unstructured, owner metav1.Object) string {
	template, _, err := unstructured.NestedMap(recorded.Object, "spec", "template")
	s.Must(err)
	template["$patch"] = "replace"
	patch, err := json.Marshal(map[string]any{"spec": map[string]any{"template": template}})
	s.Must(err)
	sum := sha256.Sum256(append(patch, owner.GetUID()...))
	return hex.EncodeToString(sum[:16])
}

func restoreStatus(s *harness.Scenario, recorded *unstructured.Unstructured) {
	status, found, err := unstructured.NestedMap(recorded.Object, "status")
	s.Must(err)
	if !found {
		return
	}
	// The harness reads into an empty object, which must be a typed one to tell its kind.
	typed, err := scheme.Scheme.New(recorded.GroupVersionKind())
	s.Must(err)
	object := typed.(client.Object)
	object.SetName(recorded.GetName())
	s.EditStatus(object, func() {
		// Every recorded object was at rest, so its status is that of its latest generation.
		if _, tracked := status["observedGeneration"]; tracked {
			status["observedGeneration"] = object.GetGeneration()
		}
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		s.Must(err)
		fields["status"] = status
		s.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(fields, object))
	})
}
