package harness

import (
	"reflect"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Create creates the objects, in the scenario's namespace, and fills them with the server's reply.
func (s *Scenario) Create(objects ...client.Object) {
	s.t.Helper()
	for _, object := range objects {
		s.Must(s.cluster.client.Create(s.Context(), s.inNamespace(object)))
	}
}

func (s *Scenario) inNamespace(object client.Object) client.Object {
	s.t.Helper()
	namespaced, err := s.cluster.client.IsObjectNamespaced(object)
	s.Must(err)
	if namespaced && object.GetNamespace() == "" {
		object.SetNamespace(s.Namespace)
	}
	return object
}

// Exists re-reads the object by its name, and tells whether there is one.
func (s *Scenario) Exists(object client.Object) bool {
	s.t.Helper()
	// Decoding over the old content would keep the fields that have since been removed.
	fresh := reflect.New(reflect.TypeOf(object).Elem())
	err := s.cluster.client.Get(s.Context(), client.ObjectKeyFromObject(s.inNamespace(object)), fresh.Interface().(client.Object))
	if apierrors.IsNotFound(err) {
		return false
	}
	s.Must(err)
	reflect.ValueOf(object).Elem().Set(fresh.Elem())
	return true
}

// Get re-reads the object by its name.
func (s *Scenario) Get(object client.Object) {
	s.t.Helper()
	if !s.Exists(object) {
		s.t.Fatalf("%s does not exist", nameOf(object))
	}
}

// Edit re-reads the object, calls change and updates it, again if that conflicts.
func (s *Scenario) Edit(object client.Object, change func()) {
	s.t.Helper()
	s.edit(object, change, func() error { return s.cluster.client.Update(s.Context(), object) })
}

// EditStatus is Edit for the status. For a pod, first give it the fate simnode.LeaveAlone.
func (s *Scenario) EditStatus(object client.Object, change func()) {
	s.t.Helper()
	s.edit(object, change, func() error { return s.cluster.client.Status().Update(s.Context(), object) })
}

func (s *Scenario) edit(object client.Object, change func(), update func() error) {
	s.t.Helper()
	s.Eventually("an update of "+nameOf(object)+" without conflict", func() bool {
		s.Get(object)
		change()
		err := update()
		if !apierrors.IsConflict(err) {
			s.Must(err)
		}
		return err == nil
	})
}

// Delete deletes the object, by default with background propagation: the other
// policies add a finalizer that nothing here removes.
func (s *Scenario) Delete(object client.Object, opts ...client.DeleteOption) {
	s.t.Helper()
	opts = append([]client.DeleteOption{client.PropagationPolicy(metav1.DeletePropagationBackground)}, opts...)
	s.Must(s.cluster.client.Delete(s.Context(), s.inNamespace(object), opts...))
}

// deleteAll deletes the matching objects without a grace period. The server deletes them one by one and ends any request after a minute,
// which on a busy machine is too short for some hundred pods. What it deleted stays deleted, so another request gets further.
func (s *Scenario) deleteAll(kind client.Object, opts ...client.DeleteAllOfOption) {
	s.t.Helper()
	const tries = 20
	opts = append(opts, client.GracePeriodSeconds(0), client.PropagationPolicy(metav1.DeletePropagationBackground))
	// A request that was ended can fail as a broken stream, with no status that tells why.
	anyError := func(error) bool { return true }
	s.Must(retry.OnError(wait.Backoff{Steps: tries}, anyError, func() error { return s.cluster.client.DeleteAllOf(s.Context(), kind, opts...) }))
}

// List fills list with the namespace's objects, ordered by name.
func (s *Scenario) List(list client.ObjectList) {
	s.t.Helper()
	s.Must(s.cluster.client.List(s.Context(), list, client.InNamespace(s.Namespace)))
}

// Pods lists the namespace's pods by name, terminating and terminal ones included.
func (s *Scenario) Pods() Pods {
	s.t.Helper()
	var list corev1.PodList
	s.List(&list)
	return pointers(list.Items)
}

// ReplicaSets lists the namespace's ReplicaSets by name.
func (s *Scenario) ReplicaSets() []*appsv1.ReplicaSet {
	s.t.Helper()
	var list appsv1.ReplicaSetList
	s.List(&list)
	return pointers(list.Items)
}

// Revisions lists the namespace's ControllerRevisions by name.
func (s *Scenario) Revisions() []*appsv1.ControllerRevision {
	s.t.Helper()
	var list appsv1.ControllerRevisionList
	s.List(&list)
	return pointers(list.Items)
}

// Jobs lists the namespace's Jobs by name.
func (s *Scenario) Jobs() []*batchv1.Job {
	s.t.Helper()
	var list batchv1.JobList
	s.List(&list)
	return pointers(list.Items)
}

// Events lists the events about an object. They lag behind what they report: see AwaitEvent.
func (s *Scenario) Events(object client.Object) []*corev1.Event {
	s.t.Helper()
	var list corev1.EventList
	s.List(&list)
	return filter(pointers(list.Items), func(event *corev1.Event) bool { return event.InvolvedObject.UID == object.GetUID() })
}

// Kubectl runs the real kubectl in the namespace and returns its output. It must succeed.
func (s *Scenario) Kubectl(args ...string) string {
	s.t.Helper()
	out, err := s.TryKubectl(args...)
	if err != nil {
		s.t.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// TryKubectl is Kubectl for a command that may fail.
func (s *Scenario) TryKubectl(args ...string) (string, error) {
	ctx, cancel := s.withPatience()
	defer cancel()
	out, err := s.cluster.Kubectl(ctx, append([]string{"--namespace", s.Namespace}, args...)...).CombinedOutput()
	return string(out), err
}

// SetPodQuota admits pods until the namespace has limit of them, counting the
// active ones now and all created later: no controller gives quota back.
func (s *Scenario) SetPodQuota(limit int) {
	s.t.Helper()
	count := func(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }
	// The limit on pod templates, which nobody needs, shows when admission has seen the quota.
	const probe corev1.ResourceName = "count/podtemplates"
	hard := corev1.ResourceList{corev1.ResourcePods: count(limit), probe: count(0)}
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "pods"}}
	if !s.Exists(quota) {
		s.Create(quota)
	}
	s.Edit(quota, func() { quota.Spec.Hard = hard })
	s.EditStatus(quota, func() {
		quota.Status.Hard = hard
		quota.Status.Used = corev1.ResourceList{corev1.ResourcePods: count(len(s.Pods().Active())), probe: count(0)}
	})
	s.Eventually("the quota to be enforced", func() bool {
		template := &corev1.PodTemplate{ObjectMeta: metav1.ObjectMeta{Name: "probe"}, Template: Template("probe")}
		err := s.cluster.client.Create(s.Context(), s.inNamespace(template), client.DryRunAll)
		return err != nil && strings.Contains(err.Error(), "exceeded quota")
	})
}

func pointers[T any](items []T) []*T {
	result := make([]*T, len(items))
	for i := range items {
		result[i] = &items[i]
	}
	return result
}

func kindOf(object client.Object) string { return reflect.TypeOf(object).Elem().Name() }

func nameOf(object client.Object) string { return kindOf(object) + " " + object.GetName() }
