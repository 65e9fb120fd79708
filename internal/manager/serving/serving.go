// Package serving is the manager's HTTPS port: health for anyone, metrics and profiles for those whom the API server allows.
package serving

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/healthz"
	"k8s.io/apiserver/pkg/server/options"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-base/config"
	"k8s.io/component-base/metrics/prometheus/slis"
	"k8s.io/controller-manager/app"
	manageroptions "k8s.io/controller-manager/options"
	managerhealthz "k8s.io/controller-manager/pkg/healthz"
)

// DefaultPort is not stock's, so that both can run on one host.
const DefaultPort = 10357

const shutdownTimeout = time.Second

// Options are the serving flags.
type Options struct {
	secure         *options.SecureServingOptions
	authentication *options.DelegatingAuthenticationOptions
	authorization  *options.DelegatingAuthorizationOptions
	debugging      *manageroptions.DebuggingOptions
}

// NewOptions returns stock's defaults, except for the port.
func NewOptions() *Options {
	o := &Options{
		secure:         options.NewSecureServingOptions(),
		authentication: options.NewDelegatingAuthenticationOptions(),
		authorization:  options.NewDelegatingAuthorizationOptions(),
		debugging:      &manageroptions.DebuggingOptions{DebuggingConfiguration: &config.DebuggingConfiguration{EnableProfiling: true}},
	}
	o.secure.BindPort = DefaultPort
	// A self-signed certificate stays in memory, as the root file system is read-only.
	o.secure.ServerCert.CertDirectory, o.secure.ServerCert.PairName = "", "workload-controller-manager"
	o.authentication.RemoteKubeConfigFileOptional, o.authorization.RemoteKubeConfigFileOptional = true, true
	return o
}

// AddFlags adds the flags under stock's names.
func (o *Options) AddFlags(sets *cliflag.NamedFlagSets) {
	o.secure.AddFlags(sets.FlagSet("secure serving"))
	o.authentication.AddFlags(sets.FlagSet("authentication"))
	o.authorization.AddFlags(sets.FlagSet("authorization"))
	// The library's help says that without these flags every request is anonymous or forbidden, but we fall back on --kubeconfig.
	sets.FlagSet("authentication").Lookup("authentication-kubeconfig").Usage = "The kubeconfig with which the tokens of requests to our port are reviewed. The default is that of --kubeconfig."
	sets.FlagSet("authorization").Lookup("authorization-kubeconfig").Usage = "The kubeconfig with which the rights of requests to our port are checked. The default is that of --kubeconfig."
	o.debugging.AddFlags(sets.FlagSet("debugging"))
}

// Server is a port that is open, but answers nothing until Serve is called.
type Server struct {
	options *Options
	secure  *server.SecureServingInfo
}

// Listen opens the port, unless it is 0. kubeconfig stands in for the two kubeconfig flags where they are not given.
func (o *Options) Listen(kubeconfig string) (*Server, error) {
	if err := errors.Join(slices.Concat(o.secure.Validate(), o.authentication.Validate(), o.authorization.Validate())...); err != nil {
		return nil, err
	}
	o.authentication.RemoteKubeConfigFile = cmp.Or(o.authentication.RemoteKubeConfigFile, kubeconfig)
	o.authorization.RemoteKubeConfigFile = cmp.Or(o.authorization.RemoteKubeConfigFile, kubeconfig)
	if err := o.secure.MaybeDefaultWithSelfSignedCerts("localhost", nil, []net.IP{net.IPv4(127, 0, 0, 1)}); err != nil {
		return nil, fmt.Errorf("making a self-signed certificate: %w", err)
	}
	s := &Server{options: o}
	return s, o.secure.ApplyTo(&s.secure)
}

// Serve answers requests in the background until ctx ends. The API server must be reachable.
func (s *Server) Serve(ctx context.Context, readiness func() []Check) error {
	if s.secure == nil {
		return nil
	}
	var authentication server.AuthenticationInfo
	if err := s.options.authentication.ApplyTo(&authentication, s.secure, nil); err != nil {
		return fmt.Errorf("setting up authentication: %w", err)
	}
	var authorization server.AuthorizationInfo
	if err := s.options.authorization.ApplyTo(&authorization); err != nil {
		return fmt.Errorf("setting up authorization: %w", err)
	}
	// Nothing that a restart would cure shows in liveness: a manager that loses its lease exits by itself.
	mux := app.NewBaseHandler(s.options.debugging.DebuggingConfiguration, managerhealthz.NewMutableHealthzHandler(healthz.PingHealthz))
	healthz.InstallLivezHandler(mux, healthz.PingHealthz)
	mux.Handle("/readyz", readyz(readiness, authorization.Authorizer))
	slis.SLIMetrics{}.Install(mux)
	_, _, err := s.secure.Serve(app.BuildHandlerChain(mux, &authorization, &authentication), shutdownTimeout, ctx.Done())
	return err
}
