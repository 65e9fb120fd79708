package manager

import (
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// denialLasts is how long a denial counts as a problem. A request that is still wanted is retried well within this time.
const denialLasts = 90 * time.Second

// access remembers what keeps a controller from reading or writing at all, as opposed to what admission refuses for one object.
type access struct {
	mu         sync.Mutex
	connectErr error
	denials    map[permission]denial
}

type permission struct {
	verb plan.Verb
	kind object.Kind
}

type denial struct {
	err error
	at  time.Time
}

func (a *access) reset(connectErr error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.connectErr, a.denials = connectErr, map[permission]denial{}
}

func (a *access) note(needed permission, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if deniedToIdentity(err) {
		a.denials[needed] = denial{err: err, at: time.Now()}
	} else if err == nil {
		delete(a.denials, needed)
	}
}

func (a *access) problem() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, d := range a.denials {
		if time.Since(d.at) < denialLasts {
			return d.err
		}
	}
	return a.connectErr
}

// deniedToIdentity reports a 401, or a 403 from the authorizer. A quota or a policy answers 403 as well, so only the wording tells.
func deniedToIdentity(err error) bool {
	byAuthorizer := apierrors.IsForbidden(err) && strings.Contains(err.Error(), `is forbidden: User "`) && strings.Contains(err.Error(), `" cannot `)
	return byAuthorizer || apierrors.IsUnauthorized(err)
}
