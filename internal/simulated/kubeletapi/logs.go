package kubeletapi

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

const (
	followInterval = 200 * time.Millisecond
	// A kubelet's timestamps all have the same width.
	timestampLayout = "2006-01-02T15:04:05.000000000Z07:00"
)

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
	pod, err := s.podOf(r)
	if err != nil {
		return err
	}
	name := r.PathValue("container")
	run, err := chooseRun(pod, name, out.previous)
	if err != nil {
		return err
	}
	lines, next, err := s.nodes.Log(pod, run, 0)
	if err != nil {
		return err
	}
	out.write(lines[max(0, len(lines)-out.tailLines):])
	for out.follow && run.State.Terminated == nil && out.limitBytes > 0 {
		select {
		case <-r.Context().Done():
			return nil
		case <-time.After(followInterval):
		}
		run = s.follow(r, pod, run)
		lines, next, _ = s.nodes.Log(pod, run, next) // A node that fails meanwhile sends no more.
		out.write(lines)
	}
	return nil
}

// follow returns a run as it is now.
func (s server) follow(r *http.Request, pod *corev1.Pod, run simnode.Run) simnode.Run {
	if latest, err := s.podOf(r); err == nil && latest.UID == pod.UID {
		for _, previous := range []bool{false, true} {
			if same, err := chooseRun(latest, run.Container, previous); err == nil && same.Number == run.Number {
				return same
			}
		}
	}
	run.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{StartedAt: run.State.Running.StartedAt, FinishedAt: metav1.Now(), ExitCode: simnode.ExitBySIGKILL}}
	return run
}

// chooseRun returns the run of a container whose log is asked for. While the container waits for a restart, that is the last one.
func chooseRun(pod *corev1.Pod, container string, previous bool) (simnode.Run, error) {
	var status corev1.ContainerStatus
	for _, each := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if each.Name == container {
			status = each
		}
	}
	switch last := status.LastTerminationState; {
	case !previous && (status.State.Running != nil || status.State.Terminated != nil):
		return simnode.Run{Container: container, Number: status.RestartCount, State: status.State}, nil
	case last.Terminated != nil:
		return simnode.Run{Container: container, Number: status.RestartCount - 1, State: last}, nil
	case previous:
		return simnode.Run{}, fmt.Errorf("previous terminated container %q in pod %q not found", container, pod.Name)
	}
	reason := ptr.Deref(status.State.Waiting, corev1.ContainerStateWaiting{Reason: "ContainerCreating"}).Reason
	return simnode.Run{}, fmt.Errorf("container %q in pod %q is waiting to start: %s", container, pod.Name, reason)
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
