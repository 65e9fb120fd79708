package podwire_test

import (
	"bytes"
	"os"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"pgregory.net/rapid"
	"sigs.k8s.io/randfill"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/podwire"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/panics"
)

func protobuf() runtime.Serializer {
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), runtime.ContentTypeProtobuf)
	return info.Serializer
}

// records lists each type of pod record: what it selects, and whether a pruned pod gives the same one as the whole pod.
func records() map[*podwire.Selection]func(a, b object.API) bool {
	return map[*podwire.Selection]func(a, b object.API) bool{
		new(slim.PodSelection()):        sameRecord(slim.PodOf),
		new(slim.AddressesSelection()):  sameRecord(slim.AddressesOf),
		new(slim.VolumesSelection()):    sameRecord(slim.VolumesOf),
		new(slim.DisruptionSelection()): sameRecord(slim.DisruptionOf),
		new(slim.RequestsSelection()):   sameRecord(slim.RequestsOf),
	}
}

func sameRecord[T any](of func(object.API) T) func(a, b object.API) bool {
	return func(a, b object.API) bool { return reflect.DeepEqual(of(a), of(b)) }
}

func selections() (all []podwire.Selection) {
	for selection := range records() {
		all = append(all, *selection)
	}
	return all
}

func decoders() (whole, pruning runtime.Decoder) {
	return scheme.Codecs.WithoutConversion().DecoderToVersion(protobuf(), nil), podwire.Codecs(selections()...).DecoderToVersion(protobuf(), nil)
}

type failer interface{ Fatal(...any) }

func encode(t failer, obj runtime.Object) []byte {
	data, err := runtime.Encode(scheme.Codecs.WithoutConversion().EncoderForVersion(protobuf(), corev1.SchemeGroupVersion), obj)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decode[T runtime.Object](t failer, decoder runtime.Decoder, data []byte) T {
	obj, err := runtime.Decode(decoder, data)
	if err != nil {
		t.Fatal(err)
	}
	return obj.(T)
}

func oneOf[T any](c randfill.Continue, values ...T) T { return values[c.Intn(len(values))] }

// filler sets every field at random, also those that a later API adds. It often picks the values that records look for.
func filler(t *rapid.T) *randfill.Filler {
	return randfill.NewWithSeed(rapid.Int64().Draw(t, "seed")).NilChance(0.2).NumElements(1, 2).Funcs(
		func(phase *corev1.PodPhase, c randfill.Continue) {
			*phase = oneOf(c, corev1.PodPending, corev1.PodRunning, corev1.PodSucceeded, corev1.PodFailed)
		},
		func(kind *corev1.PodConditionType, c randfill.Continue) {
			*kind = oneOf(c, corev1.PodReady, corev1.DisruptionTarget)
		},
		func(status *corev1.ConditionStatus, c randfill.Continue) {
			*status = oneOf(c, corev1.ConditionTrue, corev1.ConditionFalse)
		},
		func(condition *corev1.PodCondition, c randfill.Continue) {
			c.FillNoCustom(condition)
			condition.Reason = oneOf(c, corev1.PodReasonTerminationByKubelet, condition.Reason)
		},
		func(ip *corev1.PodIP, c randfill.Continue) { ip.IP = oneOf(c, "10.0.0.1", "fd00::1") },
		func(policy *corev1.ContainerRestartPolicy, c randfill.Continue) {
			*policy = oneOf(c, corev1.ContainerRestartPolicyAlways, corev1.ContainerRestartPolicyNever)
		},
		func(term *corev1.NodeSelectorRequirement, c randfill.Continue) {
			term.Key, term.Operator, term.Values = oneOf(c, metav1.ObjectNameField, "zone"), corev1.NodeSelectorOpIn, []string{c.String(0)}
		},
		func(entry *metav1.ManagedFieldsEntry, c randfill.Continue) {
			entry.Manager, entry.Subresource = oneOf(c, object.StockManager, object.OurManager), oneOf(c, "", "status")
			entry.FieldsV1 = metav1.NewFieldsV1(oneOf(c, `{"f:spec":{}}`, `{"f:metadata":{}}`))
		},
		func(pod *corev1.Pod, c randfill.Continue) {
			c.FillNoCustom(pod)
			pod.Spec.NodeName = oneOf(c, "", pod.Spec.NodeName)
			pod.DeletionTimestamp = oneOf(c, nil, new(metav1.Unix(c.Int63n(1<<32), 0)))
			pod.Status.StartTime = oneOf(c, nil, new(metav1.Unix(c.Int63n(1<<32), 0)))
			pod.Finalizers = append(pod.Finalizers, oneOf(c, batchv1.JobTrackingFinalizer, "other"))
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, oneOf(c, batchv1.JobCompletionIndexAnnotation, corev1.PodDeletionCost), "7")
			for i := range min(len(pod.Spec.InitContainers), len(pod.Status.InitContainerStatuses)) {
				pod.Status.InitContainerStatuses[i].Name = pod.Spec.InitContainers[i].Name
			}
		},
	)
}

// decodeEachWay returns the pods of a list as they come singly, in the list, and streamed.
func decodeEachWay(t *rapid.T, list *corev1.PodList, wanted []podwire.Selection) (pods [][]object.API) {
	pruning, data := podwire.Codecs(wanted...).DecoderToVersion(protobuf(), nil), encode(t, list)
	decoded := decode[*metainternalversion.List](t, pruning, data)
	var streamed []object.API
	version, err := podwire.ReadList(bytes.NewReader(data), wanted, func(pod *podwire.Pod) { streamed = append(streamed, pod) })
	if err != nil || version != list.ResourceVersion || decoded.Continue != list.Continue || len(streamed) != len(list.Items) {
		t.Fatalf("read %d pods at version %q, want %d at %q; error: %v", len(streamed), version, len(list.Items), list.ResourceVersion, err)
	}
	for i := range list.Items {
		pods = append(pods, []object.API{decode[*podwire.Pod](t, pruning, encode(t, &list.Items[i])), decoded.Items[i].(*podwire.Pod), streamed[i]})
	}
	return pods
}

func TestPrunedPodsGiveTheSameRecords(t *testing.T) {
	whole, _ := decoders()
	rapid.Check(t, func(t *rapid.T) {
		list, fill := &corev1.PodList{Items: make([]corev1.Pod, 3)}, filler(t)
		fill.Fill(&list.ListMeta)
		for i := range list.Items {
			fill.Fill(&list.Items[i])
		}
		want := decode[*corev1.PodList](t, whole, encode(t, list))
		together := decodeEachWay(t, list, selections())
		for selection, same := range records() {
			// Comparing last also shows that no pod shares memory with a buffer that was used again.
			for i, alone := range decodeEachWay(t, list, []podwire.Selection{*selection}) {
				for _, pruned := range append(alone, together[i]...) {
					if !same(&want.Items[i], pruned) {
						t.Fatalf("%s is made from a field that it does not select", selection.Name)
					}
					if diff := cmp.Diff(&want.Items[i].ObjectMeta, pruned.(*podwire.Pod).ObjectMeta); diff != "" {
						t.Fatalf("the metadata differs: %s", diff)
					}
				}
			}
		}
	})
}

func TestOnlySelectedFieldsAreDecodedOrRead(t *testing.T) {
	pod := decode[*podwire.Pod](t, podwire.Codecs(slim.PodSelection()).DecoderToVersion(protobuf(), nil), encode(t, servicePod(t)))
	if containers := podwire.Read(pod, slim.PodSelection(), func(pod *corev1.Pod) int { return len(pod.Spec.Containers) }); containers > 0 {
		t.Error("the containers were decoded")
	}
	if panics.Catch(func() { slim.VolumesOf(pod) }) == nil {
		t.Error("volumes that were not decoded passed for none")
	}
}

func TestOtherKindsStayWhole(t *testing.T) {
	_, pruning := decoders()
	want := &corev1.PodTemplate{Template: corev1.PodTemplateSpec{Spec: servicePod(t).Spec}}
	if diff := cmp.Diff(want, decode[*corev1.PodTemplate](t, pruning, encode(t, want))); diff != "" {
		t.Error(diff)
	}
}

func TestTruncatedPodFailsAsAWholeOneDoes(t *testing.T) {
	whole, pruning := decoders()
	data := encode(t, servicePod(t))
	for size := range data {
		_, want := runtime.Decode(whole, data[:size])
		if _, got := runtime.Decode(pruning, data[:size]); (got == nil) != (want == nil) {
			t.Fatalf("the first %d bytes give the error %v, want %v", size, got, want)
		}
	}
}

func TestListThatBreaksOffIsAnError(t *testing.T) {
	pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web"}}
	data := encode(t, &corev1.PodList{Items: []corev1.Pod{pod, pod, pod}})
	for size := range len(data) + 1 {
		pods := 0
		_, err := podwire.ReadList(bytes.NewReader(data[:size]), nil, func(*podwire.Pod) { pods++ })
		if (err == nil) != (pods == 3) {
			t.Fatalf("the first %d bytes give %d of 3 pods and the error %v", size, pods, err)
		}
	}
	if _, err := podwire.ReadList(bytes.NewReader(encode(t, &corev1.NodeList{})), nil, nil); err == nil {
		t.Error("a list of nodes passed for one of pods")
	}
}

// servicePod is a pod of the jobs benchmark, as the server returns it.
func servicePod(t failer) *corev1.Pod {
	data, err := os.ReadFile("testdata/pod.json")
	if err != nil {
		t.Fatal(err)
	}
	return decode[*corev1.Pod](t, scheme.Codecs.UniversalDeserializer(), data)
}

func BenchmarkPodToRecord(b *testing.B) {
	data := encode(b, servicePod(b))
	with := func(decoder runtime.Decoder) func(*testing.B) {
		return func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				slim.PodOf(decode[object.API](b, decoder, data))
			}
		}
	}
	whole, pruning := decoders()
	b.Run("whole", with(whole))
	b.Run("pruned", with(pruning))
}
