package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
)

// latestEvents is the outcome of one listing of events. The zero value has not been listed.
type latestEvents struct {
	// about has the last Warning of each object or, if it has none, its last event.
	about map[types.UID]*corev1.Event
	err   error
}

// loadEvents lists the events in which field equals value. It does so only once for each latestEvents.
func (s *Snapshot) loadEvents(ctx context.Context, into *latestEvents, field, value string) error {
	if into.about != nil {
		return into.err
	}
	into.about = map[types.UID]*corev1.Event{}
	events, err := s.source.Events(ctx, s.namespace, fields.OneTermEqualSelector(field, value))
	if err != nil {
		into.err = fmt.Errorf("listing events: %w", err)
	}
	for i := range events {
		if event, uid := &events[i], events[i].InvolvedObject.UID; supersedes(event, into.about[uid]) {
			into.about[uid] = event
		}
	}
	return into.err
}

func supersedes(event, known *corev1.Event) bool {
	switch {
	case known == nil:
		return true
	case event.Type != known.Type:
		return event.Type == corev1.EventTypeWarning
	default:
		return !timeOf(event).Before(timeOf(known))
	}
}

func (s *Snapshot) loadWarnings(ctx context.Context, gaps *Gaps) error {
	return gaps.tolerate("events", s.loadEvents(ctx, &s.warnings, "type", corev1.EventTypeWarning))
}

func timeOf(event *corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time)
}
