package controlplane

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
)

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: Metadata, users: ["` + ManagerUser + `", "` + OptInUser + `"]}
- {level: Metadata, userGroups: ["system:serviceaccounts:kube-system"]}
`

// Request is one request that a manager made, under its own or a controller's identity.
type Request struct {
	Time        time.Time
	Verb        string
	Resource    string
	Subresource string
	Namespace   string
	// Name is empty for a create that leaves the name to the server.
	Name      string
	User      string
	UserAgent string
	Code      int
	// Message is the server's explanation of a failure.
	Message string
	// Denied means that the user's roles do not allow the request. A refusal by
	// a quota or a webhook has the same code, but is not a denial.
	Denied bool
	DryRun bool
}

// IsWrite tells whether the request tried to change something.
func (r Request) IsWrite() bool {
	return !r.DryRun && slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, r.Verb)
}

func (r Request) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %s %s by %s: %d %s", r.Time.Format("15:04:05.000"), r.Verb,
		path.Join(r.Resource, r.Subresource), path.Join(r.Namespace, r.Name), r.User, r.Code, r.Message))
}

// Requests returns the managers' requests so far, in the order in which they
// were answered. A later call returns the same ones and more. The server logs a
// request just after its effect shows. Callers must not change the result.
func (c *ControlPlane) Requests() ([]Request, error) {
	if c.audit.path == "" {
		return nil, errors.New("the control plane was started without Options.Audit")
	}
	return c.audit.read()
}

// auditLog parses each line of a growing file once.
type auditLog struct {
	path string

	mu       sync.Mutex
	offset   int64
	requests []Request
	restarts []period
}

type period struct{ from, to time.Time }

// excuseRestart runs start and discounts the denials meanwhile: until it has
// loaded the roles, a server denies everything.
func (a *auditLog) excuseRestart(start func() error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	from := time.Now()
	err := start()
	a.restarts = append(a.restarts, period{from, time.Now()})
	return err
}

func (a *auditLog) duringRestart(t time.Time) bool {
	return slices.ContainsFunc(a.restarts, func(p period) bool { return t.After(p.from) && t.Before(p.to) })
}

func (a *auditLog) read() ([]Request, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	file, err := os.Open(a.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if _, err := file.Seek(a.offset, io.SeekStart); err != nil {
		return nil, err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) { // A half-written line is read again next time.
			return slices.Clip(a.requests), nil
		} else if err != nil {
			return nil, err
		}
		var event auditv1.Event
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("%s at byte %d: %w", a.path, a.offset, err)
		}
		a.offset += int64(len(line))
		if !endsWatch(&event) {
			request := toRequest(&event)
			request.Denied = request.Denied && !a.duringRestart(request.Time)
			a.requests = append(a.requests, request)
		}
	}
}

// endsWatch recognises the second entry of a request that was logged when it started.
func endsWatch(event *auditv1.Event) bool {
	return event.Verb == "watch" && event.Stage != auditv1.StageResponseStarted
}

func toRequest(event *auditv1.Event) Request {
	r := Request{
		Time: event.RequestReceivedTimestamp.Time, Verb: event.Verb, Resource: event.RequestURI,
		User: event.User.Username, UserAgent: event.UserAgent,
		Denied: event.Annotations["authorization.k8s.io/decision"] == "forbid",
		DryRun: strings.Contains(event.RequestURI, "dryRun="),
	}
	if ref := event.ObjectRef; ref != nil {
		r.Resource, r.Subresource, r.Namespace, r.Name = ref.Resource, ref.Subresource, ref.Namespace, ref.Name
	}
	if status := event.ResponseStatus; status != nil {
		r.Code, r.Message = int(status.Code), status.Message
	}
	// Permissions on owner references are checked during admission, which records no decision in the audit log.
	aboutOwner := strings.Contains(r.Message, "cannot set blockOwnerDeletion") || strings.Contains(r.Message, "cannot set an ownerRef")
	if r.Code == http.StatusForbidden && aboutOwner {
		r.Denied = true
	}
	return r
}
