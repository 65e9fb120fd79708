package serving

import (
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Check is one line of /readyz?verbose.
type Check struct {
	Name string
	// Problem makes the manager unready, and Note does not.
	Problem, Note string
}

// readyz answers in the usual format. The library's handler would withhold the reasons, which are the point.
func readyz(checks func() []Check) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		var report strings.Builder
		ready := true
		for _, check := range checks() {
			switch {
			case check.Problem != "":
				ready = false
				fmt.Fprintf(&report, "[-]%s failed: %s\n", check.Name, check.Problem)
			case check.Note != "":
				fmt.Fprintf(&report, "[+]%s ok: %s\n", check.Name, check.Note)
			default:
				fmt.Fprintf(&report, "[+]%s ok\n", check.Name)
			}
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		answer := "ok"
		if !ready {
			w.WriteHeader(http.StatusInternalServerError)
			answer = report.String() + "readyz check failed\n"
		} else if request.URL.Query().Has("verbose") {
			answer = report.String() + "readyz check passed\n"
		}
		_, _ = io.WriteString(w, answer)
	}
}
