package apiclient

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// Write is one request that changes something.
type Write struct {
	Method string
	Kind   object.Kind
	// Resource takes the place of Kind for a namespaced resource that is not in the table of kinds.
	Resource                     schema.GroupVersionResource
	Namespace, Name, Subresource string
	// Body is an object or delete options, and Patch a strategic merge patch. One of them is set.
	Body  runtime.Object
	Patch []byte
	// Timeout is how long the server may work on it.
	Timeout time.Duration
}

// Send performs a write. The reply is nil if the server deleted the object without returning it.
func (c *Client) Send(ctx context.Context, write Write) (object.API, error) {
	request := c.rest.Verb(write.Method)
	if write.Resource.Empty() {
		request = at(request, write.Kind, write.Namespace)
	} else {
		request = request.AbsPath(rootOf(write.Resource.GroupVersion())).Namespace(write.Namespace).Resource(write.Resource.Resource)
	}
	if write.Name != "" {
		request = request.Name(write.Name)
	}
	if write.Subresource != "" {
		request = request.SubResource(write.Subresource)
	}
	if write.Method != http.MethodDelete {
		request = request.Param("fieldManager", object.OurManager)
	}
	switch {
	case write.Patch != nil:
		request = request.SetHeader("Content-Type", string(types.StrategicMergePatchType)).Body(write.Patch)
	case write.Resource.Empty():
		request = request.Body(write.Body)
	default:
		// Custom resources know no protobuf.
		body, err := asJSON(write.Body)
		if err != nil {
			return nil, err
		}
		request = request.SetHeader("Content-Type", runtime.ContentTypeJSON).SetHeader("Accept", runtime.ContentTypeJSON).Body(body)
	}
	// client-go would resend after any reply with Retry-After, and so hide that the first try may have landed.
	reply, err := request.Timeout(write.Timeout).MaxRetries(0).Do(ctx).Get()
	if err != nil {
		return nil, err
	}
	obj, _ := reply.(object.API)
	if obj == nil && write.Method != http.MethodDelete {
		return nil, fmt.Errorf("the server answered with a %T", reply)
	}
	return obj, nil
}

func asJSON(obj runtime.Object) ([]byte, error) {
	codecs := scheme.Codecs.WithoutConversion()
	format, _ := runtime.SerializerInfoForMediaType(codecs.SupportedMediaTypes(), runtime.ContentTypeJSON)
	return runtime.Encode(codecs.EncoderForVersion(format.Serializer, schema.GroupVersion{}), obj)
}
