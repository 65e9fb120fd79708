package feed

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
)

func TestControllersShareOneCatchUp(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"apiVersion":"v1","kind":"PodList","metadata":{"resourceVersion":"7"}}`)
	}))
	defer server.Close()
	client, err := apiclient.New(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	sink := new(informer.Caches).Pods().Sink
	sink.Replace(nil, "7")
	f, since := New(FromKind(client, sink.Kind(), sink.Namespace()), sink, func() {}), time.Now()

	var controllers sync.WaitGroup
	for range 8 {
		controllers.Go(func() {
			if err := f.CatchUp(t.Context(), since); err != nil {
				t.Error(err)
			}
		})
	}
	controllers.Wait()

	if n := requests.Load(); n != 1 {
		t.Errorf("%d requests, want 1", n)
	}
}
