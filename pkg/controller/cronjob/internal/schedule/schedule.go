// Package schedule says when a CronJob's runs are due.
//
// When the clocks change, a schedule with fixed hours follows the calendar: a time that is repeated runs once, and
// times that are skipped run once, at the change. One with a wildcard or a step in the hour follows the clock:
// it runs whenever the clock shows a matching time.
package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // The image has no zone database.

	"github.com/robfig/cron/v3"
)

// The errors of Parse that callers tell apart from bad syntax.
var (
	ErrUnknownZone = errors.New("unknown time zone")
	ErrNeverFires  = errors.New("no date matches it")
)

// Schedule is a set of times, in whole seconds.
type Schedule struct {
	// Either calendar or interval is set.
	calendar *calendar
	interval int64
	origin   int64
}

// Parse reads a schedule as the API server does. The zone comes from a TZ= prefix, or else zoneName, or else local.
func Parse(text string, zoneName *string, local *time.Location) (Schedule, error) {
	zone := local
	if zoneName != nil {
		var err error
		if zone, err = time.LoadLocation(*zoneName); err != nil {
			return Schedule{}, fmt.Errorf("%w %q", ErrUnknownZone, *zoneName)
		}
	}
	// The cron library panics on a zone with no schedule after it.
	if NamesZone(text) && !strings.Contains(text, " ") {
		return Schedule{}, errors.New("nothing follows the time zone")
	}
	parsed, err := cron.ParseStandard(text)
	if err != nil {
		return Schedule{}, err
	}
	if every, ok := parsed.(cron.ConstantDelaySchedule); ok {
		return Schedule{interval: int64(every.Delay / time.Second)}, nil
	}
	spec := parsed.(*cron.SpecSchedule)
	if NamesZone(text) {
		zone = spec.Location
	}
	c := newCalendar(*spec, text, zone)
	if !c.fires() {
		return Schedule{}, ErrNeverFires
	}
	return Schedule{calendar: c}, nil
}

// NamesZone reports whether a schedule begins with a time zone. The API server refuses that, but old CronJobs may have one.
func NamesZone(text string) bool {
	return strings.HasPrefix(text, "TZ=") || strings.HasPrefix(text, "CRON_TZ=")
}

// From returns the schedule with the intervals of "@every" counted from origin. Other schedules ignore origin.
func (s Schedule) From(origin time.Time) Schedule {
	s.origin = origin.Unix()
	return s
}

// Next returns the first scheduled time after t, in UTC. It is zero for the zero Schedule, which has no times.
func (s Schedule) Next(t time.Time) time.Time {
	switch {
	case s.calendar != nil:
		return s.calendar.next(t.Unix())
	case s.interval > 0:
		passed := max(0, t.Unix()-s.origin) / s.interval
		return instant(s.origin + (passed+1)*s.interval)
	default:
		return time.Time{}
	}
}

// Latest returns the last scheduled time that is after since and not after now, or zero if there is none.
// It bisects, so years of missed times cost no more than a few.
func (s Schedule) Latest(since, now time.Time) time.Time {
	var latest time.Time
	// Throughout the search, there is no scheduled time after high and up to now.
	for probe, high := since.Unix(), now.Unix(); probe < high; probe = latest.Unix() + (high-latest.Unix())/2 {
		switch next := s.Next(instant(probe)); {
		case !next.IsZero() && !next.After(now):
			latest = next
		case latest.IsZero():
			return latest
		default:
			high = probe
		}
	}
	return latest
}

// MoreThan reports whether over n scheduled times are after since and not after now.
func (s Schedule) MoreThan(n int, since, now time.Time) bool {
	for range n + 1 {
		if since = s.Next(since); since.IsZero() || since.After(now) {
			return false
		}
	}
	return true
}

// instant converts Unix seconds. We calculate in seconds, since a far-off time in a hand-edited status would overflow a Duration.
func instant(unix int64) time.Time { return time.Unix(unix, 0).UTC() }
