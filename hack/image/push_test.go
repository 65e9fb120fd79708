package main

import (
	"debug/elf"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

const testUser, testPassword = "user", "password"

// startRegistry returns the address of a registry on loopback that wants a password. The user has no credentials yet.
func startRegistry(t *testing.T) (address string) {
	images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != testUser || password != testPassword {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		images.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	for _, variable := range []string{"HOME", "DOCKER_CONFIG", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, t.TempDir())
	}
	return server.Listener.Addr().String()
}

func logIn(t *testing.T, address string) {
	config := fmt.Appendf(nil, `{"auths":{%q:{"auth":%q}}}`, address, base64.StdEncoding.EncodeToString([]byte(testUser+":"+testPassword)))
	if err := os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), config, 0o600); err != nil {
		t.Fatal(err)
	}
}

func bothPrograms(t *testing.T) (programs []string) {
	for _, machine := range []elf.Machine{elf.EM_X86_64, elf.EM_AARCH64} {
		program := filepath.Join(t.TempDir(), "program")
		if err := os.WriteFile(program, executable(t, machine, elf.PT_LOAD), 0o600); err != nil {
			t.Fatal(err)
		}
		programs = append(programs, program)
	}
	return programs
}

func TestPushSendsBothArchitecturesUnderOneTag(t *testing.T) {
	address, output := startRegistry(t), filepath.Join(t.TempDir(), "kustomization.yaml")
	logIn(t, address)
	tag := address + "/team/manager:v1"
	pushed, err := push(bothPrograms(t), tag, output)
	if err != nil {
		t.Fatal(err)
	}

	reference, _ := name.NewTag(tag)
	for _, architecture := range []string{"amd64", "arm64"} {
		for _, by := range []name.Reference{reference, pushed} {
			image, err := remote.Image(by, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: architecture}), remote.WithAuthFromKeychain(authn.DefaultKeychain))
			if err != nil {
				t.Fatal(err)
			}
			if config, err := image.ConfigFile(); err != nil || config.Architecture != architecture {
				t.Errorf("%s for %s gives %+v, %v", by, architecture, config, err)
			}
		}
	}
	written, err := os.ReadFile(output)
	if want := fmt.Sprintf("newName: %q\n    newTag: \"v1\"\n    digest: %q\n", address+"/team/manager", pushed.DigestStr()); !strings.HasSuffix(string(written), want) {
		t.Errorf("the kustomization is %s (%v), and should end with %s", written, err, want)
	}
}

func TestFailedPushNamesTheCauseAndWritesNothing(t *testing.T) {
	address, output := startRegistry(t), filepath.Join(t.TempDir(), "kustomization.yaml")
	for tag, cause := range map[string]string{address + "/manager:v1": "401", address + "/Manager": "-tag", "": "-tag"} {
		if _, err := push(bothPrograms(t), tag, output); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want an error with %q", tag, err, cause)
		}
	}
	if _, err := os.Stat(output); err == nil {
		t.Error("a kustomization names an image that was not pushed")
	}
}

func TestTagMustNameItsRegistry(t *testing.T) {
	for tag, named := range map[string]bool{"manager:v1": false, "team/manager": false, "registry.example.com/manager": true, "127.0.0.1:5000/manager": true} {
		if _, err := registryTag(tag); (err == nil) != named {
			t.Errorf("%s: %v", tag, err)
		}
	}
}
