// Package assets finds etcd, kube-apiserver and kubectl on a machine that has no checkout of this repository.
package assets

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	etcd      = "etcd"
	apiServer = "kube-apiserver"
	kubectl   = "kubectl"
)

func programs() []string { return []string{etcd, apiServer, kubectl} }

const howToGet = `To get them, do one of these:
  - put etcd, kube-apiserver and kubectl on PATH;
  - set KUBEBUILDER_ASSETS to a folder that has them, such as the one that this prints:
      go run sigs.k8s.io/controller-runtime/tools/setup-envtest@latest use --print path
  - point --download-index at a copy of envtest's index that this machine can reach`

// Link puts links to the three programs into dir. They come from $KUBEBUILDER_ASSETS, else from PATH, else from the download.
func Link(ctx context.Context, dir string, download Download) error {
	paths, err := find(ctx, download)
	if err != nil {
		return fmt.Errorf("%w\n%s", err, howToGet)
	}
	for i, name := range programs() {
		path, err := filepath.Abs(paths[i])
		if err == nil {
			err = os.Symlink(path, filepath.Join(dir, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func find(ctx context.Context, download Download) ([]string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		paths, missing := lookIn(dir)
		if missing != nil {
			return nil, fmt.Errorf("KUBEBUILDER_ASSETS=%s lacks these programs: %v", dir, missing)
		}
		return paths, checkVersion(ctx, paths, download, "KUBEBUILDER_ASSETS")
	}
	paths, missing := lookIn("")
	if missing == nil {
		return paths, checkVersion(ctx, paths, download, "PATH")
	}
	download.Version = cmp.Or(download.Version, DefaultVersion)
	dir, err := download.fetch(ctx)
	if err != nil {
		return nil, fmt.Errorf("KUBEBUILDER_ASSETS is not set, PATH lacks %v, and the download failed: %w", missing, err)
	}
	paths, _ = lookIn(dir)
	return paths, nil
}

// checkVersion keeps the programs that a machine has from standing in for the version that was asked for.
// A test of several versions would otherwise test one.
func checkVersion(ctx context.Context, paths []string, download Download, source string) error {
	if download.Version == "" {
		return nil
	}
	path := paths[slices.Index(programs(), apiServer)]
	printed, err := exec.CommandContext(ctx, path, "--version").Output()
	if err != nil {
		return fmt.Errorf("asking %s for its version: %w", path, err)
	}
	release := strings.TrimPrefix(strings.TrimSpace(string(printed)), "Kubernetes v")
	if _, fits := download.newest([]string{release}); !fits {
		return fmt.Errorf("--download-version is %s, but %s has %s, which is %.40s. Leave out one of the two", download.Version, source, path, release)
	}
	return nil
}

// lookIn looks for the programs in dir, or with "" on PATH.
func lookIn(dir string) (paths, missing []string) {
	for _, name := range programs() {
		file := name
		if dir != "" {
			file = dir + string(filepath.Separator) + name // Join would drop a ".", and send the search to PATH.
		}
		if path, err := exec.LookPath(file); err == nil {
			paths = append(paths, path)
		} else {
			missing = append(missing, name)
		}
	}
	return paths, missing
}
