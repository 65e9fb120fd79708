// Package promises keeps the lists of what earlier releases offered, which every later one must still offer.
// The tests of cmd/controller-manager and test/integration hold the product to the lists in testdata,
// and api_test.go does the same for the Go API. CONTRIBUTING.md says how to extend them at a release.
package promises

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// List names a file in testdata. Each of its lines is one promise, or a comment that begins with #.
type List string

// The lists. The comment at the top of each file says how to read its lines.
const (
	Annotations       List = "annotations"
	CommandLines      List = "command-lines"
	Controllers       List = "controllers"
	RegisteredMetrics List = "metrics-registered"
	Routes            List = "routes"
	ServedMetrics     List = "metrics-served"
)

// Recording reports whether the code under test is a release, so that what it offers is to be added to the lists.
func Recording() bool { return os.Getenv("RECORD_PROMISES") != "" }

// path starts from the folder of the test, which is two below the root of the repository.
func (l List) path() string { return "../../test/promises/testdata/" + string(l) + ".txt" }

func (l List) read(t *testing.T) (comments, promised []string) {
	t.Helper()
	text, err := os.ReadFile(l.path())
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			comments = append(comments, line)
		} else if line != "" {
			promised = append(promised, line)
		}
	}
	return comments, promised
}

// Promised returns the list's promises.
func (l List) Promised(t *testing.T) []string {
	t.Helper()
	_, promised := l.read(t)
	if len(promised) == 0 {
		t.Fatalf("%s promises nothing", l.path())
	}
	return promised
}

// Record adds what is offered to the list, if Recording. It never removes a line.
func (l List) Record(t *testing.T, offered []string) {
	t.Helper()
	if !Recording() {
		return
	}
	comments, promised := l.read(t)
	promised = slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, offered))))
	if err := os.WriteFile(l.path(), []byte(strings.Join(slices.Concat(comments, promised), "\n")+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}

// Missing returns the promises that are not among what is offered.
func (l List) Missing(t *testing.T, offered []string) []string {
	t.Helper()
	return slices.DeleteFunc(l.Promised(t), func(promise string) bool { return slices.Contains(offered, promise) })
}

// Check calls Record, and fails the test for each promise that is missing.
func (l List) Check(t *testing.T, offered []string) {
	t.Helper()
	l.Record(t, offered)
	for _, promise := range l.Missing(t, offered) {
		t.Errorf("%s: an earlier release had %q, and it is gone", l, promise)
	}
}

// Metric is how the lists write a metric.
func Metric(name string, labels []string) string {
	return name + "{" + strings.Join(slices.Sorted(slices.Values(labels)), ",") + "}"
}
