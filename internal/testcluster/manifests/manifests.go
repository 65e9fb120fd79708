// Package manifests reads Kubernetes objects from files.
package manifests

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// Manifest is an object and where it was read.
type Manifest struct {
	*unstructured.Unstructured

	Source string
}

func (m Manifest) String() string {
	return m.GetKind() + " " + m.GetName() + m.GetGenerateName()
}

// Load reads a file, or the manifests directly inside a folder, as kubectl apply -f does.
// It drops each resourceVersion and UID, so that the output of kubectl get can be created anew.
func Load(path string) ([]Manifest, error) {
	files, err := manifestFiles(path)
	if err != nil {
		return nil, err
	}
	var manifests []Manifest
	for _, file := range files {
		more, err := loadFile(file)
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, more...)
	}
	if len(manifests) == 0 {
		return nil, fmt.Errorf("%s holds no manifests", path)
	}
	return manifests, nil
}

func manifestFiles(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	var files []string
	for _, entry := range entries {
		// kubebuilder keeps kustomize's own files beside the manifests.
		ofKustomize := slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "kustomizeconfig.yaml"}, entry.Name())
		isManifest := !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name()))
		if isManifest && !ofKustomize {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, err
}

func loadFile(path string) ([]Manifest, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var manifests []Manifest
	documents := utilyaml.NewYAMLReader(bufio.NewReader(file))
	for number := 1; ; number++ {
		source := fmt.Sprintf("%s, document %d", path, number)
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return manifests, nil
		}
		var objects []*unstructured.Unstructured
		if err == nil {
			objects, err = decode(document)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		for _, object := range objects {
			object.SetResourceVersion("")
			object.SetUID("")
			manifests = append(manifests, Manifest{object, source})
		}
	}
}

// decode returns a document's objects: none for a blank one, and the items of a List.
func decode(document []byte) ([]*unstructured.Unstructured, error) {
	var content any
	if err := utilyaml.Unmarshal(document, &content); err != nil || content == nil {
		return nil, err
	}
	fields, ok := content.(map[string]any)
	if !ok {
		return nil, errors.New("not a Kubernetes object: it is no mapping")
	}
	var objects []*unstructured.Unstructured
	add := func(item runtime.Object) error {
		object := item.(*unstructured.Unstructured)
		if object.GetAPIVersion() == "" || object.GetKind() == "" {
			return errors.New("not a Kubernetes object: it lacks apiVersion or kind")
		}
		objects = append(objects, object)
		return nil
	}
	object := &unstructured.Unstructured{Object: fields}
	var err error
	if object.IsList() && strings.HasSuffix(object.GetKind(), "List") {
		err = object.EachListItem(add)
	} else {
		err = add(object)
	}
	return objects, err
}
