package feed

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/podwire"
)

// Whole objects are many times the size of what is kept of them, so a list must not pile them up.
func TestListShrinksEachPageAsItArrives(t *testing.T) {
	const pages = 5
	var served atomic.Int64
	source := FromListWatch("widgets", &toolscache.ListWatch{
		ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) {
			number := served.Add(1)
			page := &metav1.PartialObjectMetadataList{
				ListMeta: metav1.ListMeta{ResourceVersion: "7"},
				Items:    []metav1.PartialObjectMetadata{{ObjectMeta: metav1.ObjectMeta{Name: strconv.FormatInt(number, 10)}}},
			}
			if number < pages {
				page.Continue = "more"
			}
			return page, nil
		},
	})

	var kept []string
	items, version, err := source.List(t.Context(), func(obj object.API) runtime.Object {
		kept = append(kept, obj.GetName())
		if ahead := int(served.Load()) - len(kept); ahead > 1 {
			t.Errorf("%d more pages were read before page %s was shrunk, want at most 1", ahead, obj.GetName())
		}
		return obj
	})

	if want := []string{"1", "2", "3", "4", "5"}; err != nil || version != "7" || len(items) != pages || !slices.Equal(kept, want) {
		t.Errorf("got %d items from %q at version %q and error %v, want %q at version 7", len(items), kept, version, err, want)
	}
}

func TestOnlyPodsOfANewerServerComeInOneReply(t *testing.T) {
	for name, test := range map[string]struct {
		kind                 object.Kind
		version, contentType string
		wantOneReply         bool
	}{
		"pods":                     {kind: object.Pod, version: "v1.33.0", wantOneReply: true},
		"an older server":          {kind: object.Pod, version: "v1.32.9"},
		"a server without version": {kind: object.Pod},
		"JSON":                     {kind: object.Pod, version: "v1.34.0", contentType: runtime.ContentTypeJSON},
		"another kind":             {kind: object.Node, version: "v1.34.0"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", runtime.ContentTypeJSON)
				if r.URL.Path == "/version" {
					fmt.Fprintf(w, `{"gitVersion":%q}`, test.version)
				}
			}))
			defer server.Close()
			config := &rest.Config{Host: server.URL, ContentConfig: rest.ContentConfig{ContentType: test.contentType}}
			client, err := apiclient.New(config, podwire.Selection{Fields: func() podwire.Fields { return nil }})
			if err != nil {
				t.Fatal(err)
			}

			watcher, err := FromKind(client, test.kind, metav1.NamespaceAll).Watch(t.Context(), metav1.ListOptions{SendInitialEvents: new(true)})
			if err == nil {
				watcher.Stop()
			}
			if refused := errors.Is(err, errors.ErrUnsupported); refused != test.wantOneReply || err != nil && !refused {
				t.Errorf("a watch with initial events returned %v; want it refused: %t", err, test.wantOneReply)
			}
		})
	}
}
