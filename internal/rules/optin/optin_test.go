package optin

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/engine/plan"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
)

func with(keys ...string) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{Annotations: map[string]string{}}
	for _, key := range keys {
		meta.Annotations[key] = "1"
	}
	return meta
}

func TestMistakes(t *testing.T) {
	const typo = object.AnnotationPrefix + "abort-on-failiure"
	inTemplate := func(keys ...string) corev1.PodTemplateSpec { return corev1.PodTemplateSpec{ObjectMeta: with(keys...)} }
	for _, c := range []struct {
		name  string
		owner object.API
		want  string
	}{
		{"all that a Deployment takes", &appsv1.Deployment{ObjectMeta: with(Steps, AbortOnFailure, BalanceScaleDown, Promote, "example.com/steps")}, ""},
		{"what an undo copies", &appsv1.Deployment{ObjectMeta: with(Progress, object.AnnotationPrefix+"served-before")}, ""},
		{"what a Deployment copies", &appsv1.ReplicaSet{ObjectMeta: with(AbortOnFailure, typo, "deployment.kubernetes.io/revision")}, ""},
		{"a fate in its place", &batchv1.Job{Spec: batchv1.JobSpec{Template: inTemplate(Fate)}}, ""},
		{"a typo", &appsv1.DaemonSet{ObjectMeta: with(typo)}, typo + " has no effect on a DaemonSet: the key is unknown, and the known ones are steps, check, label-canary, tolerance, abort-on-failure"},
		{"capitals", &appsv1.StatefulSet{ObjectMeta: with("Workload-Controller-Manager/Steps")}, "write its key in lower case"},
		{"another kind's key", &appsv1.Deployment{ObjectMeta: with(ReplaceStuckPods)}, "it belongs in the metadata of a StatefulSet"},
		{"a ReplicaSet without a Deployment", &appsv1.ReplicaSet{ObjectMeta: with(AbortOnFailure)}, "of a Deployment or StatefulSet or DaemonSet"},
		{"a kind that takes none", &corev1.ReplicationController{ObjectMeta: with(BalanceScaleDown)}, "no effect on a ReplicationController"},
		{"in the pod template", &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Template: inTemplate(Steps)}}, "no effect on a pod template"},
		{"in the job template", &batchv1.CronJob{Spec: batchv1.CronJobSpec{JobTemplate: batchv1.JobTemplateSpec{ObjectMeta: with(Fate)}}}, "in the metadata of a Pod"},
	} {
		got := Mistakes(c.owner)
		warnsAsWanted := len(got) == 1 && strings.Contains(got[0].Message, c.want)
		if (c.want == "" && len(got) > 0) || (c.want != "" && !warnsAsWanted) {
			t.Errorf("%s: got %v, want %q", c.name, got, c.want)
		}
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	for value, want := range map[string]struct{ on, warned bool }{
		"true": {on: true}, "True": {on: true}, "  TRUE\r\n": {on: true}, "False\n": {}, "yes": {warned: true}, "": {warned: true},
	} {
		var p plan.Plan
		on := Switch(&p, &metav1.ObjectMeta{Annotations: map[string]string{AbortOnFailure: value}}, AbortOnFailure)
		if on != want.on || (len(p.Notices) > 0) != want.warned {
			t.Errorf("%q gives %t and %v", value, on, p.Notices)
		}
	}
	var p plan.Plan
	if label := LabelKey(&p, &metav1.ObjectMeta{Annotations: map[string]string{BalanceScaleDown: " Rack\n"}}, BalanceScaleDown); label != "Rack" {
		t.Errorf("the label is %q, with %v", label, p.Notices)
	}
}
