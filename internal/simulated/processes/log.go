package processes

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

const (
	// A log has at most two files of this size. When the second is full, the first is dropped.
	logFileSize = 5 << 20
	// longestLine is where a line without an end is cut.
	longestLine = 16 << 10
	// A record is a time of eight bytes, a length of two, and a line.
	recordHeader = 10
)

// A logFile keeps the latest lines that a run has printed, on disk. A position counts the bytes of all records so far.
type logFile struct {
	dir      string
	fileSize int

	mu         sync.Mutex
	unfinished []byte
	file       *os.File
	// olderStart and newerStart are the positions at which the two files begin.
	olderStart, newerStart, end int
}

func (l *logFile) older() string { return filepath.Join(l.dir, "log.1") }
func (l *logFile) newer() string { return filepath.Join(l.dir, "log") }

// Write never fails: a full disk must lose lines, and not break the program's output.
func (l *logFile) Write(printed []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var records []byte
	rest := append(l.unfinished, printed...) //nolint:gocritic // What is left over goes back there.
	for {
		length := bytes.IndexByte(rest[:min(len(rest), longestLine)], '\n') + 1
		if length == 0 && len(rest) < longestLine {
			break
		}
		length = cmp.Or(length, longestLine)
		records, rest = appendRecord(records, rest[:length]), rest[length:]
	}
	l.unfinished = bytes.Clone(rest)
	l.store(records)
	return len(printed), nil
}

func appendRecord(records, line []byte) []byte {
	records = binary.BigEndian.AppendUint64(records, uint64(time.Now().UnixNano()))
	return append(binary.BigEndian.AppendUint16(records, uint16(len(line))), line...)
}

func (l *logFile) store(records []byte) {
	if len(records) == 0 {
		return
	}
	if l.file != nil && l.end-l.newerStart+len(records) > l.fileSize && os.Rename(l.newer(), l.older()) == nil {
		l.file.Close()
		l.file, l.olderStart, l.newerStart = nil, l.newerStart, l.end
	}
	if l.file == nil {
		l.file, _ = os.Create(l.newer()) // Without a file, the write below fails.
	}
	if _, err := l.file.WriteAt(records, int64(l.end-l.newerStart)); err == nil {
		l.end += len(records)
	}
}

// close is for when nothing more is printed. The log can still be read.
func (l *logFile) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.unfinished) > 0 {
		l.store(appendRecord(nil, l.unfinished))
	}
	l.file.Close()
}

// read returns the lines from a position on, or from the oldest that is left.
func (l *logFile) read(from int) (lines []simnode.LogLine, next int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	records := append(readPart(l.older(), from-l.olderStart, l.newerStart-l.olderStart), readPart(l.newer(), from-l.newerStart, l.end-l.newerStart)...)
	for len(records) > 0 {
		end := recordHeader + int(binary.BigEndian.Uint16(records[8:]))
		lines = append(lines, simnode.LogLine{Time: time.Unix(0, int64(binary.BigEndian.Uint64(records))), Text: string(records[recordHeader:end])})
		records = records[end:]
	}
	return lines, l.end
}

// readPart returns nothing unless it can read all from one offset to the other.
func readPart(path string, from, to int) []byte {
	if from = max(0, from); from >= to {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	part := make([]byte, to-from)
	if _, err := file.ReadAt(part, int64(from)); err != nil {
		return nil
	}
	return part
}

// tail returns the last lines, without the last line end.
func (l *logFile) tail(count int) string {
	lines, _ := l.read(0)
	var text strings.Builder
	for _, line := range lines[max(0, len(lines)-count):] {
		text.WriteString(line.Text)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
