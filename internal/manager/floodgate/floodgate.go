// Package floodgate keeps a failure that lasts from filling the log.
package floodgate

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	"k8s.io/utils/lru"
)

const (
	// An error about one object is logged twice, and then once in each subjectInterval.
	subjectBurst    = 2
	subjectInterval = 5 * time.Minute
	// The errors with one message have a limit too, as thousands of objects can fail together.
	messageBurst    = 30
	messageInterval = 5 * time.Second

	mostRemembered = 10_000
	// From this verbosity on, nothing is left out.
	debugging = 2
)

// Around returns a logger that leaves out repeated errors, and says how many it left out. Other lines pass untouched.
func Around(logger logr.Logger) logr.Logger {
	if logger.GetSink() == nil || logger.V(debugging).Enabled() {
		return logger
	}
	// The depth keeps this package's frame out of each line's file and line number.
	return logger.WithSink(&sink{LogSink: logger.WithCallDepth(1).GetSink(), gate: &gate{limits: lru.New(mostRemembered)}})
}

type sink struct {
	logr.LogSink
	gate *gate
	// values are those of WithValues, which name the controller and the object.
	values []any
}

// Info only forwards, but must exist: the call depth set in Around assumes one stack frame of this package.
func (s *sink) Info(level int, message string, values ...any) {
	s.LogSink.Info(level, message, values...)
}

func (s *sink) Error(err error, message string, values ...any) {
	leftOut, pass := s.gate.admit(message, subjectOf(s.values, values))
	if !pass {
		return
	}
	if leftOut > 0 {
		values = append(slices.Clone(values), "similarLinesLeftOut", leftOut)
	}
	s.LogSink.Error(err, message, values...)
}

func (s *sink) WithValues(values ...any) logr.LogSink {
	return &sink{LogSink: s.LogSink.WithValues(values...), gate: s.gate, values: slices.Concat(s.values, values)}
}

func (s *sink) WithName(name string) logr.LogSink {
	return &sink{LogSink: s.LogSink.WithName(name), gate: s.gate, values: s.values}
}

func (s *sink) WithCallDepth(depth int) logr.LogSink {
	deeper := *s
	if inner, ok := s.LogSink.(logr.CallDepthLogSink); ok {
		deeper.LogSink = inner.WithCallDepth(depth)
	}
	return &deeper
}

// subjectOf returns the controller, object and resource that a line names. Other values, such as a new pod's name, differ with each try.
func subjectOf(lists ...[]any) (subject string) {
	for pair := range slices.Chunk(slices.Concat(lists...), 2) {
		if key := pair[0]; key == "controller" || key == "object" || key == "resource" {
			subject += fmt.Sprintln(pair...)
		}
	}
	return subject
}

type gate struct {
	mu     sync.Mutex
	limits *lru.Cache
}

type limit struct {
	*rate.Limiter
	leftOut int
}

// admit reports whether a line may be logged and, if so, how many with its message were left out since the last one that was.
func (g *gate) admit(message, subject string) (leftOut int, pass bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	ofSubject := g.limitOf(message+"\n"+subject, subjectInterval, subjectBurst)
	ofMessage := g.limitOf(message, messageInterval, messageBurst)
	// A line that is left out uses up neither limit, so that every subject gets its turn in the end.
	if ofSubject.Tokens() < 1 || !ofMessage.Allow() {
		ofMessage.leftOut++
		return 0, false
	}
	leftOut, ofMessage.leftOut = ofMessage.leftOut, 0
	return leftOut, ofSubject.Allow()
}

func (g *gate) limitOf(key string, interval time.Duration, burst int) *limit {
	if known, found := g.limits.Get(key); found {
		return known.(*limit)
	}
	made := &limit{Limiter: rate.NewLimiter(rate.Every(interval), burst)}
	g.limits.Add(key, made)
	return made
}
