package simnode

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestTheSourcesOfAFateAreLayered(t *testing.T) {
	parse := func(text string) Fate {
		fate, err := ParseFate(text)
		if err != nil {
			t.Fatal(err)
		}
		return fate
	}
	for _, c := range []struct{ annotation, rule, want string }{
		{"after=5s,message=late", "cpu=1", "exit=0,after=5s,message=late,cpu=1; container=i,exit=1; container=app,exit=3,after=5s,message=late"},
		{"ready", "container=app,cpu=500m", "ready; container=i,exit=1; container=app,cpu=500m"},
		{"container=i,exit=0", "never-ready", "never-ready; container=i,exit=0"},
	} {
		pod := podOf(corev1.RestartPolicyNever, "init:i app")
		pod.Annotations, pod.OwnerReferences = map[string]string{FateAnnotation: c.annotation}, []metav1.OwnerReference{{Kind: "Job", Controller: new(true)}}
		pod.Spec.InitContainers[0].Command, pod.Spec.Containers[0].Command = []string{"false"}, []string{"sh", "-c", "exit 3"}
		s := &Simulator{options: Options{ActOutCommands: true, Fate: func(*corev1.Pod) Fate { return parse(c.rule) }}}
		got, err := s.fateOf(pod)
		if got.isAssumed = false; got != parse(c.want) || err != nil {
			t.Errorf("%q over %q is not %q: %+v, %v", c.annotation, c.rule, c.want, got, err)
		}
	}
}
