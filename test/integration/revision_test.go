package integration

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/workloadcontrollermanager/workload-controller-manager/test/controlplane"
	"github.com/workloadcontrollermanager/workload-controller-manager/test/harness"
)

// revisioned is a DaemonSet or a StatefulSet of one pod, not yet created.
type revisioned struct {
	*harness.Scenario

	object client.Object
	// ref is its name for kubectl.
	ref           string
	template      *corev1.PodTemplateSpec
	limit         **int32
	collisions    **int32
	awaitComplete func() harness.Pods
}

func forBothRevisioned(t *testing.T, scenario func(*testing.T, revisioned)) {
	t.Parallel()
	t.Run("DaemonSet", func(t *testing.T) {
		s := newDaemonScenario(t, 1)
		scenario(t, revisioned{
			Scenario: s.Scenario, object: s.ds, ref: "daemonset/agent", awaitComplete: func() harness.Pods { return s.awaitComplete(1) },
			template: &s.ds.Spec.Template, limit: &s.ds.Spec.RevisionHistoryLimit, collisions: &s.ds.Status.CollisionCount,
		})
	})
	t.Run("StatefulSet", func(t *testing.T) {
		s := newStatefulScenario(t, 1)
		scenario(t, revisioned{
			Scenario: s.Scenario, object: s.set, ref: "statefulset/db", awaitComplete: s.awaitComplete,
			template: &s.set.Spec.Template, limit: &s.set.Spec.RevisionHistoryLimit, collisions: &s.set.Status.CollisionCount,
		})
	})
}

func (s revisioned) rollOut(image string) {
	s.Edit(s.object, func() {
		harness.Image(image)(s.template)
		s.object.GetAnnotations()["kubernetes.io/change-cause"] = "to " + image
	})
	s.awaitComplete()
}

func (s revisioned) start() *corev1.Pod {
	s.object.SetAnnotations(map[string]string{"kubernetes.io/change-cause": "first"})
	s.Create(s.object)
	return s.awaitComplete()[0]
}

func (s revisioned) awaitNumbers(want ...int64) {
	s.Eventually("the revisions' numbers", func() bool {
		revisions := s.Revisions()
		slices.SortFunc(revisions, func(a, b *appsv1.ControllerRevision) int { return cmp.Compare(a.Revision, b.Revision) })
		return slices.EqualFunc(revisions, want, func(revision *appsv1.ControllerRevision, n int64) bool { return revision.Revision == n })
	})
}

func TestRevisionsWithKubectl(t *testing.T) {
	forBothRevisioned(t, func(t *testing.T, s revisioned) {
		// These are encoded in ways of their own, and kubectl compares bytes.
		s.template.Annotations = map[string]string{"note": "<a&b>"}
		s.template.Spec.Volumes = []corev1.Volume{{Name: "scratch", VolumeSource: corev1.VolumeSource{
			Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: harness.Claim("").Spec}},
		}}}
		s.start()
		s.rollOut("v2")
		history := strings.Fields(s.Kubectl("rollout", "history", s.ref))
		harness.Equal(t, "history", strings.Join(history[1:], " "), "REVISION CHANGE-CAUSE 1 first 2 to v2")
		harness.Equal(t, "an undo to the present is skipped", strings.Contains(s.Kubectl("rollout", "undo", s.ref, "--to-revision=2"), "skipped rollback"), true)

		s.Kubectl("rollout", "undo", s.ref)
		s.Kubectl("rollout", "status", s.ref)
		harness.Equal(t, "image after the undo", harness.ImageOf(s.awaitComplete()[0]), "v1")
		s.awaitNumbers(2, 3)

		s.Kubectl("rollout", "restart", s.ref)
		s.awaitComplete()
		s.awaitNumbers(2, 3, 4)
		harness.Equal(t, "pods created", len(s.History().Created), 4)
	})
}

func TestRevisionsAreTrimmed(t *testing.T) {
	forBothRevisioned(t, func(_ *testing.T, s revisioned) {
		*s.limit = new(int32(1))
		s.start()
		s.rollOut("v2")
		s.rollOut("v3")
		s.awaitNumbers(2, 3)
	})
}

// deleteAndOrphan stands in for --cascade=orphan, which needs a garbage collector.
func deleteAndOrphan(s *harness.Scenario, owner client.Object) {
	s.Delete(owner)
	s.Settle(owner)
	for _, pod := range s.Pods() {
		s.Edit(pod, func() { pod.OwnerReferences = nil })
	}
	for _, revision := range s.Revisions() {
		s.Edit(revision, func() { revision.OwnerReferences = nil })
	}
	s.Settle(owner)
}

func TestRevisionsAndPodsAreAdopted(t *testing.T) {
	forBothRevisioned(t, func(t *testing.T, s revisioned) {
		successor := s.object.DeepCopyObject().(client.Object)
		pod, revision := s.start(), s.Revisions()[0]
		deleteAndOrphan(s.Scenario, s.object)

		s.Create(successor)
		s.Await(pod, "adoption", func() bool { return metav1.IsControlledBy(pod, successor) })
		s.Await(revision, "adoption", func() bool { return metav1.IsControlledBy(revision, successor) })
		s.awaitComplete()
		s.awaitNumbers(1)
		harness.Equal(t, "pods deleted", s.History().Deleted.Names(), nil)
	})
}

func TestRevisionNameCollision(t *testing.T) {
	mayRefuse := harness.Differs(t, "after a conflict stock may send an outdated collisionCount, which the server refuses", false, true)
	forBothRevisioned(t, func(t *testing.T, s revisioned) {
		s.Tolerate(func(r controlplane.Request) bool {
			return mayRefuse && strings.Contains(r.Message, "status.collisionCount")
		})
		s.start()
		first := s.Revisions()[0]
		s.rollOut("v2")
		s.Delete(first)
		s.Create(&appsv1.ControllerRevision{ObjectMeta: metav1.ObjectMeta{Name: first.Name}, Data: runtime.RawExtension{Raw: []byte("{}")}})
		s.Settle(s.object)

		s.rollOut("v1")
		harness.Equal(t, "collisionCount", *s.collisions, new(int32(1)))
		s.awaitNumbers(0, 2, 3)
	})
}

func TestRevisionThatIsCorruptHarmsNothing(t *testing.T) {
	forBothRevisioned(t, func(t *testing.T, s revisioned) {
		s.start()
		corrupt := &appsv1.ControllerRevision{
			ObjectMeta: metav1.ObjectMeta{Name: "corrupt", Labels: s.template.Labels},
			Data:       runtime.RawExtension{Raw: []byte(`{"spec":{"template":7}}`)},
		}
		s.Create(corrupt)
		s.rollOut("v2")
		harness.Equal(t, "pods created", len(s.History().Created), 2)
	})
}

func TestRevisionAlteredByWebhook(t *testing.T) {
	if harness.NotForStock(t, "stock makes revisions without end if a webhook alters them") {
		return
	}
	forBothRevisioned(t, func(t *testing.T, s revisioned) {
		alterRevisions(t, s.Scenario)
		s.start()
		s.rollOut("v2")
		s.AwaitEvent(s.object, "TemplateAltered", "is not stored as it was written")
		s.Settle(s.object)
		s.awaitNumbers(1, 2)
		harness.Equal(t, "pods created", len(s.History().Created), 2)
	})
}

// alterRevisions has a webhook change the template in each revision that is created in the scenario's namespace.
func alterRevisions(t *testing.T, s *harness.Scenario) {
	patch := func() string { return `[{"op":"add","path":"/data/spec/template/spec/hostname","value":"altered"}]` }
	addWebhook(t, s, "controllerrevisions", patch, registrationv1.Create)
	s.Eventually("the webhook to be called", func() bool {
		probe := &appsv1.ControllerRevision{
			ObjectMeta: metav1.ObjectMeta{Name: "probe"}, Data: runtime.RawExtension{Raw: []byte(`{"spec":{"template":{"spec":{}}}}`)},
		}
		stored, err := s.Client.AppsV1().ControllerRevisions(s.Namespace).Create(s.Context(), probe, dryRun())
		return err == nil && strings.Contains(string(stored.Data.Raw), "altered")
	})
}
