package endpointslice

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	pt "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/plantest"
	st "github.com/workloadcontrollermanager/workload-controller-manager/internal/rules/services/servicestest"
)

func (w *world) listings() map[string]int {
	counts := map[string]int{}
	for _, slice := range w.slices {
		for _, endpoint := range slice.Endpoints {
			counts[endpoint.TargetRef.Name]++
		}
	}
	return counts
}

// Whichever writes of each plan are stored, no pod is unlisted, no slice overflows, and the slices come to equal the pods.
func TestAnySubsetOfWritesIsSafe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, pods := newWorld(nil, auto), map[int]*slim.PodAddresses{}
		t.Repeat(map[string]func(*rapid.T){
			"pods come": func(t *rapid.T) {
				for _, n := range rapid.SliceOfN(rapid.IntRange(1, 14), 1, 8).Draw(t, "pods") {
					pods[n] = st.Pod(n, pt.On(rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "node")), st.Serving("web", int32(81+n%3)))
				}
			},
			"a pod goes": func(t *rapid.T) { delete(pods, rapid.IntRange(1, 14).Draw(t, "pod")) },
			"ports change": func(t *rapid.T) {
				st.Targeting(rapid.SampledFrom([]string{"81", "90", "web"}).Draw(t, "target"))(w.service)
			},
			"the Service is made again": func(t *rapid.T) { w.service.UID = types.UID(fmt.Sprint(rapid.Int().Draw(t, "uid"))) },
			"": func(t *rapid.T) {
				w.pods = nil
				for _, n := range slices.Sorted(maps.Keys(pods)) {
					w.pods = append(w.pods, pods[n])
				}
				for _, write := range rapid.Permutation(w.plan().Writes).Draw(t, "order") {
					if before := w.listings(); rapid.Bool().Draw(t, "stored") {
						w.store(write)
						checkSafe(t, w, before)
					}
				}
			},
		})
		w.settle()
		checkAtRest(t, w)
	})
}

func checkSafe(t *rapid.T, w *world, before map[string]int) {
	after := w.listings()
	for _, pod := range w.pods {
		if before[pod.Name] > 0 && after[pod.Name] == 0 {
			t.Fatalf("%s was unlisted", pod.Name)
		}
	}
	if slices.ContainsFunc(w.slices, func(slice *discoveryv1.EndpointSlice) bool { return len(slice.Endpoints) > perSlice }) {
		t.Fatal("a slice overflows")
	}
}

func checkAtRest(t *rapid.T, w *world) {
	listings, byZone := w.listings(), map[string]int{}
	if len(listings) != len(w.pods) || len(w.slices) == 0 {
		t.Fatalf("%d pods, but %d slices list %v", len(w.pods), len(w.slices), listings)
	}
	for _, slice := range w.slices {
		for _, endpoint := range slice.Endpoints {
			pod, _ := pt.Finder(w.pods)(endpoint.TargetRef.Name)
			port, named := pod.Ports.Number(w.service.Spec.Ports[0].TargetPort.StrVal, "")
			if !named {
				port = w.service.Spec.Ports[0].TargetPort.IntVal
			}
			if listings[pod.Name] != 1 || *slice.Ports[0].Port != port {
				t.Fatalf("%s is listed %d times, here under port %d and not %d", pod.Name, listings[pod.Name], *slice.Ports[0].Port, port)
			}
			byZone[hintIn(endpoint.Hints).zone]++
		}
	}
	if hintsOn := len(w.plan().Notices) == 0; hintsOn && float64(min(byZone["a"], byZone["b"], byZone["c"])) < float64(len(w.pods))/3/overload {
		t.Fatalf("the hints overload a zone: %v", byZone)
	}
}
