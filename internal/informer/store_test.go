package informer_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/informer"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

func anyPod(t *rapid.T) *corev1.Pod {
	pick := func(what string, values ...string) string { return rapid.SampledFrom(values).Draw(t, what) }
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: pick("namespace", "here", "there"), Name: pick("name", "a", "b", "c"), UID: types.UID(pick("uid", "1", "2")),
		ResourceVersion: "1", Labels: map[string]string{"app": pick("app", "web", "db"), "tier": pick("tier", "front", "back")},
	}}
	if owner := pick("owner", "", "us", "them"); owner != "" {
		pod.OwnerReferences = []metav1.OwnerReference{{UID: types.UID(owner), Controller: new(true)}}
	}
	return pod
}

func TestIndexesAgreeWithAFullScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		caches := &informer.Caches{}
		pods := caches.Pods()
		t.Repeat(map[string]func(*rapid.T){
			"put":    func(t *rapid.T) { pods.Put(anyPod(t)) },
			"remove": func(t *rapid.T) { pods.Remove(anyPod(t)) },
			"relist": func(t *rapid.T) {
				only := pods.Shrink(anyPod(t))
				if pods.Replace([]object.Object{only}, "1"); len(pods.All()) != 1 {
					t.Fatalf("after a list of one, the store has %v", pods.All())
				}
			},
			"": func(t *rapid.T) {
				for _, text := range []string{"app=web", "app=web,tier=front", "app in (web,db)", "tier!=back"} {
					selector, _ := labels.Parse(text)
					want := slices.DeleteFunc(pods.InNamespace("here"), func(pod *slim.Pod) bool {
						return pod.Owner().UID != "us" && (pod.Owner().UID != "" || !selector.Matches(pod.Labels))
					})
					if got := pods.ChildrenAndOrphans(caches.NewView("here"), "us", selector); !slices.Equal(got, want) {
						t.Fatalf("wanted by %s: %v, want %v", text, got, want)
					}
				}
			},
		})
	})
}

func TestOnlyChangesToKeptFieldsAreTold(t *testing.T) {
	pods := (&informer.Caches{}).Pods()
	var told []string
	pods.OnChange(func(change informer.Change[*slim.Pod]) { told = append(told, change.New.Version) })
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "a", ResourceVersion: "1"}}
	pods.Replace([]object.Object{pods.Shrink(pod)}, "1")

	pod.ResourceVersion, pod.Status.PodIP = "2", "192.0.2.1"
	pods.Put(pod)
	pod.ResourceVersion, pod.Status.Phase = "3", corev1.PodRunning
	pods.Put(pod)
	if !slices.Equal(told, []string{"3"}) {
		t.Errorf("told of versions %v, want only 3", told)
	}
}

func TestPanicInAHandlerIsReportedAndStopsNoOther(t *testing.T) {
	var caches informer.Caches
	var heard []string
	caches.OnPanic(func(kind object.Kind, err *panics.Error) { heard = append(heard, string(kind)+" "+err.Value) })
	pods := caches.Pods()
	pods.OnChange(func(informer.Change[*slim.Pod]) { panic("bug") })
	pods.OnChange(func(change informer.Change[*slim.Pod]) { heard = append(heard, change.New.Name) })
	pods.Replace(nil, "1")

	pods.Put(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web", ResourceVersion: "2"}})

	if want := []string{"Pod bug", "web"}; !slices.Equal(heard, want) {
		t.Errorf("heard %q, want %q", heard, want)
	}
}
