package manifests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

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
	writeFile(t, filepath.Join(dir, "kustomization.yaml"), "resources: [a.yaml]")
	writeFile(t, filepath.Join(dir, "README.md"), "not: [yaml")
	writeFile(t, filepath.Join(dir, "operator", "c.yaml"), "not: [yaml")

	manifests, err := Load(dir)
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
		"just some words": "bad.yaml is not a list of Kubernetes objects",
		"kind: Job":       "bad.yaml: Job  lacks apiVersion",
		"{apiVersion: v1, kind: Service}\n---\nkind: [": "bad.yaml: error converting YAML to JSON: yaml: line 1",
		"{apiVersion: v1, kind: List, items: [7]}":      "bad.yaml is not a list of Kubernetes objects",
	} {
		_, err := Load(writeFile(t, filepath.Join(t.TempDir(), "bad.yaml"), content))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got the error %v, want %q", content, err, want)
		}
	}
}
