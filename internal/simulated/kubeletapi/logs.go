package kubeletapi

import (
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// A kubelet's timestamps all have the same width.
const timestampLayout = "2006-01-02T15:04:05.000000000Z07:00"

// logOptions are the parameters of a request for a log.
type logOptions struct {
	follow, previous, timestamps bool
	tailLines, limitBytes        int
	since                        time.Time
}

// logOptionsOf needs no error: the API server has checked each parameter.
func logOptionsOf(query url.Values) logOptions {
	number := func(name string) int {
		if n, err := strconv.Atoi(query.Get(name)); err == nil {
			return min(n, math.MaxInt32)
		}
		return math.MaxInt32
	}
	options := logOptions{
		follow: query.Get("follow") == "true", previous: query.Get("previous") == "true", timestamps: query.Get("timestamps") == "true",
		tailLines: number("tailLines"), limitBytes: number("limitBytes"), since: time.Now().Add(-time.Duration(number("sinceSeconds")) * time.Second),
	}
	if since, err := time.Parse(time.RFC3339, query.Get("sinceTime")); err == nil {
		options.since = since
	}
	return options
}

func (s server) serveLog(w http.ResponseWriter, r *http.Request) error {
	out := &logWriter{w, logOptionsOf(r.URL.Query())}
	from, err := s.openOutput(r, out.previous)
	if err != nil {
		return err
	}
	defer from.Close()
	for lines := range follow(r.Context(), from) {
		out.write(lines[max(0, len(lines)-out.tailLines):])
		if out.tailLines = math.MaxInt32; !out.follow || out.limitBytes == 0 {
			break
		}
	}
	return nil
}

// A logWriter sends lines as the options ask.
type logWriter struct {
	w http.ResponseWriter
	logOptions
}

func (l *logWriter) write(lines []simnode.LogLine) {
	l.w.Header().Set("Content-Type", "text/plain")
	for _, line := range lines {
		if line.Time.Before(l.since) {
			continue
		}
		text := line.Text
		if l.timestamps {
			text = line.Time.UTC().Format(timestampLayout) + " " + text
		}
		text = text[:min(len(text), l.limitBytes)]
		l.limitBytes -= len(text)
		_, _ = io.WriteString(l.w, text) // The request's context tells if the client has left.
	}
	_ = http.NewResponseController(l.w).Flush()
}
