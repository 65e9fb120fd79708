package inspect_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/manager/catalog"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	st "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services/servicestest"
)

func withService(options ...func(*corev1.Service)) *cluster {
	return &cluster{objects: []object.API{st.Service(options...), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-1"}}}}
}

// addMember adds a ready pod with the port http.
func (c *cluster) addMember(name string, options ...func(*corev1.Pod)) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: pt.Meta(name), Spec: corev1.PodSpec{NodeName: "node-1"}, Status: readyStatus()}
	c.objects = append(c.objects, pt.With(pt.With(pod, st.Serving("http", 8080)), options...))
	return pod
}

// plannedLists returns the slices and the Endpoints that the planners would create.
func (c *cluster) plannedLists() (lists []object.API) {
	for _, write := range planWith(catalog.Optional(), c, c.objects[0]).Writes {
		lists = append(lists, write.Body)
	}
	return lists
}

func serviceWithEveryTrouble() *cluster {
	c := withService(st.Targeting("http"))
	c.addMember("good-1", st.At("10.0.0.1"))
	c.addMember("good-2", st.At("10.0.0.2"))
	c.warn(c.addMember("probed", st.At("10.0.0.3"), pt.Unready), "Unhealthy", "Readiness probe failed: \x1b[2J503")
	c.addMember("leaving", st.At("10.0.0.4"), pt.Deleting)
	c.addMember("done", st.At("10.0.0.5"), pt.In(corev1.PodSucceeded))
	c.addMember("new", pt.In(corev1.PodPending))
	c.addMember("six", st.At("fd00::1"))
	c.addMember("local", st.At("169.254.0.7"))
	c.addMember("stranded", st.At("10.0.0.8"), pt.On("gone"))
	c.addMember("portless", st.At("10.0.0.9"), func(pod *corev1.Pod) { pod.Spec.Containers = nil })
	c.addMember("unselected", st.At("10.0.0.10"), pt.Labelled("app", "other"))
	return c
}

func publishingDualStackService() *cluster {
	c := withService(st.Publishing, st.Targeting("http", "admin"), func(service *corev1.Service) {
		service.Spec.IPFamilies = append(service.Spec.IPFamilies, corev1.IPv6Protocol)
	})
	c.addMember("both", st.At("10.0.0.1", "fd00::1"), st.Serving("admin", 9090), pt.On("gone"))
	c.addMember("partial", st.At("10.0.0.2"), pt.Unready)
	return c
}

func serviceWithATypo() *cluster {
	c := withService(func(service *corev1.Service) { service.Spec.Selector = map[string]string{"app": "wbe"} })
	c.addMember("good", st.At("10.0.0.1"))
	return c
}

func serviceThatStoppedSelecting() *cluster {
	c := withService(func(service *corev1.Service) { service.Spec.Selector = nil })
	for name, manager := range map[string]string{"web-left": "endpointslice-controller.k8s.io", "web-own": "staff"} {
		slice := &discoveryv1.EndpointSlice{ObjectMeta: pt.Meta(name), AddressType: discoveryv1.AddressTypeIPv4, Endpoints: []discoveryv1.Endpoint{{}}}
		slice.Labels = map[string]string{discoveryv1.LabelServiceName: "web", discoveryv1.LabelManagedBy: manager}
		c.objects = append(c.objects, slice)
	}
	slices.SortFunc(c.objects[2:], object.OldestFirst)
	left := &corev1.Endpoints{ObjectMeta: pt.Meta("web")} //nolint:staticcheck // Deprecated, but still served and read.
	left.UID, left.ManagedFields = "endpoints", []metav1.ManagedFieldsEntry{{Manager: object.StockManager}}
	c.objects = append(c.objects, left)
	return c
}

// setWithEphemeralVolumes has one pod whose claim is missing, and one whose claim's name is taken.
func setWithEphemeralVolumes() *cluster {
	set := &appsv1.ReplicaSet{ObjectMeta: pt.Meta("web"), Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(2)), Selector: pt.Selector(), Template: pt.Template("v1")}}
	c := &cluster{objects: []object.API{set}}
	for range 2 {
		c.addPods(set, 1, corev1.PodStatus{Phase: corev1.PodPending}).Spec.Volumes = []corev1.Volume{{Name: "scratch", VolumeSource: corev1.VolumeSource{
			Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{}},
		}}}
	}
	c.objects = append(c.objects, &corev1.PersistentVolumeClaim{ObjectMeta: pt.Meta("web-1-scratch")})
	return c
}

func TestPodsThatAreInAreThoseThatTheSlicesOffer(t *testing.T) {
	for _, c := range []*cluster{serviceWithEveryTrouble(), publishingDualStackService()} {
		var offered, shown []string
		for _, list := range c.plannedLists() {
			if slice, isSlice := list.(*discoveryv1.EndpointSlice); isSlice && len(slice.Ports) > 0 {
				for _, endpoint := range slice.Endpoints {
					if *endpoint.Conditions.Ready {
						offered = append(offered, endpoint.Addresses...)
					}
				}
			}
		}
		e, err := explained(t.Context(), c, queryFor(c.objects[0]), pt.Now())
		if err != nil {
			t.Fatal(err)
		}
		for _, member := range e.Members {
			shown = append(shown, member.Addresses...)
		}
		slices.Sort(offered)
		slices.Sort(shown)
		if diff := cmp.Diff(offered, shown); diff != "" || len(offered) == 0 {
			t.Errorf("-offered +explained:\n%s", diff)
		}
	}
}

func TestPlanCoversAnOptionalControllerOnlyIfItIsNamed(t *testing.T) {
	everything := func() *cluster {
		c := setWithEphemeralVolumes()
		c.objects = append(c.objects, serviceWithATypo().objects[:2]...)
		return c
	}
	const slice, list, claim = "create EndpointSlice web-*", "create Endpoints web", "create PersistentVolumeClaim web-0-scratch"
	for _, c := range []struct {
		controllers string
		forbidden   []object.Kind
		want        string
	}{
		{"*", []object.Kind{object.Service, object.EndpointSlice, object.Endpoints, object.Node}, ""},
		{"*,endpointslice,endpoint,ephemeral-volume", nil, slice + ", " + list + ", " + claim},
		{"endpoint", []object.Kind{object.ReplicaSet, object.EndpointSlice, object.Node}, list},
		{"ephemeral-volume", []object.Kind{object.ReplicaSet, object.Service, object.Node}, claim},
		{"endpointslice", []object.Kind{object.Node}, "listing nodes: nodes is forbidden: no role allows it"},
		{"*,namespace", nil, "cannot tell what namespace-controller would do: plan does not cover the housekeeping controllers"},
	} {
		controllers, err := catalog.Select(strings.Split(c.controllers, ","))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		if changes, err := takeover(t.Context(), everything().forbid(c.forbidden...), controllers, "", pt.Now()); err != nil {
			got = []string{err.Error()}
		} else {
			for _, change := range changes.Changes {
				got = append(got, change.Verb+" "+change.Kind+" "+change.Name)
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", c.controllers, got, c.want)
		}
	}
}
