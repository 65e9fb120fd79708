package manager

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/apiclient"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules"
)

func TestWritesTakeASubresourceAndAGracePeriod(t *testing.T) {
	received := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- fmt.Sprint(r.Method, " ", r.URL.Path, " ", string(body))
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		_, _ = io.WriteString(w, `{"apiVersion":"autoscaling/v1","kind":"Scale"}`)
	}))
	defer server.Close()
	client, err := apiclient.New(&rest.Config{Host: server.URL, ContentConfig: rest.ContentConfig{ContentType: runtime.ContentTypeJSON}})
	if err != nil {
		t.Fatal(err)
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "a", UID: "u"}}
	forced := plan.DeleteObject(pod)
	forced.GracePeriodSeconds = new(int64(0))
	failed := plan.PatchObject(pod, plan.Changes{Fields: rules.PodStatus{Phase: "Failed"}})
	failed.Subresource = "status"
	scaled := plan.Write{
		Verb: plan.Update, Kind: "Widget", Resource: schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"},
		Name: "a", Subresource: "scale", Body: &autoscalingv1.Scale{},
	}
	for _, c := range []struct {
		write         plan.Write
		request, body string
	}{
		{forced, "DELETE /api/v1/namespaces/ns/pods/a ", `"gracePeriodSeconds":0,"preconditions":{"uid":"u"}`},
		{failed, "PATCH /api/v1/namespaces/ns/pods/a/status ", `{"metadata":{"uid":"u"},"status":{"phase":"Failed"}}`},
		{scaled, "PUT /apis/example.com/v1/namespaces/ns/widgets/a/scale ", `"kind":"Scale","apiVersion":"autoscaling/v1"`},
	} {
		if _, err := (engineClient{identities: &identities{controller: &Controller{}, own: client}, access: &access{}, count: func(plan.Write, error) {}}).Send(t.Context(), "ns", c.write); err != nil {
			t.Fatal(err)
		}
		if got := <-received; !strings.HasPrefix(got, c.request) || !strings.Contains(got, c.body) {
			t.Errorf("%s was sent as %s", c.write, got)
		}
	}
}
