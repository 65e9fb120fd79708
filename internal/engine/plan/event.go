package plan

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Event is a Kubernetes event about the owner.
type Event struct {
	Type, Reason, Message string
	Severity              Severity
	// About is set for an event about another object in the owner's namespace.
	About    Ref
	AboutUID types.UID
	// LogAs, if set on a notice, makes the engine log the notice too, with this as the message.
	LogAs string
}

// Severity is what a warning means for its owner's work. It is not sent.
type Severity int

const (
	// Advisory holds nothing up, as with a mistyped annotation.
	Advisory Severity = iota
	// Blocking keeps the owner from some of its work.
	Blocking
	// Final means that the owner's work has ended, which explains its other warnings.
	Final
)

// Normal returns an event that reports progress.
func Normal(reason, format string, args ...any) Event {
	return Event{Type: corev1.EventTypeNormal, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Warning returns an event that reports trouble, which is Advisory unless As says otherwise.
func Warning(reason, format string, args ...any) Event {
	return Event{Type: corev1.EventTypeWarning, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// As sets the severity.
func (e Event) As(severity Severity) Event {
	e.Severity = severity
	return e
}
