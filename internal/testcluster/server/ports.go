package server

import (
	"os"
	"path/filepath"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// unreservedPort is a flag that keeps envtest's default port, and removes the file with which envtest has reserved it.
// envtest would leave that file in the user's cache, and only a flag gets to see the port.
type unreservedPort struct{}

func (u unreservedPort) Append(...string) envtest.Arg { return u }

func (unreservedPort) Get(defaults []string) []string {
	cache, _ := os.UserCacheDir() // Without a cache, envtest uses the temporary folder.
	for _, port := range defaults {
		for _, base := range []string{cache, os.TempDir()} {
			if base != "" {
				_ = os.Remove(filepath.Join(base, "kubebuilder-envtest", "port-"+port)) // Only one of the folders has the file.
			}
		}
	}
	return defaults
}
