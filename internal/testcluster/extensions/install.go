package extensions

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/excerpt"
)

const (
	loopback       = "127.0.0.1"
	installTimeout = time.Minute
	installPoll    = 20 * time.Millisecond
	installsAtOnce = 4
)

func (e *Extensions) conversions() (configs []*apiextensionsv1.WebhookClientConfig) {
	for _, crd := range e.crds {
		if conversion := crd.object.Spec.Conversion; conversion != nil && conversion.Webhook != nil && conversion.Webhook.ClientConfig != nil {
			configs = append(configs, conversion.Webhook.ClientConfig)
		}
	}
	return configs
}

// Prepare points every webhook at a free loopback port and puts certificates into dir. It returns the environment variables that
// name the port and the folder. Without --webhooks nobody could serve a CRD's conversion, so it is dropped, as envtest does.
func (e *Extensions) Prepare(dir string) (env []string, err error) {
	if !e.hasEndpoint {
		for _, crd := range e.crds {
			crd.object.Spec.Conversion = nil
		}
		return nil, nil
	}
	endpoint, err := newWebhookEndpoint(filepath.Join(dir, "webhook-certs"))
	if err != nil {
		return nil, fmt.Errorf("--webhooks: %w", err)
	}
	for _, configuration := range e.mutating {
		for i := range configuration.object.Webhooks {
			endpoint.redirect(&configuration.object.Webhooks[i].ClientConfig)
		}
	}
	for _, configuration := range e.validating {
		for i := range configuration.object.Webhooks {
			endpoint.redirect(&configuration.object.Webhooks[i].ClientConfig)
		}
	}
	for _, conversion := range e.conversions() {
		endpoint.redirectConversion(conversion)
	}
	return []string{
		"TESTCLUSTER_WEBHOOK_HOST=" + loopback, "TESTCLUSTER_WEBHOOK_PORT=" + endpoint.port, "TESTCLUSTER_WEBHOOK_CERT_DIR=" + endpoint.certDir,
	}, nil
}

// InstallCRDs returns once the server offers their resources.
func (e *Extensions) InstallCRDs(ctx context.Context, config *rest.Config) error {
	if len(e.crds) == 0 {
		return nil
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, crd := range e.crds {
		crds = append(crds, crd.object)
	}
	err := forEach(ctx, config, e.crds, replace)
	if err == nil {
		err = envtest.WaitForCRDs(config, crds, envtest.CRDInstallOptions{MaxTime: installTimeout, PollInterval: installPoll})
	}
	if err != nil {
		return fmt.Errorf("--crds: %w", err)
	}
	return nil
}

// InstallWebhooks installs the webhook configurations.
func (e *Extensions) InstallWebhooks(ctx context.Context, config *rest.Config) error {
	if err := errors.Join(forEach(ctx, config, e.mutating, replace), forEach(ctx, config, e.validating, replace)); err != nil {
		return fmt.Errorf("--webhooks: %w", err)
	}
	return nil
}

// RemoveWebhooks is for a server that lives on, where webhooks that nobody serves would refuse writes.
func (e *Extensions) RemoveWebhooks(ctx context.Context, config *rest.Config) error {
	remove := func(ctx context.Context, c client.Client, configuration client.Object) error {
		return client.IgnoreNotFound(c.Delete(ctx, configuration))
	}
	return errors.Join(forEach(ctx, config, e.mutating, remove), forEach(ctx, config, e.validating, remove))
}

// replace creates an object, or replaces the one of its name, as one that a killed attach has left.
func replace(ctx context.Context, c client.Client, object client.Object) error {
	if err := c.Create(ctx, object); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		stored := object.DeepCopyObject().(client.Object)
		if err := c.Get(ctx, client.ObjectKeyFromObject(object), stored); err != nil {
			return err
		}
		object.SetResourceVersion(stored.GetResourceVersion())
		return c.Update(ctx, object)
	})
}

// forEach names the file in each error.
func forEach[T client.Object](ctx context.Context, config *rest.Config, all []sourced[T], do func(context.Context, client.Client, client.Object) error) error {
	if len(all) == 0 {
		return nil
	}
	types := runtime.NewScheme()
	if err := errors.Join(apiextensionsv1.AddToScheme(types), admissionv1.AddToScheme(types)); err != nil {
		return err
	}
	c, err := client.New(config, client.Options{Scheme: types})
	if err != nil {
		return err
	}
	var sending errgroup.Group
	sending.SetLimit(installsAtOnce)
	for _, each := range all {
		sending.Go(func() error {
			if err := do(ctx, c, each.object); err != nil {
				return fmt.Errorf("%s: %w", each.source, excerpt.OfError(err))
			}
			return nil
		})
	}
	return sending.Wait()
}
