package serving

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/request"
)

// Check is one line of /readyz?verbose.
type Check struct {
	Name string
	// Failed makes the manager unready.
	Failed bool
	// Summary is shown to anyone, and so names no object. Detail, if set, takes its place for those who may read the metrics.
	Summary, Detail string
}

func (c Check) line(inDetail bool) string {
	verdict := fmt.Sprintf("[+]%s ok", c.Name)
	if c.Failed {
		verdict = fmt.Sprintf("[-]%s failed", c.Name)
	}
	switch {
	case c.Detail != "" && inDetail:
		return verdict + ": " + c.Detail
	case c.Detail != "":
		return verdict + ": " + c.Summary + " (the log has more)"
	case c.Summary != "":
		return verdict + ": " + c.Summary
	default:
		return verdict
	}
}

// readyz answers in the usual format. The library's handler would withhold the reasons, which are the point.
func readyz(checks func() []Check, rights authorizer.Authorizer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		all := checks()
		ready := !slices.ContainsFunc(all, func(check Check) bool { return check.Failed })
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if ready && !r.URL.Query().Has("verbose") {
			_, _ = io.WriteString(w, "ok")
			return
		}
		var report strings.Builder
		inDetail := mayReadMetrics(r, rights)
		for _, check := range all {
			fmt.Fprintln(&report, check.line(inDetail))
		}
		verdict := "passed"
		if !ready {
			verdict = "failed"
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprintf(w, "%sreadyz check %s\n", report.String(), verdict)
	}
}

// mayReadMetrics asks nothing about an anonymous caller, so a probe never waits for the API server.
func mayReadMetrics(r *http.Request, rights authorizer.Authorizer) bool {
	caller, known := request.UserFrom(r.Context())
	if !known || caller.GetName() == user.Anonymous {
		return false
	}
	decision, _, _ := rights.Authorize(r.Context(), authorizer.AttributesRecord{User: caller, Verb: "get", Path: "/metrics"})
	return decision == authorizer.DecisionAllow
}
