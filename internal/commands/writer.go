package commands

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// fieldManager names the subcommands in managedFields, apart from the controllers.
const fieldManager = "kubectl-workloads"

// writer makes the few writes of the subcommands.
type writer struct {
	client kubernetes.Interface
}

func (c *cluster) writer() (writer, error) {
	config, _, err := c.config()
	if err != nil {
		return writer{}, err
	}
	// Requests go one after another, so a rate limit would only slow the hand-back of a large namespace.
	config.QPS = -1
	client, err := kubernetes.NewForConfig(config)
	return writer{client}, err
}

// annotate sets an annotation on a workload of the group apps.
func (w writer) annotate(ctx context.Context, kind object.Kind, namespace, name, key, value string) error {
	request := w.client.AppsV1().RESTClient().Patch(types.MergePatchType).Namespace(namespace).Resource(kind.Resource()).Name(name)
	return patchMetadata(ctx, request, "annotations", key, &value)
}

func (w writer) removeNamespaceLabel(ctx context.Context, namespace, key string) error {
	request := w.client.CoreV1().RESTClient().Patch(types.MergePatchType).Resource(object.Namespace.Resource()).Name(namespace)
	return patchMetadata(ctx, request, "labels", key, nil)
}

// patchMetadata sets one of the labels or annotations, or with a nil value removes it.
func patchMetadata(ctx context.Context, request *rest.Request, field, key string, value *string) error {
	patch, err := json.Marshal(map[string]map[string]map[string]*string{"metadata": {field: {key: value}}})
	if err != nil {
		return err
	}
	return request.Param("fieldManager", fieldManager).Body(patch).Do(ctx).Error()
}
