// Command image packs one static program into an image tarball, or pushes several to a registry, with no daemon and no base image.
// The same program and flags always give the same bytes.
package main

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const (
	programDir = "/bin"
	// A number lets the kubelet check runAsNonRoot, and needs no /etc/passwd.
	user = "65532:65532"
)

func main() {
	var programs []string
	flag.Func("program", "A static Linux program. It keeps its name, in "+programDir+". With -push, give one for each architecture.", func(program string) error {
		programs = append(programs, program)
		return nil
	})
	tag := flag.String("tag", "", "The image's name and tag.")
	output := flag.String("output", "", "The tarball to write or, with -push, the kustomization.")
	pushing := flag.Bool("push", false, "Send the image to the registry that -tag names.")
	flag.Parse()

	var err error
	switch {
	case *pushing:
		var pushed name.Digest
		if pushed, err = push(programs, *tag, *output); err == nil {
			fmt.Println(pushed)
		}
	case len(programs) == 1:
		err = pack(programs[0], *tag, *output)
	default:
		err = errors.New("a tarball takes one -program")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func pack(program, tag, output string) error {
	if program == "" || tag == "" || output == "" {
		return errors.New("-program, -tag and -output are all needed")
	}
	reference, err := name.NewTag(tag)
	if err != nil {
		return fmt.Errorf("-tag: %w", err)
	}
	image, err := imageFromFile(program)
	if err != nil {
		return err
	}
	return tarball.WriteToFile(output, reference, image)
}

func imageFromFile(program string) (v1.Image, error) {
	content, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	image, err := imageOf(path.Join(programDir, filepath.Base(program)), content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", program, err)
	}
	return image, nil
}

func imageOf(entrypoint string, program []byte) (v1.Image, error) {
	architecture, err := architectureOf(program)
	if err != nil {
		return nil, err
	}
	layer, err := layerOf(entrypoint, program)
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: []string{entrypoint}, Env: []string{"PATH=" + programDir}, User: user},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}

// architectureOf also refuses a program that could not start in an empty image.
func architectureOf(program []byte) (string, error) {
	file, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		return "", fmt.Errorf("not a Linux program: %w", err)
	}
	if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return "", errors.New("it is dynamically linked, and the image has no libraries; build it with CGO_ENABLED=0")
	}
	switch file.Machine {
	case elf.EM_X86_64:
		return "amd64", nil
	case elf.EM_AARCH64:
		return "arm64", nil
	default:
		return "", fmt.Errorf("it is for %s, not amd64 or arm64", file.Machine)
	}
}

// layerOf takes no time, owner or mode from the file on disk, as those differ from build to build.
func layerOf(entrypoint string, program []byte) (v1.Layer, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, header := range []*tar.Header{
		{Typeflag: tar.TypeDir, Name: programDir[1:] + "/", Mode: 0o755},
		{Typeflag: tar.TypeReg, Name: entrypoint[1:], Mode: 0o755, Size: int64(len(program))},
	} {
		if err := writer.WriteHeader(header); err != nil {
			return nil, err
		}
	}
	if _, err := writer.Write(program); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
}
