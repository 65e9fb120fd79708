package simnode

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
)

type outcome int

const (
	byDefault outcome = iota
	ready
	neverReady
	exit
	imagePullFailure
	unschedulable
	evicted
	rejected
	leaveAlone
	runs
)

// Fate is what becomes of a pod. With the zero Fate, a Job's pod succeeds and
// any other turns ready. A pod's fate may change until it reaches a terminal phase.
type Fate struct {
	outcome         outcome
	exitCode        int32
	reason, message string
	delay           time.Duration
	restarts        int32
	held            bool
	log             string
	program         Program
	// isAssumed is set if the outcome is a success that nobody has asked for.
	isAssumed bool

	stopDelay             optional[time.Duration]
	milliCPU, memoryBytes optional[int64]
	containers            containerList
}

// An optional tells a zero that was asked for from one that leaves the choice to another fate.
type optional[T comparable] struct {
	value T
	isSet bool
}

func setTo[T comparable](value T) optional[T] { return optional[T]{value, true} }

// A containerList is sorted by name and interned. Unlike a map or a slice, it keeps Fate comparable.
type containerList struct{ first unique.Handle[containerFate] }

type containerFate struct {
	name string
	fate Fate
	rest containerList
}

func (l containerList) with(name string, fate Fate) containerList {
	entry := containerFate{name: name, fate: fate, rest: l}
	if l != (containerList{}) {
		if first := l.first.Value(); first.name == name {
			entry.rest = first.rest
		} else if first.name < name {
			entry = containerFate{name: first.name, fate: first.fate, rest: first.rest.with(name, fate)}
		}
	}
	return containerList{unique.Make(entry)}
}

func (l containerList) all() iter.Seq2[string, Fate] {
	return func(yield func(string, Fate) bool) {
		for rest := l; rest != (containerList{}); {
			entry := rest.first.Value()
			if !yield(entry.name, entry.fate) {
				return
			}
			rest = entry.rest
		}
	}
}

// get returns the zero Fate for a container that has none of its own.
func (l containerList) get(container string) Fate {
	for name, fate := range l.all() {
		if name == container {
			return fate
		}
	}
	return Fate{}
}

// Ready runs the pod and passes its readiness probes.
func Ready() Fate { return Fate{outcome: ready} }

// NeverReady runs the pod and fails its readiness probes.
func NeverReady() Fate { return Fate{outcome: neverReady} }

// Exit ends every container but the init containers with the code. The pod
// succeeds or fails, or crash-loops if its restart policy says to restart them.
func Exit(code int32) Fate { return Fate{outcome: exit, exitCode: code} }

// CrashLoop is Exit(1). The restart count of a crash-looping pod rises after
// a quarter of a second, then after twice as long each time.
func CrashLoop() Fate { return Exit(1) }

// ImagePullFailure keeps the pod Pending on its node, in ImagePullBackOff.
func ImagePullFailure() Fate { return Fate{outcome: imagePullFailure} }

// Unschedulable finds no node with room for the pod. One that has a node already is left alone.
func Unschedulable() Fate { return Fate{outcome: unschedulable} }

// Evicted fails the pod as a kubelet short of memory does, with the DisruptionTarget condition.
func Evicted() Fate { return Fate{outcome: evicted} }

// Rejected fails the pod before it starts, with a kubelet's reason such as "OutOfcpu".
func Rejected(reason string) Fate { return Fate{outcome: rejected, reason: reason} }

// LeaveAlone binds the pod to a node and writes no status until it is deleted.
func LeaveAlone() Fate { return Fate{outcome: leaveAlone} }

// After delays the outcome by d, counted from when the pod got its node or this outcome, whichever was later.
// Meanwhile a pod that will exit or be evicted runs and is ready, and any other is starting.
func (f Fate) After(d time.Duration) Fate {
	f.delay = d
	return f
}

// StopsAfter makes a deleted pod take d to stop. It is killed if its grace period ends first.
func (f Fate) StopsAfter(d time.Duration) Fate {
	f.stopDelay = setTo(d)
	return f
}

// WithReason replaces the reason for an exit, or for the wait of ImagePullFailure.
func (f Fate) WithReason(reason string) Fate {
	f.reason = reason
	return f
}

// WithMessage sets the termination message of an exit, or replaces the message of another failure.
func (f Fate) WithMessage(message string) Fate {
	f.message = message
	return f
}

// WithUsage sets the CPU and the memory that are used. A resource that usage lacks stays as it is.
func (f Fate) WithUsage(usage corev1.ResourceList) Fate {
	if cpu, named := usage[corev1.ResourceCPU]; named {
		f.milliCPU = setTo(cpu.MilliValue())
	}
	if memory, named := usage[corev1.ResourceMemory]; named {
		f.memoryBytes = setTo(memory.Value())
	}
	return f
}

// WithContainer gives a container or an init container a fate of its own.
func (f Fate) WithContainer(name string, fate Fate) Fate {
	f.containers = f.containers.with(name, fate)
	return f
}

// WithRestarts fixes every container's restart count at n, which must be positive.
func (f Fate) WithRestarts(n int32) Fate {
	f.restarts = n
	return f
}

// HoldTermination keeps the pod as it is once it is deleted, until its fate changes.
func (f Fate) HoldTermination() Fate {
	f.held = true
	return f
}

// Over fills in from base what f leaves open. If f has an outcome, it takes from base only the usage, the log and how the pod stops.
func (f Fate) Over(base Fate) Fate {
	f.stopDelay, f.held = cmp.Or(f.stopDelay, base.stopDelay), f.held || base.held
	f.milliCPU, f.memoryBytes = cmp.Or(f.milliCPU, base.milliCPU), cmp.Or(f.memoryBytes, base.memoryBytes)
	if f.log = cmp.Or(f.log, base.log); f.outcome != byDefault {
		return f
	}
	f.outcome, f.exitCode, f.program, f.restarts = base.outcome, base.exitCode, base.program, cmp.Or(f.restarts, base.restarts)
	f.delay, f.reason, f.message = cmp.Or(f.delay, base.delay), cmp.Or(f.reason, base.reason), cmp.Or(f.message, base.message)
	for name, fate := range base.containers.all() {
		f = f.WithContainer(name, f.containers.get(name).Over(fate))
	}
	return f
}

// resolve replaces the default outcome: a pod that is meant to end succeeds, and any other turns ready.
func (f Fate) resolve(isMeantToEnd bool) Fate {
	if f.outcome == byDefault && isMeantToEnd {
		f.outcome, f.isAssumed = exit, true
	}
	f.outcome = cmp.Or(f.outcome, ready)
	return f
}

// outcomes returns the fate without its timing and details. A pod's delay starts anew when its outcomes change.
func (f Fate) outcomes() Fate {
	bare := Fate{outcome: f.outcome, exitCode: f.exitCode}
	for name, fate := range f.containers.all() {
		if fate.outcome != byDefault {
			bare = bare.WithContainer(name, fate.outcomes())
		}
	}
	return bare
}

// startDelay is the part of the delay that passes before anything runs.
func (f Fate) startDelay() time.Duration {
	if f.outcome == exit || f.outcome == evicted {
		return 0
	}
	return f.delay
}

// check fails for a fate that cannot be acted out.
func (f Fate) check() error {
	if shortest := min(f.delay, f.stopDelay.value); shortest < 0 {
		return fmt.Errorf("the duration %s is negative", shortest)
	}
	if f.outcome == unschedulable && f.delay > 0 {
		return errors.New("unschedulable takes no delay: it applies before the pod has a node")
	}
	if lowest := min(f.milliCPU.value, f.memoryBytes.value); lowest < 0 {
		return fmt.Errorf("the usage %d is negative", lowest)
	}
	for name, fate := range f.containers.all() {
		podOutcome := fate.outcome == unschedulable || fate.outcome == evicted || fate.outcome == rejected || fate.outcome == leaveAlone
		podDetail := fate.stopDelay.isSet || fate.containers != (containerList{})
		if podOutcome || podDetail {
			return fmt.Errorf("container %q has a fate that only a whole pod can have: unschedulable, evicted, manual, a time to stop, or containers", name)
		}
		if err := fate.check(); err != nil {
			return fmt.Errorf("container %q: %w", name, err)
		}
	}
	return nil
}
