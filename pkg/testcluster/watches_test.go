package testcluster_test

import (
	"context"
	"io"
	"maps"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/testcluster"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// watched is the URL path of a watch, and whether it asks for metadata only.
type watched struct {
	path     string
	metadata bool
}

// watchCounter counts the watches that are open through the transports that it wraps.
type watchCounter struct {
	mu   sync.Mutex
	open map[watched]int
}

func (c *watchCounter) add(what watched, n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open[what] += n
}

func (c *watchCounter) snapshot() map[watched]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.open)
}

type countingTransport struct {
	next    http.RoundTripper
	counter *watchCounter
}

func (t countingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil || request.URL.Query().Get("watch") != "true" {
		return response, err
	}
	what := watched{request.URL.Path, strings.Contains(request.Header.Get("Accept"), "PartialObjectMetadata")}
	t.counter.add(what, 1)
	response.Body = countedBody{response.Body, sync.OnceFunc(func() { t.counter.add(what, -1) })}
	return response, nil
}

type countedBody struct {
	io.ReadCloser
	closed func()
}

func (b countedBody) Close() error {
	b.closed()
	return b.ReadCloser.Close()
}

func TestEachResourceIsWatchedOnce(t *testing.T) {
	for name, c := range map[string]struct {
		controllers     []string
		metadataWatches int
	}{
		"by default":                    {metadataWatches: 1},
		"without the garbage collector": {controllers: []string{"*", "-garbagecollector"}},
	} {
		t.Run(name, func(t *testing.T) {
			counter, counted := &watchCounter{open: map[watched]int{}}, rest.CopyConfig(config)
			counted.Wrap(func(next http.RoundTripper) http.RoundTripper { return countingTransport{next, counter} })
			start(t, counted, testcluster.Options{Controllers: c.controllers})

			// Once a workload has run and its namespace has gone, the nodes and the housekeeping have started too.
			inside, namespace := inNewNamespace(t, config)
			web := harness.Deployment("web", 1)
			must(t, inside.Create(t.Context(), web))
			must(t, await(inside, web, func() bool { return web.Status.ReadyReplicas == 1 }))
			must(t, k8s.Delete(t.Context(), namespace))
			must(t, awaitGone(k8s, namespace))

			var open map[watched]int
			err := poll(func(context.Context) (bool, error) {
				open = counter.snapshot()
				return eachWatchedOnce(open, c.metadataWatches), nil
			})
			if err != nil {
				t.Errorf("want one watch of each resource and %d of its metadata, got %v", c.metadataWatches, open)
			}
		})
	}
}

func eachWatchedOnce(open map[watched]int, metadataWatches int) bool {
	for _, resource := range []string{"pods", "nodes", "namespaces", "persistentvolumeclaims"} {
		url := path.Join("/api/v1", resource)
		if open[watched{path: url}] != 1 || open[watched{path: url, metadata: true}] != metadataWatches {
			return false
		}
	}
	for what, count := range open {
		if count > 1 || (what.metadata && count > metadataWatches) {
			return false
		}
	}
	return true
}
