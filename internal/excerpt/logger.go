package excerpt

import (
	"fmt"
	"slices"

	"github.com/go-logr/logr"
)

// Logger returns a logger that writes only an excerpt of each long message, error and value, whichever library logs it.
func Logger(logger logr.Logger) logr.Logger {
	if logger.GetSink() == nil {
		return logger
	}
	// The depth keeps this package's frame out of each line's file and line number.
	return logger.WithSink(sink{logger.WithCallDepth(1).GetSink()})
}

type sink struct{ logr.LogSink }

func (s sink) Info(level int, message string, pairs ...any) {
	s.LogSink.Info(level, Of(message), ofPairs(pairs)...)
}

func (s sink) Error(err error, message string, pairs ...any) {
	s.LogSink.Error(OfError(err), Of(message), ofPairs(pairs)...)
}

func (s sink) WithValues(pairs ...any) logr.LogSink {
	return sink{s.LogSink.WithValues(ofPairs(pairs)...)}
}
func (s sink) WithName(name string) logr.LogSink { return sink{s.LogSink.WithName(name)} }

func (s sink) WithCallDepth(depth int) logr.LogSink {
	if inner, ok := s.LogSink.(logr.CallDepthLogSink); ok {
		return sink{inner.WithCallDepth(depth)}
	}
	return s
}

// ofPairs shortens the long values of a log line, and leaves the others with their types. A panic's stack is kept whole.
func ofPairs(pairs []any) []any {
	pairs = slices.Clone(pairs)
	for i := 1; i < len(pairs); i += 2 {
		if pairs[i-1] == "stack" {
			continue
		}
		if text := fmt.Sprint(pairs[i]); len(text) > Longest {
			pairs[i] = Of(text)
		}
	}
	return pairs
}
