package apiclient

import (
	"context"
	"net/url"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/metrics"
	"k8s.io/client-go/util/flowcontrol"
)

// Throttle is a rate limit that is kept apart from its client, so that the caller can tell time spent waiting for the limit
// from time spent waiting for the server.
type Throttle struct {
	// limiter is nil if there is no limit.
	limiter flowcontrol.RateLimiter
	server  url.URL
}

// SplitThrottle returns a copy of config with no rate limit, and the limit that config asks for.
func SplitThrottle(config *rest.Config) (*rest.Config, *Throttle, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, nil, err
	}
	throttle := &Throttle{limiter: config.RateLimiter, server: *server}
	if throttle.limiter == nil && config.QPS > 0 {
		throttle.limiter = flowcontrol.NewTokenBucketRateLimiter(config.QPS, config.Burst)
	}
	config = rest.CopyConfig(config)
	config.RateLimiter, config.QPS = nil, -1
	return config, throttle, nil
}

// Wait returns when a request may be sent, and reports the wait under client-go's metric.
func (t *Throttle) Wait(ctx context.Context, method string) error {
	if t.limiter == nil {
		return nil
	}
	began := time.Now()
	err := t.limiter.Wait(ctx)
	metrics.RateLimiterLatency.Observe(ctx, method, t.server, time.Since(began))
	// The limiter also fails at once if it foresees ctx's deadline, and the caller would only ask again.
	if err != nil {
		<-ctx.Done()
	}
	return err
}
