package extensions

import (
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/utils/ptr"
)

// A webhookEndpoint is where the suite is to serve its webhooks.
type webhookEndpoint struct {
	port, certDir string
	caBundle      []byte
}

func newWebhookEndpoint(certDir string) (webhookEndpoint, error) {
	chain, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, []string{"localhost"})
	if err != nil {
		return webhookEndpoint{}, err
	}
	err = os.Mkdir(certDir, 0o700)
	for name, content := range map[string][]byte{"tls.crt": chain, "tls.key": key, "ca.crt": chain} {
		err = errors.Join(err, os.WriteFile(filepath.Join(certDir, name), content, 0o600))
	}
	if err != nil {
		return webhookEndpoint{}, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return webhookEndpoint{}, err
	}
	return webhookEndpoint{port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), certDir: certDir, caBundle: chain}, listener.Close()
}

// urlFor returns a webhook's URL on this endpoint. It keeps the path of the old URL, or else the Service's.
func (w webhookEndpoint) urlFor(oldURL, servicePath *string) *string {
	path := ptr.Deref(servicePath, "")
	if old, err := url.Parse(ptr.Deref(oldURL, "")); err == nil && old.Path != "" {
		path = old.Path
	}
	return new((&url.URL{Scheme: "https", Host: net.JoinHostPort(loopback, w.port), Path: path}).String())
}

func (w webhookEndpoint) redirect(config *admissionv1.WebhookClientConfig) {
	service := ptr.Deref(config.Service, admissionv1.ServiceReference{})
	*config = admissionv1.WebhookClientConfig{URL: w.urlFor(config.URL, service.Path), CABundle: w.caBundle}
}

func (w webhookEndpoint) redirectConversion(config *apiextensionsv1.WebhookClientConfig) {
	service := ptr.Deref(config.Service, apiextensionsv1.ServiceReference{})
	*config = apiextensionsv1.WebhookClientConfig{URL: w.urlFor(config.URL, service.Path), CABundle: w.caBundle}
}
