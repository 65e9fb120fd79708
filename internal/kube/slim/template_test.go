package slim

import (
	"bytes"
	"fmt"
	"reflect"
	"runtime"
	"testing"
	"unique"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/randfill"
)

func TestBytesComeBackAsTheyWere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 0, 600).Draw(t, "piece"), rapid.IntRange(1, 50).Draw(t, "repeats"))
		kept := NewBytes(data)
		if !bytes.Equal(kept.Raw(), data) || !kept.Equal(NewBytes(data)) || kept.Equal(NewBytes(append(data, 0))) {
			t.Fatal("the data has changed, or compares wrongly")
		}
	})
}

func TestRevisionsOfOneTemplateShareMostOfTheirMemory(t *testing.T) {
	template := corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}}}}
	main := &template.Spec.Containers[0]
	for i := 0; template.Size() < 10<<10; i++ {
		main.Env = append(main.Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", i), Value: fmt.Sprint("the value of setting ", i*i)})
	}
	distinct, size := map[unique.Handle[string]]bool{}, 0
	for revision := range 10 {
		// The image changes in length, which moves all that follows it.
		main.Image, main.Env[100].Value = fmt.Sprint("web:", 1<<(4*revision)), fmt.Sprint(revision)
		for _, chunk := range NewTemplate(&template).encoded.chunks {
			if !distinct[chunk] {
				distinct[chunk], size = true, size+len(chunk.Value())
			}
		}
	}
	if limit := 3 * template.Size(); size > limit {
		t.Errorf("ten revisions take %d bytes, want at most %d", size, limit)
	}
}

func TestAReplicaSetComesBackWhole(t *testing.T) {
	expectSameFields[ReplicaSetSpec, appsv1.ReplicaSetSpec](t)
	expectRoundTrip(t, func(set *appsv1.ReplicaSet, cache *TemplateCache) *appsv1.ReplicaSet {
		return NewReplicaSet(set).Whole(cache)
	})
}

func TestADeploymentComesBackWhole(t *testing.T) {
	expectSameFields[DeploymentSpec, appsv1.DeploymentSpec](t)
	expectRoundTrip(t, func(d *appsv1.Deployment, cache *TemplateCache) *appsv1.Deployment {
		return NewDeployment(d).Whole(cache)
	})
}

func expectSameFields[Record, API any](t *testing.T) {
	t.Helper()
	if have, want := reflect.TypeFor[Record]().NumField(), reflect.TypeFor[API]().NumField(); have != want {
		t.Fatalf("the record's spec has %d fields, and the API's %d", have, want)
	}
}

// expectRoundTrip passes random objects through one cache, which must never answer with an earlier one's template.
func expectRoundTrip[T any, P interface {
	*T
	Marshal() ([]byte, error)
	Unmarshal(data []byte) error
}](t *testing.T, throughRecord func(P, *TemplateCache) P) {
	t.Helper()
	var cache TemplateCache
	for seed := range int64(50) {
		random, stored := P(new(T)), P(new(T))
		withHash := func(template *corev1.PodTemplateSpec, filler randfill.Continue) {
			if filler.FillNoCustom(template); seed%2 == 0 {
				template.Labels = map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: fmt.Sprint(seed)}
			}
		}
		randfill.NewWithSeed(seed).NumElements(0, 2).Funcs(withHash).Fill(random)
		// Only what the wire can carry ever reaches a store.
		wire, err := random.Marshal()
		if err != nil || stored.Unmarshal(wire) != nil {
			t.Fatalf("seed %d cannot be encoded: %v", seed, err)
		}
		whole := throughRecord(stored, &cache)
		if again, _ := whole.Marshal(); !bytes.Equal(again, wire) {
			t.Fatalf("seed %d (-stored +whole):\n%s", seed, cmp.Diff(stored, whole, cmpopts.EquateEmpty()))
		}
	}
}

func TestATemplateCacheLastsOnlyUntilACollection(t *testing.T) {
	withHash := func(hash string) Template {
		return NewTemplate(&corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: hash}}})
	}
	var cache TemplateCache
	first := cache.decode(withHash("a"))
	if cache.decode(withHash("a")) != first {
		t.Error("an equal template was decoded again")
	}
	if hash := cache.decode(withHash("b")).Labels[appsv1.DefaultDeploymentUniqueLabelKey]; hash != "b" {
		t.Errorf("a template that differs only in its hash came back with %q", hash)
	}
	runtime.KeepAlive(first)
	if runtime.GC(); cache.decoded.Value() != nil {
		t.Error("the cache keeps a template alive")
	}
}

func TestOnlyAnUnfinishedJobIsKeptWhole(t *testing.T) {
	for condition, wantWhole := range map[batchv1.JobConditionType]bool{
		batchv1.JobComplete: false, batchv1.JobFailed: false, batchv1.JobFailureTarget: true, batchv1.JobSuccessCriteriaMet: true,
	} {
		job := &batchv1.Job{Status: batchv1.JobStatus{Conditions: []batchv1.JobCondition{{Type: condition, Status: corev1.ConditionTrue}}}}
		job.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: "{}"}
		record := NewJob(job)
		if (record.Unfinished != nil) != wantWhole {
			t.Errorf("with %s, kept whole is not %t", condition, wantWhole)
		}
		// A status write sends the annotations too, so the whole Job must keep them all.
		if len(record.Annotations) != 0 || len(job.Annotations) != 1 {
			t.Errorf("the record has the annotations %v, and the Job %v", record.Annotations, job.Annotations)
		}
	}
}
