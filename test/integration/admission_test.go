package integration

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// verdict is a validating webhook's answer, as an HTTP status: 200 admits, 403 denies, and any other is a broken webhook.
type verdict func(pod *corev1.Pod) int

// validatePods has a webhook decide on the pods that are created in the scenario's namespace, and returns once it does.
func validatePods(t *testing.T, s *harness.Scenario, decide verdict) {
	validatePodsOn(t, s, registrationv1.Create, decide)
}

// validatePodsOn is validatePods for any operation. For an update or a delete, decide gets the pod as it was before.
func validatePodsOn(t *testing.T, s *harness.Scenario, operation registrationv1.OperationType, decide verdict) {
	var probed atomic.Bool
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		var pod corev1.Pod
		if json.NewDecoder(r.Body).Decode(&review) != nil || json.Unmarshal(podUnderReview(review.Request), &pod) != nil {
			http.Error(w, "not a review of a pod", http.StatusBadRequest)
			return
		}
		code := http.StatusOK
		if *review.Request.DryRun {
			probed.Store(true)
		} else if review.Request.Operation == admissionv1.Operation(operation) {
			code = decide(&pod)
		}
		if code != http.StatusOK && code != http.StatusForbidden {
			w.WriteHeader(code)
			return
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: code == http.StatusOK}
		_ = json.NewEncoder(w).Encode(review)
	}))
	t.Cleanup(server.Close)
	config := &registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: s.Namespace},
		Webhooks: []registrationv1.ValidatingWebhook{{
			Name: "judge.example.com", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registrationv1.SideEffectClassNone),
			TimeoutSeconds:    new(int32(30)),
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: s.Namespace}},
			ClientConfig: registrationv1.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: slices.Compact([]registrationv1.OperationType{registrationv1.Create, operation}),
				Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}},
		}},
	}
	s.Create(config)
	t.Cleanup(func() { s.Delete(config) })
	s.Eventually("the webhook to be called", func() bool {
		_, err := s.Client.CoreV1().Pods(s.Namespace).Create(s.Context(), harness.Pod("probe", "probe"), dryRun())
		return err == nil && probed.Load()
	})
}

func podUnderReview(request *admissionv1.AdmissionRequest) []byte {
	if request.Operation == admissionv1.Create {
		return request.Object.Raw
	}
	return request.OldObject.Raw
}

func failedPodCreates(s *harness.Scenario) []controlplane.Request {
	return slices.DeleteFunc(s.Writes(), func(r controlplane.Request) bool {
		return r.Verb != "create" || r.Resource != "pods" || r.Code == http.StatusCreated
	})
}

func TestFaultHangingWebhookHoldsUpNobodyElse(t *testing.T) {
	if harness.NotForStock(t, "stock's workers wait for the webhook") {
		return
	}
	s := harness.New(t)
	var hanging atomic.Int32
	release := make(chan struct{})
	validatePods(t, s, func(pod *corev1.Pod) int {
		if strings.HasPrefix(pod.Name, "stuck") {
			hanging.Add(1)
			<-release
		}
		return http.StatusOK
	})
	defer close(release)
	const workers = 5
	for i := range workers + 1 {
		s.Create(harness.ReplicaSet(fmt.Sprint("stuck", i), 1))
	}
	s.Eventually("more creates to hang than there are workers", func() bool { return hanging.Load() > workers })
	harness.Equal(t, "creates that timed out before that", len(failedPodCreates(s)), 0)

	s.Create(harness.ReplicaSet("healthy", 2))

	s.AwaitReadyPods(2)
}

func TestFaultSlowWebhookLeavesSeatsToOthers(t *testing.T) {
	if harness.NotForStock(t, "stock's workers wait for the webhook") {
		return
	}
	const sets, maxOpen = 60, 40
	s := harness.NewPrivate(t)
	s.SetFate(simnode.LeaveAlone())
	var open atomic.Int32
	release := make(chan struct{})
	admit := sync.OnceFunc(func() { close(release) })
	defer admit()
	validatePods(t, s.Scenario, func(*corev1.Pod) int {
		open.Add(1)
		defer open.Add(-1)
		<-release
		return http.StatusOK
	})
	// With a worker for each set, only the cap can hold a create back.
	s.StartManager(fmt.Sprint("--concurrent-replicaset-syncs=", 2*sets))
	for i := range sets {
		s.Create(harness.ReplicaSet(fmt.Sprint("slow", i), 2))
	}
	s.Eventually("the namespace to use its seats", func() bool { return open.Load() >= maxOpen })

	awaitWorkElsewhere(s.Scenario)

	harness.Equal(t, "creates that are open", open.Load(), maxOpen)
	s.Eventually("the sets that wait to report", func() bool {
		reported := slices.DeleteFunc(s.ReplicaSets(), func(set *appsv1.ReplicaSet) bool { return set.Status.ObservedGeneration == 0 })
		return len(reported) >= sets-maxOpen
	})
	admit()
	s.AwaitPods("all", func(pods harness.Pods) bool { return len(pods) == 2*sets })
}

func TestFaultSlowWebhookGetsWideBatches(t *testing.T) {
	s := harness.New(t)
	var waiting, widest atomic.Int32
	validatePods(t, s, func(*corev1.Pod) int {
		defer waiting.Add(-1)
		if n := waiting.Add(1); n > widest.Load() {
			widest.Store(n)
		}
		<-time.After(500 * time.Millisecond) // The webhook's own work.
		return http.StatusOK
	})

	s.Create(harness.ReplicaSet("web", 63))

	s.AwaitPods("all", func(pods harness.Pods) bool { return len(pods) == 63 })
	harness.Equal(t, fmt.Sprint("more than 8 creates at once, with ", widest.Load()), widest.Load() > 8, true)
}

func TestFaultRefusedOrdinalDelaysNoOther(t *testing.T) {
	if harness.NotForStock(t, "stock stops at the first refused batch, and so never reaches the higher ordinals") {
		return
	}
	s := harness.New(t)
	validatePods(t, s, func(pod *corev1.Pod) int {
		if pod.Name == "db-2" || pod.Annotations[batchv1.JobCompletionIndexAnnotation] == "0" {
			return http.StatusForbidden
		}
		return http.StatusOK
	})
	f := newFleet(s, 5)
	set := harness.StatefulSet("db", 5)
	set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	s.Create(set, f["indexed"])
	first := s.AwaitReadyPods(8).Named("db-0")
	refusals := func() int {
		return len(slices.DeleteFunc(failedPodCreates(s), func(r controlplane.Request) bool { return r.Name != "db-2" }))
	}
	s.Eventually("db-2 to wait 16 s", func() bool { return refusals() >= 7 })
	before := refusals()

	s.Delete(first)

	s.AwaitPods("a new db-0", func(pods harness.Pods) bool { return pods.Named("db-0") != nil && pods.Named("db-0").UID != first.UID })
	harness.Equal(t, "tries of db-2 before db-0 was back", refusals(), before)
}

func TestFaultJobsBehindAQuotaTakeTurns(t *testing.T) {
	if harness.NotForStock(t, "stock waits out its back-off after a quota is raised") {
		return
	}
	const jobs, turnsPerSecond = 60, 5
	s := harness.New(t)
	s.SetPodQuota(0)
	began := time.Now()
	for i := range jobs {
		s.Create(harness.Job(fmt.Sprint("job", i), 1, 1))
	}
	s.Eventually("each Job to be refused", func() bool { return len(failedPodCreates(s)) >= jobs })

	// As when pods come and go, each change makes room for one.
	for room := 1; room <= 10; room++ {
		quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "pods"}}
		s.EditStatus(quota, func() {
			quota.Status.Hard[corev1.ResourcePods] = *resource.NewQuantity(int64(room), resource.DecimalSI)
		})
		s.AwaitPods("the room to be used", func(pods harness.Pods) bool { return len(pods) == room })
	}

	refused := len(failedPodCreates(s))
	limit := jobs + 2*10 + turnsPerSecond*int(time.Since(began).Seconds()+1)
	harness.Equal(t, fmt.Sprintf("%d refusals are at most %d", refused, limit), refused <= limit, true)
	s.SetPodQuota(1000)
	s.AwaitPods("one of each Job", func(pods harness.Pods) bool { return len(pods) == jobs })
}

func TestFaultBrokenWebhookDoesNotDelayAHandover(t *testing.T) {
	if harness.NotForStock(t, aboutOurProcess) {
		return
	}
	s := harness.NewPrivate(t)
	validatePods(t, s.Scenario, func(*corev1.Pod) int { return http.StatusInternalServerError })
	leader := s.StartManager("--leader-elect=true", "--leader-elect-resource-name="+s.Namespace)
	rs := harness.ReplicaSet("web", 1)
	s.Create(rs)
	s.AwaitEvent(rs, "FailedCreate", "failed calling webhook")

	s.Must(leader.Stop())

	lease, err := s.Client.CoordinationV1().Leases(metav1.NamespaceSystem).Get(s.Context(), s.Namespace, metav1.GetOptions{})
	s.Must(err)
	harness.Equal(t, "the lease's holder", *lease.Spec.HolderIdentity, "")
}
