package main

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
)

// A server that has just started, or a token that is being replaced, can give 401 for a moment. So we exit only after 30 s of them.
const (
	credentialsInterval = 5 * time.Second
	refusalsUntilExit   = 7
)

var errUnauthorized = errors.New("the API server rejects our credentials (401 Unauthorized), as it does an expired certificate; " +
	"exiting, so that a restart reads them anew")

// whileAuthenticated calls run, and ends it with an error if the server keeps answering ask with 401. Credentials in a
// kubeconfig are read only once. Only a new request shows that they have expired, as open watches outlive their certificate.
func whileAuthenticated(ctx context.Context, ask, run func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var refusals atomic.Int32
	go wait.NonSlidingUntilWithContext(ctx, func(ctx context.Context) {
		// An outage tells nothing about the credentials, and leaves the count as it is.
		switch err := ask(ctx); {
		case err == nil, apierrors.IsForbidden(err):
			refusals.Store(0)
		case apierrors.IsUnauthorized(err):
			klog.FromContext(ctx).Error(err, "The API server rejects our credentials; will exit if that lasts")
			refusals.Add(1)
		}
		if refusals.Load() >= refusalsUntilExit {
			stop()
		}
	}, credentialsInterval)

	err := run(ctx)
	switch count := refusals.Load(); {
	case count >= refusalsUntilExit:
		return errUnauthorized
	case count > 0 && err != nil: // A leader loses its lease before the count is reached.
		return errors.Join(err, errUnauthorized)
	}
	return err
}
