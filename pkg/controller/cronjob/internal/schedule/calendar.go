package schedule

import (
	"math"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

const (
	day = 24 * 60 * 60
	// The library gives up after five years, and two 29ths of February can be eight apart.
	librarySearch = 4 * 365 * day
	longestWait   = 9 * 366 * day
)

// calendar is a five-field schedule in a zone. The library matches readings of the wall clock, which it is
// given as if they were UTC; when the clock shows them is worked out here.
type calendar struct {
	readings   cron.SpecSchedule
	zone       *time.Location
	fixedHours bool
}

func newCalendar(spec cron.SpecSchedule, text string, zone *time.Location) *calendar {
	const everyHour = 1<<24 - 1
	spec.Location = time.UTC
	fixed := spec.Hour&everyHour != everyHour
	// Counted from the end, as a zone may come first.
	if fields := strings.Fields(text); len(fields) >= 5 && strings.ContainsAny(fields[len(fields)-4], "*?/") {
		fixed = false
	}
	return &calendar{readings: spec, zone: zone, fixedHours: fixed}
}

func (c *calendar) fires() bool {
	// A field of "," is accepted and matches nothing, which the library would find out minute by minute.
	return c.readings.Minute != 0 && c.readings.Hour != 0 && !c.readings.Next(instant(0)).IsZero()
}

// next walks through the stretches in which the zone's offset is constant.
func (c *calendar) next(after int64) time.Time {
	for from := after + 1; from < after+longestWait; {
		start, end := c.stretch(from)
		earliest := from + c.offset(from)
		if c.fixedHours && from-start <= day {
			// Where the clock stopped before it was changed: readings below have had their turn, and those above have not.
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

// stretch returns bounds around at, within which the offset does not change.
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
