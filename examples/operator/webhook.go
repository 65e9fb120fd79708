package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/cert"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// These are as config/default has them.
const (
	certDir       = "/tmp/k8s-webhook-server/serving-certs"
	certSecret    = "operator-webhook-server-cert"
	service       = "operator-webhook-service"
	configuration = "operator-validating-webhook-configuration"
)

// validator refuses an App whose image has the tag latest.
type validator struct{}

func (validator) ValidateCreate(_ context.Context, app *App) (admission.Warnings, error) {
	if strings.HasSuffix(app.Spec.Image, ":latest") {
		return nil, errors.New("spec.image must name a version")
	}
	return nil, nil
}

func (v validator) ValidateUpdate(ctx context.Context, _, app *App) (admission.Warnings, error) {
	return v.ValidateCreate(ctx, app)
}

func (validator) ValidateDelete(context.Context, *App) (admission.Warnings, error) { return nil, nil }

func addWebhook(ctx context.Context, manager ctrl.Manager, namespace string) error {
	// The manager's own client reads from caches, which have not started.
	c, err := client.New(manager.GetConfig(), client.Options{})
	if err != nil {
		return err
	}
	if err := supplyCertificate(ctx, c, namespace); err != nil {
		return err
	}
	if err := manager.AddReadyzCheck("webhook", manager.GetWebhookServer().StartedChecker()); err != nil {
		return err
	}
	return ctrl.NewWebhookManagedBy(manager, &App{}).WithValidator(validator{}).Complete()
}

// supplyCertificate does what many operators do without cert-manager: it writes a certificate to a Secret,
// tells the API server to trust it, and waits until the kubelet has put it into the pod's volume.
func supplyCertificate(ctx context.Context, c client.Client, namespace string) error {
	var secret corev1.Secret
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: certSecret}, &secret); err != nil {
		return err
	}
	if len(secret.Data) == 0 {
		chain, key, err := cert.GenerateSelfSignedCertKey(service+"."+namespace+".svc", nil, nil)
		if err != nil {
			return err
		}
		secret.Data = map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key}
		if err := c.Update(ctx, &secret); err != nil {
			return err
		}
	}
	var webhooks admissionv1.ValidatingWebhookConfiguration
	if err := c.Get(ctx, client.ObjectKey{Name: configuration}, &webhooks); err != nil {
		return err
	}
	webhooks.Webhooks[0].ClientConfig.CABundle = secret.Data[corev1.TLSCertKey]
	if err := c.Update(ctx, &webhooks); err != nil {
		return err
	}
	return wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (bool, error) {
		_, certErr := os.Stat(filepath.Join(certDir, corev1.TLSCertKey))
		_, keyErr := os.Stat(filepath.Join(certDir, corev1.TLSPrivateKeyKey))
		return certErr == nil && keyErr == nil, nil
	})
}
