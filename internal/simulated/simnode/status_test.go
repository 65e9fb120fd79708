package simnode

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// podOf builds a pod from a list of containers such as "init:setup sidecar:proxy app".
func podOf(policy corev1.RestartPolicy, containers string) *corev1.Pod {
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "node", RestartPolicy: policy}}
	for word := range strings.FieldsSeq(containers) {
		switch kind, name, _ := strings.Cut(word, ":"); kind {
		case "init":
			pod.Spec.InitContainers = append(pod.Spec.InitContainers, corev1.Container{Name: name})
		case "sidecar":
			pod.Spec.InitContainers = append(pod.Spec.InitContainers, corev1.Container{Name: name, RestartPolicy: new(corev1.ContainerRestartPolicyAlways)})
		default:
			pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: word})
		}
	}
	return pod
}

// describe sums up a status in one line, with a + for each restart of a container.
func describe(status corev1.PodStatus) string {
	words := []string{string(status.Phase), status.Reason}
	if slices.ContainsFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }) {
		words = append(words, "ready")
	}
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		state := "running"
		if wait := container.State.Waiting; wait != nil {
			state = wait.Reason
		} else if end := container.State.Terminated; end != nil {
			state = fmt.Sprint(end.Reason, ":", end.ExitCode, end.Message)
		}
		words = append(words, container.Name+"="+state+strings.Repeat("+", int(container.RestartCount)))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// story follows a pod from one wake-up to the next. At each it checks that a second report would write nothing.
func story(t *testing.T, pod *corev1.Pod, fate Fate, steps int) (lines []string) {
	for age := time.Duration(0); len(lines) < steps; {
		report := func() *report {
			r := newReport(pod, fate.resolve(isOfJob(pod)), podClock{onNode: age, inFate: age})
			r.now = metav1.Unix(int64(1000+len(lines)), 0)
			r.live()
			r.addRuntimeDetails(&corev1.Node{})
			return r
		}
		r := report()
		pod.Status, lines = *r.status, append(lines, age.String()+" "+describe(*r.status))
		if isTerminal(pod.Status.Phase) {
			break
		}
		if again := report(); !equality.Semantic.DeepEqual(again.status, r.status) {
			t.Errorf("at %s the status does not settle: %+v, and then %+v", age, r.status, again.status)
		}
		if r.changesIn == 0 {
			break
		}
		age += r.changesIn
	}
	return lines
}

func TestWhatBecomesOfAPod(t *testing.T) {
	const always, never, onFailure = corev1.RestartPolicyAlways, corev1.RestartPolicyNever, corev1.RestartPolicyOnFailure
	withDeadline := podOf(always, "app")
	withDeadline.Spec.ActiveDeadlineSeconds = new(int64(5))
	slowToStart := podOf(always, "init:i init:j app")
	slowToStart.Spec.ActiveDeadlineSeconds = new(int64(5))
	for _, c := range []struct {
		pod  *corev1.Pod
		fate string
		want []string
	}{
		{podOf(always, "app"), "manual,after=1s", []string{"0s "}},
		{podOf(always, "app"), "ready,after=2s", []string{"0s Pending app=ContainerCreating", "2s Running ready app=running"}},
		{podOf(never, "init:i sidecar:s app"), "oom-killed,message=!,after=2s", []string{
			"0s Running ready i=Completed:0 s=running app=running", "2s Failed i=Completed:0 s=Completed:0 app=OOMKilled:137!",
		}},
		{podOf(always, "app"), "crash-loop", []string{
			"0s Running app=CrashLoopBackOff+", "250ms Running app=CrashLoopBackOff++", "750ms Running app=CrashLoopBackOff+++", "1.75s Running app=CrashLoopBackOff++++",
		}},
		{podOf(always, "app"), "exit=0,after=1s", []string{
			"0s Running ready app=running", "1s Running app=CrashLoopBackOff+", "1.25s Running ready app=running+", "2.25s Running app=CrashLoopBackOff++",
		}},
		{podOf(never, "a b"), "exit=0; container=b,exit=3,after=1s", []string{"0s Running a=Completed:0 b=running", "1s Failed a=Completed:0 b=Error:3"}},
		{podOf(always, "a b"), "container=b,never-ready", []string{"0s Running a=running b=running"}},
		{podOf(always, "a b"), "container=b,image-pull-failure,reason=ErrImagePull", []string{"0s Pending a=running b=ErrImagePull"}},
		{podOf(always, "sidecar:s app"), "container=s,never-ready", []string{"0s Running s=running app=running"}},
		{podOf(never, "init:i init:j app"), "exit=0,after=1s; container=i,after=2s; container=j,after=3s", []string{
			"0s Pending i=running j=PodInitializing app=PodInitializing", "2s Pending i=Completed:0 j=running app=PodInitializing",
			"5s Running ready i=Completed:0 j=Completed:0 app=running", "6s Succeeded i=Completed:0 j=Completed:0 app=Completed:0",
		}},
		{podOf(never, "init:i app"), "container=i,exit=1", []string{"0s Failed i=Error:1 app=PodInitializing"}},
		{podOf(onFailure, "init:i app"), "container=i,exit=1", []string{
			"0s Pending i=CrashLoopBackOff+ app=PodInitializing", "250ms Pending i=CrashLoopBackOff++ app=PodInitializing",
			"750ms Pending i=CrashLoopBackOff+++ app=PodInitializing", "1.75s Pending i=CrashLoopBackOff++++ app=PodInitializing",
		}},
		{podOf(always, "app"), "evicted,after=1s", []string{"0s Running ready app=running", "1s Failed Evicted app=Error:137"}},
		{slowToStart, "container=i,after=9s", []string{
			"0s Pending i=running j=PodInitializing app=PodInitializing", "5s Failed DeadlineExceeded i=Error:137 j=PodInitializing app=ContainerStatusUnknown:137",
		}},
		{withDeadline, "ready", []string{"0s Running ready app=running", "5s Failed DeadlineExceeded app=Error:137"}},
	} {
		fate, err := ParseFate(c.fate)
		if err != nil {
			t.Fatal(err)
		}
		if got := story(t, c.pod, fate, 4); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", c.fate, got, c.want)
		}
	}
}

func TestAnnotationIsLaidOverTheRuleAndThatOverTheCommand(t *testing.T) {
	for _, c := range []struct {
		annotation    string
		rule, want    Fate
		wantComplaint string
	}{
		{want: Ready().WithContainer("app", Exit(1))},
		{rule: NeverReady(), want: NeverReady()},
		{annotation: "after=1s", rule: Exit(2), want: Exit(2).After(time.Second)},
		{annotation: "ready", rule: Exit(2).After(time.Hour).StopsAfter(time.Second), want: Ready().StopsAfter(time.Second)},
		{annotation: "cpu=0", rule: Ready().WithUsage(uses("1", "1Gi")), want: Ready().WithUsage(uses("0", "1Gi"))},
		{annotation: "exit=x", rule: NeverReady(), want: NeverReady(), wantComplaint: `fate="exit=x"`},
		{annotation: "ready", rule: Ready().After(-time.Second), want: Ready(), wantComplaint: "-1s is negative"},
		{rule: Ready().WithContainer("typo", Exit(1)), want: Ready().WithContainer("typo", Exit(1)), wantComplaint: `container "typo"`},
	} {
		pod := podOf(corev1.RestartPolicyAlways, "app")
		pod.Spec.Containers[0].Command = []string{"false"}
		if c.annotation != "" {
			pod.Annotations = map[string]string{FateAnnotation: c.annotation}
		}
		s := &Simulator{options: Options{ActOutCommands: true, Fate: func(*corev1.Pod) Fate { return c.rule }}}
		got, err := s.fateOf(pod)
		if got != c.want || (err == nil) != (c.wantComplaint == "") || !strings.Contains(fmt.Sprint(err), c.wantComplaint) {
			t.Errorf("%q over %+v: got %+v and the error %v", c.annotation, c.rule, got, err)
		}
	}
}

// A test that slows down the pods of a rollout must not send the old ones back to their start.
func TestRunningPodDoesNotStartAgain(t *testing.T) {
	for _, fate := range []Fate{Ready().After(time.Hour), Ready().WithContainer("app", Ready().After(time.Hour))} {
		pod := podOf(corev1.RestartPolicyAlways, "app")
		story(t, pod, Ready(), 1)
		if got := story(t, pod, fate, 1); got[0] != "0s Running ready app=running" {
			t.Errorf("%+v: got %q", fate, got)
		}
	}
}
