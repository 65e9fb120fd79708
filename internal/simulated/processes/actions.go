package processes

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strconv"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/gateway"
)

// act does what a probe or a hook says, once. Each connection goes into the pod, whatever host is named.
func (r *run) act(ctx context.Context, action corev1.ProbeHandler) error {
	switch {
	case action.Exec != nil:
		return r.actByCommand(ctx, action.Exec.Command)
	case action.HTTPGet != nil:
		return r.actByHTTP(ctx, action.HTTPGet)
	case action.GRPC != nil:
		return r.actByGRPC(ctx, action.GRPC)
	}
	connection, err := r.dial(action.TCPSocket.Port)
	if err != nil {
		return err
	}
	return connection.Close()
}

func (r *run) dial(port intstr.IntOrString) (net.Conn, error) {
	number, err := gateway.PortNumber(port, r.Container)
	if err != nil {
		return nil, err
	}
	return r.pod.dial(number)
}

// firstBytes keeps the beginning of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(more []byte) (int, error) {
	*b = append(*b, more[:min(len(more), excerpt.Longest-len(*b))]...)
	return len(more), nil
}

func (r *run) actByCommand(ctx context.Context, argv []string) error {
	command, err := r.command(ctx, argv)
	if err != nil {
		return err
	}
	var output firstBytes
	command.Stdout, command.Stderr = &output, &output
	if err := command.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%w: %s", cmp.Or(ctx.Err(), err), strings.TrimSpace(string(output)))
	}
	return nil
}

func (r *run) actByHTTP(ctx context.Context, get *corev1.HTTPGetAction) error {
	host := cmp.Or(get.Host, r.pod.spec.Load().Status.PodIP)
	if number, err := gateway.PortNumber(get.Port, r.Container); err == nil {
		host = net.JoinHostPort(host, strconv.Itoa(number))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("%s://%s/%s", strings.ToLower(string(get.Scheme)), host, strings.TrimPrefix(get.Path, "/")), nil)
	if err != nil {
		return err
	}
	for _, header := range get.HTTPHeaders {
		request.Header.Add(header.Name, header.Value)
	}
	request.Host = request.Header.Get("Host")
	request.Header.Set("User-Agent", cmp.Or(request.UserAgent(), "kube-probe/simulated"))
	// A kubelet checks no certificate either.
	transport := &http.Transport{
		DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
		DialContext: func(context.Context, string, string) (net.Conn, error) { return r.dial(get.Port) },
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("HTTP probe failed with statuscode: %d", response.StatusCode)
	}
	return nil
}

func (r *run) actByGRPC(ctx context.Context, check *corev1.GRPCAction) error {
	connection, err := grpc.NewClient("passthrough:///pod", grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return r.pod.dial(int(check.Port)) }))
	if err != nil {
		return err
	}
	defer connection.Close()
	answer, err := health.NewHealthClient(connection).Check(ctx, &health.HealthCheckRequest{Service: ptr.Deref(check.Service, "")})
	if err == nil && answer.GetStatus() != health.HealthCheckResponse_SERVING {
		return fmt.Errorf("the service is %s", answer.GetStatus())
	}
	return err
}
