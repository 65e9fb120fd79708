// Package versions orders the resourceVersions of one resource.
package versions

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// Check fails for a version that cannot be ordered.
func Check(version string) error {
	if _, err := resourceversion.CompareResourceVersion(version, version); err != nil {
		return fmt.Errorf("the server's resource versions cannot be compared: %w", err)
	}
	return nil
}

// Compare orders two versions. One that is missing, or that Check refuses, is older than any other.
func Compare(a, b string) int {
	order, err := resourceversion.CompareResourceVersion(a, b)
	if err != nil {
		return cmp.Compare(rank(a), rank(b))
	}
	return order
}

// Older reports whether a is older than b.
func Older(a, b string) bool { return Compare(a, b) < 0 }

func rank(version string) int {
	if Check(version) != nil {
		return 0
	}
	return 1
}
