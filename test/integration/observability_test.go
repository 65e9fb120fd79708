package integration

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/optin"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// logLine has the fields that the lines about destructive acts share.
type logLine struct {
	Msg, Controller, Owner, Node, Reason, Detail string
	Pod                                          struct{ Namespace, Name string }
	From, To                                     int
}

func logLines(log, message string) (lines []logLine) {
	for text := range strings.Lines(log) {
		var line logLine
		if json.Unmarshal([]byte(text), &line) == nil && line.Msg == message {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestEachDeletionIsLoggedAndCounted(t *testing.T) {
	s := harness.NewPrivate(t)
	if harness.NotForStock(t, "stock gives no reasons") {
		return
	}
	manager := s.StartServed("--logging-format=json", "-v=0")
	deployment, set := harness.Deployment("web", 3), harness.StatefulSet("db", 2)
	s.Create(deployment, set)
	before := s.AwaitReadyPods(5)
	s.Edit(deployment, func() { deployment.Spec.Replicas = new(int32(1)) })
	s.Edit(set, func() { set.Spec.Template.Spec.Containers[0].Image = "next" })
	manager.AwaitAnswer("/metrics", http.StatusOK, `workload_controller_manager_pod_deletions_total{controller="replicaset-controller",reason="ScaleDown"} 2`)
	manager.AwaitAnswer("/metrics", http.StatusOK, `workload_controller_manager_pod_deletions_total{controller="statefulset-controller",reason="Rollout"} 2`)
	s.Eventually("a line for each", func() bool { return len(logLines(manager.Log(), "Deleted pod")) == 4 })
	for _, line := range logLines(manager.Log(), "Deleted pod") {
		pod := before.Named(line.Pod.Name)
		owner := object.OwnerOf(pod)
		if line.Node != pod.Spec.NodeName || line.Owner != string(owner.Kind)+"/"+owner.Name || line.Reason == "" || line.Detail == "" {
			t.Errorf("the line about %s on %s is %+v", pod.Name, pod.Spec.NodeName, line)
		}
	}
	var resizes []string
	for _, line := range logLines(manager.Log(), "Resized") {
		resizes = append(resizes, fmt.Sprint(line.Owner, " ", line.From, " ", line.To))
	}
	harness.Equal(t, "resizes", resizes, []string{"Deployment/web 0 3", "Deployment/web 3 1"})
}

func TestARefusalThatLastsIsCountedAndFloodsNoLog(t *testing.T) {
	s := harness.NewPrivate(t)
	if harness.NotForStock(t, "stock logs every try") {
		return
	}
	manager := s.StartServed("--logging-format=json", "-v=0")
	s.SetPodQuota(0)
	s.Create(harness.ReplicaSet("web", 1))
	s.Eventually("five refusals", func() bool {
		return countWrites(s.Scenario, func(r controlplane.Request) bool { return r.Code == http.StatusForbidden }) >= 5
	})
	manager.AwaitAnswer("/metrics", http.StatusOK, `workload_controller_manager_writes_total{controller="replicaset-controller",result="failed"}`)
	manager.AwaitAnswer("/metrics", http.StatusOK, `workload_controller_manager_ready{check="replicaset-controller"} 1`)
	harness.Equal(t, "lines", len(logLines(manager.Log(), "Write failed; will retry")), 2)
}

func TestMistypedAnnotationsGetAWarning(t *testing.T) {
	s := harness.New(t)
	if harness.NotForStock(t, "stock knows none of our annotations") {
		return
	}
	const typo = object.AnnotationPrefix + "abort-on-failiure"
	deployment := harness.Deployment("web", 1)
	deployment.Annotations = map[string]string{typo: "true", optin.AbortOnFailure: "True", optin.BalanceScaleDown: "example.com/rack"}
	others := []client.Object{
		harness.StatefulSet("db", 0), harness.DaemonSet("agent", s.OnOwnNodes()), harness.ReplicaSet("set", 0),
		harness.ReplicationController("old", 0), harness.Job("once", 1, 0), harness.CronJob("yearly", "0 0 1 1 *"),
	}
	s.Create(deployment)
	for _, other := range others {
		other.SetAnnotations(map[string]string{typo: "true"})
		s.Create(other)
	}
	for _, mistyped := range append(others, deployment) {
		harness.Equal(t, "the event's type", s.AwaitEvent(mistyped, "InvalidAnnotation", typo).Type, corev1.EventTypeWarning)
	}
	s.AwaitEvent(deployment, "InvalidAnnotation", "no node has the label example.com/rack")
	s.Settle(deployment)
	warnings := s.Events(deployment)
	for _, set := range s.ReplicaSets() {
		if set.Name != "set" {
			warnings = append(warnings, s.Events(set)...)
		}
	}
	warnings = slices.DeleteFunc(warnings, func(event *corev1.Event) bool { return event.Type != corev1.EventTypeWarning })
	harness.Equal(t, "warnings about the Deployment and its ReplicaSet", len(warnings), 2)
}
