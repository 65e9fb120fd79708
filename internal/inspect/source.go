package inspect

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

type server struct {
	*apiclient.Client
	core *typedcorev1.CoreV1Client
}

// Connect returns the cluster that config points to.
func Connect(config *rest.Config) (Source, error) {
	client, err := apiclient.New(config)
	if err != nil {
		return nil, err
	}
	core, err := typedcorev1.NewForConfig(config)
	return server{Client: client, core: core}, err
}

func (s server) List(ctx context.Context, kind object.Kind, namespace string, each func(object.API)) error {
	if kind != object.Pod {
		_, err := s.Client.List(ctx, kind, namespace, metav1.ListOptions{}, each)
		return err
	}
	// An explanation quotes parts of a pod's status that the controllers never decode.
	pods := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return s.core.Pods(namespace).List(ctx, options)
	})
	return pods.EachListItemWithAlloc(ctx, metav1.ListOptions{}, func(pod runtime.Object) error {
		each(pod.(*corev1.Pod))
		return nil
	})
}

func (s server) Warnings(ctx context.Context, namespace string) ([]corev1.Event, error) {
	events, err := s.core.Events(namespace).List(ctx, metav1.ListOptions{FieldSelector: "type=" + corev1.EventTypeWarning})
	if err != nil {
		return nil, err
	}
	return events.Items, nil
}
