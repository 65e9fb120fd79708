package integration

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/simulated/simnode"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/promises"
)

const aboutOurReleases = "it is about our own releases"

// With RECORD_PROMISES set, this also writes a new fixture and extends the lists: see CONTRIBUTING.md.
func TestPromisedAnnotationsMetricsAndRoutesRemain(t *testing.T) {
	if harness.NotForStock(t, aboutOurReleases) {
		return
	}
	s := harness.NewPrivate(t)
	m := s.StartServed(electing(s.Namespace)...)
	storeReleaseWorkloads(t, s)
	storeRollouts(t, s.Scenario)
	if promises.Recording() {
		writeFixture(t, s.Scenario)
	}
	promises.Annotations.Check(t, slices.Concat(annotationsOn(exportObjects(s.Scenario)), annotationsRead(s.Scenario)))

	m.AwaitAnswer("/readyz", http.StatusOK, "ok")
	var answers []string
	for _, route := range promises.Routes.Promised(t) {
		path, _, _ := strings.Cut(route, " ")
		code, _ := m.Get(s.ControlPlane.Config, path)
		answers = append(answers, path+" "+strconv.Itoa(code))
	}
	harness.Equal(t, "routes", answers, promises.Routes.Promised(t))

	provokeJobMetrics(s.Scenario)
	_, scrape := m.Get(s.ControlPlane.Config, "/metrics")
	promises.ServedMetrics.Check(t, metricsIn(scrape))
}

func annotationsOn(objects []*unstructured.Unstructured) (found []string) {
	for _, object := range objects {
		for key := range object.GetAnnotations() {
			// The scenario itself sets the opt-ins, so their presence shows nothing.
			if strings.HasPrefix(key, ourPrefix) && !slices.Contains(optInKeys(), key) {
				found = append(found, object.GetKind()+" has "+key)
			}
		}
	}
	return found
}

func optInKeys() []string {
	return []string{
		ourPrefix + "abort-on-failure", ourPrefix + "balance-scale-down", ourPrefix + "replace-stuck-pods",
		ourPrefix + "steps", ourPrefix + "progress-deadline", ourPrefix + "promote", ourPrefix + "abort",
	}
}

// annotationsRead gives each opt-in a bad value, and awaits the warning which shows that the manager read it.
func annotationsRead(s *harness.Scenario) (found []string) {
	for _, optIn := range []struct {
		kind, name string
		workload   client.Object
	}{
		{"Deployment", "abort-on-failure", harness.Deployment("bad-abort", 0)},
		{"Deployment", "balance-scale-down", harness.Deployment("bad-balance", 0)},
		{"ReplicaSet", "balance-scale-down", harness.ReplicaSet("bad-set-balance", 0)},
		{"StatefulSet", "replace-stuck-pods", harness.StatefulSet("bad-replace", 0)},
	} {
		optIn.workload.SetAnnotations(map[string]string{ourPrefix + optIn.name: "yes please"})
		s.Create(optIn.workload)
		s.AwaitEvent(optIn.workload, "InvalidAnnotation", optIn.name)
		found = append(found, optIn.kind+" reads "+ourPrefix+optIn.name)
	}
	return found
}

// provokeJobMetrics causes the events without which some metrics of Jobs are not served.
func provokeJobMetrics(s *harness.Scenario) {
	external := harness.Job("external", 1, 1)
	external.Spec.ManagedBy = new("example.com/other")
	failing := harness.Job("failing", 1, 1, harness.Image("failing"))
	failing.Spec.PodFailurePolicy = jobExitCodeRule(batchv1.PodFailurePolicyActionFailJob, 1)
	s.Create(external, failing)
	s.Await(failing, "failed", func() bool { return failing.Status.Failed == 1 })
	s.Settle(failing)
}

// metricsIn lists the series of a scrape by name and labels. A histogram's count stands for its buckets and sum.
func metricsIn(scrape string) (found []string) {
	series := regexp.MustCompile(`(?m)^(\w+)(\{.*\})? `)
	label := regexp.MustCompile(`(\w+)="(?:[^"\\]|\\.)*"`)
	leftOut := regexp.MustCompile(`^(go|process)_|_(bucket|sum)$`)
	for _, match := range series.FindAllStringSubmatch(scrape, -1) {
		var labels []string
		for _, pair := range label.FindAllStringSubmatch(match[2], -1) {
			labels = append(labels, pair[1])
		}
		if !leftOut.MatchString(match[1]) {
			found = append(found, promises.Metric(match[1], labels))
		}
	}
	return found
}

func TestObjectsOfEveryReleaseAreTakenOverAsTheyAre(t *testing.T) {
	if harness.NotForStock(t, aboutOurReleases) {
		return
	}
	t.Parallel()
	for format := 1; format <= recordedFormats(t); format++ {
		t.Run(fmt.Sprint("format-", format), func(t *testing.T) {
			s := harness.NewPrivate(t)
			takeOverFixture(t, s, format)
			resumeRollouts(t, s.Scenario, format)
			resumeReleaseWorkloads(t, s)
		})
	}
}

// takeOverFixture starts the manager on a fixture's objects, and checks that it leaves them as they are.
func takeOverFixture(t *testing.T, s *harness.Private, format int) {
	s.SetFate(simnode.LeaveAlone())
	loadFixture(s.Scenario, format)
	s.SetFateFunc(releaseFate)
	before, podsLoaded := outline(s.Scenario), len(s.Pods())

	s.StartManager()
	settleEveryKind(s)
	harness.Equal(t, "objects", outline(s.Scenario), before)
	harness.Equal(t, "pods created", s.History().Created[podsLoaded:].Names(), nil)
	harness.Equal(t, "pods deleted", s.History().Deleted.Names(), nil)
	for _, write := range s.Writes() {
		// The outline shows that such a patch left the spec alone.
		annotatesRevision := write.Verb == "patch" && (write.Resource == "replicasets" || write.Resource == "controllerrevisions")
		if write.Subresource != "status" && !annotatesRevision {
			t.Errorf("unexpected write: %s", write)
		}
	}
}

// resumeReleaseWorkloads checks that the workloads of storeReleaseWorkloads go on from where they were recorded.
func resumeReleaseWorkloads(t *testing.T, s *harness.Private) {
	aborted := harness.Deployment("aborted", 0)
	s.Get(aborted)
	harness.Equal(t, "still timed out", slices.ContainsFunc(aborted.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
		return c.Reason == "ProgressDeadlineExceeded"
	}), true)

	failToPull(s.Scenario)
	halfDone := harness.Job("half-done", 0, 0)
	s.Await(halfDone, "complete", func() bool { return halfDone.Status.CompletionTime != nil })
	harness.Equal(t, "pods that succeeded", halfDone.Status.Succeeded, 2)
	harness.Equal(t, "pods that the Job ever had", len(s.History().Created.OwnedBy(halfDone)), 2)

	releaseWithDeadline(s.Scenario, aborted, "v3", 600*time.Second)
	s.Kubectl("set", "image", "deploy/web", "deploy/altered", "sts/db", "ds/agent", "main=v3")
	s.AwaitPods("all of the five workloads on v3", func(pods harness.Pods) bool {
		changed := pods.Where(func(pod *corev1.Pod) bool {
			return slices.Contains([]string{"aborted", "web", "altered", "db", "agent"}, pod.Labels["app"])
		})
		return len(changed) == 5 && len(changed.WithImage("v3").Ready()) == 5
	})
}

// outline has what a takeover must not change: which objects exist, their specs (by generation) and their revision numbers.
func outline(s *harness.Scenario) (lines []string) {
	for _, object := range exportObjects(s) {
		revision, _, _ := unstructured.NestedInt64(object.Object, "revision")
		lines = append(lines, fmt.Sprintln(object.GetKind(), object.GetName(), object.GetUID(), object.GetGeneration(),
			revision, object.GetAnnotations()[deploymentPrefix+"revision"], object.GetLabels()))
	}
	return lines
}
