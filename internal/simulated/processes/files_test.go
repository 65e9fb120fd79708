package processes

import (
	"path/filepath"
	"testing"
)

func TestNoFileLeavesItsVolume(t *testing.T) {
	for _, path := range []string{"../out", "../../out", "a/../../../out", "/out"} {
		pod := t.TempDir()
		err := files{path: {mode: 0o600}}.replace(filepath.Join(pod, "volume"), nil)
		if found, _ := filepath.Glob(filepath.Join(pod, "*", "*")); err == nil || len(found) > 0 {
			t.Errorf("%s: the error is %v, and it has made %v", path, err, found)
		}
	}
}
