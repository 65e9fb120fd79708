package assets

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/rand"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"
)

const platform = runtime.GOOS + "-" + runtime.GOARCH

// DefaultVersion is what is downloaded if no version is asked for.
const DefaultVersion = "1.34"

// Download gets envtest's archive from envtest's index into envtest's store, which setup-envtest shares.
// envtest's own download cannot be called without starting its servers, shows no progress,
// and mistakes a file that an interrupted run has half unpacked for a program.
type Download struct {
	// Index is a URL. If it is empty, only the store is tried.
	Index string
	// Version is such as 1.34.1, or 1.34 for the newest of that series. If it is empty, programs of any version will do.
	Version string
	// Progress takes a few lines for the user.
	Progress io.Writer
	// Temporary is called before a staging folder is made, so that the caller can have the folder removed if this process is killed.
	Temporary func(dir string)
}

type archive struct {
	Hash     string `json:"hash"`
	SelfLink string `json:"selfLink"`
}

// fetch returns a folder of the store that has all three programs.
func (d Download) fetch(ctx context.Context) (string, error) {
	store, err := envtest.SetupEnvtestDefaultBinaryAssetsDirectory()
	if err != nil {
		return "", err
	}
	dirOf := func(release string) string { return filepath.Join(store, release+"-"+platform) }
	var stored []string
	entries, _ := os.ReadDir(store) // There may be no store yet.
	for _, entry := range entries {
		release := strings.TrimSuffix(entry.Name(), "-"+platform)
		if _, missing := lookIn(dirOf(release)); missing == nil {
			stored = append(stored, release)
		}
	}
	if release, found := d.newest(stored); found {
		return dirOf(release), nil
	}
	if d.Index == "" {
		return "", errors.New("--download-index is empty")
	}
	archives, err := d.readIndex(ctx)
	if err != nil {
		return "", err
	}
	release, found := d.newest(slices.Collect(maps.Keys(archives)))
	if !found {
		return "", fmt.Errorf("%s has no Kubernetes %s for %s; choose another with --download-version", d.Index, d.Version, platform)
	}
	fmt.Fprintf(d.Progress, "Downloading Kubernetes %s from %s into %s (once)\n", release, archives[release].SelfLink, dirOf(release))
	return dirOf(release), d.install(ctx, archives[release], dirOf(release))
}

// newest returns the newest of the releases that Version matches. A pre-release matches only if Version names it in full.
func (d Download) newest(releases []string) (newest string, found bool) {
	wanted := strings.TrimSuffix(strings.TrimPrefix(d.Version, "v"), ".x")
	for _, release := range releases {
		parsed, err := version.ParseSemantic(release)
		if err != nil {
			continue
		}
		matches := release == wanted || (strings.HasPrefix(release, wanted+".") && parsed.PreRelease() == "")
		if matches && (!found || parsed.GreaterThan(version.MustParseSemantic(newest))) {
			newest, found = release, true
		}
	}
	return newest, found
}

// readIndex returns this platform's archives by their release, without its "v".
func (d Download) readIndex(ctx context.Context) (map[string]archive, error) {
	fmt.Fprintf(d.Progress, "Looking for Kubernetes %s in %s\n", d.Version, d.Index)
	var index struct {
		Releases map[string]map[string]archive `json:"releases"`
	}
	err := get(ctx, d.Index, io.Discard, func(body io.Reader) error {
		text, err := io.ReadAll(body)
		if err != nil {
			return err
		}
		if err := yaml.Unmarshal(text, &index); err != nil {
			return fmt.Errorf("not an index of envtest releases: %w", err)
		}
		return nil
	})
	archives := map[string]archive{}
	for release, files := range index.Releases {
		if file, found := files["envtest-"+release+"-"+platform+".tar.gz"]; found {
			archives[strings.TrimPrefix(release, "v")] = file
		}
	}
	return archives, err
}

// install moves no program into dir before the whole archive has passed its checksum.
func (d Download) install(ctx context.Context, from archive, dir string) error {
	// The staging folder is beside the store: setup-envtest does not look there, and a rename stays in one file system.
	staging := filepath.Join(filepath.Dir(filepath.Dir(dir)), "download-"+rand.Text())
	d.Temporary(staging)
	if err := os.MkdirAll(staging, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	err := get(ctx, from.SelfLink, d.Progress, func(body io.Reader) error {
		hash := sha512.New()
		unpackErr := unpack(io.TeeReader(body, hash), staging)
		if _, err := io.Copy(hash, body); err != nil {
			return err
		}
		if sum := hex.EncodeToString(hash.Sum(nil)); !strings.EqualFold(sum, from.Hash) {
			return fmt.Errorf("its SHA-512 checksum is %.16s…, and the index says %.16s…", sum, from.Hash)
		}
		return unpackErr
	})
	if err != nil {
		return err
	}
	if _, missing := lookIn(staging); missing != nil {
		return fmt.Errorf("%s lacks %v", from.SelfLink, missing)
	}
	err = os.MkdirAll(dir, 0o755)
	for _, name := range programs() {
		err = errors.Join(err, os.Rename(filepath.Join(staging, name), filepath.Join(dir, name)))
	}
	return err
}

func unpack(archive io.Reader, dir string) error {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return err
	}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if name := path.Base(header.Name); header.Typeflag == tar.TypeReg && slices.Contains(programs(), name) {
			if err := writeProgram(filepath.Join(dir, name), files); err != nil {
				return err
			}
		}
	}
}

func writeProgram(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o555)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
