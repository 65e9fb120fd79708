package floodgate

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
)

func newLog(verbosity int) (logr.Logger, *[]string) {
	lines := new([]string)
	return Around(funcr.New(func(_, line string) { *lines = append(*lines, line) }, funcr.Options{Verbosity: verbosity, LogCaller: funcr.All})), lines
}

type failure struct{ object, try int }

func fail(logger logr.Logger, f failure) {
	logger.WithValues("object", f.object).Error(errors.New("refused"), "Write failed", "write", fmt.Sprint("create Pod web-", f.try))
}

func TestAFailureThatLastsIsLoggedNowAndThen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		logger, lines := newLog(0)
		for try := range 310 {
			fail(logger, failure{object: 1, try: try})
			time.Sleep(time.Second)
		}
		fail(logger, failure{object: 2})
		if len(*lines) != 4 || !strings.Contains((*lines)[2], `"similarLinesLeftOut"=29`) || !strings.Contains((*lines)[3], `"object"=2`) {
			t.Errorf("got:\n%s", strings.Join(*lines, "\n"))
		}
	})
}

func TestManyFailuresHideNoOtherLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		logger, lines := newLog(0)
		for object := range 1000 {
			fail(logger, failure{object: object})
			logger.Info("Deleted pod")
		}
		logger.Error(nil, "A pass panicked")
		if len(*lines) != messageBurst+1000+1 {
			t.Errorf("got %d lines", len(*lines))
		}
		for _, line := range *lines {
			if !strings.Contains(line, "floodgate_test.go") {
				t.Fatalf("the line names another caller: %s", line)
			}
		}
	})
}

func TestNothingIsLeftOutWhenDebugging(t *testing.T) {
	logger, lines := newLog(debugging)
	for try := range 100 {
		fail(logger, failure{object: 1, try: try})
	}
	if len(*lines) != 100 {
		t.Errorf("got %d lines", len(*lines))
	}
}
