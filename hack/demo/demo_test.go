package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoadReadsAFolderLikeKubectl(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "a.yaml"), "# blank\n---\n{apiVersion: v1, kind: Service, metadata: {name: a}}\n---\n")
	writeFile(t, filepath.Join(dir, "b.json"), `{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"batch/v1","kind":"Job","metadata":{"name":"b"}}]}`)
	writeFile(t, filepath.Join(dir, "README.md"), "not: [yaml")
	writeFile(t, filepath.Join(dir, "operator", "c.yaml"), "not: [yaml")

	manifests, err := load(dir)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range manifests {
		got = append(got, m.String())
	}
	if diff := cmp.Diff([]string{"Service a", "Job b"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	for content, want := range map[string]string{
		"":                "holds no manifests",
		"just some words": "document 1: not a Kubernetes object",
		"kind: Job":       "document 1: not a Kubernetes object: it lacks apiVersion or kind",
		"{apiVersion: v1, kind: Service}\n---\nkind: [": "bad.yaml, document 2: ",
		"{apiVersion: v1, kind: List, items: [7]}":      "document 1: items member is not an object",
	} {
		_, err := load(writeFile(t, filepath.Join(t.TempDir(), "bad.yaml"), content))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got the error %v, want %q", content, err, want)
		}
	}
}

func TestDemoSuppliesWhatManifestsAssume(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	err := run(t.Context(), options{manifests: "testdata/assuming.yaml", nodes: 2, timeout: 2 * time.Minute}, newScreen(&out))
	if err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, want := range []string{
		"added the missing Namespace shop", "added the missing ServiceAccount clerk", "added the missing PriorityClass urgent",
		"left out MutatingWebhookConfiguration sidecars", "left out ServiceMonitor till", "✓ Deployment  shop/till",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the output lacks %q:\n%s", want, &out)
		}
	}
	if strings.Contains(out.String(), "left out Shelf") {
		t.Errorf("a kind that the manifests define was left out:\n%s", &out)
	}
}

func TestDemoFailsWhenAWorkloadFails(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	err := run(t.Context(), options{manifests: "testdata/stuck.yaml", nodes: 2, timeout: 2 * time.Minute}, newScreen(&out))
	if err == nil || !strings.Contains(err.Error(), "Deployment trainer failed") {
		t.Errorf("got the error %v, want the Deployment's failure\n%s", err, &out)
	}
}
