// Package version tells which build this is.
package version

import (
	"runtime/debug"
	"strings"

	"k8s.io/component-base/version"
)

const module = "github.com/workloadcontrollermanager/workload-controller-manager"

// String returns the version that make stamped or, after "go install" or "go get", that of the module.
func String() string {
	if stamped := version.Get().GitVersion; !strings.HasPrefix(stamped, "v0.0.0-master") {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range append(info.Deps, &info.Main) {
			if dependency.Path == module && strings.HasPrefix(dependency.Version, "v") {
				return dependency.Version
			}
		}
	}
	return "v0.0.0-unknown"
}
