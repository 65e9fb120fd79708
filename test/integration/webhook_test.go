package integration

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/faultproxy"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

const endlessReplicaSets = "stock makes ReplicaSets without end when a webhook alters their templates"

// addWebhook has a JSON patch applied to a kind of workload or to pods, in the scenario's namespace. It takes effect a little later.
func addWebhook(t *testing.T, s *harness.Scenario, resource string, patch func() string, operations ...registrationv1.OperationType) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		review.Response = &admissionv1.AdmissionResponse{
			UID: review.Request.UID, Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch),
			Patch: []byte(patch()),
		}
		_ = json.NewEncoder(w).Encode(review)
	}))
	t.Cleanup(server.Close)
	config := &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: s.Namespace},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name: "alter.example.com", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registrationv1.SideEffectClassNone),
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: s.Namespace}},
			ClientConfig: registrationv1.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: operations,
				Rule:       registrationv1.Rule{APIGroups: []string{"", "apps", "batch"}, APIVersions: []string{"v1"}, Resources: []string{resource}},
			}},
		}},
	}
	s.Create(config)
	t.Cleanup(func() { s.Delete(config) })
}

// alterReplicaSets has a webhook put an annotation, with a new value each time, into ReplicaSets' templates.
func alterReplicaSets(t *testing.T, s *harness.Scenario, operations ...registrationv1.OperationType) {
	var calls atomic.Int32
	addWebhook(t, s, "replicasets", func() string {
		return fmt.Sprintf(`[{"op":"add","path":"/spec/template/metadata/annotations","value":{"call":"%d"}}]`, calls.Add(1))
	}, operations...)
	s.Eventually("the webhook to be called", func() bool {
		stored, err := s.Client.AppsV1().ReplicaSets(s.Namespace).Create(s.Context(), harness.ReplicaSet("probe", 0), dryRun())
		return err == nil && len(stored.Spec.Template.Annotations) > 0
	})
}

func (s *deploymentScenario) expectNoCollision() {
	s.t.Helper()
	s.Get(s.d)
	harness.Equal(s.t, "collisionCount", ptr.Deref(s.d.Status.CollisionCount, 0), 0)
}

func TestWebhookThatAltersReplicaSetsCostsNone(t *testing.T) {
	t.Parallel()
	if harness.NotForStock(t, endlessReplicaSets) {
		return
	}
	for name, operations := range map[string][]registrationv1.OperationType{
		"on create":      {registrationv1.Create},
		"on every write": {registrationv1.Create, registrationv1.Update},
	} {
		t.Run(name, func(t *testing.T) {
			s := newDeploymentScenario(t, 2)
			alterReplicaSets(t, s.Scenario, operations...)

			s.start()
			harness.Equal(t, "event type", s.AwaitEvent(s.d, "TemplateAltered", "webhook").Type, corev1.EventTypeWarning)
			s.rollOut("v2", "v1")

			s.awaitRestAt(sizeByImage{"v1": 2, "v2": 0})
			s.expectNoCollision()
			harness.Equal(t, "pods created", len(s.History().Created), 6)
		})
	}
}

func TestWebhookThatAltersReplicaSetsCostsNoneAcrossRestarts(t *testing.T) {
	if harness.NotForStock(t, endlessReplicaSets) {
		return
	}
	p := harness.NewProxied(t)
	s := privateDeploymentScenario(t, p.Private, 2)
	alterReplicaSets(t, s.Scenario, registrationv1.Create, registrationv1.Update)
	manager := p.StartManager()
	s.start()
	s.Settle(s.d)

	// The worst moment for a crash: the new ReplicaSet is stored, and nothing that was to follow.
	created := false
	p.Proxy.SetRule(func(r faultproxy.Request) faultproxy.Fault {
		if created {
			return faultproxy.Lose
		}
		created = r.Verb == "create" && r.Resource == "replicasets"
		return faultproxy.None
	})
	s.setImage("v2")
	s.Eventually("a second ReplicaSet", func() bool { return len(s.ReplicaSets()) == 2 })
	p.Crash(manager)
	p.Proxy.SetRule(nil)
	p.StartManager()

	s.awaitComplete()
	harness.Equal(t, "ReplicaSets", len(s.ReplicaSets()), 2)
	s.expectNoCollision()
	harness.Equal(t, "pods created", len(s.History().Created), 4)
}
