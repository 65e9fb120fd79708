package apiclient

import (
	"context"
	"net"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
)

// CloseConnectionsWith returns a copy of config whose connections are closed when ctx ends.
// An idle connection would keep its goroutines long after its client's last use.
func CloseConnectionsWith(ctx context.Context, config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	if config.Dial == nil {
		config.Dial = (&net.Dialer{Timeout: RequestTimeout}).DialContext
	}
	dialer := connrotation.NewDialer(config.Dial)
	context.AfterFunc(ctx, dialer.CloseAll)
	config.Dial = func(dialCtx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(dialCtx, network, address)
		if ctx.Err() != nil {
			dialer.CloseAll() // net/http finishes a dial even if its request has been canceled.
		}
		return conn, err
	}
	return config
}
