package assets

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bareMachine has no programs anywhere, and returns its home.
func bareMachine(t *testing.T) string {
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "XDG_DATA_HOME": "", "KUBEBUILDER_ASSETS": "", "PATH": t.TempDir()} {
		t.Setenv(name, value)
	}
	return home
}

func folderOf(t *testing.T, content string, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700))
	}
	return dir
}

func archiveOf(t *testing.T, content string, names ...string) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	for _, name := range names {
		must(t, files.WriteHeader(&tar.Header{Name: "controller-tools/envtest/" + name, Mode: 0o755, Size: int64(len(content))}))
		_, err := files.Write([]byte(content))
		must(t, err)
	}
	must(t, files.Close())
	must(t, zipped.Close())
	return archive.Bytes()
}

// serveIndex offers releases on loopback. 1.31.0 is cut short, 1.32.0 lacks etcd, and 1.33.0 is not there.
func serveIndex(t *testing.T) *httptest.Server {
	routes := http.NewServeMux()
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	index := "releases:\n"
	for _, release := range []string{"1.31.0", "1.32.0", "1.33.0", "1.34.2", "1.34.10", "1.34.11-rc.0", "1.35.0"} {
		archive := archiveOf(t, release, programs()...)
		if release == "1.32.0" {
			archive = archiveOf(t, release, apiServer, kubectl)
		}
		index += fmt.Sprintf("  v%[1]s:\n    envtest-v%[1]s-%s.tar.gz: {hash: '%x', selfLink: '%s/%[1]s'}\n", release, platform, sha512.Sum512(archive), server.URL)
		if release == "1.31.0" {
			archive = archive[:len(archive)/2]
		}
		if release != "1.33.0" {
			routes.HandleFunc("/"+release, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })
		}
	}
	routes.HandleFunc("/index.yaml", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, index) })
	return server
}

// linked returns the content of the etcd that Link chooses, and the progress that it shows.
func linked(t *testing.T, index, version string) (content, progress string, err error) {
	var shown strings.Builder
	dir := t.TempDir()
	if err := Link(t.Context(), dir, Download{Index: index, Version: version, Progress: &shown, Temporary: func(string) {}}); err != nil {
		return "", shown.String(), err
	}
	program, err := os.ReadFile(filepath.Join(dir, etcd))
	return string(program), shown.String(), err
}

func TestSourcesAreTriedInOrder(t *testing.T) {
	bareMachine(t)
	server := serveIndex(t)
	expect := func(want string, wantProgress bool) {
		t.Helper()
		got, progress, err := linked(t, server.URL+"/index.yaml", "")
		if err != nil || got != want || strings.Contains(progress, "100% of") != wantProgress {
			t.Fatalf("got the programs of %q, the error %v and the progress %q, want those of %q", got, err, progress, want)
		}
	}
	t.Setenv("PATH", folderOf(t, "incomplete", kubectl))
	expect("1.34.10", true)
	server.Close()
	expect("1.34.10", false)
	t.Setenv("PATH", folderOf(t, "path", programs()...))
	expect("path", false)
	t.Setenv("KUBEBUILDER_ASSETS", folderOf(t, "assets", programs()...))
	expect("assets", false)

	t.Setenv("KUBEBUILDER_ASSETS", folderOf(t, "assets", etcd))
	if _, _, err := linked(t, "", "1.34"); err == nil || !strings.Contains(err.Error(), "lacks these programs: [kube-apiserver kubectl]") {
		t.Errorf("got the error %v, want one about the missing programs", err)
	}
}

func TestProgramsOfAnotherVersionAreAnError(t *testing.T) {
	for _, source := range []string{"PATH", "KUBEBUILDER_ASSETS"} {
		bareMachine(t)
		t.Setenv(source, folderOf(t, "#!/bin/sh\necho Kubernetes v1.34.3\n", programs()...))
		for version, fits := range map[string]bool{"1.34": true, "v1.34.3": true, "1.33": false, "1.34.1": false, "1.3": false} {
			if _, _, err := linked(t, "", version); (err == nil) != fits || (err != nil && !strings.Contains(err.Error(), "but "+source+" has")) {
				t.Errorf("%s from %s: got %v", version, source, err)
			}
		}
	}
}

func TestFailedDownloadSaysHowToGetThemAndKeepsNothing(t *testing.T) {
	home, server := bareMachine(t), serveIndex(t)
	index := server.URL + "/index.yaml"
	for _, c := range []struct{ index, version, want string }{
		{"", "1.34", "--download-index is empty"},
		{server.URL + "/missing", "1.34", "/missing: 404"},
		{server.URL + "/1.35.0", "1.34", "not an index"},
		{index, "1.3", "has no Kubernetes 1.3 for"},
		{index, "v1.31.0", "checksum"},
		{index, "1.32", "lacks [etcd]"},
		{index, "1.33", "/1.33.0: 404"},
	} {
		_, _, err := linked(t, c.index, c.version)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "set KUBEBUILDER_ASSETS") {
			t.Errorf("got the error %v, want %q and advice", err, c.want)
		}
	}
	must(t, filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t.Errorf("%s was kept", path)
		}
		return err
	}))
}
