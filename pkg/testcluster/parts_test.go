package testcluster_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/pkg/testcluster"
)

func TestPartsComeOnlyOnRequest(t *testing.T) {
	plane, err := startServer() // The parts would stay on the shared one.
	must(t, err)
	t.Cleanup(func() { must(t, plane.Stop()) })
	found := func() string {
		admin, err := plane.Client.RbacV1().ClusterRoles().Get(t.Context(), "admin", metav1.GetOptions{})
		must(t, err)
		pods, err := plane.Client.CoreV1().Pods(metav1.NamespaceSystem).List(t.Context(), metav1.ListOptions{})
		must(t, err)
		classes, err := plane.Client.StorageV1().StorageClasses().List(t.Context(), metav1.ListOptions{})
		must(t, err)
		return fmt.Sprintf("rules=%t pods=%t class=%t", len(admin.Rules) > 0, len(pods.Items) > 0, len(classes.Items) > 0)
	}
	// The last start shows too that the earlier one's kube-root-ca.crt is no sign of a real cluster.
	for _, c := range []struct {
		parts []string
		want  string
	}{
		{nil, "rules=false pods=false class=false"},
		{[]string{"all", "-storage-class"}, "rules=true pods=true class=false"},
		{[]string{"storage-class"}, "rules=true pods=false class=true"},
	} {
		cluster := start(t, plane.Config, testcluster.Options{Parts: c.parts})
		if got := found(); got != c.want {
			t.Errorf("%q: got %s, want %s", c.parts, got, c.want)
		}
		cluster.Stop()
	}
	if _, err := testcluster.Start(t.Context(), plane.Config, testcluster.Options{Parts: []string{"dns"}}); err == nil || !strings.Contains(err.Error(), `unknown part "dns"`) {
		t.Errorf("got the error %v", err)
	}
}
