package simnode

import (
	"strings"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
)

func TestToleratedFor(t *testing.T) {
	const unreachable = corev1.TaintNodeUnreachable
	tolerates := func(key string, seconds *int64) corev1.Toleration {
		return corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, TolerationSeconds: seconds}
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{Tolerations: []corev1.Toleration{
		tolerates("always", nil), tolerates("briefly", new(int64(5))), tolerates("long", new(int64(300))), tolerates(unreachable, new(int64(300))),
	}}}
	for _, c := range []struct {
		taints string
		failed bool
		want   string
	}{
		{taints: "", want: "for good"},
		{taints: "always", want: "for good"},
		{taints: "always other", want: "0s"},
		{taints: "long always briefly", want: "5s"},
		{taints: "long", failed: true, want: "5m0s"},
		{taints: unreachable, want: "5m0s"},
		{taints: unreachable, failed: true, want: "0s"},
	} {
		var taints []corev1.Taint
		for key := range strings.FieldsSeq(c.taints) {
			taints = append(taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoExecute})
		}
		got := "for good"
		if stay, isLimited := toleratedFor(logr.Discard(), pod, taints, c.failed); isLimited {
			got = stay.String()
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
