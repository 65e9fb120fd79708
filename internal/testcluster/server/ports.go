package server

import (
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// unreservedPort is a flag that keeps envtest's value, a port or a URL that ends in one. envtest reserves each port
// with a file in the user's cache that it leaves there, and this is the only way to learn which, to remove it.
type unreservedPort struct{}

func (u unreservedPort) Append(...string) envtest.Arg { return u }

func (unreservedPort) Get(defaults []string) []string {
	cache, _ := os.UserCacheDir() // envtest then takes the second place.
	for _, address := range defaults {
		port := address[strings.LastIndex(address, ":")+1:]
		for _, base := range []string{cache, os.TempDir()} {
			if base != "" {
				_ = os.Remove(filepath.Join(base, "kubebuilder-envtest", "port-"+port)) // It is in only one of them.
			}
		}
	}
	return defaults
}
