package excerpt

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-logr/logr/funcr"
)

func huge() string { return "subject: " + strings.Repeat("é", 1<<20) + ": cause" }

func TestExcerptKeepsBothEnds(t *testing.T) {
	got := Of(huge())
	if len(got) > Longest || !utf8.ValidString(got) || !strings.HasPrefix(got, "subject: é") || !strings.HasSuffix(got, "é: cause") {
		t.Errorf("got %d bytes: %.100q", len(got), got)
	}
	if whole := strings.Repeat("x", Longest); Of(whole) != whole {
		t.Error("a text that fits was changed")
	}
}

func TestShortenedErrorKeepsItsCause(t *testing.T) {
	err := OfError(fmt.Errorf("%s: %w", huge(), fs.ErrNotExist))
	if len(err.Error()) > Longest || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %d bytes: %.100q", len(err.Error()), err)
	}
}

func TestLoggerShortensEveryPartOfALine(t *testing.T) {
	var lines []string
	logger := Logger(funcr.New(func(_, line string) { lines = append(lines, line) }, funcr.Options{LogCaller: funcr.All}))
	logger = logger.WithName("name").WithValues("bound", huge())

	logger.Info(huge(), "text", huge(), "count", 3)
	logger.Error(errors.New(huge()), "failed", "event", &struct{ Message string }{huge()}, "count", 3)

	for _, line := range lines {
		if len(line) > 4*Longest || !strings.Contains(line, `"count"=3`) || !strings.Contains(line, "excerpt_test.go") {
			t.Errorf("got %d bytes: %.200s", len(line), line)
		}
	}
	if len(lines) != 2 {
		t.Errorf("got %d lines, want 2", len(lines))
	}
}
