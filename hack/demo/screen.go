package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

const barWidth = 12

// A row is one workload's line.
type row struct {
	kind, name string
	progress
}

// A screen redraws its table in place on a terminal. Elsewhere it prints the rows that changed.
type screen struct {
	out io.Writer
	// size is 0 by 0 unless out is a terminal.
	size  func() (width, height int)
	start time.Time

	mu    sync.Mutex
	shown []row
}

func newScreen(out io.Writer) *screen {
	return &screen{out: out, start: time.Now(), size: func() (width, height int) {
		if file, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
			width, height, _ = term.GetSize(int(file.Fd()))
		}
		return max(width, 0), max(height, 0)
	}}
}

func (s *screen) heading(format string, args ...any) {
	s.print(fmt.Sprintf("\n[%5.1fs] ", time.Since(s.start).Seconds()) + fmt.Sprintf(format, args...))
}

func (s *screen) note(format string, args ...any) { s.print("  " + fmt.Sprintf(format, args...)) }

func (s *screen) print(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shown = nil
	fmt.Fprintln(s.out, line)
}

// table shows the rows. Until something else is printed, they must be the same workloads each time.
func (s *screen) table(rows []row) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var kindWidth, nameWidth int
	for _, r := range rows {
		kindWidth, nameWidth = max(kindWidth, len(r.kind)), max(nameWidth, len(r.name))
	}
	width, height := s.size()
	inPlace := len(rows) < height
	if inPlace && len(s.shown) > 0 {
		fmt.Fprintf(s.out, "\x1b[%dA", len(s.shown))
	}
	for i, r := range rows {
		line := []rune(fmt.Sprintf("  %s %-*s  %-*s  %s %d/%d %s", r.mark(), kindWidth, r.kind, nameWidth, r.name, r.bar(), r.have, r.want, r.detail))
		if inPlace {
			// A wrapped line would spoil the next redraw.
			fmt.Fprintf(s.out, "%s\x1b[K\n", string(line[:min(len(line), max(width-1, 0))]))
		} else if s.shown == nil || s.shown[i] != r {
			fmt.Fprintln(s.out, string(line))
		}
	}
	s.shown = rows
}

func (r row) mark() string {
	return [...]string{working: "·", converged: "✓", failed: "✗"}[r.state]
}

func (r row) bar() string {
	filled := 0
	if r.want > 0 {
		filled = int(min(r.have, r.want)) * barWidth / int(r.want)
	}
	return strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled)
}
