// Package manifests reads Kubernetes objects from files.
package manifests

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/resource"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/textfile"
)

// ErrEmpty is in the error of a Load that found nothing.
var ErrEmpty = errors.New("holds no manifests")

// Manifest is an object and the file that it was read from.
type Manifest struct {
	*unstructured.Unstructured

	Source string
}

func (m Manifest) String() string {
	return m.GetKind() + " " + m.GetName() + m.GetGenerateName()
}

// Load reads a file, or the manifests directly inside a folder, with kubectl's library.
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
			return nil, excerpt.OfError(err)
		}
		manifests = append(manifests, more...)
	}
	if len(manifests) == 0 {
		return nil, fmt.Errorf("%s %w", path, ErrEmpty)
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
		name := strings.ToLower(entry.Name())
		// kubebuilder keeps kustomize's own files beside the manifests. Emacs and macOS keep theirs, under the manifest's extension.
		ofKustomize := slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "kustomizeconfig.yaml"}, name)
		ofEditor := strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "._")
		isManifest := !entry.IsDir() && slices.Contains(resource.FileExtensions, filepath.Ext(name))
		if isManifest && !ofKustomize && !ofEditor {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, err
}

func loadFile(path string) (manifests []Manifest, err error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	found, err := resource.NewLocalBuilder().Unstructured().Stream(strings.NewReader(text), path).Flatten().Do().Infos()
	if err != nil {
		return nil, fmt.Errorf("%s is not a list of Kubernetes objects, each with its apiVersion and kind (is it a patch?): %w", path, err)
	}
	for _, info := range found {
		manifest := Manifest{info.Object.(*unstructured.Unstructured), path}
		if manifest.GetAPIVersion() == "" {
			return nil, fmt.Errorf("%s: %s lacks apiVersion", path, manifest)
		}
		manifest.SetResourceVersion("")
		manifest.SetUID("")
		manifests = append(manifests, manifest)
	}
	return manifests, nil
}
