package processes

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
)

// However the output is cut into writes, a follower reads it all, the log keeps its end, and the files stay within their size.
func TestLogKeepsTheEndWithinItsSize(t *testing.T) {
	const fileSize = 500
	rapid.Check(t, func(r *rapid.T) {
		log := &logFile{dir: t.TempDir(), fileSize: fileSize}
		var printed, followed string
		var position int
		follow := func() {
			var lines []simnode.LogLine
			lines, position = log.read(position)
			for _, line := range lines {
				followed += line.Text
			}
		}
		for _, chunk := range rapid.SliceOfN(rapid.StringMatching(`[a-z]{0,9}\n[a-z\n]{0,9}`), 0, 150).Draw(r, "chunks") {
			fmt.Fprint(log, chunk)
			printed += chunk
			follow()
		}
		log.close()
		follow()
		kept := log.tail(math.MaxInt32)
		if followed != printed || !strings.HasSuffix(strings.TrimSuffix(printed, "\n"), kept) || len(kept) < min(len(printed)-1, 10) {
			r.Fatalf("of %q, a follower got %q, and %q is kept", printed, followed, kept)
		}
		for _, path := range []string{log.older(), log.newer()} {
			if info, err := os.Stat(path); err == nil && info.Size() > fileSize {
				r.Fatalf("%s has %d bytes", path, info.Size())
			}
		}
	})
}

func TestLineWithoutAnEndIsCut(t *testing.T) {
	log := &logFile{dir: t.TempDir(), fileSize: logFileSize}
	defer log.close()
	fmt.Fprint(log, strings.Repeat("x", 2*longestLine+1))
	if lines, _ := log.read(0); len(lines) != 2 || len(log.unfinished) != 1 {
		t.Errorf("it has %d lines, and %d bytes in memory", len(lines), len(log.unfinished))
	}
}
