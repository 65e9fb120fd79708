package manager

import (
	"context"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/reconcile"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// A request that is still wanted is retried well within this time.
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

// watchedClient reports to an access.
type watchedClient struct {
	reconcile.Client
	access *access
}

func (c watchedClient) Send(ctx context.Context, namespace string, write plan.Write) (object.API, error) {
	reply, err := c.Client.Send(ctx, namespace, write)
	c.access.note(permission{write.Verb, write.Kind}, err)
	return reply, err
}

func (c watchedClient) Find(ctx context.Context, kind object.Kind, namespace, name string) (object.API, error) {
	found, err := c.Client.Find(ctx, kind, namespace, name)
	c.access.note(permission{plan.Read, kind}, err)
	return found, err
}

func (c watchedClient) List(ctx context.Context, kind object.Kind, namespace string, options metav1.ListOptions, each func(object.API)) (string, error) {
	version, err := c.Client.List(ctx, kind, namespace, options, each)
	c.access.note(permission{plan.Read, kind}, err)
	return version, err
}

// A quota or a policy answers 403 as well. Only the wording tells the authorizer apart.
func deniedToIdentity(err error) bool {
	return apierrors.IsUnauthorized(err) ||
		apierrors.IsForbidden(err) && strings.Contains(err.Error(), `is forbidden: User "`) && strings.Contains(err.Error(), `" cannot `)
}
