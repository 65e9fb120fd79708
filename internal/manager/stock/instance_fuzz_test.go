package stock

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func FuzzCommandLine(f *testing.F) {
	for _, seed := range []string{
		"", "kube-controller-manager --controllers=*,-job", "--controllers", "--controllers=", "--controllers ,,-", "--leader-elect=maybe",
		`sh -c "exec kcm '--controllers=-job' --leader_elect=false"`, "--leader-elect-resource-name other", "\x00\xff",
	} {
		f.Add(seed)
	}
	parse := func(args ...string) instance {
		return instanceOf(&corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Args: args}}}})
	}
	f.Fuzz(func(t *testing.T, line string) {
		whole, split := parse(line), parse(strings.Split(line, " ")...)
		if len(whole.controllers) == 0 || !slices.Equal(whole.controllers, split.controllers) || whole.usesLease != split.usesLease {
			t.Errorf("%q is %+v as one argument and %+v as several", line, whole, split)
		}
		if last := parse(line, "--controllers=-job", "--leader-elect=false"); last.usesLease || last.controllers[len(last.controllers)-1] != "-job" {
			t.Errorf("%q hides the flags after it: %+v", line, last)
		}
	})
}
