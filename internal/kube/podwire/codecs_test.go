package podwire

import (
	"bytes"
	"os"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"pgregory.net/rapid"
	"sigs.k8s.io/randfill"

	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/object"
	"github.com/workloadcontrollermanager/workload-controller-manager/internal/kube/slim"
)

func protobuf() runtime.Serializer {
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), runtime.ContentTypeProtobuf)
	return info.Serializer
}

func decoders() (whole, pruning runtime.Decoder) {
	return scheme.Codecs.WithoutConversion().DecoderToVersion(protobuf(), nil), Codecs().DecoderToVersion(protobuf(), nil)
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

func compare(t *rapid.T, whole, pruned *corev1.Pod) {
	if want, got := slim.NewPod(whole), slim.NewPod(pruned); !reflect.DeepEqual(want, got) {
		t.Fatalf("the record is\n%+v, ending with %+v; the whole pod's is\n%+v, ending with %+v", got, got.End, want, want.End)
	}
	if !reflect.DeepEqual(whole.ObjectMeta, pruned.ObjectMeta) {
		t.Fatalf("the metadata differs: %s", cmp.Diff(whole.ObjectMeta, pruned.ObjectMeta))
	}
	if len(pruned.Spec.Containers) > 0 {
		t.Fatal("the containers were decoded")
	}
}

func TestPrunedPodsGiveTheSameRecords(t *testing.T) {
	whole, pruning := decoders()
	rapid.Check(t, func(t *rapid.T) {
		list, fill := &corev1.PodList{Items: make([]corev1.Pod, 3)}, filler(t)
		fill.Fill(&list.ListMeta)
		var singles []*corev1.Pod
		for i := range list.Items {
			fill.Fill(&list.Items[i])
			singles = append(singles, decode[*corev1.Pod](t, pruning, encode(t, &list.Items[i])))
		}
		data := encode(t, list)
		want, got := decode[*corev1.PodList](t, whole, data), decode[*corev1.PodList](t, pruning, data)
		if !reflect.DeepEqual(want.ListMeta, got.ListMeta) || len(got.Items) != len(want.Items) {
			t.Fatalf("got %d pods and %v, want %d and %v", len(got.Items), got.ListMeta, len(want.Items), want.ListMeta)
		}
		var streamed []*corev1.Pod
		version, err := ReadList(bytes.NewReader(data), func(pod *corev1.Pod) { streamed = append(streamed, pod) })
		if err != nil || version != want.ResourceVersion || len(streamed) != len(want.Items) {
			t.Fatalf("read %d pods at version %q, want %d at %q; error: %v", len(streamed), version, len(want.Items), want.ResourceVersion, err)
		}
		// Comparing last also shows that no pod shares memory with a buffer that was used again.
		for i := range want.Items {
			compare(t, &want.Items[i], &got.Items[i])
			compare(t, &want.Items[i], singles[i])
			compare(t, &want.Items[i], streamed[i])
		}
	})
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
		_, err := ReadList(bytes.NewReader(data[:size]), func(*corev1.Pod) { pods++ })
		if (err == nil) != (pods == 3) {
			t.Fatalf("the first %d bytes give %d of 3 pods and the error %v", size, pods, err)
		}
	}
	if _, err := ReadList(bytes.NewReader(encode(t, &corev1.NodeList{})), nil); err == nil {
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
				slim.NewPod(decode[*corev1.Pod](b, decoder, data))
			}
		}
	}
	whole, pruning := decoders()
	b.Run("whole", with(whole))
	b.Run("pruned", with(pruning))
}
