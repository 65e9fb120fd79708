package inspect

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

type server struct {
	*apiclient.Client
	core *typedcorev1.CoreV1Client
}

// Connect returns the cluster that config points to.
func Connect(config *rest.Config) (Source, error) {
	// Pods are decoded whole, as an explanation quotes parts of their status that no controller reads.
	client, err := apiclient.New(config)
	if err != nil {
		return nil, err
	}
	core, err := typedcorev1.NewForConfig(config)
	return server{Client: client, core: core}, err
}

func (s server) List(ctx context.Context, kind object.Kind, namespace string, each func(object.API)) error {
	_, err := s.Client.List(ctx, kind, namespace, metav1.ListOptions{}, each)
	return err
}

func (s server) Warnings(ctx context.Context, namespace string) ([]corev1.Event, error) {
	events, err := s.core.Events(namespace).List(ctx, metav1.ListOptions{FieldSelector: "type=" + corev1.EventTypeWarning})
	if err != nil {
		return nil, err
	}
	return events.Items, nil
}
