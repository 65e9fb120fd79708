// Package connection ties the connections of API clients to a context.
package connection

import (
	"context"
	"net"
	"time"

	"k8s.io/client-go/rest"
)

const dialTimeout = 30 * time.Second

// CloseWith returns a copy of config whose connections are closed when ctx ends.
// An idle connection would keep its goroutines long after its client's last use.
func CloseWith(ctx context.Context, config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	dial := config.Dial
	if dial == nil {
		dial = (&net.Dialer{Timeout: dialTimeout}).DialContext
	}
	config.Dial = func(dialCtx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(dialCtx, network, address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	}
	return config
}
