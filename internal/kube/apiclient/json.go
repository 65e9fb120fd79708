package apiclient

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

// longestJSON is room for the metrics of some 50,000 pods. An aggregated API can send any amount.
const longestJSON = 32 << 20

// GetJSON reads a T that is not in the table of kinds. segments are the parts of its path below the root of api, which for
// an api with no version is the description of the group.
func GetJSON[T any](ctx context.Context, c *Client, api schema.GroupVersion, query url.Values, segments ...string) (*T, error) {
	if err := checkSegments(append([]string{api.Group, api.Version}, segments...)); err != nil {
		return nil, err
	}
	request := c.rest.Get().AbsPath(rootOf(api)).Suffix(segments...).SetHeader("Accept", runtime.ContentTypeJSON).MaxRetries(0)
	for name := range query {
		if value := query.Get(name); value != "" {
			request = request.Param(name, value)
		}
	}
	reply, err := request.Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer reply.Close()
	body, err := io.ReadAll(io.LimitReader(reply, longestJSON+1))
	if err != nil {
		return nil, fmt.Errorf("reading the answer: %w", err)
	}
	if len(body) > longestJSON {
		return nil, fmt.Errorf("the answer is larger than %d MiB", longestJSON>>20)
	}
	decoded := new(T)
	if err := json.Unmarshal(body, decoded); err != nil {
		return nil, fmt.Errorf("the answer cannot be decoded: %w", err)
	}
	return decoded, nil
}

// ReadWhole returns an object as JSON, with the fields that our types lack.
func (c *Client) ReadWhole(ctx context.Context, kind object.Kind, namespace, name string) (json.RawMessage, error) {
	reply := at(c.rest.Get(), kind, namespace).Name(name).SetHeader("Accept", runtime.ContentTypeJSON).Timeout(RequestTimeout).MaxRetries(0).Do(ctx)
	body, _ := reply.Raw() // Error has the server's own words.
	return body, reply.Error()
}

// checkSegments keeps a name that a user chose, such as "..", from leading to another path.
func checkSegments(segments []string) error {
	for _, segment := range segments {
		if problems := rest.IsValidPathSegmentName(segment); len(problems) > 0 {
			return fmt.Errorf("the name %.64q %s", segment, problems[0])
		}
	}
	return nil
}
