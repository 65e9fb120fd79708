package integration

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

func TestDaemonSetUpdateWaitsForRefusedPod(t *testing.T) {
	s := newDaemonScenario(t, 3)
	s.setBounds(updateBounds{maxSurge: "0", maxUnavailable: "2"})
	pods := s.start()
	s.SetPodQuota(0)
	s.Delete(pods[0])
	s.AwaitEvent(s.ds, "FailedCreate", "exceeded quota")

	s.setImage("v2")
	s.Await(s.ds, "the new generation", func() bool { return s.ds.Status.ObservedGeneration == s.ds.Generation })
	s.Settle(s.ds)
	harness.Equal(t, "pods", s.Pods().Active().Names(), pods[1:].Names())

	s.SetPodQuota(10)
	nudgeStock(t, s.Scenario, s.ds, "stock does not notice that a quota is raised")
	harness.Equal(t, "updated pods", len(s.awaitComplete(3).WithImage("v2")), 3)
}

func TestDaemonSetMadeAgain(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]harness.TemplateOption{
		"the same template": nil, "another image": harness.Image("v2"), "one more annotation": harness.Annotation("note", "new"),
	} {
		t.Run(name, func(t *testing.T) {
			s := newDaemonScenario(t, 2)
			successor := s.ds.DeepCopy()
			s.start()
			deleteAndOrphan(s.Scenario, s.ds)

			s.ds = successor
			replaced := 0
			if edit != nil {
				edit(&s.ds.Spec.Template)
				replaced = harness.Differs(t, "stock trusts the generation label of an adopted daemon pod", 2, 0)
			}
			s.start()
			s.Settle(s.ds)
			harness.Equal(t, "pods replaced", len(s.History().Deleted), replaced)
		})
	}
}

func TestDaemonSetIgnoresOverwrittenGeneration(t *testing.T) {
	s := newDaemonScenario(t, 1)
	s.start()
	s.Edit(s.ds, func() { s.ds.Annotations = nil })
	s.Settle(s.ds)
	harness.Equal(t, "pods deleted", s.History().Deleted.Names(), nil)

	s.Edit(s.ds, func() {
		harness.Image("v2")(&s.ds.Spec.Template)
		s.ds.Annotations = map[string]string{appsv1.DeprecatedTemplateGeneration: "0"}
	})
	harness.Equal(t, "image", harness.ImageOf(s.awaitComplete(1)[0]), "v2")
}
