package faultproxy

import (
	"errors"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/apiservice"
)

// Fault is what happens to one request.
type Fault string

// The faults. From Throttle to Expire, the server never sees the request.
const (
	None     Fault = ""
	Throttle Fault = "429 with Retry-After"
	Fail     Fault = "500"
	Lose     Fault = "lost request"
	// Unauthorized is what an expired certificate gets.
	Unauthorized Fault = "401"
	// Expire makes sense only for a watch.
	Expire Fault = "410"

	StoreThenTimeOut Fault = "stored, then 504"
	StoreThenHangUp  Fault = "stored, then no reply"
	// Hold keeps the request, and its caller waiting, until Release.
	Hold Fault = "held"
	// TimeOutThenStore answers at once, and passes the request on at Release.
	TimeOutThenStore Fault = "504, then stored"
)

const watchVerb = "watch"

// Request is what a Rule decides by.
type Request struct{ Verb, Resource, Namespace string }

// WritesIn reports whether the request changes something in the namespace, events aside.
func (r Request) WritesIn(namespace string) bool {
	return r.Namespace == namespace && r.Resource != "events" && slices.Contains([]string{"create", "update", "patch", "delete"}, r.Verb)
}

// Rule picks each request's fault. It runs on other goroutines, one call at a time, and must not call the Proxy.
type Rule func(Request) Fault

// Random spoils that share of all requests, with any fault that needs no Release. The seed fixes
// the sequence of draws, though not the order in which concurrent requests arrive.
func Random(seed uint64, share float64) Rule {
	random := rand.New(rand.NewPCG(seed, 0))
	return func(r Request) Fault {
		faults := []Fault{Throttle, Fail, Lose, StoreThenTimeOut, StoreThenHangUp}
		if r.Verb == watchVerb {
			faults = []Fault{Throttle, Fail, Lose, Expire}
		}
		if random.Float64() >= share {
			return None
		}
		return faults[random.IntN(len(faults))]
	}
}

// SetRule applies to the requests that arrive from now on. nil passes them all.
func (p *Proxy) SetRule(rule Rule) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rule = rule
}

// Injected counts the requests so far, by their fault.
func (p *Proxy) Injected() map[Fault]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.injected)
}

// Held counts the requests that a fault has held, and that the server has yet to answer.
func (p *Proxy) Held() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.held
}

// Release passes on the requests that are held now.
func (p *Proxy) Release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.released)
	p.released = make(chan struct{})
}

func (p *Proxy) choose(r Request) (fault Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.rule != nil {
		fault = p.rule(r)
	}
	p.injected[fault]++
	return fault
}

func (p *Proxy) inflict(fault Fault, w http.ResponseWriter, r *http.Request) {
	timeout := apierrors.NewTimeoutError("injected", 0)
	switch fault {
	case None:
		p.forward(w, r)
	case Throttle:
		w.Header().Set("Retry-After", "1")
		apiservice.ReplyError(w, apierrors.NewTooManyRequests("injected", 1))
	case Fail:
		apiservice.ReplyError(w, apierrors.NewInternalError(errors.New("injected")))
	case Lose:
		hangUp()
	case Unauthorized:
		apiservice.ReplyError(w, apierrors.NewUnauthorized("injected"))
	case Expire:
		apiservice.ReplyError(w, apierrors.NewResourceExpired("injected"))
	case StoreThenTimeOut:
		p.forward(httptest.NewRecorder(), r)
		apiservice.ReplyError(w, timeout)
	case StoreThenHangUp:
		p.forward(httptest.NewRecorder(), r)
		hangUp()
	case Hold:
		p.hold()(w, r)
	case TimeOutThenStore:
		forward := p.hold()
		go func() {
			// Outside the server's own goroutine, nothing else would catch a hangUp.
			defer func() { _ = recover() }()
			forward(httptest.NewRecorder(), r)
		}()
		apiservice.ReplyError(w, timeout)
	}
}

// hold returns a handler that waits for the next Release, and then forwards the request.
func (p *Proxy) hold() http.HandlerFunc {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held++
	p.busy++
	released := p.released
	return func(w http.ResponseWriter, r *http.Request) {
		defer p.count(&p.busy, -1)
		defer p.count(&p.held, -1)
		<-released
		p.forward(w, r)
	}
}
