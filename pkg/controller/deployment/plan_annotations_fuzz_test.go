package deployment

import (
	"math"
	"strconv"
	"strings"
	"testing"
)

func FuzzRevisionAnnotations(f *testing.F) {
	for _, seed := range []string{"", "1", "-1", "+1", "9223372036854775806", "9223372036854775807", "9223372036854775808", "1,2", "☃"} {
		f.Add(seed, seed)
	}
	f.Add("1", strings.Repeat("1,", longestRevisionHistory))
	f.Add("1", strings.Repeat("x", 2*longestRevisionHistory))
	f.Fuzz(func(t *testing.T, revision, history string) {
		n, readable := parseNumber(revision)
		if n < 0 || n == math.MaxInt64 || (!readable && n != 0) {
			t.Fatalf("%q reads as %d, %t", revision, n, readable)
		}
		text := strconv.FormatInt(n, 10)
		if again, ok := parseNumber(text); !ok || again != n {
			t.Errorf("%d is read back as %d, %t", n, again, ok)
		}
		if got := appendRevision(history, n); len(got) > longestRevisionHistory || !strings.HasSuffix(","+got, ","+text) {
			t.Errorf("%d after %q gives %q", n, history, got)
		}
	})
}
