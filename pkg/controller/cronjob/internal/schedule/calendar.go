package schedule

import (
	"math"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

const (
	day = 24 * 60 * 60
	// The cron library searches only five years ahead, but two leap days can be eight years apart. So we search in steps.
	librarySearch = 4 * 365 * day
	longestWait   = 9 * 366 * day
)

// calendar is a five-field schedule in a time zone. A "reading" is a date and time as the zone's wall clock shows it. The
// cron library is given readings as if they were UTC, so that it never meets a daylight saving change. This type converts
// between readings and real instants.
type calendar struct {
	readings   cron.SpecSchedule
	zone       *time.Location
	fixedHours bool
}

func newCalendar(spec cron.SpecSchedule, text string, zone *time.Location) *calendar {
	const everyHour = 1<<24 - 1
	spec.Location = time.UTC
	fixed := spec.Hour&everyHour != everyHour
	// The hour is the fourth field from the end. It is counted from there because a TZ= prefix may come first.
	if fields := strings.Fields(text); len(fields) >= 5 && strings.ContainsAny(fields[len(fields)-4], "*?/") {
		fixed = false
	}
	return &calendar{readings: spec, zone: zone, fixedHours: fixed}
}

func (c *calendar) fires() bool {
	// A field of "," is accepted and matches nothing, which the library would find out minute by minute.
	return c.readings.Minute != 0 && c.readings.Hour != 0 && !c.readings.Next(instant(0)).IsZero()
}

// next returns the first scheduled instant after a Unix time. It searches one stretch of constant UTC offset at a time.
func (c *calendar) next(after int64) time.Time {
	for from := after + 1; from < after+longestWait; {
		start, end := c.stretch(from)
		earliest := from + c.offset(from)
		if c.fixedHours && from-start <= day {
			// stopped is the reading that the clock had reached when it was changed. Earlier readings have been run, and are
			// not run again if the clock went back. Later ones have not, even if the clock jumped over them.
			if stopped := start + c.offset(start-1); from == start || stopped > earliest {
				earliest = stopped
			}
		}
		if at := max(from, c.firstReading(earliest)-c.offset(from)); at < end {
			return instant(at)
		}
		from = end
	}
	return time.Time{}
}

// firstReading returns the first matching reading that is not before earliest.
func (c *calendar) firstReading(earliest int64) int64 {
	for {
		if reading := c.readings.Next(instant(earliest - 1)); !reading.IsZero() {
			return reading.Unix()
		}
		earliest += librarySearch
	}
}

func (c *calendar) offset(at int64) int64 {
	_, offset := instant(at).In(c.zone).Zone()
	return int64(offset)
}

// stretch returns the bounds of a period that contains at, and in which the UTC offset does not change.
func (c *calendar) stretch(at int64) (start, end int64) {
	first, last := instant(at).In(c.zone).ZoneBounds()
	if last.IsZero() {
		return first.Unix(), math.MaxInt64
	}
	if last.Unix() <= at {
		// On the last day of a leap year, package time can report an end that has passed.
		return first.Unix(), at + day
	}
	return first.Unix(), last.Unix()
}
