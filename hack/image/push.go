package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// kustomization sets the image in a copy of opt-in-namespaces.yaml beside it. It names
// the digest, so that applying it after another push of the same tag replaces the pods.
const kustomization = `# Written by "make push".
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - opt-in-namespaces.yaml
images:
  - name: localhost/workload-controller-manager
    newName: %q
    newTag: %q
    digest: %q
`

// push sends one image for each program under one tag, and writes a kustomization that names them to output.
func push(programs []string, tag, output string) (name.Digest, error) {
	if len(programs) == 0 || tag == "" || output == "" {
		return name.Digest{}, errors.New("-program, -tag and -output are all needed")
	}
	reference, err := registryTag(tag)
	if err != nil {
		return name.Digest{}, err
	}
	index, err := indexOf(programs)
	if err != nil {
		return name.Digest{}, err
	}
	digest, err := index.Digest()
	if err != nil {
		return name.Digest{}, err
	}
	if err := remote.WriteIndex(reference, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return name.Digest{}, fmt.Errorf("pushing %s: %w", reference, err)
	}
	text := fmt.Appendf(nil, kustomization, reference.Context().Name(), reference.TagStr(), digest)
	return reference.Context().Digest(digest.String()), os.WriteFile(output, text, 0o644)
}

// registryTag refuses a tag without a registry, which would send the image to a place that the user has not named.
func registryTag(tag string) (name.Tag, error) {
	reference, err := name.NewTag(tag, name.WithDefaultRegistry(""))
	switch {
	case err != nil:
		return reference, fmt.Errorf("-tag: %w", err)
	case reference.RegistryStr() == "":
		return reference, fmt.Errorf("%s names no registry, as registry.example.com/%[1]s would", tag)
	}
	return reference, nil
}

func indexOf(programs []string) (v1.ImageIndex, error) {
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, program := range programs {
		image, err := imageFromFile(program)
		if err != nil {
			return nil, err
		}
		config, err := image.ConfigFile()
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: config.Platform()}})
	}
	return index, nil
}
