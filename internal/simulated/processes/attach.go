package processes

import (
	"io"

	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// An Attachment reads one run's log, and writes to its input. The log stays until Close, even if the pod goes.
type Attachment struct {
	run      *run
	position int
}

// AttachTo returns the run of a container with that number, or else the oldest that is kept. It is nil for a container that has never had a process.
func (r *Runtime) AttachTo(uid types.UID, container string, number int32) *Attachment {
	r.mu.Lock()
	defer r.mu.Unlock()
	run := r.pods[uid].latestRuns()[container]
	if run == nil {
		return nil
	}
	if previous := run.previous.Load(); number < run.Number && previous != nil {
		run = previous
	}
	run.pod.working.Add(1)
	return &Attachment{run: run}
}

// Next returns the lines that are new, and whether they are the last.
func (a *Attachment) Next() (lines []simnode.LogLine, ended bool) {
	ended = a.run.observe().Exit != nil
	lines, a.position = a.run.log.read(a.position)
	return lines, ended
}

// Feed copies to the process's input, if the container has stdin.
func (a *Attachment) Feed(from io.Reader) {
	a.run.mu.Lock()
	input := a.run.input
	a.run.mu.Unlock()
	if input == nil {
		return
	}
	_, _ = io.Copy(input, from) // Either side may leave at any time.
	if a.run.Container.StdinOnce {
		input.Close()
	}
}

// Close lets the log go with its pod.
func (a *Attachment) Close() { a.run.pod.working.Done() }
