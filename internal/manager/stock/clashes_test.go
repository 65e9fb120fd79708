package stock

import (
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

// created returns an object whose name is its UID too. owner may be nil.
func created(obj object.API, name string, owner object.API, creator string) object.API {
	obj.SetName(name)
	obj.SetUID(types.UID(name))
	obj.SetLabels(map[string]string{discoveryv1.LabelManagedBy: object.SliceController})
	obj.SetManagedFields([]metav1.ManagedFieldsEntry{entry(creator, "", createdAt)})
	if owner != nil {
		obj.SetOwnerReferences([]metav1.OwnerReference{object.ControllerRef(owner)})
	}
	return obj
}

func TestWhatIsAClash(t *testing.T) {
	const ours = object.OurManager
	deployment, cronJob := created(&appsv1.Deployment{}, "web", nil, "helm"), created(&batchv1.CronJob{}, "nightly", nil, "helm")
	set, service := created(&appsv1.ReplicaSet{}, "web-1", deployment, "k3s"), created(&corev1.Service{}, "front", nil, "helm")
	pod := func(creator string) object.API { return created(&corev1.Pod{}, "pod", set, creator) }
	withPolicy := func(creator string) object.API {
		sent := pod(creator)
		sent.GetManagedFields()[0].FieldsV1 = metav1.NewFieldsV1(`{"f:spec":{"f:preemptionPolicy":{}}}`)
		return sent
	}
	slice := func(creator string) object.API {
		return created(&discoveryv1.EndpointSlice{}, "slice", service, creator)
	}
	job := func(creator string) object.API { return created(&batchv1.Job{}, creator, cronJob, creator) }
	for name, tc := range map[string]struct {
		// A nil stands for a wait of more than the window.
		creations []object.API
		want      string
	}{
		"they follow us":                   {[]object.API{pod(ours), pod("k3s")}, "k3s"},
		"we follow them":                   {[]object.API{pod("k3s"), pod(ours)}, "k3s"},
		"they have made the set too":       {[]object.API{deployment, set, pod(ours), pod("k3s")}, "k3s"},
		"a slice is replaced":              {[]object.API{slice(ours), slice("kubectl-replace")}, ""},
		"a pod is replaced":                {[]object.API{pod(ours), withPolicy("kubectl-replace")}, ""},
		"the template has a policy":        {[]object.API{withPolicy(ours), withPolicy("k3s")}, "k3s"},
		"only they create":                 {[]object.API{pod("k3s"), pod("k3s")}, ""},
		"much later":                       {[]object.API{pod(ours), nil, pod("k3s")}, ""},
		"the workload's author adds a pod": {[]object.API{deployment, set, pod(ours), pod("helm")}, ""},
		"kubectl create job --from":        {[]object.API{job(ours), job("kubectl-create")}, ""},
	} {
		var c clashes
		var rivals []string
		now := time.Unix(createdAt, 0)
		for _, obj := range tc.creations {
			switch whole := obj.(type) {
			case nil:
				now = now.Add(clashWindow + time.Second)
			case *corev1.Pod:
				rivals = append(rivals, c.sawCreation(slim.NewPod(whole), now))
			default:
				rivals = append(rivals, c.sawCreation(obj, now))
			}
		}
		if got := strings.Join(rivals, ""); got != tc.want {
			t.Errorf("%s: a clash with %q, want %q", name, got, tc.want)
		}
		if c.sawCreation(cronJob, now.Add(time.Hour)); len(c.owners) != 1 {
			t.Errorf("%s: %d owners are kept after an hour, want only the new one", name, len(c.owners))
		}
	}
}
