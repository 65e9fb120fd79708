package cluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/testcluster/manifests"
)

const (
	loopback       = "127.0.0.1"
	installTimeout = time.Minute
	installPoll    = 20 * time.Millisecond
)

// extensions are what --crds and --webhooks add to the API server.
type extensions struct {
	crds       []*apiextensionsv1.CustomResourceDefinition
	mutating   []*admissionv1.MutatingWebhookConfiguration
	validating []*admissionv1.ValidatingWebhookConfiguration
}

func readExtensions(crdPaths, webhookPaths []string) (e extensions, err error) {
	for _, path := range crdPaths {
		all, err := manifests.Load(path)
		if err != nil {
			return e, fmt.Errorf("--crds: %w", err)
		}
		crds, err := ofKind[apiextensionsv1.CustomResourceDefinition](all, apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
		if err != nil {
			return e, fmt.Errorf("--crds: %w", err)
		} else if len(crds) == 0 {
			return e, fmt.Errorf("--crds: %s holds no CustomResourceDefinition", path)
		}
		e.crds = append(e.crds, crds...)
	}
	for _, path := range webhookPaths {
		all, err := manifests.Load(path)
		if err != nil {
			return e, fmt.Errorf("--webhooks: %w", err)
		}
		mutating, err := ofKind[admissionv1.MutatingWebhookConfiguration](all, admissionv1.SchemeGroupVersion.WithKind("MutatingWebhookConfiguration"))
		if err != nil {
			return e, fmt.Errorf("--webhooks: %w", err)
		}
		validating, err := ofKind[admissionv1.ValidatingWebhookConfiguration](all, admissionv1.SchemeGroupVersion.WithKind("ValidatingWebhookConfiguration"))
		if err != nil {
			return e, fmt.Errorf("--webhooks: %w", err)
		} else if len(mutating)+len(validating) == 0 {
			return e, fmt.Errorf("--webhooks: %s holds no webhook configuration", path)
		}
		e.mutating, e.validating = append(e.mutating, mutating...), append(e.validating, validating...)
	}
	return e, nil
}

// ofKind converts the manifests of one kind, and passes over the others.
func ofKind[T any](all []manifests.Manifest, kind schema.GroupVersionKind) (objects []*T, err error) {
	for _, manifest := range all {
		if manifest.GetKind() != kind.Kind {
			continue
		}
		if manifest.GroupVersionKind() != kind {
			return nil, fmt.Errorf("%s: %s has apiVersion %s, and only %s is served", manifest.Source, manifest, manifest.GetAPIVersion(), kind.GroupVersion())
		}
		object := new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.Object, object); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", manifest.Source, manifest, err)
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func (e extensions) hasWebhooks() bool { return len(e.mutating)+len(e.validating) > 0 }

// prepare points every webhook at a free loopback port and puts certificates into dir. It returns the environment variables that
// name the port and the folder. Without --webhooks nobody could serve a CRD's conversion, so it is dropped, as envtest does.
func (e extensions) prepare(dir string) (env []string, err error) {
	if !e.hasWebhooks() {
		for _, crd := range e.crds {
			crd.Spec.Conversion = nil
		}
		return nil, nil
	}
	endpoint, err := newWebhookEndpoint(filepath.Join(dir, "webhook-certs"))
	if err != nil {
		return nil, fmt.Errorf("--webhooks: %w", err)
	}
	for _, configuration := range e.mutating {
		for i := range configuration.Webhooks {
			endpoint.redirect(&configuration.Webhooks[i].ClientConfig)
		}
	}
	for _, configuration := range e.validating {
		for i := range configuration.Webhooks {
			endpoint.redirect(&configuration.Webhooks[i].ClientConfig)
		}
	}
	for _, crd := range e.crds {
		if conversion := crd.Spec.Conversion; conversion != nil && conversion.Webhook != nil && conversion.Webhook.ClientConfig != nil {
			endpoint.redirectConversion(conversion.Webhook.ClientConfig)
		}
	}
	return []string{
		"TESTCLUSTER_WEBHOOK_HOST=" + loopback, "TESTCLUSTER_WEBHOOK_PORT=" + endpoint.port, "TESTCLUSTER_WEBHOOK_CERT_DIR=" + endpoint.certDir,
	}, nil
}

func (e extensions) installCRDs(config *rest.Config) error {
	if len(e.crds) == 0 {
		return nil
	}
	if _, err := envtest.InstallCRDs(config, envtest.CRDInstallOptions{CRDs: e.crds, MaxTime: installTimeout, PollInterval: installPoll}); err != nil {
		return fmt.Errorf("--crds: %w", err)
	}
	return nil
}

// installWebhooks replaces any configuration of the same name, as one that a killed attach has left.
func (e extensions) installWebhooks(ctx context.Context, config *rest.Config) error {
	err := e.forEachWebhook(config, func(c client.Client, configuration client.Object) error {
		stored := configuration.DeepCopyObject().(client.Object)
		if err := c.Get(ctx, client.ObjectKeyFromObject(configuration), stored); apierrors.IsNotFound(err) {
			return c.Create(ctx, configuration)
		} else if err != nil {
			return err
		}
		configuration.SetResourceVersion(stored.GetResourceVersion())
		return c.Update(ctx, configuration)
	})
	if err != nil {
		return fmt.Errorf("--webhooks: %w", err)
	}
	return nil
}

// removeWebhooks is for a server that lives on, where webhooks that nobody serves would refuse writes.
func (e extensions) removeWebhooks(ctx context.Context, config *rest.Config) error {
	return e.forEachWebhook(config, func(c client.Client, configuration client.Object) error {
		return client.IgnoreNotFound(c.Delete(ctx, configuration))
	})
}

func (e extensions) forEachWebhook(config *rest.Config, do func(client.Client, client.Object) error) error {
	if !e.hasWebhooks() {
		return nil
	}
	c, err := client.New(config, client.Options{})
	if err != nil {
		return err
	}
	for _, configuration := range e.mutating {
		err = errors.Join(err, do(c, configuration))
	}
	for _, configuration := range e.validating {
		err = errors.Join(err, do(c, configuration))
	}
	return err
}
