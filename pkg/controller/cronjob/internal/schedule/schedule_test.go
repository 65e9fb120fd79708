package schedule

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// A seed on the command line is parsed later, and wins.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func at(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse("2006-01-02 15:04 -0700", text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestNext(t *testing.T) {
	for _, c := range []struct {
		name, text, zone string
		// times begins with the time to search from.
		times []string
	}{
		{"a repeated fixed time runs once", "30 2 * * *", "Europe/Berlin",
			[]string{"2025-10-26 00:00 +0200", "2025-10-26 02:30 +0200", "2025-10-27 02:30 +0100"}},
		{"also when asked in the repeated hour", "30 2 * * *", "Europe/Berlin",
			[]string{"2025-10-26 02:10 +0100", "2025-10-27 02:30 +0100"}},
		{"a wildcard runs through the repeated hour", "30 * * * *", "Europe/Berlin",
			[]string{"2025-10-26 02:00 +0200", "2025-10-26 02:30 +0200", "2025-10-26 02:30 +0100", "2025-10-26 03:30 +0100"}},
		{"so does a step", "30 0/2 * * *", "Europe/Berlin",
			[]string{"2025-10-26 02:00 +0200", "2025-10-26 02:30 +0200", "2025-10-26 02:30 +0100"}},
		{"so does @hourly", "@hourly", "Europe/Berlin",
			[]string{"2025-10-26 01:30 +0200", "2025-10-26 02:00 +0200", "2025-10-26 02:00 +0100"}},
		{"skipped fixed times run once, at the change", "15,30 2 * * *", "Europe/Berlin",
			[]string{"2025-03-30 00:00 +0100", "2025-03-30 03:00 +0200", "2025-03-31 02:15 +0200"}},
		{"a skipped midnight", "@daily", "America/Havana",
			[]string{"2025-03-08 12:00 -0500", "2025-03-09 01:00 -0400", "2025-03-10 00:00 -0400"}},
		{"a skipped day", "0 12 * * *", "Pacific/Apia",
			[]string{"2011-12-29 13:00 -1000", "2011-12-31 00:00 +1400", "2011-12-31 12:00 +1400"}},
		{"the end of a leap year", "0 12 * * *", "Europe/Berlin",
			[]string{"2040-12-30 13:00 +0100", "2040-12-31 12:00 +0100", "2041-01-01 12:00 +0100"}},
		{"eight years without a leap day", "0 0 29 2 *", "UTC", []string{"2096-03-01 00:00 +0000", "2104-02-29 00:00 +0000"}},
		{"a step as long as its range", "*/60 * * * *", "UTC",
			[]string{"2025-01-01 00:00 +0000", "2025-01-01 01:00 +0000", "2025-01-01 02:00 +0000"}},
		{"either day field matches", "0 0 13 * fri", "UTC",
			[]string{"2025-01-09 00:00 +0000", "2025-01-10 00:00 +0000", "2025-01-13 00:00 +0000"}},
		{"a prefix wins over the zone", "CRON_TZ=Asia/Kolkata 0 9 * * *", "Europe/Berlin",
			[]string{"2025-01-01 00:00 +0000", "2025-01-01 09:00 +0530"}},
		{"@every counts from its origin", "@every 90m", "UTC",
			[]string{"2025-01-01 00:07 +0000", "2025-01-01 01:37 +0000", "2025-01-01 03:07 +0000"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, err := Parse(c.text, &c.zone, time.UTC)
			if err != nil {
				t.Fatal(err)
			}
			s = s.From(at(t, c.times[0]))
			for i, want := range c.times[1:] {
				if got := s.Next(at(t, c.times[i])); !got.Equal(at(t, want)) {
					t.Errorf("after %s comes %s, want %s", c.times[i], got, want)
				}
			}
		})
	}
}

func TestParseTellsErrorsApart(t *testing.T) {
	for _, text := range []string{"0 0 30 2 *", "0 0 31 4,6 *", ", * * * *", "* , * * *", "* * * , *"} {
		if _, err := Parse(text, nil, time.UTC); !errors.Is(err, ErrNeverFires) {
			t.Errorf("%q: got %v, want %v", text, err, ErrNeverFires)
		}
	}
	for _, text := range []string{"", "TZ=UTC", "TZ=Nowhere * * * * *", "60 * * * *", "@every never"} {
		if _, err := Parse(text, nil, time.UTC); err == nil || errors.Is(err, ErrNeverFires) {
			t.Errorf("%q: got %v, want a syntax error", text, err)
		}
	}
	if _, err := Parse("@daily", new("Mars/Olympus"), time.UTC); !errors.Is(err, ErrUnknownZone) {
		t.Errorf("got %v, want %v", err, ErrUnknownZone)
	}
}

// field is one field of a drawn schedule, with the values that it stands for.
type field struct {
	text    string
	fixed   bool
	matches func(int) bool
}

func drawField(t *rapid.T, name string, size int, likely []int) field {
	switch rapid.SampledFrom([]string{"list", "list", "step", "any"}).Draw(t, name) {
	case "list":
		values := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(likely), rapid.IntRange(0, size-1)), 1, 3).Draw(t, name+"s")
		var words []string
		for _, value := range values {
			words = append(words, strconv.Itoa(value))
		}
		return field{strings.Join(words, ","), true, func(n int) bool { return slices.Contains(values, n) }}
	case "step":
		step := rapid.IntRange(2, size).Draw(t, name+" step")
		return field{fmt.Sprint("*/", step), false, func(n int) bool { return n%step == 0 }}
	default:
		return field{"*", false, func(int) bool { return true }}
	}
}

// byStepping looks at the clock once a minute. With fixed hours, a reading has its turn when the clock first reaches or passes it.
func byStepping(minute, hour, weekday field, zone *time.Location, since, now time.Time) (times []time.Time) {
	matches := func(r time.Time) bool {
		return minute.matches(r.Minute()) && hour.matches(r.Hour()) && weekday.matches(int(r.Weekday()))
	}
	read := func(t time.Time) time.Time {
		t = t.In(zone)
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, time.UTC)
	}
	first := since.Truncate(time.Minute).Add(-3 * time.Hour)
	reached := read(first)
	for t := first; !t.After(now); t = t.Add(time.Minute) {
		due := !hour.fixed && matches(read(t))
		for hour.fixed && reached.Before(read(t)) {
			reached = reached.Add(time.Minute)
			due = due || matches(reached)
		}
		if due && t.After(since) {
			times = append(times, t)
		}
	}
	return times
}

func TestAgreesWithSteppingMinuteByMinute(t *testing.T) {
	for _, name := range []string{
		"UTC", "Europe/Berlin", "America/New_York", "America/Havana", "America/Santiago", "America/St_Johns",
		"Australia/Lord_Howe", "Pacific/Chatham", "Asia/Kathmandu", "Antarctica/Troll", "Africa/Casablanca",
	} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			around := time.Date(rapid.IntRange(2020, 2045).Draw(t, "year"), time.Month(rapid.IntRange(1, 12).Draw(t, "month")), 1, 0, 0, 0, 0, zone)
			if _, change := around.ZoneBounds(); !change.IsZero() {
				around = change
			}
			seconds := rapid.OneOf(rapid.IntRange(0, 2*60*60), rapid.IntRange(0, 2*day))
			since := around.Add(time.Hour - time.Duration(seconds.Draw(t, "before"))*time.Second)
			now := since.Add(time.Duration(seconds.Draw(t, "span")+seconds.Draw(t, "more")) * time.Second)
			minute, hour := drawField(t, "minute", 60, []int{0, 15, 30, 45}), drawField(t, "hour", 24, []int{0, 1, 2, 3, 23})
			weekday := drawField(t, "weekday", 7, []int{0, 6})
			s, err := Parse(fmt.Sprintf("%s %s * * %s", minute.text, hour.text, weekday.text), nil, zone)
			if err != nil {
				t.Fatal(err)
			}

			want := byStepping(minute, hour, weekday, zone, since, now)
			var got []time.Time
			for next := s.Next(since); !next.After(now); next = s.Next(next) {
				got = append(got, next)
			}
			if !slices.EqualFunc(got, want, time.Time.Equal) {
				t.Fatalf("from %s to %s: got %v, want %v", since, now, got, want)
			}
			var due time.Time
			if len(want) > 0 {
				due = want[len(want)-1]
			}
			if latest := s.Latest(since, now); !latest.Equal(due) {
				t.Fatalf("from %s to %s: due at %s, want %s", since, now, latest, due)
			}
			if more := s.MoreThan(3, since, now); more != (len(want) > 3) {
				t.Fatalf("more than 3 is %t of %v", more, want)
			}
		}))
	}
}

func FuzzSchedule(f *testing.F) {
	const year1, year2026, year9999 = -62135596800, 1767225600, 253402300799
	for _, text := range []string{
		"* * * * *", "30 2 * * *", "0 0 30 2 *", "0 0 29 2 *", "*/60 * * * *", ", , , , ,", "? ? ? ? ?", "0 0 1 jan-dec sun",
		"*/9223372036854775807 * * * *", "@yearly", "@every 1ns", "@every -1h", "@every 2562047h", "TZ=", "CRON_TZ=Asia/Tehran @daily",
	} {
		f.Add(text, "Europe/Berlin", int64(year1), int64(year2026))
		f.Add(text, "Australia/Lord_Howe", int64(year9999), int64(year2026))
	}
	f.Fuzz(func(t *testing.T, text, zone string, from, to int64) {
		s, err := Parse(text, &zone, time.UTC)
		if err != nil {
			return
		}
		since, now := instant(min(max(from, year1), year9999)), instant(min(max(to, year1), year9999))
		s = s.From(since)
		if next := s.Next(since); !next.After(since) {
			t.Fatalf("after %s comes %s", since, next)
		}
		last := since
		if latest := s.Latest(since, now); !latest.IsZero() {
			if last = latest; !latest.After(since) || latest.After(now) || !s.Next(latest.Add(-time.Second)).Equal(latest) {
				t.Fatalf("%s is not a scheduled time between %s and %s", latest, since, now)
			}
		}
		if next := s.Next(last); !next.After(now) {
			t.Fatalf("%s was overlooked between %s and %s", next, since, now)
		}
	})
}

func BenchmarkLatestAfterTenYears(b *testing.B) {
	s, err := Parse("* * * * *", new("Europe/Berlin"), time.UTC)
	if err != nil {
		b.Fatal(err)
	}
	now := time.Date(2030, time.June, 15, 12, 0, 0, 0, time.UTC)
	for b.Loop() {
		s.Latest(now.AddDate(-10, 0, 0), now)
	}
}
