package integration

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/faultproxy"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestFaultRejectedPodsAreReplacedUnderABackOff(t *testing.T) {
	if harness.NotForStock(t, "stock replaces a Deployment's rejected pods without any delay") {
		return
	}
	s := newDeploymentScenario(t, 1)
	s.SetFate(simnode.Rejected("OutOfcpu"))
	s.Create(s.d)

	expectBackOffThenRecover(t, s.Scenario)

	s.awaitComplete()
	harness.Equal(t, "event type", s.AwaitEvent(s.replicaSet("v1"), "ReplacementBackOff", "OutOfcpu").Type, corev1.EventTypeWarning)
}

func TestFaultLongHealthyPodsAreReplacedAtOnce(t *testing.T) {
	s := harness.New(t)
	rs := harness.ReplicaSet("web", 30)
	s.Create(rs)
	pods := s.AwaitReadyPods(30)
	s.SetPodFate(simnode.LeaveAlone(), pods...)

	for _, pod := range pods {
		s.EditStatus(pod, func() {
			pod.Status.StartTime = new(metav1.NewTime(time.Now().Add(-time.Hour)))
			pod.Status.Phase, pod.Status.Reason = corev1.PodFailed, "Evicted"
		})
	}

	s.AwaitPods("30 replacements", func(pods harness.Pods) bool { return len(pods.Ready()) == 30 })
	s.Settle(rs)
	harness.Equal(t, "pods created", len(s.History().Created), 60)
	harness.Equal(t, "a back-off", hasEvent(s, rs, "ReplacementBackOff"), false)
}

func TestFaultStaleDesiredReplicasDoesNotStallARollout(t *testing.T) {
	if harness.NotForStock(t, "stock stalls on a ReplicaSet of the right size with an outdated desired-replicas") {
		return
	}
	s := newDeploymentScenario(t, 3)
	old := harness.ReplicaSet("web", 3, harness.Label(appsv1.DefaultDeploymentUniqueLabelKey, "old"))
	old.Labels = old.Spec.Template.Labels
	old.Spec.Selector.MatchLabels = old.Labels
	old.Annotations = map[string]string{
		deploymentPrefix + "revision": "1", deploymentPrefix + "desired-replicas": "4", deploymentPrefix + "max-replicas": "4",
	}
	s.Create(old)
	s.AwaitReadyPods(3)
	s.holdBounds(podBounds{maxActive: 3, minReady: 2})

	s.setBounds(updateBounds{maxSurge: "0", maxUnavailable: "1"})
	harness.Image("v2")(&s.d.Spec.Template)
	s.start()

	s.awaitSizes(sizeByImage{"v1": 0, "v2": 3})
}

// podCreates returns the answers with that code to creates of a workload's pods.
func podCreates(s *harness.Scenario, workload string, code int) []controlplane.Request {
	return slices.DeleteFunc(s.Writes(), func(r controlplane.Request) bool {
		return r.Verb != "create" || r.Resource != "pods" || r.Code != code || !strings.HasPrefix(r.Name, workload)
	})
}

// expectPromptRetry lets the back-off of refused creates grow to its cap, and then calls admit. A pod that
// comes before the back-off has run out was prompted by that change, and not by a timer.
func expectPromptRetry(t *testing.T, s *harness.Scenario, f fleet, admit func()) {
	const lastButOneDelay, lastDelay, fewRequests = 16 * time.Second, 30 * time.Second, 20
	s.AddNodes(2)
	s.Create(f.objects()...)
	lastRefusal := map[string]time.Time{}
	for name := range f {
		s.Eventually("the back-off of "+name+" to reach its cap", func() bool {
			refused := podCreates(s, name, http.StatusForbidden)
			n := len(refused)
			if n > fewRequests {
				t.Fatalf("%s asked %d times while it was blocked", name, n)
			}
			if n < 2 {
				return false
			}
			lastRefusal[name] = refused[n-1].Time
			return refused[n-1].Time.Sub(refused[n-2].Time) >= lastButOneDelay
		})
	}

	admitted := time.Now()
	admit()

	f.awaitReady(s, 2)
	for name := range f {
		first := podCreates(s, name, http.StatusCreated)[0].Time
		t.Logf("%s: first pod %s after the change, %d refusals", name, first.Sub(admitted), len(podCreates(s, name, http.StatusForbidden)))
		harness.Equal(t, name+" waited out its back-off", first.Sub(lastRefusal[name]) >= lastDelay, false)
	}
	harness.Equal(t, "pods created", countByApp(s.History().Created), f.each(2))
}

func TestFaultRefusedCreatesResumeWithTheChange(t *testing.T) {
	t.Parallel()
	if harness.NotForStock(t, "stock waits out its back-off after a quota is raised or a ServiceAccount appears") {
		return
	}
	t.Run("quota", func(t *testing.T) {
		s := harness.New(t)
		s.SetPodQuota(0)
		expectPromptRetry(t, s, newFleet(s, 2), func() { s.SetPodQuota(100) })
	})
	t.Run("account", func(t *testing.T) {
		s := harness.New(t)
		f := newFleet(s, 2, func(template *corev1.PodTemplateSpec) { template.Spec.ServiceAccountName = "late" })
		expectPromptRetry(t, s, f, func() { s.Create(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "late"}}) })
	})
}

func TestFaultLostRepliesToCreatesCostNoPod(t *testing.T) {
	if harness.NotForStock(t, "stock creates again when a reply is lost and its watch lags") {
		return
	}
	s := harness.NewProxied(t)
	s.AddNodes(2)
	f := newFleet(s.Scenario, 2)
	f["ordered"].(*appsv1.StatefulSet).Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{harness.Claim("data")}
	for _, resource := range laggingResources() {
		s.Proxy.SetLag(resource, 3*time.Second)
	}
	creates := 0
	s.Proxy.SetRule(func(r faultproxy.Request) faultproxy.Fault {
		if r.Verb != "create" || !r.WritesIn(s.Namespace) {
			return faultproxy.None
		}
		creates++
		return []faultproxy.Fault{faultproxy.StoreThenTimeOut, faultproxy.StoreThenHangUp}[creates%2]
	})
	s.StartManager()

	began := time.Now()
	s.Create(f.objects()...)
	cronJob, _ := overdueCronJob(s.Scenario)
	resumeCronJob(s.Scenario, cronJob)
	f.awaitReady(s.Scenario, 2)
	t.Logf("settled after %s", time.Since(began))

	s.AwaitPods("the CronJob's", func(pods harness.Pods) bool { return len(pods.WithLabel("app", "nightly")) > 0 })
	want := f.each(2)
	want["nightly"] = 1
	harness.Equal(t, "pods created", countByApp(s.History().Created), want)
	harness.Equal(t, "ReplicaSets, the Deployment's among them", len(s.ReplicaSets()), 2)
	harness.Equal(t, "revisions", len(s.Revisions()), 3)
	harness.Equal(t, "Jobs, the one run among them", len(s.Jobs()), 3)
	for _, write := range s.Writes() {
		harness.Equal(t, fmt.Sprintf("sent again blindly: %s", write), write.Verb == "create" && write.Code == http.StatusConflict, false)
	}
}

// onPodCreates gives the scenario's next n pod creates a fault.
func onPodCreates(s *harness.Proxied, n int, fault faultproxy.Fault) {
	s.Proxy.SetRule(func(r faultproxy.Request) faultproxy.Fault {
		if n == 0 || r != (faultproxy.Request{Verb: "create", Resource: "pods", Namespace: s.Namespace}) {
			return faultproxy.None
		}
		n--
		return fault
	})
}

func releaseHeld(s *harness.Proxied) {
	s.Proxy.Release()
	s.Eventually("the server to answer the held requests", func() bool { return s.Proxy.Held() == 0 })
}

func TestFaultCreateThatLandsLateCostsNoPod(t *testing.T) {
	if harness.NotForStock(t, "stock sends a create again under a new name, so both can land") {
		return
	}
	s := harness.NewProxied(t)
	s.AddNodes(1)
	f := newFleet(s.Scenario, 1)
	s.StartManager()
	for _, object := range f {
		onPodCreates(s, 2, faultproxy.TimeOutThenStore)
		s.Create(object)
		s.Await(object, "a ready pod from the third try", func() bool { return reportedReady(object) == 1 })
	}
	harness.Equal(t, "creates on their way", s.Proxy.Held(), 2*len(f))

	releaseHeld(s)

	harness.Equal(t, "pods created", countByApp(s.History().Created), f.each(1))
}

func TestFaultOwnerMadeAgainDuringACreateStartsAtOnce(t *testing.T) {
	if harness.NotForStock(t, "stock keeps what it expects by the owner's name, so the new owner waits for the old one's pod") {
		return
	}
	s := harness.NewProxied(t)
	s.AddNodes(1)
	// A Deployment creates no pod, and its ReplicaSet would outlive it here.
	first, second := newFleet(s.Scenario, 1).without("deploy"), newFleet(s.Scenario, 1)
	s.StartManager()
	for name, object := range first {
		onPodCreates(s, 1, faultproxy.Hold)
		s.Create(object)
		s.Eventually("a create in flight", func() bool { return s.Proxy.Held() == 1 })

		s.Delete(object)
		s.Create(second[name])

		s.AwaitPods("one of the new "+name, func(pods harness.Pods) bool { return len(pods.OwnedBy(second[name]).Ready()) == 1 })
		releaseHeld(s)
	}

	for name, object := range first {
		s.AwaitPods("no finalizer for the old "+name, func(pods harness.Pods) bool { return len(pods.OwnedBy(object).Where(hasJobFinalizer)) == 0 })
		harness.Equal(t, "pods of the new "+name, len(s.History().Created.OwnedBy(second[name])), 1)
	}
}
